"""From settings to a setup: built, checked strategies, and the record that identifies them."""

import os
import sys
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from functools import cache
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from screensim.errors import ScreensimError
from screensim.simulator.config.build import build
from screensim.simulator.config.compose import GROUPS, Settings
from screensim.simulator.describe import describe, digest, parameters
from screensim.simulator.features.build import describe_features
from screensim.simulator.features.corpus import Corpus
from screensim.simulator.features.matrix_file import MatrixFile
from screensim.simulator.features.sample import sample_views
from screensim.simulator.replay.given import GivenOrder
from screensim.simulator.replay.protocol import Protocol
from screensim.simulator.review import Review, Screening
from screensim.simulator.stopping.score import at_targets, check_rules, reads_model
from screensim.simulator.study.plan.designs import build_switch, earlier_review, shown_switch
from screensim.simulator.study.plan.identity import Identity, identity_of, plugins_in, strategies_in
from screensim.simulator.study.store.parts import RuleRecord, SetupRecord
from screensim.strategies.learners.adapter import Balanced, as_learner
from screensim.strategies.plugins import is_built_in
from screensim.strategies.stopping.base import Rule

_BEHIND_FEATURES = ("scikit-learn", "pystemmer", "gensim")  # Their releases can change a matrix.
_LIBRARIES = ("screensim", "numpy", "scipy", "numba", *_BEHIND_FEATURES)


@dataclass(frozen=True)
class Setup:
    """One method and protocol, with the seeds and rules that are wanted of it."""

    record: SetupRecord
    identity: Identity
    extractor: Any
    features_key: str  # Equal for setups that can share a matrix.
    protocol: Protocol  # Cross-validation uses only its learner.
    rules: dict[str, Rule]  # By id.
    seeds: tuple[int, ...]
    plugins: frozenset[str]  # The groups, "rules" and "switch" that hold a user's code.
    outside_features: bool = False  # Only its matrix can tell if a review's are as they were.
    second_features_key: str = ""  # Of `switch.method`.
    review: Review | None = None  # Once it is checked: the records that count under this setup.
    per_replay: bool = False  # Whether `seeds` has one for each replay of `start.each_relevant`.
    given: GivenOrder | None = None  # For `score`,
    screening: Screening | None = None  # and, once it is checked, that order of the review.

    @property
    def id(self) -> str:
        return self.record["id"]

    @property
    def interpreted(self) -> bool:
        """Whether a user's code runs during its replays. Features are made before any."""
        return bool(self.plugins - {"features"})


@cache
def versions() -> dict[str, str]:
    installed = [name for name in _LIBRARIES if name != "gensim" or find_spec(name)]
    return {"python": sys.version.split()[0]} | {name: version(name) for name in installed}


def _release() -> str:
    """A patch changes no method."""
    return ".".join([*versions()["screensim"].split(".")[:2], "0"])


# For a loop of Python calls, if it rests on no file or plug-in, which could change between them.
_latest: dict[Any, Setup] = {}


def make_setup(
    kind: str, settings: Settings, corpus: Corpus, origins: dict[str, str], stored: bool
) -> Setup:
    """Raises if a setting is impossible.

    `origins` remembers where each set of features comes from, which can be slow to find.
    """
    config, key = settings.config, (settings.hydra, settings.overrides)
    seeds = tuple(range(config.seed, config.seed + config.repeats))
    if setup := None if stored or settings.has_objects else _latest.get(key):
        return replace(setup, seeds=seeds)
    setup = replace(_new_setup(kind, settings, corpus, origins, stored), seeds=seeds)
    protocol = setup.protocol
    outside = setup.plugins or setup.record["features"] or protocol.earlier or protocol.switch
    if not (outside or settings.has_objects or protocol.stop) and _are_fixed(config):
        _latest.clear()
        _latest[key] = setup
    return setup


def _new_setup(
    kind: str, settings: Settings, corpus: Corpus, origins: dict[str, str], stored: bool
) -> Setup:
    config = settings.config
    groups = [group for group in GROUPS if hasattr(config, group)]
    built = {group: build(group, getattr(config, group)) for group in groups}
    # A study in memory meets no earlier results, so the caller's objects need only be told apart.
    known = {} if stored else {id(one): str(id(one)) for one in vars(config).values()}
    learner = built["learner"]
    learner = learner if config.balance is None else Balanced(learner, config.balance)
    check_learner(learner, built["features"])
    keys = {
        field.name: getattr(config, field.name)
        for field in fields(Protocol)
        if hasattr(config, field.name) and field.name not in GROUPS
    }
    rules, plugin_rules = _rules(config, built.get("stop"))
    switch, earlier = build_switch(settings), earlier_review(config)
    if switch:
        check_learner(switch.learner, switch.features)
    if "start" in keys:
        # An earlier review is known by what it holds, wherever its file is.
        start = replace(config.start.settled(), review=earlier and earlier.data_hash)
        keys |= {"start": start, "switch": switch}

    def key_of(extractor: Any) -> str:
        key = identity_of(extractor, known).id()
        key += digest([start.review, start.scores]) if "start" in keys else ""
        if key not in origins:
            origins[key] = describe_features(extractor, corpus)
        return key

    features_key, second_key = key_of(built["features"]), key_of(switch.features) if switch else ""
    origin = "; ".join(filter(None, map(origins.get, dict.fromkeys([features_key, second_key]))))
    plain = {group: _plain(built[group], getattr(config, group)) for group in groups}
    plain |= {key: _plain_value(parameters(value) or value) for key, value in keys.items()}
    plain["balance"] = config.balance
    if "start" in keys:
        plain["start"]["review"] = earlier and Path(config.start.review).name
        plain["switch"] = shown_switch(settings, switch)
    # A plug-in may keep its parameters where its description does not show them.
    hidden = [
        {key: plain[group][key] for key in plain[group].keys() - {"_target_", *parameters(one)}}
        for group, one in built.items()
    ]
    built["learner"] = learner
    identity = identity_of([built, hidden, keys, kind, origin, _release()], known)
    record = SetupRecord(
        id=identity.id(),
        command=kind,
        names=settings.names,
        config=plain,
        changed=list(settings.changed),
        features=origin,
        screensim=_release(),
        fingerprint=digest([identity.fingerprint, *map(versions().get, _BEHIND_FEATURES)]),
        has_plugins=bool(identity.fingerprint),
    )
    parts = (built | {"switch": switch}).items() if identity.fingerprint else ()
    plugins = plugin_rules | {key for key, one in parts if plugins_in(one)}
    from_file = any(isinstance(part, MatrixFile) for part in strategies_in(built["features"]))
    watch_model = reads_model([*rules.values(), switch and switch.rule])
    return Setup(
        record,
        identity,
        built.pop("features"),
        features_key,
        Protocol(**built, **keys, earlier=earlier, watch_model=watch_model),
        rules,
        (),
        plugins,
        stored and ("features" in plugins or from_file),
        second_key,
    )


