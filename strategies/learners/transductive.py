"""SVMlight's transductive SVM: the paper's method 11."""

from numbers import Real
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from sklearn.utils._param_validation import Interval
from sklearn.utils.validation import check_X_y, validate_data

from screensim.arrays import Floats, Floats32, Ints32, Matrix, Signs
from screensim.strategies.jit import inner_kernel, kernel
from screensim.strategies.learners.base import COUNT, POSITIVE, Learner
from screensim.strategies.learners.default_cost import default_cost, record_norms
from screensim.strategies.solvers.hinge import HingeDual, empty_dual, solve_hinge
from screensim.strategies.solvers.sorting import sort_records
from screensim.strategies.space import FeatureViews

_FIRST_WEIGHT = 1e-5  # Of the guessed labels. It grows by half at each level, up to 1.
_SWAP_MARGIN = 1e-4


class TransductiveState(NamedTuple):
    dual: HingeDual
    C: float
    positive_share: float  # 0 for the share among the labelled records.
    tol: float
    max_steps: int
    shuffled: Ints32  # Breaks ties, which file order must not: a file may be sorted by label.
    limits: Floats

    @property
    def coefficients(self) -> Floats:
        return self.dual.coefficients

    @property
    def intercept(self) -> Floats:
        return self.dual.intercept

    def refit(self, signs: Signs, scores: Floats32) -> bool:
        return refit_transductive(self, signs, scores)


class TransductiveSVM(Learner):
    """A linear SVM that also guesses labels for the unlabelled records, and trains on those.

    It calls `positive_share` of them relevant, by default the share among the labelled records.
    `C` is by default 1 / (mean norm of all records)². `tol` bounds the last fit's largest KKT
    violation, by default 1e-3 in a study and 1e-5 in a single fit; earlier fits get ten times that.

    In `fit`, a label of -1 beside two other classes marks a record as unlabelled.
    """

    transductive = True
    _parameter_constraints: ClassVar[dict] = {
        "C": [POSITIVE, None],
        "positive_share": [Interval(Real, 0, 1, closed="neither"), None],
        "tol": [POSITIVE, None],
        "max_steps": [COUNT],
    }

    def __init__(
        self,
        C: float | None = None,
        positive_share: float | None = None,
        tol: float | None = None,
        max_steps: int = 10_000_000,
    ) -> None:
        self.C = C
        self.positive_share = positive_share
        self.tol = tol
        self.max_steps = max_steps

    def start(self, views: FeatureViews, precise: bool = False) -> TransductiveState:
        self._validate_params()
        space, n = views.space(), views.n_records
        return TransductiveState(
            dual=empty_dual(space, fit_intercept=True),
            C=float(self.C or default_cost(record_norms(space), np.ones(n, np.int8))),
            positive_share=float(self.positive_share or 0),
            tol=float(self.tol or (1e-5 if precise else 1e-3)),
            max_steps=int(self.max_steps),
            shuffled=np.random.default_rng(n).permutation(n).astype(np.int32),
            limits=np.empty(n),
        )

    def fit(self, X: Matrix, y: Any) -> Self:
        rows, y = check_X_y(X, y, accept_sparse="csr", estimator=self)
        labelled = y != -1 if len(np.unique(y)) > 2 else np.ones(len(y), bool)
        signs = np.zeros(len(y), np.int8)
        signs[labelled] = self._check_training_data(rows[labelled], y[labelled])[1]
        return self._fit_signs(validate_data(self, X, accept_sparse="csr"), signs)


@kernel
def refit_transductive(state: TransductiveState, signs: Signs, scores: Floats32) -> bool:
    dual, limits, cost = state.dual, state.limits, state.C
    pool = np.empty(len(signs), np.int32)
    n_pool = n_relevant = 0
    for record in state.shuffled:
        limits[record], pool[n_pool] = cost * signs[record], record
        n_pool += signs[record] == 0
        n_relevant += signs[record] > 0
    converged = solve_hinge(dual, limits, 1.0, state.tol, state.max_steps, scores)
    if n_pool == 0:
        return converged
    share = state.positive_share or n_relevant / (len(signs) - n_pool)
    n_rejected = n_pool - int(share * n_pool + 0.5)
    sort_records(pool[:n_pool], scores)
    rejected, accepted = pool[:n_rejected], pool[n_rejected:n_pool]
    weight, swaps_left = _FIRST_WEIGHT, 100 + 10 * n_pool
    while swaps_left:
        for record in rejected:
            limits[record] = -cost * weight
        for record in accepted:
            limits[record] = cost * weight * (1 - share) / share
        tol = state.tol if weight == 1 else 10 * state.tol
        converged &= solve_hinge(dual, limits, 1.0, tol, state.max_steps, scores)
        if _swap_worst_pair(rejected, accepted, scores):
            swaps_left -= 1
        elif weight == 1:
            return converged
        else:
            weight = min(1.5 * weight, 1.0)
    return False


@inner_kernel
def _swap_worst_pair(rejected: Ints32, accepted: Ints32, scores: Floats32) -> bool:
    """Exchange the best-scored rejected record and the worst accepted one, if out of order."""
    highest, lowest, high, low = -np.inf, np.inf, 0, 0
    for k in range(len(rejected)):
        if scores[rejected[k]] > highest:
            highest, high = scores[rejected[k]], k
    for k in range(len(accepted)):
        if scores[accepted[k]] < lowest:
            lowest, low = scores[accepted[k]], k
    if lowest >= highest - _SWAP_MARGIN:
        return False
    rejected[high], accepted[low] = accepted[low], rejected[high]
    return True
