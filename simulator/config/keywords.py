"""A Python call's keywords as overrides, so that they mean what they do on the command line."""

import operator
from collections.abc import Mapping
from dataclasses import asdict, is_dataclass
from itertools import product
from pathlib import Path
from typing import Any

from omegaconf import OmegaConf

from screensim.errors import ScreensimError
from screensim.simulator.config.compose import GROUPS, Composer, Settings
from screensim.simulator.config.overrides import literal
from screensim.simulator.config.sweep import Overrides, Value, expand

_SWEPT_BY_LIST = {
    "method",
    *GROUPS,
    "balance",
    "batch",
    "batch_growth",
    "lag",
    "miss_rate",
    "false_alarm_rate",
    "screeners",
    "start",
    "switch",
    "order",
    "scores",
}


def expand_keywords(composer: Composer, keywords: Mapping[str, Any]) -> list[Settings]:
    """The settings of each setup. A list of options, batches or rates is a sweep."""
    keys = {
        key: OmegaConf.to_container(value, resolve=True) if OmegaConf.is_config(value) else value
        for key, value in keywords.items()
    }
    choices = []
    for key, value in (_as_preset(composer, keys) | keys).items():
        values = value if key in _SWEPT_BY_LIST and isinstance(value, list | tuple) else [value]
        if not values:
            raise ScreensimError(f"{key} is an empty list.")
        choices.append([_overrides(composer, key, one) for one in values])
    sweep = expand(composer, [[o for some in each for o in some] for each in product(*choices)])
    if sweep[0].hydra.is_search:
        raise ScreensimError("hydra/sweeper is for the command line. From Python, sweep a list.")
    return sweep


def keyword_settings(composer: Composer, keywords: Mapping[str, Any]) -> Settings:
    """For a command that makes no study."""
    settings, *others = expand_keywords(composer, keywords)
    if others:
        raise ScreensimError(f"{composer.command} runs once, so it takes no list of options.")
    settings.hydra.refuse_study_keys(composer.command)
    return settings


def _overrides(composer: Composer, key: str, value: Any) -> Overrides:
    # Composing is slow but cached, so what varies from call to call stays out of it.
    if key == "review":
        return [] if value is None else [Value(key, value)]
    if key in ("seed", "repeats", "workers") and hasattr(value, "__index__"):
        return [Value(key, operator.index(value))]
    if key == "out":
        return [Value(key, value and str(Path(value).expanduser()))]
    if key in ("start", "switch") and value is None:
        return []
    if key in ("start", "switch") and (isinstance(value, Mapping) or is_dataclass(value)):
        return [Value(key, value)]
    if key == "experiment":
        return [f"+experiment={composer.command}/{value}"]
    if key == "rules":
        if isinstance(value, Mapping) and "_target_" not in value:  # As Hydra composed them.
            value = list(value.values())
        rules = list(value) if isinstance(value, list | tuple) else [value]
        objects = {str(i): rule for i, rule in enumerate(rules) if not isinstance(rule, str)}
        return [f"rules={literal([r for r in rules if isinstance(r, str)])}", Value(key, objects)]
    if key not in GROUPS or isinstance(value, str):
        return _texts(key, value)
    if value is None or (isinstance(value, Mapping) and not value):
        return [f"{key}=none"] if key in ("outliers", "stop") else []
    if not isinstance(value, Mapping):
        return [Value(key, value, getattr(value, "__name__", type(value).__name__))]
    if "_target_" not in value:
        return _texts(key, value)
    if option := _option_like(composer, key, value):
        own = composer.option(key, option)
        return [f"{key}={option}", *_texts(key, {k: v for k, v in value.items() if v != own[k]})]
    return [Value(key, dict(value), "custom")]


def _texts(key: str, value: Any) -> list[str]:
    if is_dataclass(value) and not isinstance(value, type):
        value = asdict(value)
    if isinstance(value, Mapping):
        return [text for name, one in value.items() for text in _texts(f"{key}.{name}", one)]
    return [f"{key}={literal(value)}"]


def _option_like(composer: Composer, group: str, node: Any) -> str | None:
    """The option that a user's own Hydra application composed `node` from."""
    if not isinstance(node, Mapping):
        return None
    changes = {
        name: sum(node[key] != value for key, value in own.items())
        for name in composer.options(group)
        if (own := composer.option(group, name)).keys() == node.keys()
        and own.get("_target_") == node.get("_target_")
    }
    return min(changes, key=changes.__getitem__, default=None)


def _as_preset(composer: Composer, keys: Mapping[str, Any]) -> dict[str, str]:
    """Composed features and learner go by the name of the method that chooses both."""
    options = {g: _option_like(composer, g, keys.get(g)) for g in ("features", "learner")}
    if "method" in keys or not all(options.values()):
        return {}
    presets = (name for name in composer.options("method") if composer.preset(name) == options)
    return {"method": name} if (name := next(presets, None)) else {}
