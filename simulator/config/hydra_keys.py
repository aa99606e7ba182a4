"""What Hydra's own keys mean for a command. Each is honoured, or refused by name."""

from pathlib import PurePath
from typing import Any

from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf

from screensim.errors import ScreensimError

_DEFAULT_FOLDERS = {
    "run": "outputs/${now:%Y-%m-%d}/${now:%H-%M-%S}",
    "sweep": "multirun/${now:%Y-%m-%d}/${now:%H-%M-%S}",
}


def choice(hydra: DictConfig, group: str) -> str:
    return str(hydra.runtime.choices[f"hydra/{group}"])


def is_search(hydra: DictConfig) -> bool:
    """Whether a sweeper such as Optuna chooses the setups."""
    return choice(hydra, "sweeper") != "basic"


def is_sweep(hydra: DictConfig) -> bool:
    return hydra.mode == RunMode.MULTIRUN or is_search(hydra)


def folder(hydra: DictConfig) -> str | None:
    """hydra.run.dir or hydra.sweep.dir if either is set, and of both the one for this mode."""
    for mode in ("sweep", "run") if is_sweep(hydra) else ("run", "sweep"):
        if _unresolved(hydra[mode])["dir"] != _DEFAULT_FOLDERS[mode]:
            return str(hydra[mode].dir)
    return None


def check_keys(hydra: DictConfig) -> None:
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
                not is_search(hydra) and hydra.sweeper.max_batch_size
            ),
            "hydra.output_subdir must lie inside the study's folder": (
                subfolder.is_absolute() or ".." in subfolder.parts
            ),
        }
    )


def refuse_study_keys(command: str, hydra: DictConfig) -> None:
    """For a command that makes no study."""
    used = {
        "hydra/launcher": choice(hydra, "launcher") != "basic",
        "hydra.callbacks": hydra.callbacks,
        "hydra.job.env_set": hydra.job.env_set,
        "hydra.verbose": hydra.verbose,
        "hydra.output_subdir": hydra.output_subdir not in (".hydra", None),
    } | {
        f"hydra/{group}": choice(hydra, group) not in ("default", "none", "disabled")
        for group in ("job_logging", "hydra_logging")
    }
    _refuse({f"{command} does not take {key}": is_used for key, is_used in used.items()})


def _refuse(reasons: dict[str, Any]) -> None:
    for reason, applies in reasons.items():
        if applies:
            raise ScreensimError(f"{reason}.")


def _unresolved(node: DictConfig) -> Any:
    return OmegaConf.to_container(node)
