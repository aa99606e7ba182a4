"""Repeated stratified 2-fold cross-validation."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from screensim.arrays import Floats
from screensim.simulator.crossval.fits import FoldFits
from screensim.simulator.crossval.folds import training_signs
from screensim.simulator.crossval.metrics import METRICS, measure
from screensim.simulator.review import Review
from screensim.strategies.learners.relrank import STAR_CUTS, RelRank
from screensim.strategies.space import FeatureViews

_STAR_LEVELS = {"3+ stars": STAR_CUTS[3], "4+ stars": STAR_CUTS[4], "5 stars": STAR_CUTS[5]}


class Repeat(NamedTuple):
    """One method's results on one seed's two folds."""

    values: dict[str, Floats]  # Folds by `METRICS`, for each star level or else for "".
    unconverged_fits: int


def fold_metrics(
    review: Review, methods: Sequence[tuple[FeatureViews, Any]], seed: int
) -> list[Repeat]:
    """One repeat of each (views, learner) on a review that has passed `check_crossval`.

    A model that several methods share is fitted once.
    """
    relevant = review.labels == 1
    folds = [(signs, FoldFits(signs, seed)) for signs in training_signs(review.labels, seed)]
    repeats = []
    for views, learner in methods:
        fitted = [(signs, fits.fit(views, learner)) for signs, fits in folds]
        cuts = _STAR_LEVELS if isinstance(learner, RelRank) else {"": 0.0}
        values = {
            variant: np.array([measure(fit.scores, relevant, signs, cut) for signs, fit in fitted])
            for variant, cut in cuts.items()
        }
        repeats.append(Repeat(values, sum(not fit.converged for _, fit in fitted)))
    return repeats


def summarise_repeats(repeats: Sequence[Repeat]) -> pd.DataFrame:
    """One row for each variant and metric."""
    rows = []
    for variant in repeats[0].values:
        folds = np.concatenate([repeat.values[variant] for repeat in repeats])
        columns = zip(METRICS, folds.mean(axis=0), folds.std(axis=0, ddof=1), strict=True)
        rows += [(variant, *column) for column in columns]
    table = pd.DataFrame(rows, columns=["variant", "metric", "mean", "std"])
    return table.assign(unconverged_fits=sum(repeat.unconverged_fits for repeat in repeats))
