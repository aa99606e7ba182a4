"""ASReview's default classifier."""

from typing import ClassVar

from screensim.strategies.learners.base import COUNT, POSITIVE
from screensim.strategies.learners.warm import WarmLearner
from screensim.strategies.solvers.squared_hinge import (
    SquaredHingeState,
    Tolerance,
    fixed_tolerance,
    squared_hinge_state,
)
from screensim.strategies.space import FeatureViews

# An early pick decides what a replay learns next, and a late one little. An irrelevant record
# weighs so little that its violation moves the scores far less than a relevant one's.
_STUDY_TOLERANCE = Tolerance(least=1e-5, per_label=(3e-5, 3e-6), most=(0.03, 0.01))


class BalancedSVM(WarmLearner):
    """A linear SVM with squared hinge loss, a penalised intercept and balanced class weights.

    The relevant records together weigh `ratio` times the irrelevant ones, and the mean weight is
    1. The defaults are those of ASReview's `elas_u4`. `tol` bounds the largest KKT violation.
    Unset, that is 1e-5 in a single fit. In a study it grows with the number of labels, from 1e-5
    to 0.01 for relevant records and 0.03 for the others.
    """

    _one_fit_repays_gram = False
    _parameter_constraints: ClassVar[dict] = {
        "C": [POSITIVE],
        "ratio": [POSITIVE],
        "tol": [POSITIVE, None],
        "max_steps": [COUNT],
    }

    def __init__(
        self, C: float = 0.11, ratio: float = 9.8, tol: float | None = None, max_steps: int = 10_000
    ) -> None:
        self.C = C
        self.ratio = ratio
        self.tol = tol
        self.max_steps = max_steps

    def start(self, views: FeatureViews, precise: bool = False) -> SquaredHingeState:
        self._validate_params()
        tol = self.tol or (1e-5 if precise else None)
        tolerance = fixed_tolerance(tol) if tol else _STUDY_TOLERANCE
        return squared_hinge_state(views.space(), self.C, self.ratio, tolerance, self.max_steps)
