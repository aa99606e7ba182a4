"""Starting a stopping rule on a replay. The labels stay here."""

from typing import Any

import numpy as np

from screensim.arrays import Labels
from screensim.errors import ScreensimError
from screensim.simulator.replay.protocol import Switch
from screensim.strategies.stopping.base import Rule, RuleState
from screensim.strategies.stopping.checks import build_checks
from screensim.strategies.stopping.context import Provenance, RuleContext, RuleDoesNotApply, Sample
from screensim.strategies.stopping.plugin import as_rule
from screensim.strategies.stopping.rules import at_least


def rule_context(
    rule: Rule, labels: Labels, n_start: int, seed: int, provenance: Provenance
) -> RuleContext:
    def sample(at_least: int, n_relevant: int) -> Sample:
        if provenance.in_progress:
            return _own_sample(provenance.sample, at_least, n_relevant)
        if provenance.mistakes:
            raise RuleDoesNotApply("screener mistakes are not simulated in a random sample")
        # A stream of its own, so that the sample is independent of the start and the ties.
        records = np.random.default_rng([seed, 0x5A3B1E]).permutation(len(labels))
        size = int(np.searchsorted(np.cumsum(labels[records]), n_relevant)) + 1
        drawn = records[: max(size, at_least)]
        return Sample(drawn, labels[drawn])

    relevant = labels == 1 if rule.hindsight and not provenance.in_progress else None
    return RuleContext(len(labels), n_start, provenance, sample, relevant)


def _own_sample(sample: Sample | None, at_least: int, n_relevant: int) -> Sample:
    """A reviewer's sample is used whole."""
    if sample is None:
        raise RuleDoesNotApply("it needs a random sample (the key sample)")
    if (held := sample.labels.sum()) < n_relevant:
        raise RuleDoesNotApply(f"it needs {n_relevant} relevant records in the sample, not {held}")
    if (size := len(sample.records)) < at_least:
        raise RuleDoesNotApply(f"it needs {at_least:,} records in the sample, not {size:,}")
    return sample


def start_rule(
    rule: Any, labels: Labels, n_start: int, seed: int, provenance: Provenance
) -> RuleState:
    """The state that the loop asks after each record. With no rule, it never says stop."""
    if rule is None:
        return build_checks([], 0)
    rule = as_rule(rule)
    try:
        return rule.start(rule_context(rule, labels, n_start, seed, provenance))
    except RuleDoesNotApply as reason:
        raise ScreensimError(f"stop={rule.label} cannot end this replay: {reason}.") from None


def start_switch(
    switch: Switch | None, labels: Labels, n_start: int, seed: int, provenance: Provenance
) -> RuleState:
    """The state that tells the loop when to hand over to the second method."""
    if switch is None:
        return build_checks([], 0)
    if (after := switch.after) is not None:
        return build_checks(
            [[[at_least(after * len(labels) if after < 1 else after)]]], len(labels)
        )
    rule = as_rule(switch.rule)
    context = rule_context(rule, labels, n_start, seed, provenance)
    try:
        state = rule.start(context)
        if rule.hindsight or context.sample is not None:
            raise RuleDoesNotApply("it reads the labels of records that have not been screened")
    except RuleDoesNotApply as reason:
        raise ScreensimError(f"switch.rule={rule.label} cannot be used: {reason}.") from None
    return state
