"""Composing a command's settings from conf/ and a list of Hydra overrides."""

import copy
import difflib
import json
import re
import threading
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields, replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.utils import create_config_search_path
from hydra.core.config_search_path import SearchPathQuery
from hydra.core.config_store import ConfigStore
from hydra.core.hydra_config import HydraConfig
from hydra.core.utils import JobRuntime, setup_globals
from hydra.errors import HydraException, MissingConfigException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf, read_write
from omegaconf.errors import MissingMandatoryValue, OmegaConfBaseException
from yaml import YAMLError

from screensim.errors import ScreensimError
from screensim.simulator.config.hydra_keys import HydraKeys

GROUPS = ("features", "learner", "query", "outliers", "stop")
_NUMBER = re.compile(r"(?!hydra)(?:\+\+)?([\w.]+)=(-?(?:0|[1-9]\d*)(?:\.\d+)?(?:e[-+]?\d+)?)")


class UnknownKey(ScreensimError):
    key: str


@dataclass(frozen=True)
class Settings:
    """One setup's keys and values. They are cached and shared, so they are for reading only."""

    config: Any  # An instance of the command's schema. A group's value is a dict for `build`.
    names: dict[str, str]  # The option chosen in each group, and the method's label.
    changed: tuple[str, ...]  # The method's own settings that were overridden.
    overrides: tuple[str, ...]
    hydra: HydraKeys
    second: Any = None  # The config of `switch.method`.
    has_objects: bool = False  # Whether a Python caller gave a part that `overrides` lacks.


