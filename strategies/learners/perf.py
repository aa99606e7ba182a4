"""SVMperf's structural SVM: the paper's methods 1 to 4, 21 to 23 and 31 to 33."""

from typing import ClassVar, NamedTuple

import numpy as np
from sklearn.utils._param_validation import StrOptions

from screensim.arrays import Floats, Floats32, Signs
from screensim.strategies.gram import Space
from screensim.strategies.jit import kernel
from screensim.strategies.learners.base import COUNT, POSITIVE
from screensim.strategies.learners.default_cost import default_cost, record_norms
from screensim.strategies.learners.warm import WarmLearner
from screensim.strategies.solvers.cutting_planes import Bundle, empty_bundle, solve_structural
from screensim.strategies.solvers.double_rows import double_rows
from screensim.strategies.solvers.losses import AUC, LOSSES, training_set
from screensim.strategies.solvers.scaling import huddle, is_stiff
from screensim.strategies.space import FeatureViews


class PerfState(NamedTuple):
    bundle: Bundle
    norms: Floats
    loss: int
    c: float  # 0 for the default.
    tol: float
    max_steps: int

    @property
    def coefficients(self) -> Floats:
        return self.bundle.best[0]

    @property
    def intercept(self) -> Floats:
        return self.coefficients.sum(keepdims=True) if self.bundle.fit_intercept else np.zeros(1)

    def refit(self, signs: Signs, scores: Floats32) -> bool:
        return refit_perf(self, signs, scores)


class PerfSVM(WarmLearner):
    """A linear SVM that minimises ½(‖w‖² + b²) + c·(a bound on a loss of the whole training set).

    `loss` is "auc", "kld", "quadmean" or "error". By default `c` is n / 100 times CostSVM's C.
    The AUC loss compares pairs, so its intercept is always 0. The objective ends within c·`tol`
    of its optimum: by default `tol` is 0.1 in a study and 1e-3 in a single fit, and a hundredth
    of that for KLD, which is not in percent. `max_steps` bounds the cutting planes of one fit.
    """

    _parameter_constraints: ClassVar[dict] = {
        "loss": [StrOptions(set(LOSSES))],
        "c": [POSITIVE, None],
        "fit_intercept": ["boolean"],
        "tol": [POSITIVE, None],
        "max_steps": [COUNT],
    }

    def __init__(
        self,
        loss: str = "auc",
        c: float | None = None,
        fit_intercept: bool = True,
        tol: float | None = None,
        max_steps: int = 20_000,
    ) -> None:
        self.loss = loss
        self.c = c
        self.fit_intercept = fit_intercept
        self.tol = tol
        self.max_steps = max_steps

    def has_intercept(self) -> bool:
        return bool(self.fit_intercept) and self.loss != "auc"

    def start(self, views: FeatureViews, precise: bool = False, view: int = 0) -> PerfState:
        state, share = self.start_in(views.space(view), precise), huddle(views, view)
        diagonal = state.bundle.space.diagonal
        if share == 1 and not is_stiff(state.c, diagonal):
            return state
        # The most that a model can gain falls with c times the records' variance.
        strength = share * (state.c * float(diagonal.mean()) or 1)
        features = double_rows(views.matrices[view % len(views.matrices)])
        return state._replace(
            bundle=state.bundle._replace(features=features),
            tol=float(self.tol or state.tol * min(strength, 1)),
        )

    def start_in(self, space: Space, precise: bool) -> PerfState:
        self._validate_params()
        default_tol = (1e-3 if precise else 0.1) / (100 if self.loss == "kld" else 1)
        return PerfState(
            bundle=empty_bundle(space, self.has_intercept()),
            norms=record_norms(space),
            loss=LOSSES.index(self.loss),
            c=float(self.c or 0),
            tol=float(self.tol or default_tol),
            max_steps=int(self.max_steps),
        )


@kernel
def refit_perf(state: PerfState, signs: Signs, scores: Floats32) -> bool:
    training = training_set(state.loss, signs)
    n, n_relevant = len(training.records), training.n_relevant
    c = state.c or default_cost(state.norms, signs) * n / 100
    percent = (n_relevant * (n - n_relevant) if state.loss == AUC else n) / 100
    converged = solve_structural(
        state.bundle, training, c / percent, state.tol * percent, state.max_steps
    )
    best = state.bundle.best
    for record in range(len(scores)):
        scores[record] = best[1, record]
    return converged
