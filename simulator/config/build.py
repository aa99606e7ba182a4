"""Making the strategies that settings name by `_target_`."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from hydra.errors import InstantiationException
from hydra.utils import get_object, instantiate

from screensim.errors import ScreensimError


def build(key: str, node: Any) -> Any:
    """The object that a group's settings describe, or None for the option `none`."""
    if not isinstance(node, Mapping):
        return node
    if not node:
        return None
    if "_target_" not in node:
        raise ScreensimError(f"{key}.{next(iter(node))} is set, but no option of {key} is chosen.")
    if (here := str(Path.cwd())) not in sys.path:
        sys.path.append(here)  # Last, so that a user's random.py cannot hide a library.
    try:
        return _instantiate(dict(node))
    except (InstantiationException, ImportError, TypeError, ValueError) as error:
        cause: BaseException = error
        while cause.__cause__ and not isinstance(cause, ScreensimError):
            cause = cause.__cause__
        raise ScreensimError(f"{key}: cannot make {node['_target_']}: {cause}") from error


def _instantiate(node: dict[str, Any]) -> Any:
    values = {key: value for key, value in node.items() if key != "_target_"}
    flat = not any(key[0] == "_" or isinstance(v, dict | list) for key, v in values.items())
    if flat and str(node["_target_"]).startswith("screensim."):
        return get_object(node["_target_"])(**values)  # Hydra would take longer than a replay.
    return instantiate(node, _convert_="all")
