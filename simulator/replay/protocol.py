"""The settings of a replay, and whether a review can be replayed under them."""

from dataclasses import dataclass, field, replace
from typing import Any

from screensim.errors import ScreensimError
from screensim.simulator.review import Review
from screensim.strategies.stopping.context import Provenance

MAX_SEED = 2**32 - 1  # What scikit-learn accepts as a random state.
UNTIL = ("end", "last_relevant")
_RIVALS = (
    ("records", "column", "keywords", "each_relevant"),
    ("keywords", "scores"),
    ("keywords", "review"),
)


@dataclass
class Start:
    """How screening begins. `records`, `column` and `keywords` each replace the random draw."""

    relevant: int | None = None  # Each is 1, or 0 after an earlier review or with prior scores.
    irrelevant: int | None = None
    records: list[int] | None = None  # Rows, from 0.
    column: str | None = None  # Marks the start records with 1, yes or true.
    keywords: str | None = None  # Ranks the records until both classes have been seen.
    each_relevant: bool = False  # A replay from each relevant record, for every seed.
    review: str | None = None  # An earlier review's file, to learn from.
    scores: str | None = None  # A column that ranks until there is a model, and then informs it.

    def __post_init__(self) -> None:
        if min(self.relevant or 0, self.irrelevant or 0) < 0:
            raise ScreensimError("start.relevant and start.irrelevant cannot be negative.")
        given = {
            key for key, value in vars(self).items() if value is not None and value is not False
        }
        for rivals in _RIVALS:
            if len(clash := [f"start.{key}" for key in rivals if key in given]) > 1:
                raise ScreensimError(f"Give only one of {' and '.join(clash)}.")
        if self.records is not None and len(set(self.records)) < len(self.records):
            raise ScreensimError(f"start.records names a row twice: {self.records}.")
        if self.each_relevant and self.relevant not in (None, 1):
            raise ScreensimError(
                f"start.each_relevant starts from one relevant record, not {self.relevant}."
            )

    def settled(self) -> Start:
        """With the numbers of records to draw filled in."""
        usual = int(self.each_relevant or (self.review is None and self.scores is None))
        counts = {key: usual for key in ("relevant", "irrelevant") if getattr(self, key) is None}
        return replace(self, **counts)  # type: ignore[arg-type]


@dataclass(frozen=True)
class Switch:
    """Other features and another learner, from the first batch after `after` or `rule`."""

    features: Any
    learner: Any
    after: float | None = None  # Records screened, or a share of the review if below 1.
    rule: Any = None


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
    screeners: int = 1  # Each reads every record, which is included if any of them includes it.
    switch: Switch | None = None
    earlier: Review | None = None  # The screened records of `start.review`.

    @property
    def designs(self) -> dict[str, Any]:
        """The keys in which this is no plain replay, with their values."""
        designs = {
            "start.each_relevant": self.start.each_relevant,
            "start.review": self.earlier and self.earlier.name,
            "start.scores": self.start.scores,
            "switch": self.switch,
            "screeners": self.screeners > 1 and self.screeners,
        }
        return {key: value for key, value in designs.items() if value}

    def __post_init__(self) -> None:
        if self.batch < 1:
            raise ScreensimError(f"batch must be at least 1, not {self.batch}.")
        if not 0 <= self.batch_growth <= 10:
            raise ScreensimError(f"batch_growth must be from 0 to 10, not {self.batch_growth}.")
        if not 1 <= self.screeners <= 10:
            raise ScreensimError(f"screeners must be from 1 to 10, not {self.screeners}.")
        if self.lag < 0:
            raise ScreensimError(f"lag cannot be negative, but is {self.lag}.")
        if self.until not in UNTIL:
            raise ScreensimError(f"until must be {' or '.join(UNTIL)}, not {self.until!r}.")
        for key in ("miss_rate", "false_alarm_rate"):
            if not 0 <= getattr(self, key) < 1:
                raise ScreensimError(f"{key} must be from 0 to below 1, not {getattr(self, key)}.")
