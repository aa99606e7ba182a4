"""Arrays kept on disk under a key. The cache may be damaged, deleted or read-only at any time."""

import hashlib
import zlib
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock
from scipy import sparse

from screensim.arrays import Matrix
from screensim.simulator.files import atomic_path, cache_folder

Arrays = dict[str, Any]


def digest(texts: Iterable[str]) -> str:
    hashed = hashlib.sha256()
    for text in texts:
        hashed.update(f"{len(text)}:{text}".encode(errors="surrogatepass"))
    return hashed.hexdigest()


def path_digest(path: Path) -> str:
    """Identifies the bytes of a file, or of all the files in a folder."""
    if path.is_dir():
        return digest(path_digest(inner) for inner in sorted(path.iterdir()))
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def cached_arrays(kind: str, key: Iterable[str], compute: Callable[[], Arrays]) -> Arrays:
    """What `compute` returns. Of the processes that want it at once, one computes it."""
    path = cache_folder(kind) / f"{digest(key)[:32]}.npz"
    if arrays := _load(path):
        return arrays
    with ExitStack() as held:
        with suppress(OSError, NotImplementedError):  # Without a lock, work is only repeated.
            path.parent.mkdir(parents=True, exist_ok=True)
            held.enter_context(FileLock(path.with_suffix(".lock")))
        if arrays := _load(path):
            return arrays
        arrays = compute()
        with suppress(OSError), atomic_path(path) as scratch:
            np.savez(scratch, checksum=_checksum(path, arrays), **arrays)
        return arrays


def cached_matrix(key: Iterable[str], compute: Callable[[], Matrix]) -> Matrix:
    def take_apart() -> Arrays:
        matrix = compute()
        if not sparse.issparse(matrix):
            return {"dense": matrix}
        rows = matrix.tocsr()
        parts = ("data", "indices", "indptr", "shape")
        return {part: np.asarray(getattr(rows, part)) for part in parts}

    arrays = cached_arrays("features", key, take_apart)
    if "dense" in arrays:
        return arrays["dense"]
    parts = (arrays["data"], arrays["indices"], arrays["indptr"])
    return sparse.csr_array(parts, shape=tuple(arrays["shape"]))


def _load(path: Path) -> Arrays:
    # Damage raises errors of many kinds in zipfile and NumPy, and all mean the same here.
    with suppress(Exception), path.open("rb") as file:
        arrays = dict(np.load(file, allow_pickle=False))
        if arrays.pop("checksum") == _checksum(path, arrays):
            return arrays
    return {}


def _checksum(path: Path, arrays: Arrays) -> int:
    # The zip format's own check misses a lost member, and one that is not read to its end.
    checksum = zlib.crc32(path.name.encode())
    for name, array in arrays.items():
        checksum = zlib.crc32(f"{name} {array.dtype} {array.shape}".encode(), checksum)
        checksum = zlib.crc32(np.ascontiguousarray(array).data, checksum)
    return checksum
