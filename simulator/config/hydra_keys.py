"""What Hydra's own keys mean for a command. Each is honoured, or refused by name."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath
from typing import Any

from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf

from screensim.errors import ScreensimError

_DEFAULT_FOLDERS = {
    "run": "outputs/${now:%Y-%m-%d}/${now:%H-%M-%S}",
    "sweep": "multirun/${now:%Y-%m-%d}/${now:%H-%M-%S}",
}


@dataclass(frozen=True, eq=False)
class HydraKeys:
    """Each answer is kept, as asking OmegaConf for them all takes as long as a small replay."""

    config: DictConfig
    option: Callable[[str, str], Any]  # The values in a group's option.

    @cached_property
    def choices(self) -> dict[str, Any]:
        return dict(self.config.runtime.choices)

    @property
    def launcher(self) -> str:
        return str(self.choices["hydra/launcher"])

    @property
    def is_search(self) -> bool:
        """Whether a sweeper such as Optuna chooses the setups."""
        return bool(self.choices["hydra/sweeper"] != "basic")

    @cached_property
    def is_sweep(self) -> bool:
        return self.config.mode == RunMode.MULTIRUN or self.is_search

    @cached_property
    def swept(self) -> dict[str, Any]:
        """The keys that a config file sweeps, and their values."""
        is_plain = self.is_search or self.config.mode == RunMode.RUN
        return {} if is_plain else dict(self.config.sweeper.params or {})

    @cached_property
    def has_callbacks(self) -> bool:
        return bool(self.config.callbacks)

    @cached_property
    def environment(self) -> DictConfig:
        return self.config.job.env_set

    @cached_property
    def logs(self) -> list[str]:
        """The groups of logging settings that are to be applied."""
        return [
            group
            for group in ("hydra_logging", "job_logging")
            if _unresolved(self.config[group]) != self.option(f"hydra/{group}", "default")
        ] or ["hydra_logging"] * bool(self.config.verbose)

    def folder(self) -> str | None:
        """hydra.run.dir or hydra.sweep.dir if either is set, and of both the one for this mode."""
        for mode in ("sweep", "run") if self.is_sweep else ("run", "sweep"):
            if _unresolved(self.config[mode])["dir"] != _DEFAULT_FOLDERS[mode]:
                return str(self.config[mode].dir)
        return None

    def check(self) -> None:
        hydra = self.config
        subfolder = PurePath(hydra.output_subdir or "")
        _refuse(
            {
                "hydra.job.chdir is not supported: paths start from the working folder": (
                    hydra.job.chdir
                ),
                "hydra.sweep.subdir is not supported: a sweep is one study, in one folder": (
                    _unresolved(hydra.sweep)["subdir"] not in ("${hydra.job.num}", ".", "")
                ),
                "hydra.sweeper.max_batch_size is not supported: `workers` limits the work": (
                    not self.is_search and hydra.sweeper.max_batch_size
                ),
                "hydra.output_subdir must lie inside the study's folder": (
                    subfolder.is_absolute() or ".." in subfolder.parts
                ),
            }
        )

    def refuse_study_keys(self, command: str) -> None:
        """For a command that makes no study."""
        used = {
            "hydra/launcher": self.launcher != "basic",
            "hydra.callbacks": self.has_callbacks,
            "hydra.job.env_set": self.environment,
            "hydra.verbose": self.config.verbose,
            "hydra.output_subdir": self.config.output_subdir not in (".hydra", None),
        } | {
            group: str(self.choices[group]) not in ("default", "none", "disabled")
            for group in ("hydra/job_logging", "hydra/hydra_logging")
        }
        _refuse({f"{command} does not take {key}": is_used for key, is_used in used.items()})


def _refuse(reasons: dict[str, Any]) -> None:
    for reason, applies in reasons.items():
        if applies:
            raise ScreensimError(f"{reason}.")


def _unresolved(node: DictConfig) -> Any:
    return OmegaConf.to_container(node)
