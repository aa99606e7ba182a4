"""Telling whether two strategies are the same, down to the code of a user's own."""

import hashlib
import json
import os
import sys
import sysconfig
import uuid
from dataclasses import fields, is_dataclass
from modulefinder import ModuleFinder
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

from joblib.hashing import NumpyHasher


def digest(value: Any) -> str:
    """A short identity for plain data."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def fingerprint(thing: Any) -> str:
    """Changes with an object's settings, the files that they name, and any code but ours."""
    try:
        return str(_Hasher(hash_name="sha256").hash(thing))[:16]
    except Exception:
        # What cannot be pickled cannot be recognised, so it must never match stored results.
        return uuid.uuid4().hex[:16]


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
            obj = _module_source(obj)
        elif isinstance(obj, property | staticmethod | classmethod):
            obj = [getattr(obj, "fget", None), getattr(obj, "__func__", None)]
        elif isinstance(obj, str | Path) and (contents := _file_digest(obj)):
            obj = contents
        elif hasattr(obj, "get_params"):  # Its settings, and not what it last learned.
            obj = [type(obj), obj.get_params(deep=False)]
        elif is_dataclass(obj) and type(obj).__module__.startswith("screensim."):
            obj = [type(obj), [getattr(obj, field.name) for field in fields(obj)]]
        super().save(obj)

    def _definition(self, thing: Any) -> list[Any]:
        home = thing.__module__ or "builtins"
        parts: list[Any] = [f"{home}:{thing.__qualname__}".encode()]
        if home.partition(".")[0] in {"screensim", *sys.stdlib_module_names} - {"__main__"}:
            return parts
        if thing in self.described:
            return parts
        self.described.add(thing)
        module = sys.modules.get(home)
        if module and home != "__main__" and getattr(module, "__file__", None):
            parts.append(_module_source(module))
            if "<" not in thing.__qualname__:  # Else a lambda or local, which its name cannot fix.
                return parts
        if isinstance(thing, type):
            members = {k: v for k, v in vars(thing).items() if k[0] != "_" or _is_code(v)}
            return [*parts, thing.__bases__, members]
        used = {name: thing.__globals__.get(name) for name in _names(thing.__code__)}
        closure = [cell.cell_contents for cell in thing.__closure__ or ()]
        return [*parts, thing.__code__, thing.__defaults__, thing.__kwdefaults__, closure, used]


def _is_code(member: Any) -> bool:
    return isinstance(member, FunctionType | property | staticmethod | classmethod)


def _names(code: CodeType) -> set[str]:
    inner = [_names(part) for part in code.co_consts if isinstance(part, CodeType)]
    return set(code.co_names).union(*inner)


def _module_source(module: ModuleType) -> list[Any]:
    """A library's version, or the text of a user's module and of its neighbours that it imports."""
    file, package = getattr(module, "__file__", None), module.__name__.partition(".")[0]
    if not file or package == "screensim" or package in sys.stdlib_module_names:
        return [package.encode()]
    if "site-packages" in file or file.startswith(sysconfig.get_path("purelib")):
        return [str(getattr(sys.modules[package], "__version__", "")), _file_digest(file)]
    depth = module.__name__.count(".") + (Path(file).stem == "__init__")
    finder = ModuleFinder(path=[str(Path(file).parents[depth])])
    finder.import_hook(module.__name__)
    files = {file, *(getattr(found, "__file__", None) for found in finder.modules.values())}
    return sorted(_file_digest(path) for path in files if path)


def _file_digest(name: str | Path) -> bytes:
    """Empty unless `name` is a file with an ending: a word such as "end" is seldom a path."""
    if not (Path(name).suffix and os.path.isfile(name)):  # noqa: PTH113 (never raises)
        return b""
    with Path(name).open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
