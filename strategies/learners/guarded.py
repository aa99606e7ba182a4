"""`fit` for the learners that turn to the primal on ill-scaled features."""

from typing import Self

import numpy as np

from screensim.arrays import Matrix, Signs
from screensim.strategies.learners.base import Learner, weights_of
from screensim.strategies.solvers.scaling import Guarded
from screensim.strategies.space import FeatureViews


class GuardedLearner(Learner):
    """Its state may be `Guarded`, whose weights dual coefficients would lose to rounding."""

    def _fit_signs(self, X: Matrix, signs: Signs) -> Self:
        state = self.start(FeatureViews(X, worth_gram=self._one_fit_repays_gram), precise=True)
        self._solve(state, signs)
        dual = state.quick if isinstance(state, Guarded) else state
        self.coef_ = weights_of(X, dual.coefficients) if dual else state.primal.weights[np.newaxis]
        return self
