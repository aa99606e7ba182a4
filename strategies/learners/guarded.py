"""`fit` for the learners that turn to the primal on ill-scaled features."""

import warnings
from typing import Self

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from screensim.arrays import Matrix, Signs
from screensim.strategies.learners.base import Learner
from screensim.strategies.solvers.scaling import Guarded, dual_model
from screensim.strategies.space import FeatureViews


class GuardedLearner(Learner):
    """Its state may be `Guarded`, whose weights dual coefficients would lose to rounding."""

    def _fit_signs(self, X: Matrix, signs: Signs) -> Self:
        state = self.start(FeatureViews(X, worth_gram=self._one_fit_repays_gram), precise=True)
        self.converged_ = bool(state.refit(signs, np.empty(len(signs), np.float32)))
        if not self.converged_:
            warnings.warn(f"{self!r} did not converge.", ConvergenceWarning, stacklevel=3)
        weights, intercept = state.model(X) if isinstance(state, Guarded) else dual_model(state, X)
        self.coef_, self.intercept_ = np.array([weights]), np.array(intercept, np.float64)
        return self
