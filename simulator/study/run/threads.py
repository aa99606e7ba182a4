"""The threads that work on one review, sharing its Gram matrix."""

import threading
from collections import deque
from collections.abc import Callable, Collection, Iterable
from queue import Empty, SimpleQueue

from screensim.simulator.machine import most_threads
from screensim.strategies.space import FeatureViews


class Threads:
    def __init__(self, cores: int) -> None:
        self.cores = cores  # Grows when other reviews finish.
        self._finished = 0.0
        self._begun: dict[int, Callable[[], float]] = {}  # By thread.
        self._lock = threading.Lock()

    def follow(self, share_done: Callable[[], float]) -> None:
        """Count part of the replay that this thread has begun, until it calls `advance`."""
        with self._lock:
            self._begun[threading.get_ident()] = share_done

    def advance(self, count: float) -> None:
        with self._lock:
            self._begun.pop(threading.get_ident(), None)
            self._finished += count

    def done(self) -> float:
        """The number of replays or repeats so far."""
        with self._lock:
            return self._finished + sum(share() for share in self._begun.values())

    def share_out(
        self, units: Iterable[Callable[[], object]], held: Collection[FeatureViews]
    ) -> None:
        """Do every unit, on as many threads as have memory to work on the `held` features.

        The caller only waits, so Ctrl-C is heard during compiled code too.
        """
        shared = sum(views.shared_bytes for views in held)
        own = sum(views.replay_bytes for views in held) or 1  # No features, if none were made.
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
                for _ in range(min(most_threads(self.cores, shared, own) - running, len(pending))):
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
