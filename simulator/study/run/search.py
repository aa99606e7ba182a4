"""Letting one of Hydra's sweepers, such as Optuna, choose the setups. A trial is one setup."""

import math
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hydra._internal.callbacks import Callbacks
from hydra.core.plugins import Plugins
from hydra.core.utils import JobReturn, JobStatus
from hydra.types import HydraContext
from hydra.utils import execution_whitelist

from screensim.errors import ScreensimError
from screensim.metrics import metric
from screensim.simulator.config.build import ANY_TARGET, import_from_working_folder
from screensim.simulator.config.overrides import first_combination, literal
from screensim.simulator.config.sweep import expand, require_one_study
from screensim.simulator.study.run.runner import Runner
from screensim.simulator.study.store.parts import PLANS, Part, TrialHeader, outcomes_in


def search(runner: Runner, overrides: Sequence[str]) -> None:
    hydra, objective = runner.first.hydra, runner.first.config.objective
    name, direction = hydra.choices["hydra/sweeper"], hydra.config.sweeper.get("direction")
    better = "maximize" if metric(objective).better == "higher" else "minimize"
    typed = any(text.startswith("hydra.sweeper.direction=") for text in overrides)
    if getattr(direction, "name", direction) not in (better, None, "minimize" * (not typed)):
        raise ScreensimError(f"hydra.sweeper.direction must be {better} for objective={objective}.")
    trials = _Trials(runner, overrides, better == "maximize", knows_direction=direction is not None)
    with TemporaryDirectory() as folder, execution_whitelist(ANY_TARGET):
        import_from_working_folder()  # For `custom_search_space`.
        own = [f"hydra.sweep.dir={literal(folder)}"]
        own += [f"hydra.sweeper.direction={better}"] * (direction is not None)
        config = runner.composer.raw(*runner.first.overrides, *own)
        try:
            sweeper = Plugins.instance().instantiate_sweeper(
                hydra_context=HydraContext(runner.composer.loader, Callbacks()),
                task_function=lambda config: None,
                config=config,
            )
            # Its own launcher would run each trial apart, and make the features again.
            inner: Any = getattr(sweeper, "sweeper", sweeper)
            inner.launcher = trials
            sweeper.sweep(trials.task)
        except ScreensimError:
            raise
        except Exception as error:  # Each sweeper has errors of its own.
            cause = str(error).partition("\n")[0]
            raise ScreensimError(f"hydra/sweeper={name} stopped: {cause}") from error
        if trials.left_out is None:
            raise ScreensimError(f"No trial has a value: {trials.error}")
        if runner.outputs:
            with runner.outputs.writing() as scratch:
                for file in Path(folder).glob("*.yaml"):
                    (scratch / file.name).write_bytes(file.read_bytes())


class _Trials:
    """Stands for a launcher."""

    def __init__(
        self, runner: Runner, overrides: Sequence[str], maximise: bool, knows_direction: bool
    ) -> None:
        self.runner, self.error = runner, ""
        self.sign = -1 if maximise and not knows_direction else 1  # Such a sweeper minimises.
        self.worst = -math.inf if maximise else math.inf  # NaN would end Optuna's search.
        self.left_out: set[str] | None = None  # By the first trial that had a value.
        self.hydra = [text for text in overrides if text.lstrip("+~").startswith("hydra")]
        self.task = [text for text in overrides if text not in self.hydra]
        self.fixed = set(map(_key, set(self.task) & set(first_combination(self.task))))

    def launch(self, batch: Sequence[Sequence[str]], initial_job_idx: int) -> list[JobReturn]:
        runner, objective = self.runner, self.runner.first.config.objective
        sweep = expand(runner.composer, [[*one, *self.hydra] for one in batch])
        require_one_study([runner.first, *sweep], "read", "seed", "repeats")
        plan, returns = runner.run(sweep), []
        for index, (overrides, settings) in enumerate(zip(batch, sweep, strict=True)):
            keys = [key for key in map(_key, overrides) if key not in self.fixed]
            chosen = {k: settings.names.get(k) or _value_of(settings.config, k) for k in keys}
            value = runner.objective(plan, index)
            key = plan.setups[plan.asked[index]].id
            if not isinstance(value, Exception) and not self._has_usual_reviews(plan.id, key):
                value = ScreensimError("it leaves out other reviews than the first did.")
            if isinstance(value, Exception):
                value, self.error = self.worst, str(value)
            header = TrialHeader(
                plan=plan.id,
                time=time.time_ns(),
                setup=key,
                parameters={
                    k: v if isinstance(v, int | float) else str(v) for k, v in chosen.items()
                },
                objective=objective,
                value=None if math.isinf(value) else value,
            )
            runner.store.add(Part("trial", PLANS, plan.id, header))
            shown = (
                f"no value, as {self.error}" if math.isinf(value) else f"{objective} {value:.4g}"
            )
            print(f"Trial {initial_job_idx + index}: {shown}", file=sys.stderr)
            returns.append(
                JobReturn(overrides, status=JobStatus.COMPLETED, _return_value=self.sign * value)
            )
        return returns

    def _has_usual_reviews(self, plan: str, setup: str) -> bool:
        """A trial must not win by leaving out the hard reviews, as a larger start can."""
        outcomes = outcomes_in(self.runner.store.read(PLANS, plan))
        left_out = {o["review"]["id"] for o in outcomes if o["review"] and setup in o["problems"]}
        self.left_out = left_out if self.left_out is None else self.left_out
        return left_out == self.left_out


def _key(override: str) -> str:
    return override.partition("=")[0].lstrip("+")


def _value_of(config: Any, key: str) -> Any:
    for name in key.split("."):
        config = config.get(name) if isinstance(config, dict) else getattr(config, name, None)
    return config
