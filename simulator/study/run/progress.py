"""What the user sees while a study runs."""

import math
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from numba.core import event
from tqdm import tqdm

TICK = 0.1  # Seconds.
_TIMES = "[{elapsed}<{remaining}]"
COMPILING = "Compiling for this machine. It is done once for each kind of method..."


class Bar:
    """Counts replays or repeats, and parts of long ones. `sizes` has their number for each job."""

    def __init__(self, sizes: list[int], unit: str, delay: float) -> None:
        self._sizes, self._done = sizes, [0.0] * len(sizes)
        self._unit, self._began, self._delay = unit, time.time(), delay
        self._bar = None if delay else self._open()

    def _open(self) -> tqdm:
        bar = tqdm(
            total=sum(self._sizes),
            bar_format=f"{{l_bar}}{{bar}}| {{n:.1f}}/{{total}} {self._unit} {_TIMES}",
            delay=self._delay,
            mininterval=TICK if sys.stderr.isatty() else 30,  # A log file needs few lines.
            miniters=0,
            smoothing=0,  # Jobs differ so much that the latest rate says little.
        )
        bar.start_t = bar.last_print_t = self._began
        return bar

    def show(self, job: int, done: float) -> None:
        self._done[job] = min(max(done, self._done[job]), self._sizes[job])
        if self._bar is None and time.time() > self._began + self._delay:
            self._bar = self._open()
        if self._bar is not None:
            self._bar.update(math.fsum(self._done) - self._bar.n)

    def finish(self, job: int) -> None:
        self.show(job, self._sizes[job])

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


@contextmanager
def regularly(action: Callable[[], object]) -> Iterator[None]:
    """While the block runs, another thread calls `action` at every tick."""
    over = threading.Event()

    def repeat() -> None:
        while not over.wait(TICK):
            action()

    thread = threading.Thread(target=repeat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        over.set()
        thread.join()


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
