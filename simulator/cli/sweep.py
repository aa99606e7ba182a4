"""Expanding a command's overrides into the settings of each job of its sweep."""

from screensim.errors import ScreensimError
from screensim.simulator.cli.arguments import Arguments
from screensim.simulator.config.compose import Settings
from screensim.simulator.config.overrides import product

_WHOLE_STUDY = ("review", "out", "report", "workers", "group_cuts")


def expand(arguments: Arguments) -> list[Settings]:
    """Each combination's settings.

    Reviews are no part of the product, so composing costs the same for one as for a hundred.
    """
    composer = arguments.composer
    sweep = []
    for overrides in product(arguments.overrides) if arguments.sweep else [arguments.overrides]:
        settings = composer.settings(overrides)
        # An experiment may sweep keys too, unless the command line sets them.
        typed = {text.partition("=")[0] for text in overrides}
        params = settings.hydra.sweeper.get("params") or {}
        more = [f"{key}={values}" for key, values in params.items() if key not in typed]
        sweep += [composer.settings([*overrides, *extra]) for extra in product(more)]
    for key in _WHOLE_STUDY:
        if any(getattr(one.config, key) != getattr(sweep[0].config, key) for one in sweep):
            raise ScreensimError(f"{key} is the same for a whole study, so it cannot be swept.")
    return sweep
