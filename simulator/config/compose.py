"""Composing a command's settings from conf/ and a list of Hydra overrides."""

import difflib
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from hydra import version
from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.utils import create_config_search_path
from hydra.core.config_store import ConfigStore
from hydra.core.utils import setup_globals
from hydra.errors import HydraException, MissingConfigException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf, open_dict
from omegaconf.errors import MissingMandatoryValue, OmegaConfBaseException
from yaml import YAMLError

from screensim.errors import ScreensimError

GROUPS = ("features", "learner", "query", "outliers", "stop")


class UnknownKey(ScreensimError):
    key: str


@dataclass(frozen=True)
class Settings:
    """One job's settings. They are cached and shared, so they are for reading only."""

    config: Any  # An instance of the command's schema. A group's value is a dict for `build`.
    names: dict[str, str]  # The option chosen in each group, and the method's label.
    changed: tuple[str, ...]  # Parameters of the features or learner that were overridden.
    hydra: DictConfig  # Hydra's own keys: the launcher, and what an experiment sweeps.


@dataclass(frozen=True)
class Composer:
    """Composes conf/<command>.yaml, whose defaults start with `<command>_schema`."""

    command: str
    schema: type
    config_dir: str | None = None  # A user's own options and experiments.

    @property
    def loader(self) -> ConfigLoaderImpl:
        return _loader(self)

    def raw(self, overrides: Sequence[str]) -> DictConfig:
        """The config as Hydra composes it."""
        with self._plain_errors():
            return self.loader.load_configuration(self.command, list(overrides), RunMode.RUN)

    def settings(self, overrides: Sequence[str]) -> Settings:
        return _settings(self, tuple(overrides))

    def updated(self, section: Any, values: Mapping[str, Any]) -> Any:
        """A copy of a typed section, such as `start`, with other values. Quicker than composing."""
        plain = json.loads(json.dumps(dict(values), default=lambda array: array.tolist()))
        with self._plain_errors():
            return OmegaConf.to_object(OmegaConf.merge(section, plain))

    def options(self, group: str) -> list[str]:
        return sorted(self.loader.get_group_options(group))

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except ScreensimError:
            raise
        except (HydraException, OmegaConfBaseException, ValueError, YAMLError) as error:
            if unknown := re.match(r"Could not override '(.+?)'", str(error)):
                raise self._unknown(unknown[1]) from error
            raise ScreensimError(self._explain(error)) from error

    def _unknown(self, key: str) -> UnknownKey:
        known = [field.name for field in fields(self.schema)] + ["method"]
        close = "" if "." in key else "".join(difflib.get_close_matches(key, known, 1))
        hint = f"Did you mean '{close}'?" if close else "--cfg job lists the keys."
        error = UnknownKey(f"{self.command} has no key '{key}'. {hint}")
        error.key = key
        return error

    def _explain(self, error: BaseException) -> str:
        if isinstance(error, MissingConfigException) and "/" in (error.missing_cfg_file or ""):
            group, _, name = str(error.missing_cfg_file).rpartition("/")
            return f"{group} has no option '{name}'. Choose from {', '.join(self.options(group))}."
        if isinstance(error, MissingMandatoryValue):
            return f"{error.full_key} needs a value."
        if several := re.match(
            r"(?:Ambiguous value for argument|Sweep parameters) '(.+)'", str(error)
        ):
            return (
                f"{several[1]} has several values. Add -m to sweep over them, or quote the value."
            )
        lines = [str(part).partition("\n")[0] for part in (error, error.__cause__) if part]
        key = getattr(error, "full_key", None)
        return ": ".join(filter(None, [key, *lines]))


@cache
def _loader(composer: Composer) -> ConfigLoaderImpl:
    # A loader of our own, as hydra.initialize would clash with a caller's Hydra application.
    if version.getbase() is None or not version.base_at_least("1.2"):
        version.setbase("1.3")
    setup_globals()
    ConfigStore.instance().store(f"{composer.command}_schema", composer.schema)
    search_path = create_config_search_path("pkg://screensim.conf")
    if composer.config_dir:
        if not Path(composer.config_dir).is_dir():
            raise ScreensimError(f"--config-dir: {composer.config_dir} is not a folder.")
        search_path.append("user", f"file://{Path(composer.config_dir).resolve()}")
        search_path.get_path().insert(-1, search_path.get_path().pop())  # Schemas stay last.
    return ConfigLoaderImpl(search_path)


@lru_cache(maxsize=256)
def _settings(composer: Composer, overrides: tuple[str, ...]) -> Settings:
    raw = composer.raw(overrides)
    hydra = raw.hydra
    choices = hydra.runtime.choices
    names = {group: str(choices[group]) for group in ("method", *GROUPS) if choices.get(group)}
    with open_dict(raw):
        del raw["hydra"]
    with composer._plain_errors():
        config = OmegaConf.to_object(raw)
    if strays := set(map(str, raw)) - {field.name for field in fields(composer.schema)}:
        raise ScreensimError(f"{composer.command} has no key '{min(strays)}'.")
    changed: list[str] = []
    if "method" in names:
        load: Any = composer.loader.repository.load_config
        preset = load(f"method/{names['method']}").defaults_list
        chosen = {item.group.lstrip("/"): item.value for item in preset if item.is_override()}
        for group in [group for group in ("features", "learner") if group in names]:
            if chosen.get(group, names[group]) != names[group]:
                names["method"] += f"+{names[group]}"
            original: Any = OmegaConf.to_container(load(f"{group}/{names[group]}").config)
            values = getattr(config, group).items()
            changed += [f"{group}.{key}" for key, value in values if original.get(key) != value]
    return Settings(config, names, tuple(changed), hydra)
