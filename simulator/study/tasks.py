"""From one job's settings to built, checked strategies, and the record that identifies them."""

import sys
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, fields
from functools import cache
from importlib.metadata import version
from typing import Any

import numpy as np
from hydra.utils import get_object

from screensim.errors import ScreensimError
from screensim.simulator.config.build import build
from screensim.simulator.config.compose import GROUPS, Settings
from screensim.simulator.config.schema import SimulateConfig
from screensim.simulator.describe import describe
from screensim.simulator.features.build import describe_features
from screensim.simulator.features.corpus import Corpus
from screensim.simulator.replay.protocol import Protocol
from screensim.simulator.stopping.score import at_targets, check_rules, reads_model
from screensim.simulator.study.fingerprint import digest, fingerprint
from screensim.strategies.learners.adapter import as_learner
from screensim.strategies.space import FeatureViews

_PROTOCOL_KEYS = ("start", "batch", "batch_growth", "lag", "until", "miss_rate", "false_alarm_rate")
_LIBRARIES = ("screensim", "numpy", "scipy", "scikit-learn", "numba")


@dataclass(frozen=True)
class Task:
    """One setup, and what is wanted of it on each review."""

    setup: dict[str, Any]  # Plain data, stored with each result.
    extractor: Any
    features_key: str  # Equal for tasks that can share a matrix.
    protocol: Protocol  # Cross-validation uses only its learner.
    rules: dict[str, Any]  # By fingerprint.
    seeds: tuple[int, ...]
    has_plugins: bool  # Features aside, as they are made before any replay.

    @property
    def id(self) -> str:
        return str(self.setup["id"])


@cache
def versions() -> dict[str, str]:
    return {"python": sys.version.split()[0]} | {name: version(name) for name in _LIBRARIES}


def make_task(settings: Settings, corpus: Corpus, origins: dict[str, str], stored: bool) -> Task:
    """Raises if a setting is impossible. Only a `stored` study pays for fingerprints.

    `origins` remembers where each set of features comes from, which can be slow to find.
    """
    config = settings.config
    nodes = {group: getattr(config, group) for group in GROUPS if hasattr(config, group)}
    built = {group: build(group, node) for group, node in nodes.items()}
    extractor = built.pop("features")
    check_learner(built["learner"])
    plain = {group: _plain(node) for group, node in nodes.items()}
    objects = {g: id(node) for g, node in nodes.items() if not isinstance(node, Mapping)}
    features_key = digest([plain["features"], objects.get("features")])
    if features_key not in origins:
        origins[features_key] = describe_features(extractor, corpus)
    rules, rule_nodes = [], {}
    if isinstance(config, SimulateConfig):
        rule_nodes = config.rules
        rules = at_targets([build(f"rules.{k}", v) for k, v in rule_nodes.items()], config.targets)
        rules = check_rules(rules if built["stop"] is None else [*rules, built["stop"]])
        built |= {key: getattr(config, key) for key in _PROTOCOL_KEYS}
        built["watch_model"] = reads_model(rules)
        plain |= {key: built[key] for key in _PROTOCOL_KEYS} | {"start": asdict(config.start)}
    in_loop = [node for group, node in nodes.items() if group != "features"]
    # Built-in features describe their own files, which can be too large to hash for each setup.
    coded = list(nodes.values()) if _is_plugin(nodes["features"]) else in_loop
    setup = {
        "command": "simulate" if isinstance(config, SimulateConfig) else "crossval",
        "names": settings.names,
        "config": plain,
        "features": origins[features_key],
        "code": fingerprint([list(_code(node)) for node in coded]) if stored else objects,
        "screensim": _series(versions()["screensim"]),
    }
    return Task(
        setup | {"id": digest(setup), "changed": list(settings.changed)},
        extractor,
        features_key,
        Protocol(**built),
        {fingerprint(rule) if stored else str(index): rule for index, rule in enumerate(rules)},
        tuple(range(config.seed, config.seed + config.repeats)),
        has_plugins=any(map(_is_plugin, [*in_loop, *rule_nodes.values()])),
    )


def _series(release: str) -> str:
    """0.1.0 for 0.1.3. A patch release changes no method, so it may go on with a study."""
    return ".".join([*release.split(".")[:2], "0"])


def check_learner(learner: Any) -> None:
    """Learners check their parameters only when they start, as scikit-learn's do."""
    as_learner(learner)
    try:
        if type(learner).__module__.startswith("screensim."):
            learner.start(_two_records())
        elif hasattr(learner, "_parameter_constraints"):
            learner._validate_params()
    except (TypeError, ValueError) as error:
        raise ScreensimError(f"learner: {error}") from error


@cache
def _two_records() -> FeatureViews:
    return FeatureViews(np.eye(2, dtype=np.float32))


def _plain(node: Any) -> dict[str, Any]:
    """A group's settings. An object is written down by its class and its description."""
    if node is None or isinstance(node, Mapping):
        return dict(node or {})
    return {"object": describe(node)}


def _code(node: Any) -> Iterator[Any]:
    """What a group's settings do not spell out: the classes and files that they name."""
    if isinstance(node, Mapping):
        for key, value in node.items():
            yield from [get_object(value)] if key == "_target_" else _code(value)
    elif isinstance(node, list):
        for item in node:
            yield from _code(item)
    else:
        yield node


def _is_plugin(node: Any) -> bool:
    for thing in _code(node):
        if thing is None or isinstance(thing, str | int | float):
            continue
        if not getattr(thing, "__module__", "").startswith("screensim."):
            return True
        if not isinstance(thing, type) and hasattr(thing, "__dataclass_fields__"):
            inner = [getattr(thing, field.name) for field in fields(thing)]
            if _is_plugin([list(v) if isinstance(v, tuple) else v for v in inner]):
                return True
    return False


def by_features(tasks: list[Task]) -> list[list[Task]]:
    """The tasks in sets that can share one feature matrix and its Gram matrix."""
    sets: dict[str, list[Task]] = {}
    for task in tasks:
        sets.setdefault(task.features_key, []).append(task)
    return list(sets.values())
