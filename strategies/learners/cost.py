"""SVMlight's inductive SVM: the paper's methods 5 to 7, 24, 25, 34 and 35."""

from typing import Any, ClassVar, NamedTuple

import numpy as np
from sklearn.utils._param_validation import StrOptions

from screensim.arrays import Floats, Floats32, Signs
from screensim.strategies.gram import Space
from screensim.strategies.jit import lean_kernel
from screensim.strategies.learners.base import COUNT, POSITIVE
from screensim.strategies.learners.default_cost import default_cost, record_norms
from screensim.strategies.learners.warm import WarmLearner
from screensim.strategies.solvers.hinge import HingeDual, empty_dual, solve_hinge
from screensim.strategies.solvers.primal import Primal
from screensim.strategies.solvers.scaling import Guarded, huddle, is_stiff, patience
from screensim.strategies.space import FeatureViews

_MAX_LAG = 1e-3


class CostState(NamedTuple):
    dual: HingeDual
    norms: Floats
    C: float  # 0 for the default, as with J.
    J: float
    tol: float
    max_steps: int
    in_use: Floats  # The last fit's C and J.
    limits: Floats

    @property
    def coefficients(self) -> Floats:
        return self.dual.coefficients

    @property
    def intercept(self) -> Floats:
        return self.dual.intercept

    def refit(self, signs: Signs, scores: Floats32) -> bool:
        return refit_cost(self, signs, scores)


class CostSVM(WarmLearner):
    """A linear SVM with hinge loss, in which a relevant record costs `J` times an irrelevant one.

    The defaults are method 7's: `C` is 1 / (mean norm of the training records)², `J` is the
    number of irrelevant records to each relevant one, and the intercept is not penalised. `tol`
    bounds the largest KKT violation: by default 1e-3 in a study and 1e-6 in a single fit.
    A replay moves C and J once either has drifted by that share of its value, 0.1% at most.
    `max_steps` bounds the SMO steps of one fit.
    """

    _one_fit_repays_gram = False
    _parameter_constraints: ClassVar[dict] = {
        "C": [POSITIVE, None],
        "J": [POSITIVE, StrOptions({"balanced"})],
        "fit_intercept": ["boolean"],
        "tol": [POSITIVE, None],
        "max_steps": [COUNT],
    }

    def __init__(
        self,
        C: float | None = None,
        J: float | str = "balanced",
        fit_intercept: bool = True,
        tol: float | None = None,
        max_steps: int = 10_000_000,
    ) -> None:
        self.C = C
        self.J = J
        self.fit_intercept = fit_intercept
        self.tol = tol
        self.max_steps = max_steps

    def start(self, views: FeatureViews, precise: bool = False, view: int = 0) -> Any:
        state = self.start_in(views.space(view), precise)
        huddled, diagonal = huddle(views, view) < 1, state.dual.space.diagonal
        if not (huddled or is_stiff(state.C, diagonal)):
            return state
        primal = Primal(views.matrices[view % len(views.matrices)], bool(self.fit_intercept))

        def refit(signs: Signs, scores: Floats32) -> bool:
            _set_limits(state, signs)
            return primal.solve_hinge(state.limits, 1.0, state.tol, state.max_steps, scores)

        quick = state._replace(max_steps=patience(state.max_steps, views.n_records))
        return Guarded(None if huddled else quick, diagonal, primal, refit)

    def start_in(self, space: Space, precise: bool) -> CostState:
        self._validate_params()
        return CostState(
            dual=empty_dual(space, bool(self.fit_intercept)),
            norms=record_norms(space),
            C=float(self.C or 0),
            J=0.0 if self.J == "balanced" else float(self.J),
            tol=float(self.tol or (1e-6 if precise else 1e-3)),
            max_steps=int(self.max_steps),
            in_use=np.array([1.0, 0.0]),
            limits=np.empty(len(space.diagonal)),
        )


@lean_kernel
def refit_cost(state: CostState, signs: Signs, scores: Floats32) -> bool:
    scale = _set_limits(state, signs)
    return solve_hinge(state.dual, state.limits, scale, state.tol, state.max_steps, scores)


@lean_kernel
def _set_limits(state: CostState, signs: Signs) -> float:
    """Give each record its sign times its cost, and return the factor by which C has moved."""
    limits, n_relevant, n_irrelevant = state.limits, 0, 0
    for record in range(len(signs)):
        n_relevant += signs[record] > 0
        n_irrelevant += signs[record] < 0
    cost, ratio = state.C or default_cost(state.norms, signs), state.J or n_irrelevant / n_relevant
    last_cost, last_ratio = state.in_use[0], state.in_use[1]
    # Late in a long replay C and J only creep, yet any move would unsettle every support vector.
    if max(abs(last_cost / cost - 1), abs(last_ratio / ratio - 1)) <= min(state.tol, _MAX_LAG):
        cost, ratio = last_cost, last_ratio
    state.in_use[0], state.in_use[1] = cost, ratio
    for record in range(len(signs)):
        limits[record] = cost * ratio if signs[record] > 0 else cost * signs[record]
    return cost / last_cost
