"""How much of this machine a study may use."""

from contextlib import suppress
from functools import cache
from pathlib import Path

import psutil
from joblib import cpu_count

BYTES_A_PROCESS = 2.5e9  # The largest stored Gram matrix, with its features and the libraries.


@cache
def n_cores() -> int:
    return int(cpu_count())


def most_processes(cores: int, n_matrices: int = 1) -> int:
    """How many processes fit, if each holds this many sets of features at once."""
    return max(1, min(cores, int(_memory() // (BYTES_A_PROCESS * n_matrices))))


def memory_a_core() -> float:
    return _memory() / n_cores()


@cache
def _memory() -> float:
    """The bytes that this machine, or container, has."""
    limits = [float(psutil.virtual_memory().total)]
    with suppress(OSError, ValueError):
        limits.append(int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return min(limits)
