"""Starting the rule that ends a replay."""

from collections.abc import Mapping
from typing import Any

from screensim.arrays import Labels
from screensim.errors import ScreensimError
from screensim.strategies.stopping.base import RuleDoesNotApply, RuleState, Setting
from screensim.strategies.stopping.checks import build_checks
from screensim.strategies.stopping.plugin import as_rule


def start_rule(
    rule: Any, all_labels: Labels, n_start: int, seed: int, context: Mapping[str, Any] | None = None
) -> RuleState:
    """The state that the loop asks after each record. With no rule, it never says stop."""
    if rule is None:
        return build_checks([], 0)
    rule = as_rule(rule)
    try:
        return rule.start(Setting(all_labels, n_start, seed, context or {}))
    except RuleDoesNotApply as reason:
        raise ScreensimError(f"stop={rule.label} cannot end this replay: {reason}.") from None


def check_live(rule: Any, all_labels: Labels, context: Mapping[str, Any]) -> None:
    """Raise now what `start_rule` would raise once the features are built."""
    start_rule(rule, all_labels, 0, 0, context)
