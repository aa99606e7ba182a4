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
    on_grid: Flags  # True at each n where curves are averaged.
    to_read: Ints32  # There: how far down the model's ranking the target is reached, else -1.
    relevant: Ints32  # The relevant records.
    lowest: Floats32  # Scratch: one longer than the number of those that the target can spare.
    batch_growth: float
    lag: int
    until_found: int  # End with the batch that brings this many relevant records.


class Place(NamedTuple):
    """How far a replay has come, so that another learner can take it up."""

    n: int  # Records screened.
    batch: int  # The size of the next one.
    n_found: int = 0
    stage: int = START
    n_open: int = 0  # Records left in that stage.
    n_unconverged: int = 0  # Fits.
    is_over: bool = False


@generic_kernel
def screen(
    learner: Any,
    query: Any,
    training: Any,
    stop: Any,
    pause: Any,
    oracle: Oracle,
    pool: Pool,
    progress: Progress,
    signs: Signs,
    all_scores: Floats32,
    hints: Floats32,
    place: Place,
) -> Place:
    """Fill `progress`, whose order holds the start records. `hints` rank until there is a model.

    `signs` and `all_scores` go on past the review's records, with those of an earlier review.
    It returns at the replay's end, or at the end of the batch in which the rule `pause` fires.
    """
    n_records = len(hints)
    scores = all_scores[:n_records]
    watch_every = max(n_records // 200, 1)
    n, batch, n_found, stage, n_open, n_unconverged, _ = place
    zero: Any = np.int64(0)  # A literal 0 would compile each callee twice.
    n_taught = next_watch = zero
    end = max(n, progress.n_start)
    has_model = stopped = paused = False
    while True:
        while n < end and not stopped:
            n_found += _reveal(oracle, progress, n, scores, has_model)
            n += 1
            if progress.n_start < n < end:
                stopped = stop.should_stop(progress, n)
                paused = paused or pause.should_stop(progress, n)
                if has_model and oracle.on_grid[n]:
                    oracle.to_read[n] = _count_to_target(oracle, scores)
        n_known = max(n - oracle.lag, min(n, progress.n_start))
        training.teach(progress, n_taught, n_known, signs)
        n_taught = n_known
        if n < n_records and _has_both_classes(signs):
            n_unconverged += not learner.refit(signs, all_scores)
            has_model = True
            if len(progress.model_sums) and n >= next_watch:
                summarise_model(signs[:n_records], scores, progress.model_sums[n])
                next_watch = n - n % watch_every + watch_every
        # At a batch's end the rules are asked after the refit, since they may read the model.
        if n > place.n:
            stopped = stopped or stop.should_stop(progress, n)
            paused = paused or pause.should_stop(progress, n)
        _count_accepted(oracle, scores, n)
        if has_model and oracle.on_grid[n]:
            oracle.to_read[n] = _count_to_target(oracle, scores)
        while n_open == 0 and stage < LAST:
            stage += 1
            n_open = _open_stage(oracle.stages, stage, pool)
        is_over = stopped or n_open == 0 or n_found >= oracle.until_found
        if is_over or paused:
            return Place(n, batch, n_found, stage, n_open, n_unconverged, is_over)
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
def _count_to_target(oracle: Oracle, scores: Floats32) -> int:
    """The fewest records of the ranking that bring the target's yield. Ties come together."""
    stages, lowest = oracle.stages, oracle.lowest
    n_spare, n_left = len(lowest) - 1, 0
    for place in range(len(lowest)):
        lowest[place] = np.inf
    for record in oracle.relevant:
        if stages[record] >= NEVER:
            n_spare -= stages[record] == NEVER or oracle.answers[record] == 0
            continue
        n_left += 1
        place = len(lowest) - 1
        if scores[record] < lowest[place]:
            while place > 0 and lowest[place - 1] > scores[record]:
                lowest[place] = lowest[place - 1]
                place -= 1
            lowest[place] = scores[record]
    if n_spare < 0 or n_left <= n_spare:
        return -1  # Out of reach, or reached already.
    count, cut = np.int32(0), lowest[n_spare]
    for record in range(len(scores)):
        count = np.int32(count + ((scores[record] >= cut) & (stages[record] < NEVER)))
    return int(count)


@lean_kernel
def _open_stage(stages: Signs, stage: int, pool: Pool) -> int:
    n_open = 0
    for ticket in range(len(stages)):
        record = pool.holders[ticket]
        pool.tickets[record] = ticket if stages[record] == stage else CLOSED
        n_open += stages[record] == stage
    return n_open
