"""What the built-in learners share: one solver state serves replays, folds and `fit`."""

import warnings
from functools import cache
from numbers import Integral, Real
from typing import Any, ClassVar, Protocol, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils._param_validation import Interval
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from screensim.arrays import Floats, Floats32, Matrix, Signs
from screensim.errors import ScreensimError
from screensim.strategies.solvers.scaling import weights_of
from screensim.strategies.space import FeatureViews

POSITIVE = Interval(Real, 0, None, closed="neither")
COUNT = Interval(Integral, 1, None, closed="left")


def refuse_negative(learner: Any, values: Matrix) -> None:
    if values.size and values.min() < 0:
        raise ScreensimError(
            f"{type(learner).__name__} needs features that are never negative, such as "
            "features=words, and these can be."
        )


class LearnerState(Protocol):
    """A model of one review, carried from each fit to the next."""

    def refit(self, signs: Signs, scores: Floats32) -> bool:
        """Fit to the records whose sign is not 0, score every record, and say if it converged.

        Both classes are present. Any sign may have changed since the last call.
        """


class BinaryClassifier(ClassifierMixin, BaseEstimator):
    """A classifier of two classes that takes sparse input."""

    def predict(self, X: Matrix) -> Any:
        accepted = self.decision_function(X) >= 0
        return self.classes_[accepted.astype(int)]

    def _check_training_data(self, X: Matrix, y: Any) -> tuple[Matrix, Signs]:
        X, y = validate_data(self, X, y, accept_sparse="csr")
        check_classification_targets(y)
        self.classes_ = np.unique(y)
        if len(self.classes_) > 2:
            raise ValueError("Only binary classification is supported.")
        if len(self.classes_) < 2:
            raise ValueError("The labels hold one class; a fit needs two.")
        return X, np.where(y == self.classes_[1], 1, -1).astype(np.int8)

    @classmethod
    @cache  # scikit-learn would inspect the signature at each call, and a replay makes ten.
    def _get_param_names(cls) -> list[str]:
        return super()._get_param_names()

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.classifier_tags.multi_class = False
        return tags


class Learner(BinaryClassifier):
    """A linear classifier that can be refitted from its last solution."""

    transductive: ClassVar[bool] = False  # `fit` takes unlabelled records too, marked -1.
    _one_fit_repays_gram: ClassVar[bool] = True

    def start(self, views: FeatureViews, precise: bool = False) -> Any:
        """A `LearnerState` that knows no label yet. Parameters are checked here.

        Where `tol` is None, `precise` picks a single fit's tight tolerance over a study's.
        For `fit`, the state also has `coefficients`, with w = Σ coefficients[i]·x_i, and
        `intercept`, an array of one.
        """
        raise NotImplementedError

    def fit(self, X: Matrix, y: Any) -> Self:
        X, signs = self._check_training_data(X, y)
        return self._fit_signs(X, signs)

    def decision_function(self, X: Matrix) -> Floats:
        check_is_fitted(self)
        X = validate_data(self, X, accept_sparse="csr", reset=False)
        return np.asarray(X @ self.coef_[0] + self.intercept_[0])

    def _fit_signs(self, X: Matrix, signs: Signs) -> Self:
        state = self.start(FeatureViews(X, worth_gram=self._one_fit_repays_gram), precise=True)
        self._solve(state, signs)
        self.coef_ = np.array([weights_of(state, X)])
        return self

    def _solve(self, state: Any, signs: Signs) -> Floats32:
        scores = np.empty(len(signs), np.float32)
        self.converged_ = bool(state.refit(signs, scores))
        if not self.converged_:
            warnings.warn(f"{self!r} did not converge.", ConvergenceWarning, stacklevel=4)
        self.intercept_ = np.array([state.intercept[0]], np.float64)
        return scores
