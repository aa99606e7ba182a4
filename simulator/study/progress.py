"""What the user sees while a study runs."""

import sys
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

from numba.core import event
from tqdm import tqdm

COMPILING = "Compiling for this machine. It is done once for each kind of method..."


class Bar:
    """Counts replays or repeats. `sizes` has their number for each job."""

    def __init__(self, sizes: list[int], unit: str, delay: float) -> None:
        self._left = list(sizes)
        self._lock = threading.Lock()
        interval = 0.1 if sys.stderr.isatty() else 30  # A log file needs few lines.
        self._bar = tqdm(total=sum(sizes), unit=unit, delay=delay, mininterval=interval, miniters=1)

    def advance(self, job: int, count: int) -> None:
        with self._lock:
            count = max(0, min(count, self._left[job]))
            self._left[job] -= count
            self._bar.update(count)

    def finish(self, job: int) -> None:
        self.advance(job, self._left[job])

    def close(self) -> None:
        self._bar.close()


def say_compiling() -> None:
    if not _said.is_set():
        _said.set()
        tqdm.write(COMPILING, file=sys.stderr)


def on_compiling(tell: Callable[[], Any] = say_compiling) -> AbstractContextManager[Any]:
    """In the block, call `tell` whenever Numba compiles what it did not find in its cache."""
    return event.install_listener("numba:compile", _Listener(tell))


_said = threading.Event()


class _Listener(event.Listener):
    def __init__(self, tell: Callable[[], Any]) -> None:
        self.tell = tell

    def on_start(self, started: event.Event) -> None:
        self.tell()

    def on_end(self, ended: event.Event) -> None:
        pass
