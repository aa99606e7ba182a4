"""The keys of the study commands, with their types, defaults and bounds."""

from dataclasses import dataclass, field
from typing import Any

from omegaconf import MISSING

from screensim.errors import ScreensimError
from screensim.simulator.config.switch import SwitchConfig
from screensim.simulator.reading.options import ReadOptions
from screensim.simulator.replay.protocol import MAX_SEED, Start
from screensim.simulator.review import GROUP_CUTS


@dataclass
class StudyConfig:
    review: Any = "demo"
    read: ReadOptions = field(default_factory=ReadOptions)
    seed: int = 0
    repeats: int = 1
    group_cuts: list[float] = field(default_factory=lambda: list(GROUP_CUTS))
    out: str | None = None
    report: bool = True
    workers: int | None = None
    objective: str = "loss"

    def __post_init__(self) -> None:
        if self.repeats < 1:
            raise ScreensimError(f"repeats must be at least 1, not {self.repeats}.")
        if not 0 <= self.seed <= MAX_SEED - self.repeats:
            raise ScreensimError(f"seed and repeats must give seeds from 0 to {MAX_SEED - 1}.")
        if self.workers is not None and self.workers < 1:
            raise ScreensimError(f"workers must be at least 1, not {self.workers}.")
        if len(self.group_cuts) != 2 or not 0 < self.group_cuts[0] < self.group_cuts[1] < 1:
            raise ScreensimError(
                f"group_cuts must be two rising shares between 0 and 1, not {self.group_cuts}."
            )


@dataclass
class ScoreConfig(StudyConfig):
    review: Any = None
    order: str | None = None  # A column of positions or times, or a file. Else the review's own.
    scores: str | None = None  # A column in which higher comes first.
    name: str | None = None  # The setup's label. By default, that column's or file's name.
    n_start: int | None = None  # The first records, picked by hand, if the order does not say.
    topic: str | None = None  # In a TREC run file.
    id: str | None = None  # The review's column that has that file's ids.
    rules: Any = field(default_factory=dict)
    targets: list[float] = field(default_factory=list)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.order is not None and self.scores is not None:
            raise ScreensimError("Give only one of order and scores.")
        if self.n_start is not None and self.n_start < 0:
            raise ScreensimError(f"n_start cannot be negative, but is {self.n_start}.")


@dataclass
class ModelStudyConfig(StudyConfig):
    features: Any = MISSING
    learner: Any = MISSING
    balance: float | None = None


@dataclass
class CrossvalConfig(ModelStudyConfig):
    repeats: int = 20
    objective: str = "auc"


@dataclass
class SimulateConfig(ModelStudyConfig):
    query: Any = MISSING
    outliers: Any = MISSING
    stop: Any = MISSING
    rules: Any = field(default_factory=dict)
    targets: list[float] = field(default_factory=list)
    start: Start = field(default_factory=Start)
    batch: int = 1
    batch_growth: float = 0.0
    lag: int = 0
    until: str = "end"
    miss_rate: float = 0.0
    false_alarm_rate: float = 0.0
    screeners: int = 1
    switch: SwitchConfig = field(default_factory=SwitchConfig)
