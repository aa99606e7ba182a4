"""Our own rule: stop when screening has a long enough lead over where the finds came.

How long is enough is calibrated on other reviews (see `screensim calibrate`), and holds only for
the settings and the target that it was calibrated for.
"""

import json
import math
from dataclasses import asdict, dataclass, field
from functools import cache
from pathlib import Path

from screensim.errors import ScreensimError
from screensim.strategies.stopping.base import Rule
from screensim.strategies.stopping.checks import Clauses, Condition
from screensim.strategies.stopping.conditions import Kind
from screensim.strategies.stopping.context import RuleContext, RuleDoesNotApply

SHIPPED = Path(__file__).with_name("calibrations")
FORMAT = 1  # Raise it whenever `conditions.lead` changes, as that voids every threshold.


@dataclass(frozen=True, kw_only=True)
class Calibration:
    """What `screensim calibrate` writes."""

    format: int = FORMAT
    method: str
    target: float
    alpha: float
    exponent: float
    threshold: float
    settings: dict[str, str]  # All that shapes the order.
    seeds: list[int]
    smallest_review: int
    largest_review: int
    chosen_on: list[str]  # The ids of the reviews that chose the exponent or the method,
    calibrated_on: list[str]  # and of the others, which set the threshold.

    def to_json(self) -> str:
        return json.dumps(asdict(self), indent=1) + "\n"


def read_calibration(path: Path) -> Calibration:
    try:
        made = Calibration(**json.loads(path.read_bytes()))
        sound = (
            0 < made.exponent < 1
            and 0 < made.threshold < math.inf
            and 0 < made.target <= 1
            and 0 < made.alpha < 1
            and 0 < made.smallest_review <= made.largest_review
            and isinstance(made.method, str)
            and isinstance(made.settings, dict)
            and isinstance(made.chosen_on + made.calibrated_on, list)
        )
    except OSError as error:
        raise ScreensimError(f"{path}: cannot read the calibration: {error.strerror}.") from None
    except (ValueError, TypeError, RecursionError):
        sound = False
    if not sound:
        raise ScreensimError(f"{path} is damaged, or not a file that `screensim calibrate` wrote.")
    if made.format != FORMAT:
        raise ScreensimError(f"{path} is from another version. Run `screensim calibrate` again.")
    return made


@cache
def shipped_calibrations() -> tuple[Calibration, ...]:
    return tuple(map(read_calibration, sorted(SHIPPED.glob("*.json"))))


def lead_clauses(exponent: float, threshold: float) -> Clauses:
    return [[Condition(Kind.LEAD, (exponent, threshold))]]


@dataclass(frozen=True, kw_only=True)
class Calibrated(Rule):
    """`calibration` is a file from `screensim calibrate`, or a folder of them; else ours."""

    calibration: str | Path | None = None
    # A field, so that stored results are told apart by the numbers and not by a file's name.
    available: tuple[Calibration, ...] = field(init=False, repr=False, hash=False)

    key = "calibrated"
    promise = "bounded on average over similar reviews"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.calibration is None:
            available = shipped_calibrations()
        else:
            path = Path(str(self.calibration)).expanduser()
            files = sorted(path.glob("*.json")) if path.is_dir() else [path]
            if not files:
                raise ScreensimError(f"{path} holds no calibration: it has no .json file.")
            available = tuple(map(read_calibration, files))
        object.__setattr__(self, "available", available)

    def describe(self) -> str:
        return f"{self.kind}({Path(str(self.calibration)).stem})" if self.calibration else self.kind

    def clauses(self, context: RuleContext) -> Clauses:
        made = self.made_for(context)
        review = context.provenance.review_id
        context.in_sample |= review in made.calibrated_on or review in made.chosen_on
        if not made.smallest_review <= context.n_records <= made.largest_review:
            sizes = f"{made.smallest_review:,} to {made.largest_review:,}"
            context.caveat = f"calibrated only on reviews of {sizes} records"
        return lead_clauses(made.exponent, made.threshold)

    def made_for(self, context: RuleContext) -> Calibration:
        """The calibration for exactly these settings and this target."""
        settings = context.provenance.settings
        if settings is None:
            raise RuleDoesNotApply("it needs to be told which method made the order")
        fitting = [made for made in self.available if made.settings == settings]
        for made in fitting:
            if made.target == self.target:
                return made
        if fitting:
            raise RuleDoesNotApply(
                f"not calibrated for a target of {self.target:g}, only {fitting[0].target:g}"
            )
        for made in self.available:
            differing = [key for key, value in settings.items() if made.settings.get(key) != value]
            if differing and not {"features", "learner"}.intersection(differing):
                raise RuleDoesNotApply(
                    "; ".join(
                        f"not calibrated for {key}={settings[key]}, only {made.settings.get(key)}"
                        for key in differing
                    )
                )
        methods = " and ".join(dict.fromkeys(made.method for made in self.available)) or "none"
        raise RuleDoesNotApply(f"not calibrated for these features and learner, only {methods}")
