"""Handing a plan's jobs to one of Hydra's launchers, such as joblib or Slurm."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from hydra._internal.callbacks import Callbacks
from hydra.core.hydra_config import HydraConfig
from hydra.core.plugins import Plugins
from hydra.types import HydraContext

from screensim.simulator.config.compose import Composer, Settings
from screensim.simulator.config.overrides import literal
from screensim.simulator.study.jobs import Plan, run_job
from screensim.simulator.study.store import Store
from screensim.simulator.study.team import Team


def launcher_for(composer: Composer, settings: Settings) -> Callable[..., None] | None:
    """None for Hydra's default, in place of which we use every core of this machine."""
    if settings.hydra.runtime.choices["hydra/launcher"] == "basic":
        return None
    typed = [*settings.hydra.overrides.hydra, *settings.hydra.overrides.task]
    return partial(_launch, composer, typed)


def _launch(
    composer: Composer, typed: list[str], plan: Plan, store: Store, out: Path, workers: int | None
) -> None:
    folder = f"out={literal(out)}"
    config = composer.raw([*typed, folder])
    cores = workers or config.hydra.launcher.get("cpus_per_task") or 1
    launcher = Plugins.instance().instantiate_launcher(
        hydra_context=HydraContext(composer.loader, Callbacks(config)),
        task_function=_RunJob(plan, store, cores),
        config=config,
    )
    overrides = [[f"review={literal(job.source)}", folder] for job in plan.jobs]
    name = config.hydra.runtime.choices["hydra/launcher"]
    print(f"Handing {len(overrides)} jobs to {name}, and waiting for them.", file=sys.stderr)
    try:
        for returned in launcher.launch(overrides, initial_job_idx=0):
            returned.return_value  # noqa: B018 (raises what the job raised)
    except Exception as error:
        # The store knows which jobs did not finish, and they are listed from there.
        print(f"The launcher stopped: {error}", file=sys.stderr)


@dataclass(frozen=True)
class _RunJob:
    plan: Plan
    store: Store
    cores: int

    def __call__(self, config: Any) -> None:
        run_job(self.plan, HydraConfig.get().job.num, self.store, Team(self.cores))
