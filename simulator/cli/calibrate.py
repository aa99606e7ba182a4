"""screensim calibrate: fit the calibrated stopping rule to fully labelled reviews."""

import shlex
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from omegaconf import MISSING

from screensim.errors import ScreensimError
from screensim.simulator.cli.arguments import output_folder, parse_arguments
from screensim.simulator.config.build import build
from screensim.simulator.config.compose import Composer, Settings
from screensim.simulator.config.keywords import keyword_settings
from screensim.simulator.reading.options import ReadOptions
from screensim.simulator.replay.protocol import Protocol, Start

if TYPE_CHECKING:
    from screensim.strategies.stopping.calibrated import Calibration


@dataclass
class MethodConfig:
    """A review, and how its order is made."""

    review: Any = None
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
    settings, typed = arguments.only(), shlex.join(["screensim", "calibrate", *argv])
    with output_folder("calibrate", settings.config.out) as out:
        made = _calibrate(arguments.composer, settings, out, typed, arguments.overrides, print)
    print(_summary(made, _file_in(out)))
    return 0


def calibrate(review: Any = None, **keys: Any) -> Calibration:
    """Fit the `calibrated` stopping rule to fully labelled reviews, for one protocol and target.

    It keeps our forecast, and sets the threshold on your reviews. If a new review is
    exchangeable with them, the chance that the rule stops under the target is at most `alpha`.
    That is exact if none of yours is among those that we calibrated on.

    The result applies only to the features, learner, query, outlier filter, start, batches, lag,
    rates of mistakes and target that it was made for. They are compared by value, whatever the
    method is called, so calibrate again after changing a plug-in's code. Named start records
    count as a drawn start with as many of each class.

    Parameters
    ----------
    review : path, Review or list of them
        The reviews. An `alpha` of 0.05 takes 19, and under 39 the hardest one sets the threshold.
    target : float, default=0.95
        The recall to reach.
    alpha : float, default=0.05
        The allowed chance of missing it, at most 0.5.
    method : str, default="default"
        The preset that ranks the records.
    features, learner, query, outliers, start, batch, batch_growth, lag : optional
        The rest of the protocol, as in `simulate`.
    miss_rate, false_alarm_rate : float, default=0
        The screener's chances of excluding a relevant record and including an irrelevant one.
    tuned_on : list of str, optional
        Names or patterns, such as "Cohen_*", of the reviews that the method was tuned on. They can
        make the threshold stricter, but never laxer.
    seed : int, default=0
        The first seed.
    repeats : int, default=5
        The replays of each review.
    read : dict, optional
        How files are read: the options of `load_review`.
    workers : int, optional
        The cores to use: all of them by default.
    out : path, optional
        A .json file, or a folder for calibration.json. The replays are kept beside it as a study,
        so the call resumes. Without it, nothing is written.
    overwrite : bool, default=False
        Whether an existing calibration may be replaced.

    Returns
    -------
    Calibration
        The threshold and what it holds for. `Calibrated(calibration=out)` uses the saved one.
    """
    composer = Composer("calibrate", CalibrateConfig)
    settings = keyword_settings(composer, {"review": review} | keys)
    out = Path(settings.config.out) if settings.config.out else None
    return _calibrate(composer, settings, out, "screensim.calibrate(…)", None, warnings.warn)


def _calibrate(
    composer: Composer,
    settings: Settings,
    out: Path | None,
    typed: str,
    overrides: list[str] | None,
    tell: Callable[[str], None],
) -> Calibration:
    from screensim.simulator.files import atomic_path
    from screensim.simulator.reading.sources import find_reviews
    from screensim.simulator.stopping import calibrate as fitting
    from screensim.simulator.study.calibration import as_simulation, replay_collection
    from screensim.simulator.study.run.runner import Runner

    config, folder = settings.config, out
    if config.review is None:
        raise ScreensimError("review needs a value.")
    if isinstance(config.review, str | Path):  # Before the replays, where that is easy to tell.
        fitting.require_enough(len(find_reviews(config.review)), config.alpha)
    if out and _free_path(out, config.overwrite) == out:
        folder = out.with_name(f"{out.stem}_study")
    with Runner(composer, as_simulation(settings), folder, typed, overrides, False) as runner:
        collection = replay_collection(runner)
    for reason in collection.left_out:
        tell(f"Left out: {reason}")
    made = fitting.calibrate(collection.reviews, config.target, config.alpha, config.tuned_on)
    if out:
        with atomic_path(_free_path(out, config.overwrite)) as scratch:
            scratch.write_text(made.to_json(), encoding="utf-8")
    return made


def _file_in(out: Path) -> Path:
    return out if out.suffix == ".json" else out / "calibration.json"


def _free_path(out: Path, overwrite: bool) -> Path:
    path = _file_in(out)
    if any(folder.is_file() for folder in path.parents) or path.is_dir():
        raise ScreensimError(f"out={out}: name a folder, or a file that ends in .json.")
    if path.exists() and not overwrite:
        raise ScreensimError(
            f"{path} exists and is left as it is. Add overwrite=true to replace it."
        )
    return path


def _summary(made: Calibration, path: Path) -> str:
    from screensim.simulator.stopping.calibrate import fewest_reviews

    n_reviews, ample = len(made.calibrated_on), fewest_reviews(made.alpha, rank=2)
    lines = [
        f"{made.method}, target {made.target:g}: threshold {made.threshold:g}, set on {n_reviews} "
        "reviews.",
        f"Of new reviews like these, at most {100 * made.alpha:g}% are expected to stop below the "
        "target. That is an average, and no promise about any one review.",
        f"Wrote {path}. Use it with rules.calibrated.calibration=FILE, or with "
        "stop=calibrated stop.calibration=FILE.",
    ]
    if n_reviews < ample:
        lines.insert(2, f"With under {ample} reviews, a single hard one can set the threshold.")
    return "\n".join(lines)
