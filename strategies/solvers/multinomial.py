"""Multinomial naive Bayes with class weights, updated one record at a time.

A class with weight w and term counts c gives a record x the evidence Σ x·log(1 + w·c/α). A new
label changes c only at that record's terms, but it also changes w, and with it every term. So the
evidence is kept for a few fixed weights around w, each updated at those terms alone, and is
interpolated in log w, to about 1e-5 of its size. Once w leaves their reach they are laid anew.
"""

import math
from typing import NamedTuple

import numpy as np

from screensim.arrays import Floats, Floats32, Index, Ints32, Signs
from screensim.strategies.gram import Space, add_columns_thrice
from screensim.strategies.jit import inner_kernel, lean_kernel
from screensim.strategies.solvers.classes import class_weight, list_changes
from screensim.strategies.solvers.elementary import log_one_plus

# The irrelevant class, which gains most records, has a steadier weight and needs fewer nodes.
_FIRST_NODE = (0, 3, 9)
_REACH = (0.07, 0.7)  # In log w.
_OFFSETS = np.concatenate(
    [
        reach * np.polynomial.chebyshev.chebpts1(n_nodes)
        for reach, n_nodes in zip(_REACH, np.diff(_FIRST_NODE), strict=True)
    ]
)
_RECORDS_TO_A_PASS = 10  # Updating this many takes about as long as starting anew.


class MultinomialState(NamedTuple):
    space: Space
    alpha: float
    ratio: float
    lengths: Floats32  # Each record's sum.
    signs: Signs
    sizes: Floats  # By class, 0 irrelevant and 1 relevant: the number of records,
    masses: Floats  # the sum of their lengths,
    counts: Floats  # the sum of their rows,
    centres: Floats  # and the log weight that the nodes lie around.
    evidence: Floats32  # A row for each node.
    changed: Ints32  # Scratch, as are the rest.
    terms: Ints32
    lows: Floats32
    rises: Floats32
    amounts: Floats32
    shares: Floats32

    def refit(self, signs: Signs, scores: Floats32) -> bool:
        return _refit(self, signs, scores)


def multinomial_state(space: Space, alpha: float, ratio: float) -> MultinomialState:
    n_records, n_terms = len(space.diagonal), len(space.weights)
    lengths = np.empty(n_records, np.float32)
    _sum_rows(space, lengths)
    return MultinomialState(
        space,
        float(alpha),
        float(ratio),
        lengths,
        signs=np.zeros(n_records, np.int8),
        sizes=np.zeros(2),
        masses=np.zeros(2),
        counts=np.zeros((2, n_terms)),
        centres=np.full(2, np.inf),
        evidence=np.zeros((len(_OFFSETS), n_records), np.float32),
        changed=np.empty(n_records + 1, np.int32),
        terms=np.empty(n_terms, np.int32),
        lows=np.empty(n_terms, np.float32),
        rises=np.empty(n_terms, np.float32),
        amounts=np.empty((3, n_terms), np.float32),
        shares=np.empty(len(_OFFSETS), np.float32),
    )


@lean_kernel
def _sum_rows(space: Space, out: Floats32) -> None:
    for record in range(len(out)):
        total = 0.0
        for entry in range(space.record_starts[record], space.record_starts[record + 1]):
            total += space.record_values[entry]
        out[record] = total


