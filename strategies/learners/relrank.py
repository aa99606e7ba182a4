"""RelRank, the paper's five-star ensemble of methods 21, 25 and 7."""

from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from scipy import sparse
from sklearn.utils.validation import check_is_fitted, validate_data

from screensim.arrays import Floats, Floats32, Ints, Matrix, Signs
from screensim.strategies.jit import kernel, lean_kernel
from screensim.strategies.learners.base import COUNT, POSITIVE, Learner
from screensim.strategies.learners.cost import CostState, CostSVM, refit_cost
from screensim.strategies.learners.perf import PerfState, PerfSVM, refit_perf
from screensim.strategies.solvers.scaling import Guarded
from screensim.strategies.solvers.sorting import sort_records
from screensim.strategies.space import FeatureViews

STAR_CUTS = {2: -2200.0, 3: 0.0, 4: 2000.0, 5: 2500.0}
"""The score that each rating starts at. Records that all three models reject score -2200 or less,
which is one star, so two stars start just above their cut."""


class RelRankState(NamedTuple):
    decider: PerfState
    on_vectors: CostState
    on_terms: CostState
    member_scores: Floats32

    def refit(self, signs: Signs, scores: Floats32) -> bool:
        return refit_relrank(self, signs, scores)


@dataclass(frozen=True)
class _GuardedState:
    """For members that cannot be compiled."""

    members: list[Any]
    member_scores: Floats32

    def refit(self, signs: Signs, scores: Floats32) -> bool:
        pairs = zip(self.members, self.member_scores, strict=True)
        converged = [member.refit(signs, own) for member, own in pairs]
        combine(self.member_scores, signs, scores)
        return all(converged)


class RelRank(Learner):
    """Scores records by their ranks under three SVMs; `stars` turns those scores into ratings.

    A review gives it two feature matrices: word vectors for methods 21 and 25, and term counts
    for method 7. In `fit`, the first `n_vector_columns` columns of X are the word vectors and the
    rest are the counts; by default all three models see all of X.

    A score is relative to the records scored with it: the unscreened ones in a study, and the
    rows of X in `decision_function`. Its sign is always method 21's. `tol` and `max_steps` are
    those of the three models, which by default keep their own.
    """

    _parameter_constraints: ClassVar[dict] = {
        "n_vector_columns": [COUNT, None],
        "tol": [POSITIVE, None],
        "max_steps": [COUNT, None],
    }

    def __init__(
        self,
        n_vector_columns: int | None = None,
        tol: float | None = None,
        max_steps: int | None = None,
    ) -> None:
        self.n_vector_columns = n_vector_columns
        self.tol = tol
        self.max_steps = max_steps

    def members(self) -> list[tuple[PerfSVM | CostSVM, int]]:
        """The three models, the deciding one first, each with the feature view that it uses."""
        self._validate_params()
        settings: dict[str, Any] = {"tol": self.tol}
        if self.max_steps:
            settings["max_steps"] = self.max_steps
        return [(PerfSVM(**settings), 0), (CostSVM(**settings), 0), (CostSVM(**settings), 1)]

    def start(self, views: FeatureViews, precise: bool = False) -> Any:
        states = [learner.start(views, precise, view) for learner, view in self.members()]
        member_scores = np.empty((3, views.n_records), np.float32)
        if any(isinstance(state, Guarded) for state in states):
            return _GuardedState(states, member_scores)
        return RelRankState._make([*states, member_scores])

    def fit(self, X: Matrix, y: Any) -> Self:
        members = self.members()
        X, signs = self._check_training_data(X, y)
        if (self.n_vector_columns or 0) >= X.shape[1]:
            raise ValueError(f"n_vector_columns leaves none of {X.shape[1]} columns for counts.")
        self.models_ = [learner.fit(self._columns(X, view), signs) for learner, view in members]
        self.converged_ = all(model.converged_ for model in self.models_)
        return self

    def decision_function(self, X: Matrix) -> Floats:
        check_is_fitted(self)
        X = validate_data(self, X, accept_sparse="csr", reset=False)
        X = sparse.csr_array(X)  # Sums each row in one order, so that equal rows tie.
        member_scores = [
            model.decision_function(self._columns(X, view))
            for model, (_, view) in zip(self.models_, self.members(), strict=True)
        ]
        scores = np.empty(X.shape[0], np.float32)
        combine(np.array(member_scores, np.float32), np.zeros(len(scores), np.int8), scores)
        return scores.astype(np.float64)

    def _columns(self, X: Matrix, view: int) -> Matrix:
        split = self.n_vector_columns
        return X if split is None else X[:, split:] if view else X[:, :split]


def stars(scores: Any) -> Ints:
    """RelRank's scores as ratings from 1 to 5. Three or more means that method 21 accepts."""
    scores = np.asarray(scores)
    return 1 + (scores > STAR_CUTS[2]) + sum(scores >= STAR_CUTS[level] for level in (3, 4, 5))


@lean_kernel
def refit_relrank(state: RelRankState, signs: Signs, scores: Floats32) -> bool:
    converged = refit_perf(state.decider, signs, state.member_scores[0])
    converged &= refit_cost(state.on_vectors, signs, state.member_scores[1])
    converged &= refit_cost(state.on_terms, signs, state.member_scores[2])
    combine(state.member_scores, signs, scores)
    return converged


@kernel
def combine(member_scores: Floats32, signs: Signs, scores: Floats32) -> None:
    """RelRank's scores, from ranks among the records whose sign is 0.

    Any other record takes the place that it would have among those, without moving them.
    """
    n = len(signs)
    records, rank_sums, rewards = np.empty(n, np.int32), np.empty(n), np.empty(n)
    n_pool = 0
    for record in range(n):
        records[record], rank_sums[record], rewards[record] = record, 0, 0
        n_pool += signs[record] == 0
    n_pool = max(n_pool, 1)
    for model in range(3):
        own = member_scores[model]
        sort_records(records, own)
        start, n_below = 0, np.int64(0)
        while start < n:
            end, n_tied = start + 1, np.int64(signs[records[start]] == 0)
            while end < n and own[records[end]] == own[records[start]]:
                n_tied += signs[records[end]] == 0
                end += 1
            rank = min(max(n_below + (n_tied + 1) / 2, 1.0), n_pool)
            reward = np.exp((rank - n_pool) / n_pool)
            for k in range(start, end):
                rank_sums[records[k]] += rank
                rewards[records[k]] += reward
            start, n_below = end, n_below + n_tied
    for record in range(n):
        n_against = 1 + (member_scores[1, record] < 0) + (member_scores[2, record] < 0)
        base = rewards[record] if member_scores[0, record] >= 0 else -n_against
        scores[record] = 1000 * base + 800 * (rank_sums[record] / 3 - 1) / max(n_pool - 1, 1)
