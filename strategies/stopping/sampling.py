"""Rules that first screen a random sample. It counts in their cost, and trains no model."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from screensim.errors import ScreensimError
from screensim.strategies.stopping.base import Rule
from screensim.strategies.stopping.checks import Clauses, Condition
from screensim.strategies.stopping.conditions import Kind
from screensim.strategies.stopping.context import RuleContext, RuleDoesNotApply
from screensim.strategies.stopping.rules import SignificanceRule, at_least


def _pass_sample(context: RuleContext, n_relevant: int, n_passed: int | None) -> Clauses:
    """Sample until `n_relevant` are seen, and fire when the order has passed `n_passed` of them."""
    sample = context.draw(0, n_relevant)
    marked = np.zeros(context.n_records, np.bool_)
    marked[sample.records] = sample.labels == 1
    if n_passed is None or marked.sum() < n_relevant:
        return []
    return [[Condition(Kind.PASSED, (n_passed,), marked)]]


@dataclass(frozen=True, kw_only=True)
class TargetSet(Rule):
    """Stop when the order has passed all `relevant` sampled records (Cormack and Grossman 2016).

    Their 10 is meant for a recall of 0.7.
    """

    relevant: int = 10

    key = "target_set"

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require("relevant", 1, whole=True)

    def clauses(self, context: RuleContext) -> Clauses:
        return _pass_sample(context, self.relevant, self.relevant)


@dataclass(frozen=True, kw_only=True)
class QBCB(SignificanceRule):
    """Pass enough of `relevant` sampled records to bound recall (Lewis, Yang and Frieder 2021)."""

    relevant: int | None = None  # By default the fewest that can give the bound.

    key = "qbcb"

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require("target", 0.001, 0.9999)
        if self.relevant is not None:
            self.require("relevant", 1, whole=True)

    @cached_property
    def counts(self) -> tuple[int, int | None]:
        """How many relevant records to sample, and how many to pass, if any number will do."""
        from scipy.stats import binom

        sampled = self.relevant or math.ceil(math.log(self.alpha) / math.log(self.target))
        passed = int(binom.ppf(1 - self.alpha, sampled, self.target)) + 1
        return sampled, passed if passed <= sampled else None

    def clauses(self, context: RuleContext) -> Clauses:
        return _pass_sample(context, *self.counts)


@dataclass(frozen=True, kw_only=True)
class Prevalence(Rule):
    """The target's share of the relevant records that a random sample predicts has been found."""

    sample_share: float = 0.01  # The sample grows until it holds a relevant record.

    key = "prevalence"

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require("sample_share", 0, 1)

    def estimate_relevant(self, context: RuleContext) -> float:
        n_records = context.n_records
        labels = context.draw(math.ceil(self.sample_share * n_records - 1e-9), 1).labels
        return n_records * int(labels.sum()) / len(labels)

    def clauses(self, context: RuleContext) -> Clauses:
        return [[Condition(Kind.FOUND, (self.target * self.estimate_relevant(context) - 1e-9,))]]


@dataclass(frozen=True, kw_only=True)
class SafePhase2(Prevalence):
    """The active-learning phase of SAFE (Boetje and van de Schoot 2024), with one model."""

    key_records: Sequence[int] = ()  # Rows, from 0, of papers that must have been reached.
    min_share: float = 0.1
    k: int = 50

    key = "safe_phase2"

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require("min_share", 0, 1)
        self.require("k", 1, whole=True)
        rows = np.asarray(self.key_records)
        if rows.ndim != 1 or (len(rows) and (rows.dtype.kind not in "iu" or rows.min() < 0)):
            raise ScreensimError(
                f"Stopping rule {self.key}: key_records must be a list of rows, counted from 0, "
                f"not {self.key_records!r}."
            )
        object.__setattr__(self, "key_records", tuple(rows.tolist()))

    def clauses(self, context: RuleContext) -> Clauses:
        n_records, merged = context.n_records, context.provenance.merged_rows
        records = np.arange(n_records) if merged is None else merged
        if max(self.key_records, default=0) >= len(records):
            raise RuleDoesNotApply(f"key_records names a row past the file's {len(records)}")
        marked = np.zeros(n_records, np.bool_)
        marked[records[list(self.key_records)]] = True
        effort = max(2 * self.estimate_relevant(context), self.min_share * n_records)
        keys = Condition(Kind.PASSED, (int(marked.sum()),), marked)
        return [[at_least(effort), Condition(Kind.RUN, (self.k,)), keys]]
