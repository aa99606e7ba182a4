"""Stars for the unscreened records of a review in progress."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from screensim.arrays import Floats32, Labels
from screensim.errors import ScreensimError
from screensim.simulator.features.build import build_views, describe_features, uses_corpus
from screensim.simulator.features.lsa import RelRankLsa
from screensim.simulator.features.word2vec import RelRankWord2Vec
from screensim.simulator.review import Review
from screensim.strategies.learners.relrank import RelRank, stars
from screensim.strategies.space import FeatureViews

_LSA_NOTE = (
    "LSA vectors of this review, in the place of word2vec. "
    "For word2vec, set features.corpus or features.vectors."
)


@dataclass(frozen=True, eq=False)
class Ratings:
    table: pd.DataFrame  # The unscreened records, best first: the input's columns, score, stars.
    features: str  # Which vectors were used.
    converged: bool


def rate(review: Review, features: Any = None) -> Ratings:
    """Fit RelRank to the screened records and rate the others."""
    _check_labels(review)
    features = RelRankWord2Vec() if features is None else features
    if isinstance(features, RelRankWord2Vec) and uses_corpus(features):
        features, origin = RelRankLsa(), _LSA_NOTE
    else:
        origin = describe_features(features, [review]) or type(features).__name__
    scores, converged = relrank_scores(build_views(features, review), review.labels)
    unscreened = np.flatnonzero(review.labels == -1)
    if len(unscreened) > 1 and np.ptp(scores) == 0:
        raise ScreensimError(f"{review.origin}: the texts do not tell any records apart.")
    best_first = unscreened[np.argsort(-scores[unscreened], kind="stable")]
    table = _input_columns(review).iloc[best_first]
    table = table.assign(score=scores[best_first], stars=stars(scores[best_first]))
    return Ratings(table, origin, converged)


def relrank_scores(views: FeatureViews, labels: Labels) -> tuple[Floats32, bool]:
    """Every record's score, and whether the fits converged."""
    signs = np.where(labels == -1, 0, 2 * labels - 1).astype(np.int8)
    scores = np.empty(len(labels), np.float32)
    return scores, bool(RelRank().start(views, precise=True).refit(signs, scores))


def _check_labels(review: Review) -> None:
    source = review.origin
    if not review.n_unscreened:
        raise ScreensimError(
            f"{source}: every record has a label, so none is left to rate. "
            "Leave the label of an unscreened record empty."
        )
    for label, kind in ((1, "relevant"), (0, "irrelevant")):
        if label not in review.labels:
            raise ScreensimError(
                f"{source}: no record is labelled {kind}. Ratings are learnt from at least one "
                "relevant and one irrelevant record."
            )


def _input_columns(review: Review) -> pd.DataFrame:
    table = review.table
    if table.empty:
        table = pd.DataFrame({"title": review.titles, "abstract": review.abstracts})
    if review.abstracts_restricted:
        table = table.drop(columns=review.text_columns[1] or "abstract")
    for name in ("score", "stars"):  # The user's own, or those of an earlier rating.
        kept_as = name
        while kept_as in table:
            kept_as = f"input_{kept_as}"
        table = table.rename(columns={name: kept_as})
    return table
