"""Where compiled code is kept, and when it is out of date.

Numba watches only a function's own file, so a cached caller would outlive a change to its callee.
Its own folders outside a package also have names too long for Windows.
"""

import hashlib
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core import caching
from platformdirs import user_cache_path

_config: Any = numba.config
_HOME = Path(__file__).parent
_sources: dict[Any, frozenset[Path]] = {}  # By function: the files of all that it can call.


def cache_on_disk(compiled: Any, sources: frozenset[Path]) -> None:
    """Where nothing can be written, each process compiles for itself."""
    if cache_folder() and not _config.DISABLE_JIT:
        _sources[compiled.py_func] = sources
        compiled._cache = _Cache(compiled.py_func)


@cache
def cache_folder() -> Path | None:
    installation = hashlib.sha256(bytes(_HOME)).hexdigest()[:8]
    chosen = [Path(_config.CACHE_DIR, installation)] if _config.CACHE_DIR else []
    for folder in [*chosen, _HOME / "__pycache__", user_cache_path("screensim") / installation]:
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
            return folder
    return None


@cache
def _digest(sources: frozenset[Path]) -> bytes:
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(sources))).digest()


class _Locator(caching._CacheLocator):
    def __init__(self, function: Any, file: str) -> None:
        self.function, self._py_file = function, file

    @classmethod
    def from_function(cls, function: Any, file: str) -> _Locator:
        return cls(function, file)

    def get_cache_path(self) -> str:
        return str(cache_folder())

    def get_source_stamp(self) -> bytes:
        return _digest(_sources[self.function])

    def get_disambiguator(self) -> str:
        # Each version of the sources has files of its own, so two cannot overwrite each other's.
        return self.get_source_stamp().hex()[:8]


class _Files(caching.CompileResultCacheImpl):
    _locator_classes = [_Locator]  # noqa: RUF012


class _Cache(caching.FunctionCache):
    _impl_class = _Files
