"""Users' own rules: a function of what has been screened, or an object with `should_stop`."""

import copy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from screensim.arrays import Floats32, Ints, Ints32, Labels
from screensim.errors import ScreensimError
from screensim.strategies.plugins import overrides
from screensim.strategies.progress import Progress
from screensim.strategies.stopping.base import Rule, RuleState
from screensim.strategies.stopping.context import RuleContext, RuleDoesNotApply


class Screened:
    """All that a user's rule is told. The arrays are in screening order, and read-only."""

    def __init__(self, progress: Progress, n: int, target: float, rows: Ints | None) -> None:
        self.labels: Labels = _read_only(progress.labels[:n])  # 1 or 0, as the screener gave them.
        self.n_records = len(progress.order)  # In the whole review.
        self.n_start = progress.n_start  # The first records, picked by hand.
        self.target = target
        self._records, self._scores, self._rows = progress.order[:n], progress.pick_scores[:n], rows

    @property
    def rows(self) -> Ints32:
        """Each record's row in the review's file."""
        return self._if_picked(self._records if self._rows is None else self._rows[self._records])

    @property
    def scores(self) -> Floats32:
        """The model's score of each record when it was picked, or NaN if no model picked it."""
        return self._if_picked(self._scores)

    def _if_picked(self, values: Any) -> Any:
        if self._records[-1] < 0:
            raise RuleDoesNotApply("it reads rows or scores past the end of the order")
        return _read_only(values)


def _read_only(view: Any) -> Any:
    view.flags.writeable = False
    return view


@dataclass(frozen=True, kw_only=True)
class Plugin(Rule):
    """Wraps `rule(screened) -> bool` or `rule.should_stop(screened) -> bool`."""

    rule: Any

    key = "custom"

    def describe(self) -> str:
        if isinstance(self.rule, Rule):
            return self.rule.describe()
        inner = getattr(self.rule, "func", self.rule)  # Hydra's _partial_ wraps a function.
        return str(getattr(inner, "__name__", type(inner).__name__))

    def start(self, context: RuleContext) -> RuleState:
        rule = copy.deepcopy(self.rule)  # What it remembers must not reach another replay.
        if isinstance(rule, Rule):
            rule = replace(rule, target=self.target)
        merged = context.provenance.merged_rows
        rows = None if merged is None else np.unique(merged, return_index=True)[1]
        return _PluginState(getattr(rule, "should_stop", rule), self.target, rows)


@dataclass
class _PluginState:
    ask: Any
    target: float
    rows: Ints | None  # Each record's, where duplicates were merged.

    def should_stop(self, progress: Progress, n: int) -> bool:
        answer = self.ask(Screened(progress, n, self.target, self.rows))
        if not isinstance(answer, bool | np.bool_):
            raise ScreensimError(f"The stopping rule {self.ask!r} gave {answer!r}, not a bool.")
        return bool(answer)


def as_rule(rule: Any) -> Rule:
    """A built-in rule as it is, and a user's own wrapped, with its `target` and `name` if any."""
    if isinstance(rule, Rule) and not overrides(rule, "should_stop", "__call__"):
        return rule
    if isinstance(rule, type) or not callable(getattr(rule, "should_stop", rule)):
        raise ScreensimError(
            f"{rule!r} is not a stopping rule. Give a built-in rule such as Consecutive(), a "
            "function of what has been screened, or an object with a method should_stop(screened)."
        )
    return Plugin(rule=rule, target=getattr(rule, "target", 0.95), name=getattr(rule, "name", None))
