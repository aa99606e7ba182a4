"""What the rules and the forecast say of a review in progress."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from screensim.simulator.features.build import build_views
from screensim.simulator.reading.recorded import SoFar
from screensim.simulator.replay.rules import rule_context
from screensim.simulator.review import Review
from screensim.simulator.stopping.forecast import Forecast, forecast, forecasts_at
from screensim.simulator.stopping.score import first_stop, remarks
from screensim.strategies.learners.adapter import as_learner
from screensim.strategies.progress import Progress, empty_progress
from screensim.strategies.stopping.base import Rule
from screensim.strategies.stopping.context import Provenance, RuleDoesNotApply, Sample
from screensim.strategies.stopping.model_sums import summarise_model
from screensim.strategies.stopping.statistics import Statistic, statistic

_NO_DRAWS = "no decision so far was a draw"
_CURVE_POINTS = 400


@dataclass(frozen=True)
class Answer:
    rule: Rule
    stop: bool | None = None  # None if the rule cannot judge this review.
    more: int | None = None  # Irrelevant records in a row that would make it fire, if known.
    never: bool = False  # It would not fire before the end.
    first_fired: int | None = None
    statistic: Statistic | None = None
    settings: str = ""
    basis: str = ""  # What the answer rests on, for a methods section.
    note: str = ""

    @property
    def says(self) -> str:
        return {True: "stop", False: "go on", None: "no answer"}[self.stop]


@dataclass(frozen=True, repr=False, eq=False)
class Advice:
    """The result of `screensim.stop`.

    Attributes:
        answers: Each rule's, the one to follow first. `table` has them as in advice.csv.
        forecast: The relevant records left, or None, for the reason in `no_forecast`.
        methods: A paragraph for a methods section.
    """

    so_far: SoFar
    progress: Progress
    provenance: Provenance
    answers: list[Answer]
    tool: str = ""
    sample: Sample | None = None

    @property
    def n_screened(self) -> int:
        return len(self.so_far.order)

    @property
    def run(self) -> int:
        """The irrelevant records since the last find or the start."""
        last = int(self.progress.found_at[self.so_far.review.n_relevant])
        return self.n_screened - max(last, self.so_far.n_start)

    @property
    def leading(self) -> Answer | None:
        """The answer to follow, if any rule gives one."""
        return next((one for one in self.answers if one.stop is not None), None)

    @property
    def no_forecast(self) -> str:
        if self.so_far.n_start == self.n_screened:
            return _NO_DRAWS
        early = "it needs a relevant record, and 5% of the rest screened" * self._forecast.too_early
        return self.provenance.outside_family or early

    @property
    def forecast(self) -> Forecast | None:
        return None if self.no_forecast else self._forecast

    @cached_property
    def _forecast(self) -> Forecast:
        labels = self.progress.labels[: self.n_screened]
        return forecast(labels, len(self.so_far.review), self.so_far.n_start)

    @property
    def curve(self) -> pd.DataFrame:
        """The finds so far, and the forecast as it stood, blank where there was none."""
        review, n = self.so_far.review, self.n_screened
        points = np.unique(np.linspace(0, n, _CURVE_POINTS).round().astype(np.int64))
        finds = self.progress.found_at[1 : review.n_relevant + 1]
        found, expected, upper, early = forecasts_at(
            finds, points, len(review), self.so_far.n_start
        )
        left = pd.DataFrame({"expected": expected, "upper": upper}, dtype=float)
        left.loc[early | bool(self.no_forecast)] = np.nan
        return pd.DataFrame({"n_screened": points, "found": found}).join(left)

    @property
    def table(self) -> pd.DataFrame:
        blank = (None,) * len(Statistic._fields)
        rows = [
            (
                *(one.rule.label, one.rule.target, one.says, one.more, one.first_fired),
                *(one.statistic or blank),
                *(one.settings, one is self.leading, one.note),
            )
            for one in self.answers
        ]
        columns = """rule target says more_in_a_row first_fired statistic_name statistic needs
            threshold settings leading note"""
        counts = dict.fromkeys(("more_in_a_row", "first_fired"), "Int64")
        types = counts | dict.fromkeys(("statistic", "threshold"), "float")
        return pd.DataFrame(rows, columns=columns.split()).astype(types)

    @property
    def methods(self) -> str:
        from screensim.simulator.stopping.wording import methods_paragraph

        return methods_paragraph(self)

    def __repr__(self) -> str:
        from screensim.simulator.stopping.wording import terminal_text

        return terminal_text(self)


def with_model_sums(
    progress: Progress, n: int, learner: Any, extractor: Any, review: Review
) -> Progress:
    """Add the summaries of the model's last three fits, which the Quant rules read."""
    size = len(progress.order)
    model_sums = empty_progress(size, progress.n_start, watch_model=True).model_sums
    state, scores = (
        as_learner(learner).start(build_views(extractor, review)),
        np.zeros(size, np.float32),
    )
    for count in range(max(n - 2, 1), n + 1):
        if 0 < progress.n_found[count] < count:
            signs = np.zeros(size, np.int8)
            signs[progress.order[:count]] = 2 * progress.labels[:count] - 1
            state.refit(signs, scores)
            summarise_model(signs, scores, model_sums[count])
    return progress._replace(model_sums=model_sums)


def advise(
    rules: Sequence[Rule],
    so_far: SoFar,
    progress: Progress,
    provenance: Provenance,
    tool: str = "",
    sample: Sample | None = None,
) -> Advice:
    """The first recommended rule that can answer leads, whatever it says."""
    provenance = replace(provenance, in_progress=True, review_id="", sample=sample)
    answers = [_answer(rule, so_far, progress, provenance) for rule in rules]
    answers.sort(key=lambda one: (one.stop is None, not one.rule.recommended))
    return Advice(so_far, progress, provenance, answers, tool, sample)


def _answer(rule: Rule, so_far: SoFar, progress: Progress, provenance: Provenance) -> Answer:
    n, size = len(so_far.order), len(so_far.review)
    context = rule_context(rule, so_far.review.labels, progress.n_start, 0, provenance)
    try:
        if progress.n_start == n:
            raise RuleDoesNotApply(_NO_DRAWS)
        if rule.reads_model and not len(progress.model_sums):
            raise RuleDoesNotApply("it needs to be told which method made the order")
        first = first_stop(rule.start(context), progress, 0, n)
        stop = first_stop(rule.start(context), progress, n, n) == n
    except RuleDoesNotApply as reason:
        return Answer(rule, settings=rule.settings, note=str(reason))
    due = None
    if stop:
        due = n
    elif not (rule.reads_model or context.sample):
        with suppress(RuleDoesNotApply):  # A user's rule may read what is yet to be picked.
            due = first_stop(rule.start(context), progress, n, size)
    never = due is not None and due > size
    deciding = rule.deciding_condition(context)
    promise = rule.promise if rule.recommended else f"not recommended: {rule.promise}"
    return Answer(
        rule,
        stop,
        more=None if due is None or never else due - n,
        never=never,
        first_fired=first if first <= n and not rule.reads_model else None,
        statistic=deciding and statistic(deciding, progress, n),
        settings="; ".join(filter(None, [rule.settings, context.fitted])),
        basis=rule.basis(context),
        note=remarks(rule, context) or promise,
    )
