"""Rules that first screen a random sample. It counts in their cost, and trains no model."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from screensim.errors import ScreensimError
from screensim.strategies.stopping.base import Rule
from screensim.strategies.stopping.checks import Clauses, Condition
from screensim.strategies.stopping.conditions import Kind
from screensim.strategies.stopping.context import RuleContext, RuleDoesNotApply
from screensim.strategies.stopping.rules import SignificanceRule, at_least


def _pass_sample(context: RuleContext, n_relevant: int, to_pass: Callable[[int], int]) -> Clauses:
    """Sample until `n_relevant` are seen, and fire when the order has passed enough of them.

    A reviewer's own sample may hold more, so `to_pass` is told how many it does.
    """
    sample = context.draw(0, n_relevant)
    marked = np.zeros(context.n_records, np.bool_)
    marked[sample.records] = sample.labels == 1
    if (held := int(marked.sum())) < n_relevant or (needed := to_pass(held)) > held:
        return []
    context.fitted = f"{held} relevant records sampled"
    return [[Condition(Kind.PASSED, (needed,), marked)]]


@dataclass(frozen=True, kw_only=True)
class TargetSet(Rule):
    """Stop when the order has passed all `relevant` sampled records (Cormack and Grossman 2016).

    Their 10 is meant for a recall of 0.7.

    Parameters
    ----------
    relevant : int, default=10
        The random sample grows until it holds this many relevant records.
    target : float, default=0.95
        The recall that it is judged by. The formula does not use it.
    name : str, optional
        Replaces the label in results.
    """

    relevant: int = 10

    key = "target_set"
    citation = "Cormack and Grossman, SIGIR 2016"

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require("relevant", 1, whole=True)

    def clauses(self, context: RuleContext) -> Clauses:
        return _pass_sample(context, self.relevant, lambda held: held)


@dataclass(frozen=True, kw_only=True)
class QBCB(SignificanceRule):
    """Pass enough of `relevant` sampled records to bound recall (Lewis, Yang and Frieder 2021).

    Parameters
    ----------
    relevant : int, optional
        The relevant records in the random sample. By default it is the fewest that can give the
        bound: 59 for a target of 0.95, 29 for 0.9 and 14 for 0.8.
    target : float, default=0.95
        The recall that it aims at.
    alpha : float, default=0.05
        The allowed chance of missing the target.
    name : str, optional
        Replaces the label in results.
    """

    relevant: int | None = None

    key = "qbcb"
    promise = "bounded for any ranking"
    recommended = True
    citation = "Lewis, Yang and Frieder, CIKM 2021"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.relevant is not None:
            self.require("relevant", 1, whole=True)

    @property
    def n_sampled(self) -> int:
        return self.relevant or math.ceil(math.log(self.alpha) / math.log(self.target))

    def n_to_pass(self, n_sampled: int) -> int:
        """More than `n_sampled` if no number will do."""
        from scipy.special import bdtr

        fewer = bdtr(np.arange(n_sampled + 1), n_sampled, self.target)
        return int(np.searchsorted(fewer, 1 - self.alpha)) + 1

    def clauses(self, context: RuleContext) -> Clauses:
        if self.target > 0.9999:
            raise RuleDoesNotApply("no sample can show that every relevant record is found")
        return _pass_sample(context, self.n_sampled, self.n_to_pass)

    def basis(self, context: RuleContext) -> str:
        return (
            f"For any ranking, the chance that it stops under the target is at most {self.risk}, "
            "if the sample was drawn at random from all records and did not affect the ranking."
        )


@dataclass(frozen=True, kw_only=True)
class Prevalence(Rule):
    """The target's share of the relevant records that a random sample predicts has been found.

    Parameters
    ----------
    sample_share : float, default=0.01
        The share of the review to sample. The sample grows until it holds a relevant record.
    target : float, default=0.95
        The recall that it aims at.
    name : str, optional
        Replaces the label in results.
    """

    sample_share: float = 0.01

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
    """The active-learning phase of SAFE (Boetje and van de Schoot 2024), with one model.

    It screens at least twice as many records as a random sample predicts to be relevant, and
    needs the three conditions below as well.

    Parameters
    ----------
    key_records : sequence of int, default=()
        The file's rows, from 0, of papers that must have been reached.
    min_share : float, default=0.1
        The least share of the review to screen.
    k : int, default=50
        The irrelevant records in a row.
    sample_share : float, default=0.01
        The share of the review to sample. The sample grows until it holds a relevant record.
    target : float, default=0.95
        The recall that it is judged by. The formula does not use it.
    name : str, optional
        Replaces the label in results.
    """

    key_records: Sequence[int] = ()
    min_share: float = 0.1
    k: int = 50

    key = "safe_phase2"
    citation = "Boetje and van de Schoot, Systematic Reviews 2024;13:81"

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
        marked = np.isin(np.arange(n_records), records[list(self.key_records)])
        effort = max(2 * self.estimate_relevant(context), self.min_share * n_records)
        keys = Condition(Kind.PASSED, (int(marked.sum()),), marked)
        return [[at_least(effort), keys, Condition(Kind.RUN, (self.k,))]]
