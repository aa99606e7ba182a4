"""The settings of a replay, and whether a review can be replayed under them."""

from dataclasses import dataclass, field
from typing import Any

from screensim.errors import ScreensimError
from screensim.strategies.stopping.context import Provenance

UNTIL = ("end", "last_relevant")


@dataclass
class Start:
    """How screening begins. `records`, `column` and `keywords` each replace the random draw."""

    relevant: int = 1
    irrelevant: int = 1
    records: list[int] | None = None  # Rows, from 0.
    column: str | None = None  # Marks the start records with 1, yes or true.
    keywords: str | None = None  # Ranks the records until both classes have been seen.

    def __post_init__(self) -> None:
        if min(self.relevant, self.irrelevant) < 0:
            raise ScreensimError("start.relevant and start.irrelevant cannot be negative.")
        if sum(way is not None for way in (self.records, self.column, self.keywords)) > 1:
            raise ScreensimError("Give only one of start.records, start.column and start.keywords.")
        if self.records is not None and len(set(self.records)) < len(self.records):
            raise ScreensimError(f"start.records names a row twice: {self.records}.")


@dataclass(frozen=True)
class Protocol:
    learner: Any
    query: Any = None  # Certainty sampling.
    outliers: Any = None
    start: Start = field(default_factory=Start)
    batch: int = 1
    batch_growth: float = 0.0  # Each batch is larger than the last by this share, rounded up.
    stop: Any = None
    until: str = "end"
    miss_rate: float = 0.0  # The chance that the screener excludes a relevant record.
    false_alarm_rate: float = 0.0  # The chance that the screener includes an irrelevant one.
    watch_model: bool = False  # Record `Progress.model_sums`, for rules that read the model.
    provenance: Provenance = field(default_factory=Provenance)  # For the rules.
    lag: int = 0  # Each fit leaves out this many of the latest labels, but never the start's.

    def __post_init__(self) -> None:
        if self.batch < 1:
            raise ScreensimError(f"batch must be at least 1, not {self.batch}.")
        if not 0 <= self.batch_growth <= 10:
            raise ScreensimError(f"batch_growth must be from 0 to 10, not {self.batch_growth}.")
        if self.lag < 0:
            raise ScreensimError(f"lag cannot be negative, but is {self.lag}.")
        if self.until not in UNTIL:
            raise ScreensimError(f"until must be {' or '.join(UNTIL)}, not {self.until!r}.")
        for key in ("miss_rate", "false_alarm_rate"):
            if not 0 <= getattr(self, key) < 1:
                raise ScreensimError(f"{key} must be from 0 to below 1, not {getattr(self, key)}.")
