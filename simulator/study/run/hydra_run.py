"""What Hydra does around an application: .hydra/, logging and callbacks."""

import copy
import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from hydra._internal.callbacks import Callbacks
from hydra.core.utils import JobReturn, JobStatus, configure_log
from hydra.errors import HydraException
from hydra.utils import execution_whitelist
from omegaconf import DictConfig, OmegaConf, flag_override

from screensim.errors import ScreensimError
from screensim.simulator.config.build import ANY_TARGET, import_from_working_folder
from screensim.simulator.config.compose import Composer, Settings, as_hydra_config
from screensim.simulator.study.store.outputs import Outputs


class HydraRun:
    """To callbacks, a job is one of the sweep's setups, and its value is the objective."""

    def __init__(self, composer: Composer, first: Settings, out: Path | None) -> None:
        self.composer, self.first, self.out = composer, first, out
        self.n_jobs, self.last = 0, JobReturn()
        self.callbacks = Callbacks()
        if first.hydra.has_callbacks:
            import_from_working_folder()
            try:
                with execution_whitelist(ANY_TARGET):
                    self.callbacks = Callbacks(self._config(first))
            except HydraException as error:
                raise ScreensimError(f"hydra.callbacks: {str(error).splitlines()[0]}") from error

    def save_config(self, outputs: Outputs, overrides: Sequence[str]) -> None:
        if (name := self.first.hydra.config.output_subdir) is None:
            return
        job, hydra = _halves(self.composer.raw(*self.first.overrides))
        task = [text for text in overrides if not text.lstrip("+~").startswith("hydra")]
        files = {"config.yaml": job, "hydra.yaml": hydra, "overrides.yaml": task}
        outputs.require_free(Path(name, file).as_posix() for file in files)
        with outputs.writing() as scratch:
            (scratch / name).mkdir(parents=True, exist_ok=True)
            for file, content in files.items():
                (scratch / name / file).write_text(OmegaConf.to_yaml(content), encoding="utf-8")

    @contextmanager
    def running(self) -> Iterator[None]:
        hydra, root = self.first.hydra, logging.getLogger()
        if not (hydra.logs or hydra.has_callbacks):
            yield
            return
        config, handlers, level = self._config(self.first), root.handlers[:], root.level
        keys: dict[str, Any] = {"config": config, "config_name": self.composer.config_name}
        try:
            with as_hydra_config(config):
                for group in hydra.logs:
                    configure_log(config.hydra[group], hydra.config.verbose, ANY_TARGET)
                if hydra.is_sweep:
                    self.callbacks.on_multirun_start(**keys)
                    yield
                    self.callbacks.on_multirun_end(**keys)
                else:
                    self.callbacks.on_run_start(**keys)
                    yield
                    self.callbacks.on_run_end(**keys, job_return=self.last)
        finally:
            for handler in set(root.handlers) - set(handlers):
                handler.close()
            root.handlers, root.level = handlers, level

    @contextmanager
    def jobs(self, sweep: Sequence[Settings], value: Callable[[int], Any]) -> Iterator[None]:
        """`value` gives a job's objective, or the error that it ended with."""
        configs = []
        for settings in sweep if self.callbacks.callbacks else ():
            configs.append(self._config(settings))
            self.n_jobs += 1
            self.callbacks.on_job_start(configs[-1], task_function=lambda config: None)
        yield
        for index, config in enumerate(configs):
            result, overrides = value(index), list(config.hydra.overrides.task)
            status = JobStatus.FAILED if isinstance(result, Exception) else JobStatus.COMPLETED
            (job, hydra), name = _halves(config), config.hydra.job.name
            self.last = JobReturn(overrides, job, hydra, str(Path.cwd()), name, status, result)
            self.callbacks.on_job_end(config, self.last)

    def _config(self, settings: Settings) -> DictConfig:
        config = copy.deepcopy(self.composer.raw(*settings.overrides))
        with flag_override(config.hydra, "readonly", False):
            hydra, folder = config.hydra, str((self.out or Path()).absolute())
            hydra.runtime.output_dir = hydra.run.dir = hydra.sweep.dir = folder.replace(
                "${", r"\${"
            )
            hydra.sweep.subdir, hydra.job.num, hydra.job.id = ".", self.n_jobs, str(self.n_jobs)
        return config


def _halves(config: DictConfig) -> tuple[DictConfig, DictConfig]:
    """The application's keys, and Hydra's."""
    own = [str(key) for key in config if key != "hydra"]
    return OmegaConf.masked_copy(config, own), OmegaConf.masked_copy(config, "hydra")
