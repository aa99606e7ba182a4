"""Rules that first screen a random sample. It counts in their cost, and trains no model."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from screensim.errors import ScreensimError
from screensim.strategies.stopping.base import Rule, RuleDoesNotApply, Setting
from screensim.strategies.stopping.checks import Clauses, Condition
from screensim.strategies.stopping.conditions import Kind
from screensim.strategies.stopping.rules import SignificanceRule, at_least


def _pass_sample(setting: Setting, n_relevant: int, n_passed: int | None) -> Clauses:
    """Sample until `n_relevant` are seen, and fire when the order has passed `n_passed` of them."""
    rows = setting.draw(0, n_relevant)
    marked = np.zeros(len(setting.labels), np.bool_)
    marked[rows] = setting.labels[rows] == 1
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

    def clauses(self, setting: Setting) -> Clauses:
        return _pass_sample(setting, self.relevant, self.relevant)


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

    def clauses(self, setting: Setting) -> Clauses:
        return _pass_sample(setting, *self.counts)


@dataclass(frozen=True, kw_only=True)
class Prevalence(Rule):
    """The target's share of the relevant records that a random sample predicts has been found."""

    sample_share: float = 0.01  # The sample grows until it holds a relevant record.

    key = "prevalence"

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require("sample_share", 0, 1)

    def estimate_relevant(self, setting: Setting) -> float:
        n_records = len(setting.labels)
        rows = setting.draw(math.ceil(self.sample_share * n_records - 1e-9), 1)
        return n_records * int(setting.labels[rows].sum()) / len(rows)

    def clauses(self, setting: Setting) -> Clauses:
        return [[Condition(Kind.FOUND, (self.target * self.estimate_relevant(setting) - 1e-9,))]]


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

    def clauses(self, setting: Setting) -> Clauses:
        n_records = len(setting.labels)
        if max(self.key_records, default=0) >= n_records:
            raise RuleDoesNotApply(f"key_records names a row past the review's {n_records} records")
        marked = np.zeros(n_records, np.bool_)
        marked[list(self.key_records)] = True
        effort = max(2 * self.estimate_relevant(setting), self.min_share * n_records)
        keys = Condition(Kind.PASSED, (int(marked.sum()),), marked)
        return [[at_least(effort), Condition(Kind.RUN, (self.k,)), keys]]
