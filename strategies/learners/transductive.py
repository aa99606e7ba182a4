"""SVMlight's transductive SVM: the paper's method 11."""

import inspect
from functools import partial
from numbers import Real
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numba.extending import register_jitable
from sklearn.utils._param_validation import Interval
from sklearn.utils.validation import check_X_y, validate_data

from screensim.arrays import Floats, Floats32, Ints32, Matrix, Signs
from screensim.strategies.jit import kernel, lean_kernel
from screensim.strategies.learners.base import COUNT, POSITIVE, Learner
from screensim.strategies.learners.default_cost import default_cost, record_norms
from screensim.strategies.solvers.hinge import HingeDual, empty_dual
from screensim.strategies.solvers.primal import Primal
from screensim.strategies.solvers.scaling import Guarded, huddle, is_stiff, patience
from screensim.strategies.solvers.sorting import sort_records
from screensim.strategies.space import FeatureViews

_FIRST_WEIGHT = 1e-5  # Of the guessed labels. It grows by half at each level, up to 1.
_SWAP_MARGIN = 1e-4
# The quick search's levels are set by the guesses' total weight, counted in labelled records.
_QUICK_FIRST_TOTAL = 8.0
_QUICK_GROWTH = 4.0
# It jumps to the last level once past both of these. Jumping at 27 flatters the loss by 0.03.
_SETTLED_TOTAL = 100.0
_SETTLED_WEIGHT = 0.03
_QUICK_TOL = 0.2
_QUICK_SWAP_MARGIN = 0.05


class TransductiveState(NamedTuple):
    dual: HingeDual
    inductive: HingeDual  # Of the labelled records alone, which is where each search starts.
    C: float
    positive_share: float  # 0 for the share among the labelled records.
    tol: float
    quick_tol: float  # 0 for no quick search.
    max_steps: int
    signs: Signs  # The last fit's.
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

    With `quick_search`, a replay's later steps raise the guesses' weight in about 4 levels, not 30,
    and exchange many pairs at once. Their default `tol` is 1e-2. Other fits search as SVMlight's.

    In `fit`, a label of -1 beside two other classes marks a record as unlabelled.
    """

    transductive = True
    _parameter_constraints: ClassVar[dict] = {
        "C": [POSITIVE, None],
        "positive_share": [Interval(Real, 0, 1, closed="neither"), None],
        "tol": [POSITIVE, None],
        "max_steps": [COUNT],
        "quick_search": ["boolean"],
    }

    def __init__(
        self,
        C: float | None = None,
        positive_share: float | None = None,
        tol: float | None = None,
        max_steps: int = 10_000_000,
        quick_search: bool = True,
    ) -> None:
        self.C = C
        self.positive_share = positive_share
        self.tol = tol
        self.max_steps = max_steps
        self.quick_search = quick_search

    def start(self, views: FeatureViews, precise: bool = False) -> Any:
        self._validate_params()
        space, n = views.space(), views.n_records
        state = TransductiveState(
            dual=empty_dual(space, fit_intercept=True),
            inductive=empty_dual(space, fit_intercept=True),
            C=float(self.C or default_cost(record_norms(space), np.ones(n, np.int8))),
            positive_share=float(self.positive_share or 0),
            tol=float(self.tol or (1e-5 if precise else 1e-3)),
            quick_tol=float(self.tol or 1e-2) if self.quick_search and not precise else 0.0,
            max_steps=int(self.max_steps),
            signs=np.zeros(n, np.int8),
            shuffled=np.random.default_rng(n).permutation(n).astype(np.int32),
            limits=np.empty(n),
        )
        huddled = huddle(views) < 1
        if not (huddled or is_stiff(state.C, space.diagonal)):
            return state
        primals: Any = {key: Primal(views.matrices[0], True) for key in ("dual", "inductive")}
        slow = state._replace(**primals, signs=state.signs.copy())
        refit = partial(inspect.unwrap(refit_transductive), slow)
        quick = state._replace(max_steps=patience(state.max_steps, n))
        return Guarded(None if huddled else quick, space.diagonal, primals["dual"], refit)

    def fit(self, X: Matrix, y: Any) -> Self:
        rows, y = check_X_y(X, y, accept_sparse="csr", estimator=self)
        labelled = y != -1 if len(np.unique(y)) > 2 else np.ones(len(y), bool)
        signs = np.zeros(len(y), np.int8)
        signs[labelled] = self._check_training_data(rows[labelled], y[labelled])[1]
        return self._fit_signs(validate_data(self, X, accept_sparse="csr"), signs)


@kernel
def refit_transductive(state: TransductiveState, signs: Signs, scores: Floats32) -> bool:
    pool = np.empty(len(signs), np.int32)
    n_pool = n_relevant = 0
    for record in state.shuffled:
        state.limits[record], pool[n_pool] = state.C * signs[record], record
        n_pool += signs[record] == 0
        n_relevant += signs[record] > 0
    quick = _take_signs(state.signs, signs) and state.quick_tol > 0
    tol = state.quick_tol if quick else state.tol
    converged = state.inductive.solve_hinge(state.limits, 1.0, tol, state.max_steps, scores)
    state.dual.start_from(state.inductive)
    if n_pool == 0:
        return converged
    # Guesses start afresh. Kept from step to step, they hold a replay to its early mistakes.
    pool, share = pool[:n_pool], state.positive_share or n_relevant / (len(signs) - n_pool)
    sort_records(pool, scores)
    if quick:
        weight = _QUICK_FIRST_TOTAL / n_pool
        while weight < 1:
            converged &= _settle(state, pool, share, weight, _QUICK_TOL, quick, scores)
            if weight > max(_SETTLED_TOTAL / n_pool, _SETTLED_WEIGHT):
                break
            weight *= _QUICK_GROWTH
    else:
        weight = _FIRST_WEIGHT
        while weight < 1:
            converged &= _settle(state, pool, share, weight, 10 * tol, quick, scores)
            weight *= 1.5
    return _settle(state, pool, share, 1.0, tol, quick, scores) and converged


@lean_kernel
def _take_signs(known: Signs, signs: Signs) -> bool:
    """Copy `signs`, and say if they only add to earlier ones, as a replay's do and folds' don't."""
    n_known = n_kept = 0
    for record in range(len(signs)):
        n_known += known[record] != 0
        n_kept += known[record] * signs[record] > 0
        known[record] = signs[record]
    return 0 < n_kept == n_known


