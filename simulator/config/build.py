"""Making the strategies that settings name by `_target_`."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from hydra.errors import InstantiationException
from hydra.utils import instantiate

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
        return instantiate(dict(node), _convert_="all")
    except InstantiationException as error:
        cause: BaseException = error
        while cause.__cause__ and not isinstance(cause, ScreensimError):
            cause = cause.__cause__
        raise ScreensimError(f"{key}: cannot make {node['_target_']}: {cause}") from error
