"""Stratified halves of a review. They depend on the seed and labels, never on the method."""

import numpy as np

from screensim.arrays import Labels, Signs
from screensim.errors import ScreensimError, UnsuitableReview
from screensim.simulator.review import Review


def check_crossval(review: Review) -> None:
    """Raise unless `review` can be cross-validated. `UnsuitableReview` means that it is sound."""
    name, n_irrelevant = review.source or review.name, len(review) - review.n_relevant
    if review.n_unscreened:
        raise ScreensimError(
            f"{name}: {review.n_unscreened} of {len(review)} records are unscreened, and "
            "cross-validation needs every label. For a review in progress, use `screensim rate`."
        )
    for kind, count in (("relevant", review.n_relevant), ("irrelevant", n_irrelevant)):
        if count == 0:
            raise ScreensimError(f"{name}: there is no {kind} record.")
        if count == 1:
            raise UnsuitableReview(f"{name}: it has 1 {kind} record, and each half needs one.")


def training_signs(labels: Labels, seed: int) -> Signs:
    """One row for each of the two folds: a record's sign where it trains, 0 where it is tested."""
    shuffled = np.random.default_rng(seed).permutation(len(labels))
    dealt = shuffled[np.argsort(labels[shuffled], kind="stable")]
    signs = np.zeros((2, len(labels)), np.int8)
    for fold in range(2):
        signs[fold, dealt[fold::2]] = 2 * labels[dealt[fold::2]] - 1
    return signs
