"""Our own rule: stop when the forecast's risk of missing the target is low enough.

How low is enough is calibrated on other reviews: by us for a family of protocols, or by
`screensim calibrate` for one protocol and target.
"""

import json
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

from screensim.errors import ScreensimError
from screensim.strategies.stopping.base import Rule, as_fraction
from screensim.strategies.stopping.checks import Clauses, Condition
from screensim.strategies.stopping.conditions import Kind
from screensim.strategies.stopping.context import Provenance, RuleContext, RuleDoesNotApply
from screensim.strategies.stopping.left import N_COEFFICIENTS
from screensim.strategies.stopping.shipped import ANY_METHOD, Shipped, shipped

FORMAT = 2  # Raise it whenever left.py's model changes, as that voids every threshold.
# Format 1 knows neither of these keys, and gives `default` the tolerance that it then had.
_NOT_IN_FORMAT_1 = re.compile(r"(allow_8_bits|quick_search)=\w+, |(?<=tol=)(None|0\.003)\b")


@dataclass(frozen=True, kw_only=True)
class Calibration:
    """What `screensim calibrate` writes."""

    format: int = FORMAT
    method: str
    target: float
    alpha: float
    threshold: float
    coefficients: list[float] | None = None  # The forecast's, whose risk the threshold is for.
    exponent: float | None = None  # In format 1, whose threshold is for `conditions.lead`.
    settings: dict[str, str]  # All that shapes the order.
    seeds: list[int]
    smallest_review: int
    largest_review: int
    chosen_on: list[str]  # The ids of the reviews that the method or the model was fitted on,
    calibrated_on: list[str]  # and of the others, which set the threshold.

    def differences(self, settings: Mapping[str, str]) -> list[str]:
        """The keys in which these settings are not those that it was made for."""
        both = [self.settings, settings]
        if self.format == 1:
            both = [{k: _NOT_IN_FORMAT_1.sub("", str(v)) for k, v in one.items()} for one in both]
        return [
            key for key in {**settings, **self.settings} if both[0].get(key) != both[1].get(key)
        ]

    def to_json(self) -> str:
        given = {key: value for key, value in asdict(self).items() if value is not None}
        return json.dumps(given, indent=1) + "\n"


def read_calibration(path: Path) -> Calibration:
    known = True
    try:
        fields = json.loads(path.read_bytes())
        known = fields["format"] in (1, FORMAT)
        made = Calibration(**fields)
        sound = (
            _has_sound_statistic(made)
            and 0 < made.target <= 1
            and 0 < made.alpha < 1
            and 0 < made.smallest_review <= made.largest_review
            and isinstance(made.method, str)
            and isinstance(made.settings, dict)
            and isinstance(made.chosen_on + made.calibrated_on, list)
        )
    except OSError as error:
        raise ScreensimError(f"{path}: cannot read the calibration: {error.strerror}.") from None
    except KeyError, ValueError, TypeError, RecursionError:
        sound = False
    if not known:
        raise ScreensimError(f"{path} is from another version. Run `screensim calibrate` again.")
    if not sound:
        raise ScreensimError(f"{path} is damaged, or not a file that `screensim calibrate` wrote.")
    return made


def _has_sound_statistic(made: Calibration) -> bool:
    if made.format == 1:
        lead = 0 < (made.exponent or 0) < 1 and 0 < made.threshold < math.inf
        return lead and made.coefficients is None
    numbers = made.coefficients or []
    forecast = len(numbers) == N_COEFFICIENTS and all(map(math.isfinite, numbers))
    return forecast and 0 < made.threshold <= 1 and made.exponent is None


def risk_clauses(coefficients: Sequence[float], target: float, threshold: float) -> Clauses:
    return [[Condition(Kind.RISK, (*as_fraction(target), threshold, *coefficients))]]


@dataclass(frozen=True, kw_only=True)
class Calibrated(Rule):
    """The forecast's risk score is under a threshold that met the target on other reviews.

    Parameters
    ----------
    calibration : path, optional
        A file from `screensim calibrate`, or a folder of them for a study of several methods or
        targets. By default it is ours, which holds for targets from 0.8 to 1. A file of format 1
        holds an `exponent`, and a threshold for another statistic: with r finds at positions t in n
        of N records, and s = sqrt((sum(t^2) + 0.1 n^2) / r), it fires when n / N > threshold (s /
        N)^exponent.
    target : float, default=0.95
        The recall that it aims at.
    name : str, optional
        Replaces the label in results.
    """

    calibration: str | Path | None = None
    # A field, so that stored results are told apart by the numbers and not by a file's name.
    available: Shipped | tuple[Calibration, ...] = field(init=False, repr=False, hash=False)

    key = "calibrated"
    promise = "bounded on average over similar reviews"
    recommended = True

    def __post_init__(self) -> None:
        super().__post_init__()
        available: Shipped | tuple[Calibration, ...] = shipped()
        if self.calibration is not None:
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
        context.fitted = f"alpha={made.alpha:g}, calibrated for {made.method}"
        if made.exponent is not None:
            return [[Condition(Kind.LEAD, (made.exponent, made.threshold))]]
        return risk_clauses(made.coefficients or (), self.target, made.threshold)

    def basis(self, context: RuleContext) -> str:
        made = self.made_for(context)
        return (
            f"Its threshold was calibrated for {made.method} on {len(made.calibrated_on)} fully "
            f"screened reviews, so that about {100 * made.alpha:g}% of similar reviews or fewer "
            "would stop under the target. That is an average over reviews, and assumes that ours "
            "resembles them."
        )

    def made_for(self, context: RuleContext) -> Calibration:
        """The calibration that holds for this order and target."""
        if isinstance(self.available, Shipped):
            return _of_ours(self.available, context.provenance, self.target)
        return _of_theirs(self.available, context.provenance.settings, self.target)


def _of_ours(ours: Shipped, provenance: Provenance, target: float) -> Calibration:
    if provenance.outside_family:
        raise RuleDoesNotApply(provenance.outside_family)
    if target < ours.targets[0]:
        raise RuleDoesNotApply(
            f"not calibrated for a target of {target:g}, only {ours.targets[0]:g} to 1"
        )
    method = ours.method_with(provenance.settings) if provenance.follows_method else ANY_METHOD
    return Calibration(
        method=method,
        target=target,
        alpha=ours.alpha,
        threshold=ours.threshold(method, target),
        coefficients=ours.coefficients,
        settings={},
        seeds=[],
        smallest_review=ours.smallest_review,
        largest_review=ours.largest_review,
        chosen_on=[],
        calibrated_on=ours.reviews,
    )


def _of_theirs(
    available: Sequence[Calibration], settings: Mapping[str, str] | None, target: float
) -> Calibration:
    """A user's calibration holds for exactly its own settings and target."""
    if settings is None:
        raise RuleDoesNotApply("it needs to be told which method made the order")
    fitting = [made for made in available if not made.differences(settings)]
    for made in fitting:
        if made.target == target:
            return made
    if fitting:
        raise RuleDoesNotApply(
            f"not calibrated for a target of {target:g}, only {fitting[0].target:g}"
        )
    for made in available:
        differing = made.differences(settings)
        if differing and not {"features", "learner"}.intersection(differing):
            raise RuleDoesNotApply(
                "; ".join(
                    f"not calibrated for {key}={settings.get(key)}, only {made.settings.get(key)}"
                    for key in differing
                )
            )
    methods = " and ".join(dict.fromkeys(made.method for made in available)) or "none"
    raise RuleDoesNotApply(f"not calibrated for these features and learner, only {methods}")
