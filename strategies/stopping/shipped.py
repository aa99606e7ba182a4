"""The calibration that we ship, which benchmarks/calibrated.py writes."""

import json
from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

SHIPPED = Path(__file__).with_name("calibrations") / "shipped.json"
ANY_METHOD = "any method"


@dataclass(frozen=True, kw_only=True)
class Shipped:
    coefficients: list[float]  # Of the forecast.
    bound_risk: float  # The model's chance of more than the 95% bound being left.
    alpha: float
    targets: list[float]
    thresholds: dict[str, list[float]]  # By method, one for each target.
    methods: dict[str, dict[str, str]]  # Each named method's features and learner.
    smallest_review: int
    largest_review: int
    reviews: list[str]  # Their ids.

    def method_with(self, settings: Mapping[str, str] | None) -> str:
        """Methods are told by their settings, whatever they are called."""
        given = (settings or {}).items()
        return next(
            (name for name, own in self.methods.items() if own.items() <= given), ANY_METHOD
        )

    def threshold(self, method: str, target: float) -> float:
        """Between two targets it is the higher one's, which is never the laxer."""
        return self.thresholds[method][bisect_left(self.targets, target)]

    def to_json(self) -> str:
        lines = (f" {json.dumps(key)}: {json.dumps(value)}" for key, value in asdict(self).items())
        return "{\n" + ",\n".join(lines) + "\n}\n"


@cache
def shipped() -> Shipped:
    return Shipped(**json.loads(SHIPPED.read_bytes()))
