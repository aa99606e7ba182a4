"""Built-in rules as one table of conditions, which compiled code reads.

A rule fires when all the conditions of any one of its clauses hold. With a single type for every
rule and combination, the replay loop compiles once, and one call scores all rules on an order.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from screensim.arrays import Flags, Floats, Ints
from screensim.strategies.jit import inner_kernel, lean_kernel
from screensim.strategies.progress import Progress
from screensim.strategies.stopping.conditions import Kind, holds
from screensim.strategies.stopping.left import N_COEFFICIENTS
from screensim.strategies.stopping.urn import log_factorials

_N_VALUES = 3 + N_COEFFICIENTS
_RULE, _CLAUSE, _KIND, _MARKS, _VALUES = range(5)


class Condition(NamedTuple):
    kind: Kind
    values: tuple[float, ...]
    marked: Flags | None = None  # By row of the review.


type Clauses = list[list[Condition]]


class Checks(NamedTuple):
    """The state of built-in rules in one review."""

    table: Floats  # A condition a row: its rule, clause, kind, row of `marks`, and values.
    marks: Flags
    log_factorial: Floats
    looks_ahead: bool  # Whether the labels alone decide.
    known: Ints  # With known[0] relevant found, nothing fires before record known[1].

    def should_stop(self, progress: Progress, n: int) -> bool:
        return _fires_now(self, progress, n)


def build_checks(rules: Sequence[Clauses], n_records: int) -> Checks:
    cells: list[float] = []
    marks, looks_ahead, clause_number = [np.zeros(n_records, np.bool_)], True, 0
    for rule_number, clauses in enumerate(rules):
        for clause in clauses:
            clause_number += 1
            for kind, values, marked in clause:
                if marked is not None:
                    marks.append(marked)
                looks_ahead = looks_ahead and marked is None and kind < Kind.QUANT
                cells += (rule_number, clause_number, kind.value, len(marks) - 1, *values)
                cells += (0.0,) * (_N_VALUES - len(values))
    table = np.array(cells, np.float64).reshape(-1, _VALUES + _N_VALUES)
    known = np.array([-1, 0], np.int64)
    return Checks(table, np.array(marks), log_factorials(n_records), looks_ahead, known)


@lean_kernel
def find_stops(checks: Checks, progress: Progress, low: int, high: int, stops: Ints) -> None:
    """Lower stops[rule] to the first n in [low, high] at which that rule fires.

    Only records before n count, and those past the last one in `progress` count as irrelevant.
    """
    table, first = checks.table, 0
    while first < len(table):
        last, rule = first + 1, int(table[first, _RULE])
        while last < len(table) and table[last, _CLAUSE] == table[first, _CLAUSE]:
            last += 1
        n, found = low, progress.n_found[low]
        while n <= high and n < stops[rule]:
            next_find = progress.found_at[found + 1] if found < len(progress.order) else 0
            end = min(high, stops[rule] - 1, next_find - 1 if next_find else high)
            n = _first_in_run(checks, first, last, progress, found, n, end)
            if n <= end:
                stops[rule] = n
            found += 1
        first = last


@inner_kernel
def _first_in_run(
    checks: Checks, first: int, last: int, progress: Progress, found: int, n: int, end: int
) -> int:
    """The first of n..end at which rows first..last-1 all hold, else end + 1."""
    row, agreed = first, 0
    while agreed < last - first and n <= end:
        cells = checks.table[row]
        kind, values, marked = int(cells[_KIND]), cells[_VALUES:], checks.marks[int(cells[_MARKS])]
        # A condition that stays true is tried at the run's end, then bisected. Others are walked.
        lasting = kind <= Kind.PASSED
        low, high = n, end + 1
        probe = end if lasting else n
        while low < high:
            if holds(kind, values, marked, checks.log_factorial, progress, found, probe):
                high = probe
            else:
                low = probe + 1
            probe = (low + high) // 2 if lasting else low
        agreed = agreed + 1 if low == n else 1
        n, row = low, row + 1 if row + 1 < last else first
    return n


@lean_kernel
def _fires_now(checks: Checks, progress: Progress, n: int) -> bool:
    known, found = checks.known, progress.n_found[n]
    if len(checks.table) == 0 or (known[0] == found and n < known[1]):
        return False
    # Looking as far ahead as the present run is long costs a few tests a run, not one a record.
    ahead = n - progress.found_at[found] if checks.looks_ahead else 0
    high = min(n + ahead, len(progress.order))
    known[0], known[1] = found, high + 1
    find_stops(checks, progress, n, high, known[1:])
    return known[1] == n
