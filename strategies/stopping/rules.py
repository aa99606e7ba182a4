"""Published rules that leave the order alone. Their arithmetic is in conditions.py."""

import math
from dataclasses import dataclass

from screensim.strategies.stopping.base import Rule
from screensim.strategies.stopping.checks import Clauses, Condition
from screensim.strategies.stopping.conditions import Kind
from screensim.strategies.stopping.context import RuleContext, RuleDoesNotApply


def at_least(records: float, per_found: float = 0) -> Condition:
    return Condition(Kind.EFFORT, (records, per_found))


@dataclass(frozen=True, kw_only=True)
class Ideal(Rule):
    """Hindsight: the record at which recall reaches the target. No real reviewer can know it.

    Parameters
    ----------
    target : float, default=0.95
        The recall that it aims at.
    name : str, optional
        Replaces the label in results.
    """

    key = "ideal"
    hindsight = True

    def clauses(self, context: RuleContext) -> Clauses:
        if (relevant := context.relevant) is None:
            raise RuleDoesNotApply("it is hindsight, and needs every label")
        needed = self.n_needed(int(relevant.sum()))
        return [[Condition(Kind.PASSED, (needed, 1), relevant)]]


@dataclass(frozen=True, kw_only=True)
class FixedShare(Rule):
    """Screen a fixed share of the review.

    Parameters
    ----------
    share : float, default=0.5
        The share of the records to screen.
    target : float, default=0.95
        The recall that it is judged by. The formula does not use it.
    name : str, optional
        Replaces the label in results.
    """

    share: float = 0.5

    key = "fixed_share"

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require("share", 0, 1)

    def clauses(self, context: RuleContext) -> Clauses:
        return [[at_least(self.share * context.n_records)]]


