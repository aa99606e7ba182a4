"""Expanding overrides, from the command line or from Python, into each setup's settings."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from screensim.errors import ScreensimError
from screensim.simulator.config.compose import GROUPS, Composer, Settings, UnknownKey
from screensim.simulator.config.overrides import product
from screensim.simulator.config.switch import (
    SwitchConfig,
    require_second_method,
    with_second_method,
)

_WHOLE_STUDY = ("review", "out", "report", "workers", "group_cuts", "objective")


class Value(NamedTuple):
    """An override that is set after composing: an object, or what varies from call to call."""

    key: str
    value: Any
    name: str = ""  # What tables call it, if it is a group's option.


type Overrides = Sequence[str | Value]


def expand(composer: Composer, combinations: Sequence[Overrides]) -> list[Settings]:
    """Each combination's settings. A group's parameter goes to the options that have it.

    Reviews are no part of the product, so composing costs the same for one as for a hundred.
    """
    sweep = []
    refusals: dict[str, list[UnknownKey]] = {}
    for overrides in _keep_plugins_apart(combinations):
        # A config file may sweep keys too, unless an override sets them.
        own: dict[str, list[UnknownKey]] = {}
        settings, given = compose(composer, overrides, own), set(map(_key, overrides))
        more = [f"{key}={each}" for key, each in settings.hydra.swept.items() if key not in given]
        if more or own:
            sweep += [compose(composer, [*overrides, *extra], refusals) for extra in product(more)]
        else:
            sweep.append(settings)
    for errors in refusals.values():
        if len(errors) == len(sweep):
            raise errors[0]
    require_one_study(sweep)
    require_second_method(sweep)
    return sweep


def require_one_study(sweep: Sequence[Settings], *more_keys: str) -> None:
    for key in (*_WHOLE_STUDY, *more_keys):
        first, *others = (getattr(settings.config, key, None) for settings in sweep)
        if any(other is not first and other != first for other in others):
            raise ScreensimError(f"{key} is the same for a whole study, so it cannot be swept.")


def compose(
    composer: Composer, overrides: Overrides, refusals: dict[str, list[UnknownKey]] | None = None
) -> Settings:
    """One combination. Parameters that its options lack are left out, and added to `refusals`."""
    try:
        settings = composer.settings([one for one in overrides if isinstance(one, str)])
    except UnknownKey as error:
        rest = [one for one in overrides if _key(one) != error.key]
        if error.key.partition(".")[0] not in GROUPS or len(rest) == len(overrides):
            raise
        if refusals is not None:
            refusals.setdefault(error.key, []).append(error)
        return compose(composer, rest, refusals)
    for one in overrides:
        if isinstance(one, Value):
            settings = _with_value(composer, settings, one, overrides)
    return with_second_method(composer, settings)


def _with_value(composer: Composer, settings: Settings, one: Value, others: Overrides) -> Settings:
    (key, value, name), names = one, settings.names
    if not hasattr(settings.config, key):
        raise ScreensimError(f"{composer.command} has no key '{key}'.")
    if key == "rules":
        value = settings.config.rules | value
    elif key == "start" and isinstance(value, Mapping):
        value = composer.updated(settings.config.start, value)
    elif key == "switch" and isinstance(value, Mapping):
        value = SwitchConfig.from_keywords(value)
    if name:
        if lost := [k for k in map(_key, others) if k.startswith(f"{key}.")]:
            raise ScreensimError(f"{lost[0]} cannot change the object that is given as {key}.")
        names = names | {key: name}
        if key in ("features", "learner") and "method" in names:
            names["method"] += f"+{name}"
    config = replace(settings.config, **{key: value})
    has_objects = settings.has_objects or key not in (*_WHOLE_STUDY, "seed", "repeats")
    return replace(settings, config=config, names=names, has_objects=has_objects)


def _keep_plugins_apart(combinations: Sequence[Overrides]) -> Sequence[Overrides]:
    """In learner=cost,custom, the plug-in's class and parameters are not for cost."""
    for group in GROUPS:
        custom, forced = f"{group}=custom", f"++{group}."
        if any(custom in overrides for overrides in combinations):
            combinations = [
                [
                    one
                    for one in overrides
                    if custom in overrides or not _key(one).startswith(forced)
                ]
                for overrides in combinations
            ]
    return combinations


def _key(override: str | Value) -> str:
    return override.key if isinstance(override, Value) else override.partition("=")[0]
