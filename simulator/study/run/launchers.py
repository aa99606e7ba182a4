"""Handing a plan's jobs to one of Hydra's launchers, such as joblib or Slurm."""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hydra._internal.callbacks import Callbacks
from hydra.core.hydra_config import HydraConfig
from hydra.core.plugins import Plugins
from hydra.types import HydraContext

from screensim.simulator.config.build import ANY_TARGET
from screensim.simulator.config.compose import Composer, Settings
from screensim.simulator.config.overrides import literal
from screensim.simulator.study.plan.plan import Plan
from screensim.simulator.study.run.job import run_job
from screensim.simulator.study.run.threads import Threads
from screensim.simulator.study.store.store import Store

# A study's callbacks, logs and .hydra/ are the runner's, and not each review's.
_QUIET = ["hydra/job_logging=none", "hydra/hydra_logging=none", "hydra.output_subdir=null"]


def launch(composer: Composer, settings: Settings, plan: Plan, store: Store, out: Path) -> None:
    logging = ("hydra.job_logging", "hydra.hydra_logging")
    typed = [text for text in settings.overrides if not text.lstrip("+~").startswith(logging)]
    folder = [f"hydra.sweep.dir={literal(out / 'launcher')}", "hydra.sweep.subdir=."]
    config = composer.raw(*typed, *_QUIET, *folder)
    cores = settings.config.workers or config.hydra.launcher.get("cpus_per_task") or 1
    launcher = Plugins.instance().instantiate_launcher(
        hydra_context=HydraContext(composer.loader, Callbacks(), ANY_TARGET),
        task_function=_RunJob(plan, store, cores),
        config=config,
    )
    overrides = [[f"review={literal(job.source or job.name)}"] for job in plan.jobs]
    name = settings.hydra.launcher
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
        index = HydraConfig.get().job.num
        run_job(self.plan, index, self.plan.jobs[index], self.store, Threads(self.cores))
