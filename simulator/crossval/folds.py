"""Stratified halves of a review. They depend on the seed and labels, never on the method."""

import numpy as np

from screensim.arrays import Labels, Signs
from screensim.errors import UnsuitableReview
from screensim.simulator.review import Review


def check_crossval(review: Review) -> None:
    """Raise unless `review` can be cross-validated. `UnsuitableReview` means that it is sound."""
    review.require_finished("cross-validation", instead="`screensim rate`")
    n_irrelevant = len(review) - review.n_relevant
    for kind, count in (("relevant", review.n_relevant), ("irrelevant", n_irrelevant)):
        if count == 1:
            raise UnsuitableReview(
                f"{review.origin}: it has 1 {kind} record, and each half needs one."
            )


def training_signs(labels: Labels, seed: int) -> Signs:
    """One row for each of the two folds: a record's sign where it trains, 0 where it is tested."""
    shuffled = np.random.default_rng(seed).permutation(len(labels))
    dealt = shuffled[np.argsort(labels[shuffled], kind="stable")]
    signs = np.zeros((2, len(labels)), np.int8)
    for fold in range(2):
        signs[fold, dealt[fold::2]] = 2 * labels[dealt[fold::2]] - 1
    return signs
