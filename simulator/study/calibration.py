"""The replays that `calibrate` fits a rule to. They are a study, so it resumes."""

from dataclasses import replace
from typing import Any, NamedTuple

from screensim.errors import ScreensimError
from screensim.simulator.config.build import build
from screensim.simulator.config.compose import Settings
from screensim.simulator.config.schema import SimulateConfig
from screensim.simulator.features.build import uses_corpus
from screensim.simulator.stopping.calibrate import Order, Replayed
from screensim.simulator.stopping.score import stored_progress
from screensim.simulator.study.run.runner import Runner
from screensim.simulator.study.store.parts import result_parts, stored_row
from screensim.simulator.study.tables.problems import statuses
from screensim.strategies.stopping.context import Provenance


class Collection(NamedTuple):
    reviews: list[Replayed]  # By id, an order that is as good as random and no label can affect.
    left_out: list[str]  # The reasons.


def as_simulation(settings: Settings) -> Settings:
    """`calibrate`'s settings as those of the study that it needs."""
    config = settings.config
    if uses_corpus(build("features", config.features)):
        raise ScreensimError(
            "These features would be trained on whichever reviews a study names, so a calibration "
            "would not carry over. Fix them with features.corpus or features.vectors."
        )
    if config.start.each_relevant or config.start.review or config.start.scores:
        raise ScreensimError(
            "calibrate takes no start.each_relevant, start.review or start.scores."
        )
    # Without these two, what follows the last relevant record is known without replaying it.
    until = "end" if config.false_alarm_rate or config.outliers else "last_relevant"
    shared = {key: value for key, value in vars(config).items() if key in vars(SimulateConfig())}
    return replace(settings, config=SimulateConfig(**shared, stop={}, until=until))


def replay_collection(runner: Runner) -> Collection:
    """Raises if a job fails, as a calibration without the reviews that fail may be too lax."""
    plan, names = runner.run([runner.first]), runner.first.names
    (setup,), seeds = plan.setups.values(), {s for job in plan.jobs for s in job.setups[0].seeds}
    method = ", ".join([names["method"], *(f"other {key}" for key in runner.first.changed)])
    by_titles: dict[str, Replayed] = {}
    left_out = []
    own = [one for one in statuses(runner.store.read()) if one.plan == plan.id]
    if failed := [f"{one.job['name']}: {one.reason}" for one in own if one.kind == "failed"]:
        raise ScreensimError(failed[0])
    for status in {(one.job["path"], one.job["name"]): one for one in own}.values():
        if status.kind or not (review := status.review):
            left_out.append(status.reason)
        elif first := by_titles.get(review["titles_hash"]):
            left_out.append(f"{review['name']}: it has the same records as {first.name}.")
        else:
            parts = result_parts(runner.store.read(review["id"], setup.id), "replays")
            rows = (stored_row(part.table, i) for part in parts for i in range(len(part.table)))
            orders = {row["seed"]: _order(row) for row in rows}
            settings = parts[0].header["settings"]
            provenance = Provenance(method, settings, review_id=review["titles_hash"])
            replays = [orders[seed] for seed in sorted(seeds)]
            by_titles[review["titles_hash"]] = Replayed(review["name"], provenance, replays)
    return Collection([by_titles[key] for key in sorted(by_titles)], left_out)


def _order(row: dict[str, Any]) -> Order:
    order, answers, n_start = (row[f"replay.{name}"] for name in ("order", "answers", "n_start"))
    progress = stored_progress(order, answers, None, row["n_records"], n_start)
    return Order(row["seed"], progress, row["replay.labels"], row["n_relevant"])
