"""screensim calibrate: fit the calibrated stopping rule to fully labelled reviews."""

import shlex
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from omegaconf import MISSING

from screensim.errors import ScreensimError
from screensim.simulator.cli.arguments import output_folder, parse_arguments
from screensim.simulator.config.build import build
from screensim.simulator.reading.options import ReadOptions
from screensim.simulator.replay.protocol import Protocol, Start

if TYPE_CHECKING:
    from screensim.strategies.stopping.calibrated import Calibration


@dataclass
class MethodConfig:
    """A review, and how its order is made."""

    review: Any = MISSING
    read: ReadOptions = field(default_factory=ReadOptions)
    features: Any = MISSING
    learner: Any = MISSING
    query: Any = MISSING
    outliers: Any = MISSING
    batch: int = 1
    batch_growth: float = 0.0
    lag: int = 0

    def protocol(self, **others: Any) -> Protocol:
        learner, query, outliers = (
            build(group, getattr(self, group)) for group in ("learner", "query", "outliers")
        )
        others |= {"batch": self.batch, "batch_growth": self.batch_growth, "lag": self.lag}
        return Protocol(learner, query, outliers, **others)


@dataclass
class CalibrateConfig(MethodConfig):
    start: Start = field(default_factory=Start)
    miss_rate: float = 0.0
    false_alarm_rate: float = 0.0
    target: float = 0.95
    alpha: float = 0.05
    tuned_on: list[str] = field(default_factory=list)  # Names or patterns, such as Cohen_*.
    seed: int = 0
    repeats: int = 5
    workers: int | None = None
    out: str | None = None  # A .json file, or a folder for calibration.json.
    overwrite: bool = False

    def __post_init__(self) -> None:
        if not 0.001 <= self.target <= 1:
            raise ScreensimError(f"target must be a recall from 0.001 to 1, not {self.target}.")
        if not 0 < self.alpha <= 0.5:
            raise ScreensimError(f"alpha must be above 0 and at most 0.5, not {self.alpha}.")
        if self.seed < 0 or self.repeats < 1 or (self.workers is not None and self.workers < 1):
            raise ScreensimError("seed must be at least 0, and repeats and workers at least 1.")


def run(argv: list[str]) -> int:
    arguments = parse_arguments("calibrate", CalibrateConfig, argv)
    settings = arguments.only()
    config = settings.config
    from screensim.simulator.files import atomic_path
    from screensim.simulator.reading.sources import find_reviews
    from screensim.simulator.stopping.calibrate import calibrate, require_enough
    from screensim.simulator.study.calibration import as_simulation, replay_collection
    from screensim.simulator.study.run.runner import Runner

    require_enough(len(find_reviews(config.review)), config.alpha)
    typed, study = shlex.join(["screensim", "calibrate", *argv]), as_simulation(settings)
    with output_folder("calibrate", config.out) as out:
        path = _free_path(out, config.overwrite)
        folder = path.with_name(f"{path.stem}_study") if path == out else out
        with Runner(arguments.composer, study, folder, typed, arguments.overrides, False) as runner:
            collection = replay_collection(runner)
    for reason in collection.left_out:
        print(f"Left out: {reason}")
    made = calibrate(collection.reviews, config.target, config.alpha, config.tuned_on)
    with atomic_path(_free_path(out, config.overwrite)) as scratch:
        scratch.write_text(made.to_json(), encoding="utf-8")
    print(_summary(made, path))
    return 0


def _free_path(out: Path, overwrite: bool) -> Path:
    path = out if out.suffix == ".json" else out / "calibration.json"
    if any(folder.is_file() for folder in path.parents) or path.is_dir():
        raise ScreensimError(f"out={out}: name a folder, or a file that ends in .json.")
    if path.exists() and not overwrite:
        raise ScreensimError(
            f"{path} exists and is left as it is. Add overwrite=true to replace it."
        )
    return path


def _summary(made: "Calibration", path: Path) -> str:
    from screensim.simulator.stopping.calibrate import fewest_reviews

    n_reviews, ample = len(made.calibrated_on), fewest_reviews(made.alpha, rank=2)
    others = f", with {len(made.chosen_on)} more kept to choose it" if made.chosen_on else ""
    lines = [
        f"{made.method}, target {made.target:g}: threshold {made.threshold:g}, set on {n_reviews} "
        f"reviews; exponent {made.exponent:g}{others}.",
        f"Of new reviews like these, at most {100 * made.alpha:g}% are expected to stop below the "
        "target. That is an average, and no promise about any one review.",
        f"Wrote {path}. Use it with rules.calibrated.calibration=FILE, or with "
        "stop=calibrated stop.calibration=FILE.",
    ]
    if n_reviews < ample:
        lines.insert(2, f"With under {ample} reviews, a single hard one can set the threshold.")
    return "\n".join(lines)
