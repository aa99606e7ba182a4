"""Expanding a command's overrides into the settings of each job of its sweep."""

from screensim.errors import ScreensimError
from screensim.simulator.cli.arguments import Arguments
from screensim.simulator.config.compose import GROUPS, Composer, Settings, UnknownKey
from screensim.simulator.config.overrides import product

_WHOLE_STUDY = ("review", "out", "report", "workers", "group_cuts")


def expand(arguments: Arguments) -> list[Settings]:
    """Each combination's settings. A group's parameter goes to the options that have it.

    Reviews are no part of the product, so composing costs the same for one as for a hundred.
    """
    composer, sweep = arguments.composer, []
    refusals: dict[str, list[UnknownKey]] = {}
    combinations = product(arguments.overrides) if arguments.sweep else [arguments.overrides]
    for overrides in _keep_plugins_apart(combinations):
        # An experiment may sweep keys too, unless the command line sets them.
        params = _compose(composer, overrides, {}).hydra.sweeper.get("params") or {}
        typed = set(map(_key, overrides))
        more = [f"{key}={values}" for key, values in params.items() if key not in typed]
        sweep += [_compose(composer, [*overrides, *extra], refusals) for extra in product(more)]
    for errors in refusals.values():
        if len(errors) == len(sweep):
            raise errors[0]
    for key in _WHOLE_STUDY:
        if any(getattr(one.config, key) != getattr(sweep[0].config, key) for one in sweep):
            raise ScreensimError(f"{key} is the same for a whole study, so it cannot be swept.")
    return sweep


def _compose(
    composer: Composer, overrides: list[str], refusals: dict[str, list[UnknownKey]]
) -> Settings:
    try:
        return composer.settings(overrides)
    except UnknownKey as error:
        rest = [text for text in overrides if _key(text) != error.key]
        if error.key.partition(".")[0] not in GROUPS or rest == overrides:
            raise
        refusals.setdefault(error.key, []).append(error)
        return _compose(composer, rest, refusals)


def _keep_plugins_apart(combinations: list[list[str]]) -> list[list[str]]:
    """In learner=cost,custom, the plug-in's class and parameters are not for cost."""
    for group in GROUPS:
        custom, forced = f"{group}=custom", f"++{group}."
        if any(custom in overrides for overrides in combinations):
            combinations = [
                [text for text in overrides if custom in overrides or not text.startswith(forced)]
                for overrides in combinations
            ]
    return combinations


def _key(override: str) -> str:
    return override.partition("=")[0]
