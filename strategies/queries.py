"""Queries: which records the screener is shown next."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from screensim.arrays import Floats32, Ints, Ints32, Signs
from screensim.errors import ScreensimError
from screensim.strategies.jit import lean_kernel
from screensim.strategies.pool import CLOSED, Pool, take_best

_CERTAIN, _UNCERTAIN, _FIXED = range(3)


class QueryState(NamedTuple):
    kinds: Signs  # How each position of the order is picked.
    fixed: Floats32  # Priorities that ignore the model. All equal, they leave it to the shuffle.
    scratch: Floats32

    def pick(self, pool: Pool, scores: Floats32, n_screened: int, picks: Ints32) -> None:
        _pick(self, pool, scores, n_screened, picks)


@dataclass(frozen=True)
class Mixture:
    """Each pick is by uncertainty or at random with these chances, and otherwise by certainty.

    Parameters
    ----------
    uncertainty : float, default=0
        The chance of picking the record whose score is nearest to 0.
    random : float, default=0
        The chance of picking at random. The two add up to at most 1.
    """

    uncertainty: float = 0.0
    random: float = 0.0

    def __post_init__(self) -> None:
        if min(self.uncertainty, self.random) < 0 or not self.uncertainty + self.random <= 1:
            raise ScreensimError(
                "query.uncertainty and query.random must be shares that add up to at most 1, "
                f"not {self.uncertainty} and {self.random}."
            )

    def start(self, n_records: int, rng: np.random.Generator) -> QueryState:
        draws = rng.random(n_records)
        kinds = np.full(n_records, _CERTAIN, np.int8)
        kinds[draws < self.uncertainty + self.random] = _FIXED
        kinds[draws < self.uncertainty] = _UNCERTAIN
        return QueryState(kinds, np.zeros(n_records, np.float32), np.empty(n_records, np.float32))


class Certainty(Mixture):
    """The records with the highest scores."""

    def __init__(self) -> None:
        super().__init__()


class Uncertainty(Mixture):
    """The records whose scores are nearest to 0."""

    def __init__(self) -> None:
        super().__init__(uncertainty=1.0)


class Random(Mixture):
    """Records at random, whatever the model says."""

    def __init__(self) -> None:
        super().__init__(random=1.0)


@dataclass(frozen=True)
class Recorded:
    """A real screening's order. The records before its first draw are the start.

    Parameters
    ----------
    column : str, optional
        A column of rising positions or times, or a project file with the same titles. By default it
        is the order that the file records, or else that of its rows. An order that is sorted by
        label is refused, and so is a column of scores.
    """

    column: str | None = None

    def follow(self, order: Ints) -> QueryState:
        priorities = np.empty(len(order), np.float32)
        priorities[order] = -np.arange(len(order))
        return QueryState(np.full(len(order), _FIXED, np.int8), priorities, priorities.copy())


@dataclass(frozen=True)
class PluginQueryState:
    """Runs a user's `priorities(scores, rng)`, which is given the open records' scores."""

    query: Any
    rng: np.random.Generator

    def pick(self, pool: Pool, scores: Floats32, n_screened: int, picks: Ints32) -> None:
        records = pool.holders[pool.tickets[pool.holders] != CLOSED]  # Shuffled: no file order.
        given = np.asarray(self.query.priorities(scores[records], self.rng), np.float32)
        if given.shape != records.shape or np.isnan(given).any():
            raise ScreensimError(
                f"{type(self.query).__name__}.priorities must return one number for each score."
            )
        priorities = np.zeros(len(scores), np.float32)
        priorities[records] = given
        take_best(pool, priorities, picks)


@lean_kernel
def _pick(state: QueryState, pool: Pool, scores: Floats32, n_screened: int, picks: Ints32) -> None:
    kinds, first = state.kinds[n_screened:], 0
    while first < len(picks):
        end = first + 1
        while end < len(picks) and kinds[end] == kinds[first]:
            end += 1
        priorities = scores if kinds[first] == _CERTAIN else state.fixed
        if kinds[first] == _UNCERTAIN:
            priorities = state.scratch
            for record in range(len(scores)):
                priorities[record] = -abs(scores[record])
        take_best(pool, priorities, picks[first:end])
        first = end
