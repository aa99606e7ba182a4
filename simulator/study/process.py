"""A process that runs one job at a time. Each has its own executor, so a crash fails one job."""

import os
import pickle
import signal
import threading
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

import cloudpickle
from joblib.externals.loky.backend.context import LokyContext
from joblib.externals.loky.backend.process import LokyProcess
from tqdm import tqdm

from screensim.errors import ScreensimError
from screensim.simulator.study.jobs import Plan, run_job
from screensim.simulator.study.progress import Bar, on_compiling, say_compiling
from screensim.simulator.study.store import Part, Store
from screensim.simulator.study.team import Team

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class _Context(LokyContext):
    """Unlike spawn, loky does not run the user's script again."""

    def Process(self, **options: Any) -> LokyProcess:
        self.process = LokyProcess(**options, env=_ONE_THREAD)
        return self.process


class JobProcess:
    def __init__(self) -> None:
        self._context, self._is_asked = _Context(), False
        self._link, theirs = self._context.Pipe()
        self._executor = ProcessPoolExecutor(1, self._context, _begin, (theirs,))

    def submit(self, plan: Plan, index: int, store: Store) -> Future[list[Part]]:
        """The future has the parts of a store that lives in memory."""
        try:
            order = cloudpickle.dumps((plan, index, store))
        except (TypeError, pickle.PicklingError) as error:
            raise ScreensimError(
                f"A plug-in cannot be sent to another process: {error}. "
                "workers=1 keeps it in this one."
            ) from error
        # Ctrl-C is for the parent alone. A child inherits this, and so is deaf even as it starts.
        in_main = threading.current_thread() is threading.main_thread()
        handler = signal.signal(signal.SIGINT, signal.SIG_IGN) if in_main else None
        try:
            return self._executor.submit(_run, order)
        finally:
            if in_main:
                signal.signal(signal.SIGINT, handler)

    def check_in(self, cores: int, bar: Bar) -> None:
        """Show its last answer, and tell it how many cores it may use. This never waits."""
        with suppress(EOFError, OSError):  # Its future tells of a death.
            if self._link.poll():
                index, done, has_compiled = self._link.recv()
                self._is_asked = False
                bar.show(index, done)
                if has_compiled:
                    say_compiling()
            if not self._is_asked:
                self._link.send(cores)
                self._is_asked = True

    def obituary(self) -> str:
        self._executor.shutdown()
        status = self._context.process.exitcode
        killed = " It may have run out of memory: try fewer workers." if status == -9 else ""
        return f"Its process died with status {status}.{killed}"

    def end(self) -> None:
        if process := getattr(self._context, "process", None):
            process.terminate()
        self._executor.shutdown()


# The rest runs in the other process.
_team, _index, _has_compiled = Team(1), 0, threading.Event()


def _begin(link: Connection) -> None:
    # A plug-in's progress bar would make a semaphore, which ending this process would leak.
    tqdm.set_lock(threading.RLock())
    threading.Thread(target=_answer, args=(link,), daemon=True).start()


def _answer(link: Connection) -> None:
    with suppress(EOFError, OSError):
        while True:
            _team.cores = link.recv()
            link.send((_index, _team.done(), _has_compiled.is_set()))
    os._exit(1)  # The parent is gone.


def _run(order: bytes) -> list[Part]:
    global _team, _index
    plan, index, store = pickle.loads(order)
    _team, _index = Team(_team.cores), index
    with on_compiling(_has_compiled.set):
        run_job(plan, index, store, _team)
    return store.parts
