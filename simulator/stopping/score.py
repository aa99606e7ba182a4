"""Scoring stopping rules on a replay's order, fresh or stored, without refitting."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from screensim.arrays import Floats, Floats32, Ints, Ints32, Labels
from screensim.errors import ScreensimError
from screensim.simulator.replay.rules import rule_context
from screensim.simulator.stopping.finds import Finds
from screensim.strategies.progress import Progress, empty_progress
from screensim.strategies.stopping.base import Rule, RuleState
from screensim.strategies.stopping.checks import Checks, Clauses, build_checks, find_stops
from screensim.strategies.stopping.context import Provenance, RuleContext, RuleDoesNotApply
from screensim.strategies.stopping.plugin import as_rule

_MEASURES = """stopped_at recall recall_shown cost share_screened n_found overshoot excess_cost
    loss_r loss_e loss_er"""
_BLANK = dict.fromkeys(_MEASURES.split(), math.nan) | {
    "on_target": None,
    "fired": None,
}


def check_rules(rules: Iterable[Any]) -> list[Rule]:
    """The rules, plug-ins wrapped and repeats dropped. Two that differ may not share a label."""
    by_label: dict[tuple[str, float], Rule] = {}
    for rule in map(as_rule, rules):
        if by_label.setdefault((rule.label, rule.target), rule) != rule:
            raise ScreensimError(
                f"Two stopping rules are both called {rule.label}. Give one of them a `name`."
            )
    return list(by_label.values())


def at_targets(rules: Iterable[Any], targets: Sequence[float]) -> list[Rule]:
    """Each rule at each recall target, or at its own if none is given."""
    own = check_rules(rules)
    return check_rules(replace(rule, target=target) for rule in own for target in targets) or own


def reads_model(rules: Iterable[Any]) -> bool:
    return any(rule is not None and as_rule(rule).reads_model for rule in rules)


def stored_progress(
    order: Ints | Ints32, labels: Labels, pick_scores: Floats32 | None, n_records: int, n_start: int
) -> Progress:
    """Rebuild a replay's progress from its order, and the screener's labels in that order."""
    progress, n = empty_progress(n_records, n_start), len(order)
    progress.order[:n], progress.labels[:n] = order, labels
    if pick_scores is not None:
        progress.pick_scores[:n] = pick_scores
    progress.n_found[1 : n + 1] = np.cumsum(labels)
    progress.found_at[1 : progress.n_found[n] + 1] = np.flatnonzero(labels) + 1
    return progress


def score_rules(
    rules: Iterable[Any],
    progress: Progress,
    n_screened: int,
    all_labels: Labels,
    seed: int,
    provenance: Provenance,
    model_sums: Floats | None = None,
    n_skipped: int = 0,
) -> list[dict[str, Any]]:
    """A row for each rule. `n_skipped` records were kept out of the order by a filter."""
    if model_sums is not None and len(model_sums):
        progress = progress._replace(model_sums=model_sums)
    order = _Order(progress, n_screened, all_labels, provenance, n_skipped)
    started = [
        (rule, rule_context(rule, all_labels, progress.n_start, seed, provenance))
        for rule in map(as_rule, rules)
    ]
    limits = [
        n_screened if rule.reads_model or rule.reads_scores else order.n_known
        for rule, _ in started
    ]
    stops = np.array(limits, np.int64) + 1
    tabled: list[Clauses] = [[] for _ in started]
    reasons = {}
    for index, (rule, context) in enumerate(started):
        try:
            if rule.reads_model and not len(progress.model_sums):
                raise RuleDoesNotApply("it reads the model, which this replay did not record")
            if rule.compiled:
                tabled[index] = rule.clauses(context)
            else:
                stops[index] = first_stop(rule.start(context), progress, 0, limits[index])
        except RuleDoesNotApply as reason:
            reasons[index] = str(reason)
    checks = build_checks(tabled, len(all_labels))
    find_stops(checks, progress, max(progress.n_start, 1), order.n_known, stops)
    return [
        order.row(rule, context, stop, limits[index], reasons.get(index))
        for index, ((rule, context), stop) in enumerate(zip(started, stops.tolist(), strict=True))
    ]


def first_stop(state: RuleState, progress: Progress, low: int, high: int) -> int:
    """The first n in [low, high] at which a freshly started rule fires, else high + 1.

    Records past the end of the order count as irrelevant.
    """
    low = max(low, progress.n_start, 1)
    if isinstance(state, Checks):
        stops = np.array([high + 1], np.int64)
        find_stops(state, progress, low, high, stops)
        return int(stops[0])
    # Python could reach past a slice, so it gets arrays that never held a later label.
    seen = empty_progress(len(progress.order), progress.n_start)
    seen = seen._replace(model_sums=np.full_like(progress.model_sums, np.nan))
    found = 0
    for n in range(high + 1):
        if n:
            seen.order[n - 1] = progress.order[n - 1]
            seen.pick_scores[n - 1] = progress.pick_scores[n - 1]
            seen.labels[n - 1] = relevant = progress.labels[n - 1] == 1
            if relevant:
                found += 1
                seen.found_at[found] = n
            seen.n_found[n] = found
        if len(seen.model_sums):
            seen.model_sums[n] = progress.model_sums[n]
        if n >= max(progress.n_start, 1) and state.should_stop(seen, n) and n >= low:
            return n
    return high + 1


class _Order:
    """A replay's order with its true labels, and what is known of the records after its end."""

    def __init__(
        self,
        progress: Progress,
        n_screened: int,
        labels: Labels,
        provenance: Provenance,
        n_skipped: int,
    ) -> None:
        self.rows, self.labels = progress.order[:n_screened], labels
        self.n_relevant = int(np.count_nonzero(labels))
        self.finds = Finds.of(
            labels.take(self.rows), progress.labels[:n_screened], len(labels), self.n_relevant
        )._replace(screeners=provenance.screeners)
        until, live_stop = provenance.until, provenance.live_stop
        ran_out = until == "end" and not live_stop
        self.n_reachable = n_screened if ran_out else len(labels) - n_skipped
        passed_last = len(self.finds.shown_at) == self.n_relevant or (n_skipped and not live_stop)
        # After a live stop the rest may be irrelevant too, but using that would fill in only the
        # rows that are on target.
        rest_known = passed_last and until != "end" and not provenance.false_alarms
        self.n_known = self.n_reachable if rest_known else n_screened

    def row(
        self, rule: Rule, context: RuleContext, stop: int, limit: int, reason: str | None
    ) -> dict[str, Any]:
        fired, needed = stop <= limit, rule.n_needed(self.n_relevant)
        if reason is None and not fired and limit < self.n_reachable:
            reason = "the replay ended before it fired; until=end and no stop rule would score it"
        if reason is None and context.sample is not None and fired and stop > len(self.rows):
            reason = "its overlap with the sample is unknown past the replay's end; use until=end"
        return {
            "rule": rule.label,
            "target": rule.target,
            **(_BLANK if reason else self._measure(min(stop, limit), context, needed)),
            "fired": None if reason else fired,
            "n_records": len(self.labels),
            "n_relevant": self.n_relevant,
            "ideal_at": self.finds.ideal_stop(needed),
            "hindsight": rule.hindsight,
            "in_sample": context.in_sample,
            "note": reason or remarks(rule, context, fired),
        }

    def _measure(self, stop: int, context: RuleContext, needed: int) -> dict[str, Any]:
        if context.sample is None or stop >= len(self.labels):
            return self.finds.measure(stop, needed)
        extra = np.setdiff1d(context.sample.records, self.rows[:stop], assume_unique=True)
        return self.finds.measure(stop, needed, self.labels[extra])


def remarks(rule: Rule, context: RuleContext, fired: bool = True) -> str:
    notes = {
        "hindsight": rule.hindsight,
        "calibrated on this review": context.in_sample,
        context.caveat: bool(context.caveat),
        "never fired": not fired,
    }
    return "; ".join([note for note, applies in notes.items() if applies])
