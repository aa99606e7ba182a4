"""What is known before screening begins: an earlier review's labels, and prior scores."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse, special

from screensim.arrays import Floats32, Matrix
from screensim.errors import UnsuitableReview
from screensim.simulator.features.build import Reviews, build_views
from screensim.simulator.reading.duplicates import first_copies, record_dois
from screensim.simulator.reading.scores import column_scores
from screensim.simulator.replay.protocol import Protocol
from screensim.simulator.review import Review
from screensim.strategies.space import FeatureViews


def new_records(review: Review, earlier: Review | None) -> Review:
    """`review` without the records that `earlier` has, whose labels are known already.

    Their rows of the file then point one past the last record.
    """
    if earlier is None:
        return review
    is_new = first_copies(_joined(earlier, review))[len(earlier) :] >= len(earlier)
    if is_new.all():
        return review
    kept = np.flatnonzero(is_new)
    if len(np.unique(review.labels[kept])) < 2 and not review.n_unscreened:
        raise UnsuitableReview(
            f"{review.origin}: {len(review) - len(kept):,} of its {len(review):,} records are in "
            f"start.review, and the rest are not both relevant and irrelevant."
        )
    places = np.where(is_new, np.cumsum(is_new) - 1, len(kept))
    return replace(
        review,
        titles=[review.titles[i] for i in kept],
        abstracts=[review.abstracts[i] for i in kept],
        labels=review.labels[kept],
        table=review.table.iloc[kept] if len(review.table) else review.table,
        merged_rows=places[review.row_records],
        unmerged=review.unmerged or review,
        screening=None,
    )


def prior_ranks(review: Review, column: str) -> Floats32:
    """The share of the review that scores lower, so that the scores' scale does not matter."""
    ranks = pd.Series(column_scores(review, column)).rank().to_numpy(np.float32)
    return (ranks - 0.5) / len(review)


def informed_views(
    extractor: Any, review: Review, protocol: Protocol, corpus: Reviews = ()
) -> FeatureViews:
    """The features of the review's records, and below them those of an earlier review's.

    Prior scores are features too, so the learner finds out from the labels how far to trust them.
    """
    both = review if protocol.earlier is None else _joined(review, protocol.earlier)
    views = build_views(extractor, both, corpus)
    if protocol.start.scores is None:
        return views
    # Normal scores keep the few best records apart. Three deviations either way span 0 to 1.
    normal = special.ndtri(prior_ranks(review, protocol.start.scores))
    column = np.full(len(both), 0.5, np.float32)
    column[: len(review)] = np.clip(0.5 + normal / 6, 0, 1)
    # Two columns that mirror each other: centred in effect, and yet not negative, for naive Bayes.
    columns = np.column_stack([column, 1 - column])
    return FeatureViews(*(_beside(matrix, columns) for matrix in views.matrices))


def own_views(views: FeatureViews, review: Review) -> FeatureViews:
    """Without an earlier review's rows."""
    if views.n_records == len(review):
        return views
    return FeatureViews(*(matrix[: len(review)] for matrix in views.matrices))


def _joined(first: Review, second: Review) -> Review:
    return Review(
        first.name,
        first.titles + second.titles,
        first.abstracts + second.abstracts,
        np.concatenate([first.labels, second.labels]),
        table=pd.DataFrame({"doi": record_dois(first) + record_dois(second)}),
    )


def _beside(matrix: Matrix, columns: Floats32) -> Matrix:
    if sparse.issparse(matrix):
        return sparse.hstack([matrix, sparse.csr_array(columns)], format="csr")
    return np.hstack([matrix, columns])