@dataclass(eq=False)
class Composer:
    """Composes conf/<command>.yaml, whose defaults start with `<command>_schema`."""

    command: str
    schema: type
    # Hydra's flags of these names, for a user's own files.
    config_dir: str | None = None
    config_path: str | None = None
    config_name: str | None = None

    def __post_init__(self) -> None:
        # A loader of our own, as hydra.initialize would clash with a caller's Hydra application.
        setup_globals()
        ConfigStore.instance().store(f"{self.command}_schema", self.schema, replace=True)
        search_path = create_config_search_path("pkg://screensim.conf")
        for flag, given, before in (
            ("--config-path", self.config_path, "main"),
            ("--config-dir", self.config_dir, "schema"),
        ):
            if given:
                if not (path := Path(given).expanduser().resolve()).is_dir():
                    raise ScreensimError(f"{flag}: {given} is not a folder.")
                search_path.prepend("user", f"file://{path}", SearchPathQuery(provider=before))
        self.loader = ConfigLoaderImpl(search_path)
        self.config_name = self.config_name or self.command
        self._lock = threading.Lock()
        self._alike: dict[tuple[str, ...], tuple[DictConfig, Settings]] = {}  # Less their numbers.
        self.raw = lru_cache(maxsize=16)(self._load)
        self._composed = lru_cache(maxsize=256)(self._compose)
        self._read: Any = cache(self.loader.repository.load_config)
        self.option = cache(self._option)
        self._resolved: dict[str, Any] = {}  # So that ${now:...} is one time for a whole sweep.

    def _load(self, *overrides: str) -> DictConfig:
        """The config as Hydra composes it."""
        with self._plain_errors():
            raw = self.loader.load_configuration(self.config_name, list(overrides), RunMode.RUN)
        if OmegaConf.get_type(raw) is not self.schema:
            raise ScreensimError(
                f"--config-name {self.config_name}: the file must start with "
                f"`defaults: [{self.command}, _self_]`."
            )
        if raw.hydra.job.name == JobRuntime().get("name"):
            raw.hydra.job.name = self.command
        OmegaConf.set_cache(raw, defaultdict(dict, self._resolved))
        return raw

    def unaliased(self, overrides: Sequence[str]) -> list[str]:
        """With the `hydra.aliases` of a user's config file spelt out."""
        with self._plain_errors():
            return list(map(self.loader.get_override_aliases(self.config_name).expand, overrides))

    def settings(self, overrides: Sequence[str]) -> Settings:
        return self._composed(tuple(overrides))

    def updated(self, section: Any, values: Mapping[str, Any]) -> Any:
        """A copy of a typed section, such as `start`, with other values. Quicker than composing."""
        plain = json.loads(json.dumps(dict(values), default=_as_json))
        with self._plain_errors():
            return OmegaConf.to_object(OmegaConf.merge(section, plain))

    def options(self, group: str) -> list[str]:
        return sorted(self.loader.get_group_options(group))

    def _option(self, group: str, name: str) -> Any:
        """The values in an option's own file."""
        return OmegaConf.to_container(self._read(f"{group}/{name}").config)

    def preset(self, method: str) -> dict[str, str]:
        """The option that a method chooses in each group."""
        defaults = self._read(f"method/{method}").defaults_list
        return {item.group.lstrip("/"): item.value for item in defaults if item.is_override()}

    def _compose(self, overrides: tuple[str, ...]) -> Settings:
        """Composing takes longer than a small replay, and most sweeps change only numbers."""
        numbers = _numbers(overrides)
        shape = tuple(numbers[text][1] if text in numbers else text for text in overrides)
        with self._lock, self._plain_errors():
            if shape not in self._alike:
                raw = self.raw(*overrides)
                settings = self._settings(*self._config(raw), overrides)
                job: Any = OmegaConf.to_container(raw)
                # An interpolation could read Hydra's record of the overrides, which is not updated.
                if numbers and "${" not in repr(job | {"hydra": ""}):
                    self._alike[shape] = copy.deepcopy(raw), settings
                return settings
            raw, like = self._alike[shape]
            for found in numbers.values():
                OmegaConf.update(raw, found[1], json.loads(found[2]))
            keys = {found[1].partition(".")[0] for found in numbers.values()}
            values = {key: _as_object(raw[key]) for key in keys}
            return self._settings(replace(like.config, **values), like.hydra, overrides)

    def _config(self, raw: DictConfig) -> tuple[Any, HydraKeys]:
        keys, hydra = [f.name for f in fields(self.schema)], HydraKeys(raw.hydra, self.option)
        if strays := set(map(str, raw)) - {*keys, "hydra"}:
            raise ScreensimError(f"{self.command} has no key '{min(strays)}'.")
        with as_hydra_config(raw):
            hydra.check()
            if out := hydra.folder():
                if "out" not in keys:
                    raise ScreensimError(f"{self.command} does not take hydra.run.dir.")
                with read_write(raw.hydra.runtime):
                    raw.hydra.runtime.output_dir = str(Path(out).absolute())
            values = {key: _as_object(raw[key]) for key in keys}
        self._resolved |= OmegaConf.get_cache(raw)
        return self.schema(**values | ({"out": values["out"] or out} if out else {})), hydra

    def _settings(self, config: Any, hydra: HydraKeys, overrides: tuple[str, ...]) -> Settings:
        choices, values = hydra.choices, vars(config)
        names = {group: str(choices[group]) for group in ("method", *GROUPS) if choices.get(group)}
        changed: list[str] = []
        if "method" in names:
            chosen = self.preset(names["method"])
            for group in [group for group in ("features", "learner") if group in names]:
                if chosen.get(group, names[group]) != names[group]:
                    names["method"] += f"+{names[group]}"
                own, given = self.option(group, names[group]), values[group].items()
                changed += [f"{group}.{key}" for key, value in given if own.get(key) != value]
            if "batches" in chosen:  # The method's name tells these keys, unless they are changed.
                own = self.option("batches", chosen["batches"])
                names |= {key: names["method"] for key in own if key in values}
                changed += [key for key, value in own.items() if values.get(key, value) != value]
        return Settings(config, names, tuple(changed), overrides, hydra)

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
        if isinstance(error, MissingConfigException) and error.missing_cfg_file == self.config_name:
            return (
                f"--config-name {self.config_name}: no such file in --config-dir or --config-path."
            )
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


@contextmanager
def as_hydra_config(raw: DictConfig) -> Iterator[None]:
    """In the block, ${hydra:...} and HydraConfig.get() read `raw`, and not the caller's config."""
    current: Any = HydraConfig.instance()
    before, current.cfg = current.cfg, raw
    try:
        yield
    finally:
        current.cfg = before


def _numbers(overrides: Sequence[str]) -> dict[str, re.Match[str]]:
    """The overrides that set a number, which no other can undo."""
    keys = [*GROUPS, "method", *(text.partition("=")[0].lstrip("+~") for text in overrides)]
    found = [] if any("={" in text for text in overrides) else map(_NUMBER.fullmatch, overrides)
    return {one[0]: one for one in found if one and keys.count(one[1]) == 1}


def _as_json(value: Any) -> Any:
    if not (isinstance(value, Path) or hasattr(value, "tolist")):
        raise ScreensimError(f"A {type(value).__name__} is no setting: give text or numbers.")
    return str(value) if isinstance(value, Path) else value.tolist()


def _as_object(value: Any) -> Any:
    return OmegaConf.to_object(value) if OmegaConf.is_config(value) else value
