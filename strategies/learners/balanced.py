"""ASReview's default classifier."""

from typing import Any, ClassVar

from screensim.arrays import Floats32, Signs
from screensim.strategies.learners.base import COUNT, POSITIVE
from screensim.strategies.learners.warm import WarmLearner
from screensim.strategies.solvers.classes import signed_costs
from screensim.strategies.solvers.scaling import Guarded, huddle, is_stiff
from screensim.strategies.solvers.squared_hinge import squared_hinge_state
from screensim.strategies.solvers.squared_primal import SquaredPrimal
from screensim.strategies.solvers.tolerance import STUDY_TOLERANCE, fixed_tolerance
from screensim.strategies.space import FeatureViews

_STIFF = 30.0  # C times the mean squared length, past which the dual may not converge.
_PATIENCE = 200  # Rounds, after which Newton's method is the quicker on up to this many features:
_FEW_FEATURES = 2000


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

    def start(self, views: FeatureViews, precise: bool = False) -> Any:
        self._validate_params()
        tol = self.tol or (1e-5 if precise else None)
        tolerance = fixed_tolerance(tol) if tol else STUDY_TOLERANCE
        dual = squared_hinge_state(views.space(), self.C, self.ratio, tolerance, self.max_steps)
        diagonal = dual.space.diagonal
        if not is_stiff(self.C, diagonal, _STIFF):
            return dual
        primal = SquaredPrimal(views.matrices[0])

        def refit(signs: Signs, scores: Floats32) -> bool:
            costs = signed_costs(signs, self.C, self.ratio)
            return primal.solve(costs, tol or 1e-3, self.max_steps, scores)

        rounds = _PATIENCE if len(dual.space.weights) <= _FEW_FEATURES else self.max_steps
        quick = dual._replace(max_rounds=min(self.max_steps, rounds))
        return Guarded(None if huddle(views) < 1 else quick, diagonal, primal, refit)