@dataclass(frozen=True, kw_only=True)
class ReviewHalf(Rule):
    """Screen half of the review, rounded down.

    Parameters
    ----------
    target : float, default=0.95
        The recall that it is judged by. The formula does not use it.
    name : str, optional
        Replaces the label in results.
    """

    key = "review_half"

    def clauses(self, context: RuleContext) -> Clauses:
        return [[at_least(context.n_records // 2)]]


@dataclass(frozen=True, kw_only=True)
class Rule2399(Rule):
    """Screen 2,399 records, and 1.2 more for each relevant one (Cormack and Grossman 2015).

    Parameters
    ----------
    target : float, default=0.95
        The recall that it is judged by. The formula does not use it.
    name : str, optional
        Replaces the label in results.
    """

    key = "rule_2399"

    def clauses(self, context: RuleContext) -> Clauses:
        return [[at_least(2399, 1.2)]]


@dataclass(frozen=True, kw_only=True)
class Consecutive(Rule):
    """`k` irrelevant records in a row, or a `share` of the review in a row if that is given.

    Parameters
    ----------
    k : int, default=50
        The length of the run. Start records never count in it.
    share : float, optional
        The length as a share of the review, in place of `k`.
    min_found : int, default=0
        The relevant records that must have been found first.
    target : float, default=0.95
        The recall that it is judged by. The formula does not use it.
    name : str, optional
        Replaces the label in results.
    """

    k: int = 50
    share: float | None = None
    min_found: int = 0

    key = "consecutive"

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require("k", 1, whole=True)
        self.require("min_found", 0, whole=True)
        if self.share is not None:
            self.require("share", 1e-6, 1)

    def clauses(self, context: RuleContext) -> Clauses:
        run = self.k if self.share is None else math.ceil(self.share * context.n_records - 1e-9)
        return [[Condition(Kind.FOUND, (self.min_found,)), Condition(Kind.RUN, (run,))]]


@dataclass(frozen=True, kw_only=True)
class BatchPrecision(Rule):
    """The last `batches` whole batches of `size` records each had at most this `precision`.

    Parameters
    ----------
    size : int, default=200
        The records in a batch.
    batches : int, default=1
        How many batches in a row must be that poor.
    precision : float, default=0.025
        The largest share of relevant records in each.
    target : float, default=0.95
        The recall that it is judged by. The formula does not use it.
    name : str, optional
        Replaces the label in results.
    """

    size: int = 200
    batches: int = 1
    precision: float = 0.025

    key = "batch_precision"

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require("size", 1, whole=True)
        self.require("batches", 1, whole=True)
        self.require("precision", 0, 1)

    def clauses(self, context: RuleContext) -> Clauses:
        return [[Condition(Kind.BATCH_PRECISION, (self.size, self.batches, self.precision))]]


@dataclass(frozen=True, kw_only=True)
class Knee(Rule):
    """The gain curve has bent sharply enough (Cormack and Grossman 2016).

    With r relevant records found, the slope before the knee must be 156 - min(r, 150) times the
    slope after it. Published implementations differ, so results may not match other studies.

    Parameters
    ----------
    min_screened : int, default=1000
        It never fires before this many records.
    target : float, default=0.95
        The recall that it is judged by. The formula does not use it.
    name : str, optional
        Replaces the label in results.
    """

    min_screened: int = 1000

    key = "knee"
    citation = "Cormack and Grossman, SIGIR 2016"

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require("min_screened", 0, whole=True)

    def clauses(self, context: RuleContext) -> Clauses:
        return [[at_least(self.min_screened), Condition(Kind.KNEE, (156, 150))]]


@dataclass(frozen=True, kw_only=True)
class Budget(Rule):
    """Three quarters are screened, or there is a knee and n·r ≥ 10N (the same paper).

    After n of N records r are relevant, and a knee is a ratio of slopes of at least 6.

    Parameters
    ----------
    target : float, default=0.95
        The recall that it is judged by. The formula does not use it.
    name : str, optional
        Replaces the label in results.
    """

    key = "budget"
    citation = "Cormack and Grossman, SIGIR 2016"

    def clauses(self, context: RuleContext) -> Clauses:
        n_records = context.n_records
        spent = Condition(Kind.PRODUCT, (10 * n_records,))
        return [[at_least(0.75 * n_records)], [spent, Condition(Kind.KNEE, (6, 0))]]


@dataclass(frozen=True, kw_only=True)
class SignificanceRule(Rule):
    """A rule with an allowed chance `alpha` of missing its target."""

    alpha: float = 0.05

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require("alpha", 1e-9, 0.999)

    @property
    def risk(self) -> str:
        return f"{100 * self.alpha:g}%"


@dataclass(frozen=True, kw_only=True)
class Hypergeometric(SignificanceRule):
    """Callaghan and Müller-Hansen's test that the target is still missed, rejected at `alpha`.

    It fires when some window of the latest records, taken as random draws, rejects that enough
    relevant records are left to put recall under the target. It tries every window at every step
    without correcting for that, and relies on a good ranking to make up for it.

    Parameters
    ----------
    target : float, default=0.95
        The recall that it aims at.
    alpha : float, default=0.05
        The level of the test.
    name : str, optional
        Replaces the label in results.
    """

    key = "hypergeometric"
    promise = "unproven, but reliable in studies"
    recommended = True
    citation = "Callaghan and Müller-Hansen, Systematic Reviews 2020;9:273"

    def basis(self, context: RuleContext) -> str:
        return (
            "It tests whether the target is still missed, taking the latest records as random "
            "draws. It is not corrected for repeated testing, and assumes a ranking that is better "
            "than random."
        )

    def clauses(self, context: RuleContext) -> Clauses:
        return [[Condition(Kind.HYPERGEOMETRIC, (*self.fraction, self.alpha, 1))]]


@dataclass(frozen=True, kw_only=True)
class BiasedUrn(SignificanceRule):
    """That test, assuming that a relevant record is `odds` times as likely to come next.

    Parameters
    ----------
    odds : float, default=2
        At least 1, which is the hypergeometric test.
    target : float, default=0.95
        The recall that it aims at.
    alpha : float, default=0.05
        The level of the test.
    name : str, optional
        Replaces the label in results.
    """

    odds: float = 2

    key = "biased_urn"

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require("odds", 1)

    def clauses(self, context: RuleContext) -> Clauses:
        return [[Condition(Kind.HYPERGEOMETRIC, (*self.fraction, self.alpha, self.odds))]]


@dataclass(frozen=True, kw_only=True)
class RunLength(SignificanceRule):
    """A run so long that the target is missed with chance `alpha`, if ranking beats chance.

    Let U records be left, the last w be irrelevant, and D be the fewest unfound relevant records
    that put recall under the target. With f = U / (U + w), it fires when f^D <= alpha (1 - f),
    or D > U. The bound fails if the model ranks a cluster of relevant records last.

    Parameters
    ----------
    target : float, default=0.95
        The recall that it aims at.
    alpha : float, default=0.05
        The allowed chance of missing the target.
    name : str, optional
        Replaces the label in results.
    """

    key = "run_length"
    promise = "bounded, if the ranking is no worse than random"
    recommended = True

    def basis(self, context: RuleContext) -> str:
        return (
            f"The chance that it stops under the target is at most {self.risk}, if each record "
            "shown was at least as likely to be relevant as one drawn at random from the rest."
        )

    def clauses(self, context: RuleContext) -> Clauses:
        return [[Condition(Kind.RUN_BOUND, (*self.fraction, self.alpha))]]


@dataclass(frozen=True, kw_only=True)
class Quant(Rule):
    """The model's own probabilities put recall at the target (Yang, Lewis and Frieder 2021).

    The probabilities come from Platt scaling on the screened records, at about 200 refits of a
    replay, from the third on.

    Parameters
    ----------
    deviations : float, default=0
        The standard deviations to take off the estimate of recall.
    target : float, default=0.95
        The recall that it aims at.
    name : str, optional
        Replaces the label in results.
    """

    deviations: float = 0

    key = "quant"
    citation = "Yang, Lewis and Frieder, DocEng 2021"
    reads_model = True

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require("deviations", 0)

    def clauses(self, context: RuleContext) -> Clauses:
        return [[Condition(Kind.QUANT, (self.target, self.deviations))]]


@dataclass(frozen=True, kw_only=True)
class QuantCI(Quant):
    """Quant, less two standard deviations.

    Parameters
    ----------
    deviations : float, default=2
        The standard deviations to take off the estimate of recall.
    target : float, default=0.95
        The recall that it aims at.
    name : str, optional
        Replaces the label in results.
    """

    deviations: float = 2

    key = "quant_ci"
