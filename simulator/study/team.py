"""The threads that work on one review, sharing its Gram matrix."""

import threading
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from queue import Empty, SimpleQueue


@dataclass
class Team:
    cores: int  # Grows when other reviews finish.
    advance: Callable[[int], object] = lambda count: None  # Moves the progress bar.

    def share_out(self, units: Iterable[Callable[[], object]]) -> None:
        """Do every unit. The caller only waits, so Ctrl-C is heard during compiled code too."""
        pending = deque(units)
        endings: SimpleQueue[BaseException | None] = SimpleQueue()

        def work() -> None:
            try:
                while unit := _take(pending):
                    unit()
                endings.put(None)
            except BaseException as error:
                endings.put(error)

        running = 0
        try:
            while pending or running:
                for _ in range(min(self.cores - running, len(pending))):
                    threading.Thread(target=work, daemon=True).start()
                    running += 1
                try:
                    error = endings.get(timeout=0.1)
                except Empty:
                    continue
                if error:
                    raise error
                running -= 1
        finally:
            pending.clear()


def _take(pending: deque[Callable[[], object]]) -> Callable[[], object] | None:
    try:
        return pending.popleft()
    except IndexError:
        return None