@lean_kernel
def _refit(state: MultinomialState, signs: Signs, scores: Floats32) -> bool:
    changed = state.changed[: list_changes(state.signs, signs, state.changed)]
    for side in range(2):
        for record in changed:
            state.sizes[side] += _gain(state.signs[record], signs[record], side)
    slope = intercept = 0.0
    for side in range(2):
        weight = class_weight(state.sizes, side, state.ratio)
        in_reach = abs(math.log(weight) - state.centres[side]) <= _REACH[side]
        updating = in_reach and len(changed) <= _RECORDS_TO_A_PASS
        for record in changed:
            gain = _gain(state.signs[record], signs[record], side)
            if gain:
                _count(state, np.int64(record), side, gain, updating)
        if not updating:
            state.centres[side] = math.log(weight)
            _lay_nodes(state, side)
        _share_out(side, math.log(weight) - state.centres[side], state.shares)
        smoothing = state.alpha * max(len(state.terms), 1)
        slope -= (2 * side - 1) * math.log1p(weight * state.masses[side] / smoothing)
        intercept += (2 * side - 1) * math.log(weight * state.sizes[side])
    for record in changed:
        state.signs[record] = signs[record]
    _score(state, np.float32(slope), np.float32(intercept), scores)
    return True


@inner_kernel
def _gain(old: np.int8, new: np.int8, side: Index) -> int:
    """1 if the record joins this class, -1 if it leaves it, and otherwise 0."""
    return int(new == 2 * side - 1) - int(old == 2 * side - 1)


@inner_kernel
def _count(state: MultinomialState, record: Index, side: Index, gain: int, updating: bool) -> None:
    """Add a record to a class's counts, or take it out, and if `updating` to its evidence."""
    space, counts = state.space, state.counts[side]
    start, end = space.record_starts[record], space.record_starts[record + 1]
    terms, values = space.record_terms[start:end], space.record_values[start:end]
    for k in range(len(terms)):
        before = counts[np.uint32(terms[k])]
        counts[np.uint32(terms[k])] = before + gain * values[k]
        state.lows[k], state.rises[k] = max(before + min(gain, 0) * values[k], 0), values[k]
    state.masses[side] += gain * state.lengths[record]
    if updating:
        _add_evidence(state, side, terms, gain)


@inner_kernel
def _lay_nodes(state: MultinomialState, side: Index) -> None:
    counts, n_terms = state.counts[side], 0
    for term in range(len(counts)):
        state.terms[n_terms], state.lows[n_terms], state.rises[n_terms] = term, 0, counts[term]
        n_terms += counts[term] > 0
    for node in range(_FIRST_NODE[side], _FIRST_NODE[side + 1]):
        for record in range(len(state.signs)):
            state.evidence[node, record] = 0
    _add_evidence(state, side, state.terms[:n_terms], 1)


@inner_kernel
def _add_evidence(state: MultinomialState, side: Index, terms: Ints32, gain: int) -> None:
    """Add to each node, `gain` times, what these terms' counts give as they rise from `lows`."""
    lows, rises, amounts = state.lows, state.rises, state.amounts
    for first in range(_FIRST_NODE[side], _FIRST_NODE[side + 1], 3):
        for row in range(3):
            prior = np.float32(state.alpha * math.exp(-state.centres[side] - _OFFSETS[first + row]))
            for k in range(len(terms)):
                amounts[row, k] = np.float32(gain) * log_one_plus(rises[k] / (prior + lows[k]))
        add_columns_thrice(state.space, terms, amounts, state.evidence[first : first + 3])


@inner_kernel
def _share_out(side: Index, offset: float, shares: Floats32) -> None:
    """Lagrange's factors for one class's nodes, with the class's sign."""
    nodes = range(_FIRST_NODE[side], _FIRST_NODE[side + 1])
    for node in nodes:
        share = 2.0 * side - 1
        for other in nodes:
            if other != node:
                share *= (offset - _OFFSETS[other]) / (_OFFSETS[node] - _OFFSETS[other])
        shares[node] = share


@inner_kernel
def _score(
    state: MultinomialState, slope: np.float32, intercept: np.float32, scores: Floats32
) -> None:
    evidence, lengths, shares = state.evidence, state.lengths, state.shares
    for record in range(len(scores)):
        score = slope * lengths[record]
        for node in range(_FIRST_NODE[-1]):
            score += shares[node] * evidence[node, record]
        scores[record] = score + intercept
