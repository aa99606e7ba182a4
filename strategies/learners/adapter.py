"""Any scikit-learn classifier as a learner. It is fitted afresh at every step."""

import math
from dataclasses import dataclass, field, replace
from inspect import signature
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.utils import get_tags

from screensim.arrays import Floats32, Matrix, Signs
from screensim.errors import ScreensimError
from screensim.strategies.learners.base import BinaryClassifier, Learner, refuse_negative
from screensim.strategies.learners.warm import Lent, Step, current_step, lend
from screensim.strategies.plugins import overrides
from screensim.strategies.solvers.classes import record_weights
from screensim.strategies.space import FeatureViews


@dataclass(frozen=True)
class Balanced:
    """A classifier whose relevant records together weigh `ratio` times the irrelevant ones."""

    classifier: Any
    ratio: float

    def __post_init__(self) -> None:
        name = type(self.classifier).__name__
        if not 0 < self.ratio < math.inf:
            raise ScreensimError(f"balance must be a ratio above 0, not {self.ratio}.")
        if hasattr(self.classifier, "start"):
            hint = " Set learner.ratio." if hasattr(self.classifier, "ratio") else ""
            raise ScreensimError(
                f"balance is for scikit-learn's classifiers, and {name} weighs its classes "
                f"itself.{hint}"
            )
        as_learner(self.classifier)
        _weight_keyword(self.classifier)


def as_learner(learner: Any, seed: int = 0) -> Any:
    """`learner` itself if it has `start`, else a wrapper that gives it one."""
    if isinstance(learner, Balanced):
        return replace(as_learner(learner.classifier, seed), ratio=learner.ratio)
    # Our solvers' states go round `fit` and `decision_function`, which a subclass may change.
    changed = isinstance(learner, Learner) and overrides(learner, "fit", "decision_function")
    if hasattr(learner, "start") and not changed:
        unseeded = (
            isinstance(learner, BinaryClassifier) and getattr(learner, "random_state", 0) is None
        )
        return clone(learner).set_params(random_state=seed) if unseeded else learner
    can_score = hasattr(learner, "decision_function") or hasattr(learner, "predict_proba")
    if not (hasattr(learner, "fit") and can_score):
        raise ScreensimError(
            f"The learner {type(learner).__name__} needs fit(X, y), and decision_function(X) or "
            "predict_proba(X)."
        )
    return Refitted(learner, seed)


@dataclass(frozen=True)
class Refitted:
    classifier: Any
    seed: int = 0
    ratio: float | None = None

    def start(self, views: FeatureViews, precise: bool = False) -> _RefittedState:
        classifier, matrix = clone(self.classifier, safe=False), views.matrices[0]
        if len(views.matrices) > 1 and hasattr(classifier, "n_vector_columns"):  # RelRank's.
            classifier.n_vector_columns = matrix.shape[1]
            matrix = sparse.hstack([sparse.csr_array(m) for m in views.matrices], format="csr")
        if hasattr(classifier, "__sklearn_tags__"):
            parameters = classifier.get_params().items()
            unseeded = [k for k, v in parameters if k.endswith("random_state") and v is None]
            classifier.set_params(**dict.fromkeys(unseeded, self.seed))
        _check_features(classifier, matrix)
        own = views if matrix is views.matrices[0] else FeatureViews(matrix)
        return _RefittedState(classifier, own, lend(matrix.copy()), self.ratio)


def _check_features(classifier: Any, matrix: Matrix) -> None:
    """Only scikit-learn's own word is taken: users' estimators seldom set their tags."""
    kind = type(classifier)
    if not kind.__module__.startswith("sklearn."):
        return
    takes = get_tags(classifier).input_tags
    if sparse.issparse(matrix) and not takes.sparse:
        raise ScreensimError(
            f"{kind.__name__} needs dense features, such as features=w2v_row or "
            "features=embeddings, and these are sparse."
        )
    if takes.positive_only:
        refuse_negative(classifier, matrix)


def _weight_keyword(classifier: Any) -> str:
    """How `fit` takes the records' weights. A pipeline hands them to its last step."""
    if hasattr(classifier, "steps"):
        name, last = classifier.steps[-1]
        return f"{name}__{_weight_keyword(last)}"
    parameters = signature(classifier.fit).parameters.values()
    if not any(one.name == "sample_weight" or one.kind is one.VAR_KEYWORD for one in parameters):
        raise ScreensimError(
            f"balance cannot be used with {type(classifier).__name__}, whose fit takes no "
            "sample_weight."
        )
    return "sample_weight"


@dataclass(frozen=True)
class _RefittedState:
    classifier: Any
    views: FeatureViews
    everything: Lent  # A copy, as other replays share the matrix.
    ratio: float | None
    states: dict[str, Any] = field(default_factory=dict)

    def refit(self, signs: Signs, scores: Floats32) -> bool:
        transductive = isinstance(self.classifier, Learner) and self.classifier.transductive
        given_rows = np.flatnonzero((signs != 0) | transductive)
        labels, weights = np.where(signs, signs > 0, -1)[given_rows], {}
        if self.ratio is not None:
            weights[_weight_keyword(self.classifier)] = record_weights(labels > 0, self.ratio)
        screened = lend(self.views.matrices[0][given_rows])
        with current_step.set(Step(self.views, self.everything, screened, given_rows, self.states)):
            self.classifier.fit(screened.matrix, labels, **weights)
        given = np.asarray(self._score(), np.float32)
        if given.shape != scores.shape or not np.isfinite(given).all():
            raise ScreensimError(
                f"{type(self.classifier).__name__} must give one finite score for each record."
            )
        scores[:] = given
        limit = getattr(self.classifier, "max_iter", None)
        used = getattr(self.classifier, "n_iter_", None)
        return limit is None or used is None or not 0 < limit <= np.max(used)

    def _score(self) -> Any:
        if hasattr(self.classifier, "decision_function"):
            return self.classifier.decision_function(self.everything.matrix)
        # Log odds cut at 0 as margins do, and keep probabilities near 1 apart.
        chances = np.log(np.maximum(self.classifier.predict_proba(self.everything.matrix), 1e-300))
        return chances[:, 1] - chances[:, 0]
