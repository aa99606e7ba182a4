"""A ranking and stars for the unscreened records of a review in progress."""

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
from screensim.strategies.learners.adapter import as_learner
from screensim.strategies.learners.relrank import RelRank, stars
from screensim.strategies.plugins import is_built_in
from screensim.strategies.space import FeatureViews

_LSA_NOTE = (
    "LSA vectors of this review, in the place of word2vec. "
    "For word2vec, add method=relrank and features.corpus or features.vectors."
)


@dataclass(frozen=True, eq=False)
class Ratings:
    table: pd.DataFrame  # The unscreened records, best first: the input's columns, score, stars.
    features: str  # Which vectors the stars rest on.
    converged: bool


def rate_records(review: Review, features: Any, learner: Any) -> Ratings:
    """Fit to the screened records. `learner` ranks the others, and RelRank gives them stars."""
    _check_labels(review)
    own_stars = isinstance(learner, RelRank)
    if isinstance(features, RelRankWord2Vec) and uses_corpus(features):
        features = RelRankLsa()
    origin = _LSA_NOTE
    if own_stars and not isinstance(features, RelRankLsa):
        origin = describe_features(features, [review]) or type(features).__name__
    scores, converged = fitted_scores(learner, build_views(features, review), review.labels)
    unscreened = np.flatnonzero(review.labels == -1)
    if len(unscreened) > 1 and np.ptp(scores) == 0:
        raise ScreensimError(f"{review.origin}: the texts do not tell any records apart.")
    for_stars = scores
    if not own_stars:
        for_stars, also = fitted_scores(RelRank(), build_views(RelRankLsa(), review), review.labels)
        converged &= also
    best_first = unscreened[np.argsort(-scores[unscreened], kind="stable")]
    table = _input_columns(review).iloc[best_first]
    table = table.assign(score=scores[best_first], stars=stars(for_stars[best_first]))
    return Ratings(table, origin, converged)


def fitted_scores(learner: Any, views: FeatureViews, labels: Labels) -> tuple[Floats32, bool]:
    """Every record's score, and whether the fit converged."""
    signs = np.where(labels == -1, 0, 2 * labels - 1).astype(np.int8)
    scores = np.zeros(len(labels), np.float32)
    learner = as_learner(learner)
    state = learner.start(views, precise=True) if is_built_in(learner) else learner.start(views)
    return scores, bool(state.refit(signs, scores))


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