def given_setup(config: Any) -> Setup:
    """For `score`. Its name alone identifies it, as each review's order may be in its own file."""
    given = GivenOrder(*(getattr(config, field.name) for field in fields(GivenOrder)))
    given = replace(given, order=given.order and os.path.expanduser(given.order))  # noqa: PTH111
    name = config.name or config.scores or Path(config.order or "recorded").name
    identity, (rules, plugins) = Identity(digest(["score", name, _release()]), ""), _rules(config)
    record = SetupRecord(
        id=identity.id(),
        command="score",
        names={"method": name},
        config={},
        changed=[],
        features="",
        screensim=_release(),
        fingerprint="",
        has_plugins=False,
    )
    return Setup(
        record,
        identity,
        extractor=None,
        features_key="",
        protocol=Protocol(None),
        rules=rules,
        seeds=tuple(range(config.seed, config.seed + config.repeats)),
        plugins=plugins,
        given=given,
    )


_Rules = tuple[dict[str, Rule], frozenset[str]]
_fixed_rules: dict[str, _Rules] = {}  # By their settings.


def _rules(config: Any, live: Any = None) -> _Rules:
    """By id, and {"rules"} if any is a user's. Making them takes as long as a small replay."""
    nodes, targets = getattr(config, "rules", {}), getattr(config, "targets", [])
    key = repr([nodes, targets]) if live is None and _are_fixed(config) else ""
    if key in _fixed_rules:
        return _fixed_rules[key]
    rules = at_targets([build(f"rules.{name}", node) for name, node in nodes.items()], targets)
    rules = check_rules(rules if live is None else [*rules, live])
    plugins = frozenset(["rules"] if plugins_in(rules) else [])
    made = {identity_of(rule).id(): rule for rule in rules}, plugins
    return _fixed_rules.setdefault(key, made) if key else made


def _are_fixed(config: Any) -> bool:
    """Whether all the rules are ours, and can name no file or plug-in."""
    return all(
        isinstance(node, dict)
        and str(node.get("_target_")).startswith("screensim.")
        and all(isinstance(v, int | float | None) for k, v in node.items() if k != "_target_")
        for node in getattr(config, "rules", {}).values()
    )


def rule_record(rule: Rule) -> RuleRecord:
    return RuleRecord(label=rule.label, config=_plain(rule, None))


def by_features(setups: list[Setup]) -> list[list[Setup]]:
    """The setups in sets that can share one feature matrix and its Gram matrix."""
    sets: dict[str, list[Setup]] = {}
    for setup in setups:
        sets.setdefault(setup.features_key, []).append(setup)
    return list(sets.values())


def check_learner(learner: Any, extractor: Any = None) -> None:
    """Learners check their parameters and features only when they start, as scikit-learn's do."""
    ready = as_learner(learner)
    learner = learner.classifier if isinstance(learner, Balanced) else learner
    try:
        if hasattr(learner, "_parameter_constraints"):
            learner._validate_params()
        if is_built_in(learner) or type(learner).__module__.startswith("sklearn."):
            ready.start(sample_views(extractor))
    except ScreensimError:
        raise
    except (TypeError, ValueError) as error:
        raise ScreensimError(f"learner: {error}") from error


def _plain(strategy: Any, node: Any) -> dict[str, Any]:
    """A strategy's class and parameters as plain data, worded as in its settings if any."""
    if strategy is None:
        return {}
    kind = strategy if hasattr(strategy, "__qualname__") else type(strategy)
    values = {"_target_": describe(kind)} | parameters(strategy, given_only=True)
    values |= node if isinstance(node, Mapping) else {}
    return {key: _plain_value(value) for key, value in values.items()}


def _plain_value(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {str(key): _plain_value(one) for key, one in value.items()}
    if isinstance(value, list | tuple):
        return [_plain_value(one) for one in value]
    value = value.item() if isinstance(value, np.generic) else value
    return value if isinstance(value, str | int | float | None) else describe(value)
