"""A process that runs one job at a time. Each has its own executor, so a crash fails one job."""

import os
import pickle
import signal
import sys
import threading
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import ExitStack, suppress
from multiprocessing.connection import Connection
from typing import Any

import cloudpickle
from joblib.externals.loky.backend.context import LokyContext
from joblib.externals.loky.backend.process import LokyProcess
from tqdm import tqdm

from screensim.simulator.study.plan.fingerprint import is_library
from screensim.simulator.study.plan.plan import Job, Plan
from screensim.simulator.study.run.job import run_job
from screensim.simulator.study.run.progress import Bar, on_compiling, say_compiling
from screensim.simulator.study.run.threads import Threads
from screensim.simulator.study.store.parts import Part
from screensim.simulator.study.store.store import Store

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class _Context(LokyContext):
    """Unlike spawn, loky does not run the user's script again."""

    def Process(self, **options: Any) -> LokyProcess:
        self.process = LokyProcess(**options, env=_ONE_THREAD)
        return self.process


class JobProcess:
    def __init__(self, by_value: bool) -> None:
        self._context, self._is_asked, self._by_value = _Context(), False, by_value
        self._link, theirs = self._context.Pipe()
        self._executor = ProcessPoolExecutor(1, self._context, _begin, (theirs,))

    def submit(self, plan: Plan, index: int, job: Job, store: Store) -> Future[list[Part]]:
        """The future has the new parts of a store that lives in memory."""
        order = _pickled((plan, index, job, store), self._by_value)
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

    def cause_of_death(self) -> str:
        self._executor.shutdown()
        status = self._context.process.exitcode
        killed = " It may have run out of memory: try fewer workers." if status == -9 else ""
        return f"Its process died with status {status}.{killed}"

    def end(self) -> None:
        if process := getattr(self._context, "process", None):
            process.terminate()
        self._executor.shutdown()


def can_send(thing: Any, by_value: bool) -> bool:
    try:
        return bool(_pickled(thing, by_value))
    except Exception:  # A plug-in may hold a lock or an open file.
        return False


def _pickled(thing: Any, by_value: bool) -> bytes:
    """`by_value` sends a user's modules as they are in memory, and not as they are on disk."""
    before = cloudpickle.list_registry_pickle_by_value()
    modules = [
        module
        for name, module in (sys.modules.copy() if by_value else {}).items()
        if not is_library(name)
        and name not in before
        and getattr(module, "__name__", "") == name
        and str(getattr(module, "__file__", "")).endswith(".py")
    ]
    with ExitStack() as registered:
        for module in modules:
            cloudpickle.register_pickle_by_value(module)
            registered.callback(cloudpickle.unregister_pickle_by_value, module)
        return bytes(cloudpickle.dumps(thing))


# The rest runs in the other process.
_threads, _index, _has_compiled = Threads(1), 0, threading.Event()


def _begin(link: Connection) -> None:
    # A plug-in's progress bar would make a semaphore, which ending this process would leak.
    tqdm.set_lock(threading.RLock())
    threading.Thread(target=_answer, args=(link,), daemon=True).start()


def _answer(link: Connection) -> None:
    with suppress(EOFError, OSError):
        while True:
            _threads.cores = link.recv()
            link.send((_index, _threads.done(), _has_compiled.is_set()))
    os._exit(1)  # The parent is gone.


def _run(order: bytes) -> list[Part]:
    global _threads, _index
    plan, index, job, store = pickle.loads(order)
    n_given = len(store.parts)
    _threads, _index = Threads(_threads.cores), index
    with on_compiling(_has_compiled.set):
        run_job(plan, index, job, store, _threads)
    return store.parts[n_given:]
