"""The models of one fold, each fitted once however many methods use it."""

from collections.abc import Hashable
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import joblib
import numpy as np

from screensim.arrays import Floats32, Signs
from screensim.strategies.learners.adapter import as_learner
from screensim.strategies.learners.cost import CostSVM
from screensim.strategies.learners.perf import PerfSVM
from screensim.strategies.learners.relrank import RelRank, combine
from screensim.strategies.space import FeatureViews

_fingerprints: WeakKeyDictionary[FeatureViews, list[str]] = WeakKeyDictionary()


class Fit(NamedTuple):
    scores: Floats32
    converged: bool


class FoldFits:
    """Every fit starts from nothing: a warm start from another fold would have seen test labels."""

    def __init__(self, signs: Signs, seed: int) -> None:
        self._signs = signs
        self._seed = seed
        self._shared: dict[Hashable, Fit] = {}

    def fit(self, views: FeatureViews, learner: Any) -> Fit:
        # Exact types, because a user's subclass may fit another way.
        if type(learner) in (CostSVM, PerfSVM):
            return self._shared_fit(views, 0, learner)
        if type(learner) is not RelRank:
            return self._run(as_learner(learner, self._seed).start(views))
        fits = [self._shared_fit(views, view, member) for member, view in learner.members()]
        scores = np.empty(len(self._signs), np.float32)
        combine(np.array([fit.scores for fit in fits]), self._signs, scores)
        return Fit(scores, all(fit.converged for fit in fits))

    def _shared_fit(self, views: FeatureViews, view: int, learner: CostSVM | PerfSVM) -> Fit:
        settings = vars(learner).copy()
        if isinstance(learner, PerfSVM):
            settings["fit_intercept"] = learner.has_intercept()
        key = (_fingerprint(views, view), *settings.items())
        if key not in self._shared:
            self._shared[key] = self._run(learner.start(views, view=view))
        return self._shared[key]

    def _run(self, state: Any) -> Fit:
        scores = np.empty(len(self._signs), np.float32)
        return Fit(scores, bool(state.refit(self._signs.copy(), scores)))


def _fingerprint(views: FeatureViews, view: int) -> str:
    """Identifies a matrix by its content, as RelRank's are built apart from its members'."""
    if views not in _fingerprints:
        _fingerprints[views] = [joblib.hash(_arrays(matrix)) for matrix in views.matrices]
    return _fingerprints[views][view % len(views.matrices)]


def _arrays(matrix: Any) -> Any:
    # A sparse matrix also holds flags that change as it is used.
    if getattr(matrix, "format", None) == "csr":
        return matrix.data, matrix.indices, matrix.indptr
    return matrix
