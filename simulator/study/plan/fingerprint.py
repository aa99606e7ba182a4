"""A hash of a plug-in's code and state, and of the files that it names.

It cannot see all that a result depends on. So it never vouches for stored results, and only says
when they need a closer check (see run/reuse.py).
"""

import os
import sys
import uuid
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

from joblib.hashing import NumpyHasher

from screensim.simulator.describe import parameters
from screensim.simulator.features.cache import path_digest
from screensim.strategies.plugins import is_built_in

_THIS_PROCESS = uuid.uuid4().hex


def fingerprint(plugin: Any) -> str:
    try:
        return str(_Hasher(hash_name="sha256").hash(plugin))
    except Exception:  # What cannot be pickled is only ever the same as itself.
        return f"{_THIS_PROCESS} {id(plugin)}"


def is_library(name: str) -> bool:
    """Whether a module is ours, Python's or installed, and so not one that the user edits."""
    package, file = name.partition(".")[0], getattr(sys.modules.get(name), "__file__", None) or ""
    installed = not {"site-packages", "dist-packages"}.isdisjoint(Path(file).parts)
    return name != "__main__" and (installed or package in {"screensim", *sys.stdlib_module_names})


class _Hasher(NumpyHasher):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.described: set[Any] = set()

    def memoize(self, obj: Any) -> None:
        """Equal values must hash equally, whether or not they are one object."""

    def save(self, obj: Any) -> None:
        if isinstance(obj, type | FunctionType):
            obj = self._definition(obj)
        elif isinstance(obj, CodeType):
            obj = [obj.co_code, obj.co_consts, obj.co_names]
        elif isinstance(obj, ModuleType):
            obj = _module_state(obj.__name__)
        elif isinstance(obj, property | staticmethod | classmethod):
            obj = [getattr(obj, "fget", None), getattr(obj, "__func__", None)]
        elif isinstance(obj, str | Path):
            obj = _file_state(os.path.expanduser(obj)) or obj  # noqa: PTH111 (never raises)
        elif hasattr(obj, "get_params") or is_built_in(obj):  # Not what it last learned.
            obj = [type(obj), parameters(obj)]
        super().save(obj)

    def _definition(self, thing: Any) -> list[Any]:
        home = thing.__module__ or "builtins"
        name = f"{home}:{thing.__qualname__}".encode()
        if is_library(home) or thing in self.described:
            return [name, _module_state(home) if is_library(home) else None]
        self.described.add(thing)
        if isinstance(thing, type):
            members = {k: v for k, v in vars(thing).items() if k[0] != "_" or _is_code(v)}
            return [name, thing.__bases__, members]
        used = {name: thing.__globals__.get(name) for name in _names(thing.__code__)}
        closure = [cell.cell_contents for cell in thing.__closure__ or ()]
        return [name, thing.__code__, thing.__defaults__, thing.__kwdefaults__, closure, used]


def _is_code(member: Any) -> bool:
    return isinstance(member, FunctionType | property | staticmethod | classmethod)


def _names(code: CodeType) -> set[str]:
    inner = [_names(part) for part in code.co_consts if isinstance(part, CodeType)]
    return set(code.co_names).union(*inner)


def _module_state(name: str) -> bytes:
    package = name.partition(".")[0]
    if package in ("screensim", *sys.stdlib_module_names):
        return name.encode()
    version = getattr(sys.modules.get(package), "__version__", "")
    return f"{version}".encode() + _file_state(getattr(sys.modules.get(name), "__file__", "") or "")


def _file_state(path: str) -> bytes:
    if os.path.isfile(path):  # noqa: PTH113 (never raises)
        return path_digest(Path(path)).encode()
    if path.strip("./\\") and os.path.isdir(path):  # noqa: PTH112
        files = sorted(file for file in Path(path).rglob("*") if file.is_file())
        return repr([(file.name, file.stat().st_mtime_ns) for file in files]).encode()
    return b""