@register_jitable(_nrt=False)
def _settle(
    state: TransductiveState,
    pool: Ints32,
    share: float,
    weight: float,
    tol: float,
    quick: bool,
    scores: Floats32,
) -> bool:
    """Fit with the last `share` of the pool as relevant, until its scores agree with that."""
    n_rejected = len(pool) - int(share * len(pool) + 0.5)
    rejected, accepted = pool[:n_rejected], pool[n_rejected:]
    converged = True
    for _ in range(100 + 10 * len(pool)):
        for record in rejected:
            state.limits[record] = -state.C * weight
        for record in accepted:
            state.limits[record] = state.C * weight * (1 - share) / share
        converged &= state.dual.solve_hinge(state.limits, 1.0, tol, state.max_steps, scores)
        high, low, overlap = _worst_pair(rejected, accepted, scores)
        if overlap <= (_QUICK_SWAP_MARGIN if quick and weight < 1 else _SWAP_MARGIN):
            return converged
        if quick:
            sort_records(pool, scores)
        else:
            rejected[high], accepted[low] = accepted[low], rejected[high]
    return False


@lean_kernel
def _worst_pair(rejected: Ints32, accepted: Ints32, scores: Floats32) -> tuple[int, int, float]:
    """The places of the best-scored rejected record and the worst accepted one, and its lead."""
    highest, lowest, high, low = -np.inf, np.inf, 0, 0
    for k in range(len(rejected)):
        if scores[rejected[k]] > highest:
            highest, high = scores[rejected[k]], k
    for k in range(len(accepted)):
        if scores[accepted[k]] < lowest:
            lowest, low = scores[accepted[k]], k
    return high, low, highest - lowest
