"""Logistic regression that presumes a fresh sample of the unscreened records to be irrelevant."""

from typing import NamedTuple

import numpy as np

from screensim.arrays import Floats, Floats32, Ints, Ints32, Signs
from screensim.strategies.jit import lean_kernel
from screensim.strategies.solvers.classes import shuffle
from screensim.strategies.solvers.logistic import LogisticState, refit_logistic


class PresumingState(NamedTuple):
    model: LogisticState
    n_presumed: int
    seeds: Ints  # One for each number of screened records.
    signs: Signs  # Scratch, as is the next.
    unscreened: Ints32

    def refit(self, signs: Signs, scores: Floats32) -> bool:
        return _refit(self, signs, scores)

    @property
    def coefficients(self) -> Floats:
        return self.model.coefficients

    @property
    def intercept(self) -> Floats:
        return self.model.intercept


def presuming_state(
    model: LogisticState, n_presumed: int, rng: np.random.RandomState
) -> PresumingState:
    n_records = len(model.signs)
    seeds = rng.randint(2**31 - 1, size=n_records + 1, dtype=np.int64)
    scratch = np.empty(n_records, np.int8), np.empty(n_records, np.int32)
    return PresumingState(model, int(n_presumed), seeds, *scratch)


@lean_kernel
def _refit(state: PresumingState, signs: Signs, scores: Floats32) -> bool:
    presume(state, signs)
    return refit_logistic(state.model, state.signs, scores)


@lean_kernel
def presume(state: PresumingState, signs: Signs) -> None:
    """Set `state.signs` to these signs and the presumed ones."""
    n_unscreened = 0
    for record in range(len(signs)):
        state.signs[record], state.unscreened[n_unscreened] = signs[record], record
        n_unscreened += signs[record] == 0
    unscreened = state.unscreened[:n_unscreened]
    shuffle(unscreened, state.seeds[len(signs) - n_unscreened])
    for record in unscreened[: state.n_presumed]:
        state.signs[record] = -1
