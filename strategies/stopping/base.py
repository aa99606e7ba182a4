"""What the stopping rules share."""

import math
from collections.abc import Mapping
from dataclasses import MISSING, dataclass, fields
from fractions import Fraction
from functools import cache, cached_property
from numbers import Integral, Real
from typing import Any, ClassVar, Protocol

import numpy as np

from screensim.arrays import Ints, Labels
from screensim.errors import ScreensimError
from screensim.strategies.progress import Progress
from screensim.strategies.stopping.checks import Clauses, build_checks


@cache
def as_fraction(recall: float) -> tuple[int, int]:
    """A recall as a numerator and denominator, as floats would miscount some reviews."""
    return Fraction(float(recall)).limit_denominator(10**6).as_integer_ratio()


def n_needed(n_relevant: int, recall: float) -> int:
    """The fewest relevant records that reach `recall`."""
    numerator, denominator = as_fraction(recall)
    return -(-n_relevant * numerator // denominator)


class RuleDoesNotApply(ScreensimError):
    """A sound rule that cannot judge this replay. When scored, its row is blank with the reason."""


class RuleState(Protocol):
    def should_stop(self, progress: Progress, n: int) -> bool: ...


@dataclass
class Setting:
    """The replay that a rule is started for. Users' own rules never receive it."""

    labels: Labels  # True, by row. Only hindsight and a paid sample may read them.
    n_start: int
    seed: int
    context: Mapping[str, Any]
    sample: Ints | None = None  # The rows that the rule had screened at random.
    in_sample: bool = False  # Whether the rule was fitted on this very review.
    caveat: str = ""  # Why to trust the rule less on this review.

    def draw(self, at_least: int, n_relevant: int) -> Ints:
        """Screen at random until both counts are reached. Combined rules share one sample."""
        if self.context.get("in_progress"):
            raise RuleDoesNotApply("it needs a random sample, which the file does not hold")
        if self.context.get("mistakes"):
            raise RuleDoesNotApply("screener mistakes are not simulated in a random sample")
        # A stream of its own, so that the sample is independent of the start and the ties.
        rows = np.random.default_rng([self.seed, 0x5A3B1E]).permutation(len(self.labels))
        size = int(np.searchsorted(np.cumsum(self.labels[rows]), n_relevant)) + 1
        drawn = rows[: max(size, at_least)]
        if self.sample is None or len(drawn) > len(self.sample):
            self.sample = drawn
        return drawn


@dataclass(frozen=True, kw_only=True)
class Rule:
    """A stopping rule. `target` is the recall that it aims at, or at least is judged by."""

    target: float = 0.95
    name: str | None = None  # Replaces the label in results.

    key: ClassVar[str]
    promise: ClassVar[str] = "no guarantee"
    hindsight: ClassVar[bool] = False
    compiled: ClassVar[bool] = True  # If so it defines `clauses`, and otherwise `start`.
    reads_model: ClassVar[bool] = False  # Needs `Progress.outlook`.
    reads_scores: ClassVar[bool] = False  # Needs `Progress.pick_scores`.

    def __post_init__(self) -> None:
        self.require("target", 0.001, 1)

    def clauses(self, setting: Setting) -> Clauses:
        raise NotImplementedError

    def start(self, setting: Setting) -> RuleState:
        return build_checks([self.clauses(setting)], len(setting.labels))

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
        return f"{self.key}({', '.join(changed)})" if changed else self.key

    def require(self, name: str, low: float, high: float = math.inf, whole: bool = False) -> None:
        value = getattr(self, name)
        numeric = isinstance(value, Integral if whole else Real) and not isinstance(value, bool)
        if not (numeric and math.isfinite(value) and low <= value <= high):
            span = f"of at least {low:g}" if high == math.inf else f"from {low:g} to {high:g}"
            raise ScreensimError(
                f"Stopping rule {self.key}: {name} must be a {'whole ' * whole}number {span}, "
                f"not {value!r}."
            )
