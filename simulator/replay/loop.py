"""The replay loop: fit, pick, reveal, ask whether to stop.

With built-in strategies it runs compiled. With a plug-in, Python runs this same source.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from screensim.arrays import Flags, Floats32, Ints32, Labels, Signs
from screensim.strategies.jit import compiled_method, generic_kernel, lean_kernel
from screensim.strategies.learners.base import LearnerState
from screensim.strategies.outliers import TrainingState
from screensim.strategies.pool import CLOSED, Pool
from screensim.strategies.progress import Progress
from screensim.strategies.queries import QueryState
from screensim.strategies.stopping.checks import Checks
from screensim.strategies.stopping.model_sums import summarise_model

START, FIRST, ORDINARY, LAST, NEVER, SCREENED = range(6)

for _method in (LearnerState.refit, QueryState.pick, TrainingState.teach, Checks.should_stop):
    compiled_method(_method)


class Oracle(NamedTuple):
    """The simulator's side of a replay. It holds the labels, so no strategy is handed it."""

    truth: Labels
    answers: Labels  # What the screener will say, mistakes included.
    stages: Signs  # Each record's turn, START to NEVER, until it is SCREENED.
    accepted: Ints32  # After n records: how many of those still to come score 0 or more,
    accepted_relevant: Ints32  # and how many of these are relevant.
    refitted: Flags  # True at each n that ends a batch.
    batch: int
    batch_growth: float
    lag: int
    until_found: int  # End with the batch that brings this many relevant records.


@generic_kernel
def screen(
    learner: Any,
    query: Any,
    training: Any,
    stop: Any,
    oracle: Oracle,
    pool: Pool,
    progress: Progress,
    signs: Signs,
    scores: Floats32,
    hints: Floats32,
) -> tuple[int, int]:
    """Fill `progress`, whose order holds the start records. `hints` rank until there is a model.

    Returns the number of records screened, and the number of fits that did not converge.
    """
    n_records = len(signs)
    watch_every = max(n_records // 200, 1)
    zero: Any = np.int64(0)  # A literal 0 would compile each callee twice.
    n = n_taught = n_found = n_open = n_unconverged = next_watch = zero
    batch, end, stage, stopped = oracle.batch, progress.n_start, START + zero, False
    has_model = False
    while True:
        while n < end and not stopped:
            n_found += _reveal(oracle, progress, n, scores, has_model)
            n += 1
            stopped = progress.n_start < n < end and stop.should_stop(progress, n)
        n_known = max(n - oracle.lag, min(n, progress.n_start))
        training.teach(progress, n_taught, n_known, signs)
        n_taught = n_known
        if n < n_records and _has_both_classes(signs):
            n_unconverged += not learner.refit(signs, scores)
            has_model = True
            if len(progress.model_sums) and n >= next_watch:
                summarise_model(signs, scores, progress.model_sums[n])
                next_watch = n - n % watch_every + watch_every
        # At a batch's end the rule is asked after the refit, since it may read the model.
        stopped = stopped or (n > 0 and stop.should_stop(progress, n))
        _count_accepted(oracle, scores, n)
        while n_open == 0 and stage < LAST:
            stage += 1
            n_open = _open_stage(oracle.stages, stage, pool)
        if stopped or n_open == 0 or n_found >= oracle.until_found:
            return n, n_unconverged
        end = n + min(batch, n_open)
        query.pick(pool, scores if has_model else hints, n, progress.order[n:end])
        n_open -= end - n
        batch = min(batch + math.ceil(batch * oracle.batch_growth - 1e-9), n_records)


@lean_kernel
def _reveal(oracle: Oracle, progress: Progress, n: int, scores: Floats32, has_model: bool) -> int:
    """Screen the record at position n, from 0, and return its true label."""
    record = progress.order[n]
    answer, truth = oracle.answers[record], oracle.truth[record]
    progress.labels[n] = answer
    progress.n_found[n + 1] = progress.n_found[n] + answer
    if answer:
        progress.found_at[progress.n_found[n + 1]] = n + 1
    if has_model:
        progress.pick_scores[n] = scores[record]
    oracle.stages[record] = SCREENED
    was_accepted = scores[record] >= 0
    oracle.accepted[n + 1] = oracle.accepted[n] - was_accepted
    oracle.accepted_relevant[n + 1] = oracle.accepted_relevant[n] - was_accepted * truth
    return int(truth)


@lean_kernel
def _has_both_classes(signs: Signs) -> bool:
    lowest = highest = np.int8(0)
    for record in range(len(signs)):
        lowest, highest = min(lowest, signs[record]), max(highest, signs[record])
    return bool(lowest < 0 < highest)


@lean_kernel
def _count_accepted(oracle: Oracle, scores: Floats32, n: int) -> None:
    stages, truth = oracle.stages, oracle.truth
    accepted = relevant = np.int32(0)
    for record in range(len(scores)):
        counts = (scores[record] >= 0) & (stages[record] < NEVER)
        accepted = np.int32(accepted + counts)
        relevant = np.int32(relevant + (counts & truth[record]))
    oracle.accepted[n], oracle.accepted_relevant[n], oracle.refitted[n] = accepted, relevant, True


@lean_kernel
def _open_stage(stages: Signs, stage: int, pool: Pool) -> int:
    n_open = 0
    for ticket in range(len(stages)):
        record = pool.holders[ticket]
        pool.tickets[record] = ticket if stages[record] == stage else CLOSED
        n_open += stages[record] == stage
    return n_open
