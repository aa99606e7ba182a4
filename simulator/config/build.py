"""Making the strategies that settings name by `_target_`."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from hydra.utils import UNSAFE_DISABLE_EXECUTION_CHECKS, get_object, instantiate

from screensim.errors import ScreensimError

# Hydra's execution whitelist. Plug-ins and callbacks are whatever code the user's settings name.
ANY_TARGET = UNSAFE_DISABLE_EXECUTION_CHECKS


def build(key: str, node: Any) -> Any:
    """The object that a group's settings describe, or None for the option `none`."""
    if not isinstance(node, Mapping):
        return node
    if not node:
        return None
    if "_target_" not in node:
        raise ScreensimError(f"{key}.{next(iter(node))} is set, but no option of {key} is chosen.")
    import_from_working_folder()
    try:
        return _instantiate(dict(node))
    except SystemExit:
        raise ScreensimError(f"{key}: {node['_target_']} called exit.") from None
    except Exception as error:  # A plug-in may raise anything.
        cause: BaseException = error
        while cause.__cause__ and not isinstance(cause, ScreensimError):
            cause = cause.__cause__
        raise ScreensimError(f"{key}: cannot make {node['_target_']}: {cause}") from error


def import_from_working_folder() -> None:
    if (here := str(Path.cwd())) not in sys.path:
        sys.path.append(here)  # Last, so that a user's random.py cannot hide a library.


def _instantiate(node: dict[str, Any]) -> Any:
    values = {key: value for key, value in node.items() if key != "_target_"}
    if not any(key[0] == "_" or isinstance(v, dict | list) for key, v in values.items()):
        return get_object(node["_target_"])(**values)  # Hydra would take longer than a replay.
    return instantiate(node, _convert_="all", _execution_whitelist_=ANY_TARGET)
