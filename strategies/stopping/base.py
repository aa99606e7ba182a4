"""What the stopping rules share."""

import math
from dataclasses import MISSING, dataclass, fields
from fractions import Fraction
from functools import cache, cached_property
from numbers import Integral, Real
from pathlib import PurePath
from typing import ClassVar, Protocol

from screensim.errors import ScreensimError
from screensim.strategies.plugins import is_built_in
from screensim.strategies.progress import Progress
from screensim.strategies.stopping.checks import Clauses, Condition, build_checks
from screensim.strategies.stopping.context import RuleContext


@cache
def as_fraction(recall: float) -> tuple[int, int]:
    """A recall as a numerator and denominator, as floats would miscount some reviews."""
    return Fraction(float(recall)).limit_denominator(10**6).as_integer_ratio()


def n_needed(n_relevant: int, recall: float) -> int:
    """The fewest relevant records that reach `recall`."""
    numerator, denominator = as_fraction(recall)
    return -(-n_relevant * numerator // denominator)


class RuleState(Protocol):
    def should_stop(self, progress: Progress, n: int) -> bool: ...


@dataclass(frozen=True, kw_only=True)
class Rule:
    """A stopping rule. `target` is the recall that it aims at, or at least is judged by.

    Parameters
    ----------
    target : float, default=0.95
        The recall that it aims at.
    name : str, optional
        Replaces the label in results.
    """

    target: float = 0.95
    name: str | None = None

    key: ClassVar[str]
    promise: ClassVar[str] = "no guarantee"
    recommended: ClassVar[bool] = False  # Fit to decide a real review.
    citation: ClassVar[str] = ""
    hindsight: ClassVar[bool] = False
    reads_model: ClassVar[bool] = False  # Needs `Progress.model_sums`.
    reads_scores: ClassVar[bool] = False  # Needs `Progress.pick_scores`.

    def __post_init__(self) -> None:
        self.require("target", 0.001, 1)

    def clauses(self, context: RuleContext) -> Clauses:
        raise NotImplementedError

    def start(self, context: RuleContext) -> RuleState:
        return build_checks([self.clauses(context)], context.n_records)

    def deciding_condition(self, context: RuleContext) -> Condition | None:
        """The one whose statistic a reviewer would report: the last, after any preconditions."""
        clauses = self.clauses(context) if self.compiled else []
        return clauses[-1][-1] if clauses and clauses[-1] else None

    def basis(self, context: RuleContext) -> str:
        """What the answer rests on, in sentences for a methods section."""
        return "This rule does not bound the chance of missing the target."

    @property
    def compiled(self) -> bool:
        """Whether `clauses` says all. Otherwise the rule has a `start` of its own."""
        return type(self).start is Rule.start

    @property
    def fraction(self) -> tuple[int, int]:
        return as_fraction(self.target)

    def n_needed(self, n_relevant: int) -> int:
        return n_needed(n_relevant, self.target)

    @cached_property
    def label(self) -> str:
        return self.name or self.describe()

    def describe(self) -> str:
        """The rule's key, with the settings that are not its defaults."""
        changed = [
            f"{field.name}={getattr(self, field.name)}"
            for field in fields(self)
            if field.name not in ("target", "name")
            and (field.default is MISSING or getattr(self, field.name) != field.default)
        ]
        return f"{self.kind}({', '.join(changed)})" if changed else self.kind

    @property
    def settings(self) -> str:
        """All but the target, defaults included."""
        names = [field.name for field in fields(self) if field.init]
        given = {name: getattr(self, name) for name in names if name not in ("target", "name")}
        plain = (Real, str, PurePath)
        return ", ".join(f"{k}={value}" for k, value in given.items() if isinstance(value, plain))

    @property
    def kind(self) -> str:
        """A subclass is not reported under its parent's key."""
        own = is_built_in(self) or "key" in vars(type(self))
        return self.key if own else type(self).__name__

    def require(self, name: str, low: float, high: float = math.inf, whole: bool = False) -> None:
        value = getattr(self, name)
        numeric = isinstance(value, Integral if whole else Real) and not isinstance(value, bool)
        if not (numeric and math.isfinite(value) and low <= value <= high):
            span = f"of at least {low:g}" if high == math.inf else f"from {low:g} to {high:g}"
            raise ScreensimError(
                f"Stopping rule {self.key}: {name} must be a {'whole ' * whole}number {span}, "
                f"not {value!r}."
            )
