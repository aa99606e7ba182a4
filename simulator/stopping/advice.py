"""What the rules say of a review in progress."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from screensim.simulator.replay.rules import rule_context
from screensim.simulator.review import Review
from screensim.simulator.stopping.score import first_stop, remarks
from screensim.strategies.progress import Progress, empty_progress
from screensim.strategies.space import FeatureViews
from screensim.strategies.stopping.base import Rule
from screensim.strategies.stopping.context import Provenance, RuleDoesNotApply
from screensim.strategies.stopping.model_sums import summarise_model


@dataclass(frozen=True)
class Advice:
    rule: Rule
    stop: bool | None = None  # None if the rule cannot judge this review.
    more: int | None = None  # Irrelevant records in a row that would make it fire, if known.
    never: bool = False  # It would not fire before the end.
    first_fired: int | None = None
    note: str = ""


def with_model_sums(progress: Progress, n: int, learner: Any, views: FeatureViews) -> Progress:
    """Add the summaries of the model's last three fits, which the Quant rules read."""
    size = len(progress.order)
    model_sums = empty_progress(size, progress.n_start, watch_model=True).model_sums
    state, scores = learner.start(views), np.zeros(size, np.float32)
    for count in range(max(n - 2, 1), n + 1):
        if 0 < progress.n_found[count] < count:
            signs = np.zeros(size, np.int8)
            signs[progress.order[:count]] = 2 * progress.labels[:count] - 1
            state.refit(signs, scores)
            summarise_model(signs, scores, model_sums[count])
    return progress._replace(model_sums=model_sums)


def advise(rule: Rule, review: Review, progress: Progress, provenance: Provenance) -> Advice:
    n, size = len(review) - review.n_unscreened, len(review)
    provenance = replace(provenance, in_progress=True, merged_rows=review.merged_rows)
    context = rule_context(rule, review.labels, progress.n_start, 0, provenance)
    try:
        if progress.n_start == n:
            raise RuleDoesNotApply("no decision so far was a draw")
        if rule.reads_model and not len(progress.model_sums):
            raise RuleDoesNotApply("it needs to be told which method made the order")
        first = first_stop(rule.start(context), progress, 0, n)
        stop = first_stop(rule.start(context), progress, n, n) == n
    except RuleDoesNotApply as reason:
        return Advice(rule, note=str(reason))
    due = None
    if stop:
        due = n
    elif not rule.reads_model:
        with suppress(RuleDoesNotApply):  # A user's rule may read what is yet to be picked.
            due = first_stop(rule.start(context), progress, n, size)
    never = due is not None and due > size
    return Advice(
        rule,
        stop,
        more=None if due is None or never else due - n,
        never=never,
        first_fired=first if first <= n and not rule.reads_model else None,
        note=remarks(rule, context) or rule.promise,
    )
