"""Writing down an object by its class and parameters, the same in any process."""

import dataclasses
import hashlib
import json
from collections.abc import Mapping
from functools import partial
from pathlib import PurePath
from types import ModuleType
from typing import Any

import numpy as np

from screensim.strategies.plugins import is_built_in


def describe(thing: Any, within: tuple[int, ...] = ()) -> str:
    """An object's class and every setting, defaults included, the same in any process."""
    if id(thing) in within:  # A user's object may refer back to itself.
        return "..."
    part = partial(describe, within=(*within, id(thing)))
    if isinstance(thing, bool | str) or thing is None:
        return repr(thing)
    if isinstance(thing, int | float | np.number):
        return f"{thing:.12g}"
    if isinstance(thing, np.ndarray):
        return f"array({hashlib.sha256(thing.tobytes()).hexdigest()[:10]})"
    if isinstance(thing, Mapping):
        return ", ".join(f"{key}={part(thing[key])}" for key in sorted(thing, key=str))
    if isinstance(thing, list | tuple):
        return f"[{', '.join(map(part, thing))}]"
    if isinstance(thing, set | frozenset):
        return f"[{', '.join(sorted(map(part, thing)))}]"
    if isinstance(thing, PurePath):
        return repr(str(thing))
    if isinstance(thing, ModuleType):
        return thing.__name__
    if hasattr(thing, "__qualname__"):
        return f"{thing.__module__}.{thing.__qualname__}"
    if isinstance(thing, partial):
        return part([thing.func, thing.args, thing.keywords])
    if not (hasattr(thing, "__dict__") or dataclasses.is_dataclass(thing)):
        return str(thing)
    kind = type(thing)
    home = "" if is_built_in(kind) else f"{kind.__module__}."
    return f"{home}{kind.__name__}({part(parameters(thing))})"


def parameters(thing: Any, given_only: bool = False) -> dict[str, Any]:
    """An object's settings. `given_only` leaves out the fields that it derives from the others."""
    if hasattr(thing, "__qualname__") or isinstance(thing, ModuleType):
        return {}
    if hasattr(thing, "get_params"):
        return dict(thing.get_params(deep=False))
    if dataclasses.is_dataclass(thing):
        fields = [field for field in dataclasses.fields(thing) if field.init or not given_only]
        return {field.name: getattr(thing, field.name) for field in fields}
    return {key: value for key, value in getattr(thing, "__dict__", {}).items() if key[0] != "_"}


def digest(value: Any) -> str:
    """A short identity for plain data."""
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:16]
