"""ASReview's default classifier."""

from typing import ClassVar

from screensim.strategies.learners.base import COUNT, POSITIVE, Learner
from screensim.strategies.solvers.squared_hinge import SquaredHingeState, squared_hinge_state
from screensim.strategies.space import FeatureViews


class BalancedSVM(Learner):
    """A linear SVM with squared hinge loss, a penalised intercept and balanced class weights.

    The relevant records together weigh `ratio` times the irrelevant ones, and the mean weight is
    1. The defaults are those of ASReview's `elas_u4`. `tol` bounds the largest KKT violation:
    by default 1e-3 in a study and 1e-5 in a single fit.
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
        tol = self.tol or (1e-5 if precise else 1e-3)
        return squared_hinge_state(views.space(), self.C, self.ratio, tol, self.max_steps)
