"""How much of this machine a study may use."""

from contextlib import suppress
from functools import cache
from pathlib import Path

import psutil
from joblib import cpu_count

BYTES_A_PROCESS = 2.5e9  # The largest stored Gram matrix, with its features and the libraries.
_BYTES_A_LETTER = 12  # At the peak of reading a review and making its features.
_LIBRARY_BYTES = 0.4e9


@cache
def n_cores() -> int:
    return int(cpu_count())


def most_processes(cores: int, n_matrices: int = 1, text_bytes: float = 0) -> int:
    """How many processes fit, if each holds this many sets of features of this much text."""
    size = max(BYTES_A_PROCESS, _BYTES_A_LETTER * text_bytes)
    return max(1, min(cores, int(_memory() // (size * n_matrices))))


def most_threads(cores: int, shared_bytes: float, own_bytes: float) -> int:
    """How many threads fit in these cores' part of the memory, beside what they all share."""
    room = cores * memory_a_core() - _LIBRARY_BYTES - shared_bytes
    return max(1, min(cores, int(room // own_bytes)))


def memory_a_core() -> float:
    return _memory() / n_cores()


@cache
def _memory() -> float:
    """The bytes that this machine, or container, has."""
    limits = [float(psutil.virtual_memory().total)]
    with suppress(OSError, ValueError):
        limits.append(int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return min(limits)
