"""Running a plan's jobs on this machine: reviews side by side in processes, seeds in threads."""

import os
import pickle
import signal
import threading
from contextlib import suppress
from dataclasses import replace
from multiprocessing.connection import Connection, wait
from pathlib import Path
from queue import SimpleQueue
from typing import Any

import cloudpickle
from joblib.externals.loky.backend import get_context
from tqdm import tqdm

from screensim.errors import ScreensimError
from screensim.simulator.reading.sources import split_source
from screensim.simulator.study.jobs import Job, Plan, fail_job, run_job
from screensim.simulator.study.progress import Bar, on_compiling, say_compiling
from screensim.simulator.study.store import FolderStore, Store, StoreError
from screensim.simulator.study.tasks import by_features
from screensim.simulator.study.team import Team

BYTES_A_PROCESS = 2.5e9  # The largest stored Gram matrix, with its features and the libraries.
WORTH_PROCESSES = 2e8  # The `weight` of some seconds of work, which is what starting them costs.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def weight(job: Job) -> float:
    """A rough measure of the work: bytes of text, times the replays that they are worth."""
    if job.review:
        size = 1000 * len(job.review)
    elif split_source(job.source)[0]:
        size = 500_000
    else:
        files = [Path(job.source), *Path(job.source).glob("*")]
        size = sum(f.stat().st_size * (3 if f.suffix == ".gz" else 1) for f in files if f.exists())
    return size * (15 + sum(len(t.seeds) * (100 if t.has_plugins else 1) for t in job.tasks))


def run_here(plan: Plan, store: Store, cores: int, bar: Bar) -> None:
    with on_compiling():
        for index in range(len(plan.jobs)):
            run_job(plan, index, store, Team(cores, lambda count: bar.advance(index, count)))  # noqa: B023
            bar.finish(index)


def run_in_processes(plan: Plan, store: Store, cores: int, bar: Bar) -> None:
    """The heaviest job goes first, and the cores of idle processes go to the busy ones."""
    pending = sorted(range(len(plan.jobs)), key=lambda index: weight(plan.jobs[index]))
    # Cross-validation holds all its feature sets at once, to share fits among methods.
    n_sets = len(by_features(plan.jobs[0].tasks)) if plan.command == "crossval" else 1
    most = max(1, min(cores, int(_memory() // (BYTES_A_PROCESS * n_sets))))
    processes: dict[Any, Any] = {}
    busy: dict[Any, int] = {}
    try:
        while pending or busy:
            while len(processes) < most and len(processes) - len(busy) < len(pending):
                processes.update([_start()])
            for pipe in [pipe for pipe in processes if pipe not in busy][: len(pending)]:
                busy[pipe] = index = pending.pop()
                # Each process gets its own review only, and a memory store's parts come back.
                jobs = [replace(job, review=None) for job in plan.jobs]
                jobs[index] = plan.jobs[index]
                own = store if isinstance(store, FolderStore) else Store()
                _send(pipe, _pickled((replace(plan, jobs=jobs), index, own)))
            for rank, pipe in enumerate(busy):
                _send(pipe, cores // len(busy) + (rank < cores % len(busy)))
            pipe, ending = _next_ending(busy, bar)
            index = busy.pop(pipe)
            if isinstance(ending, StoreError):
                raise ending
            if ending is None:
                fail_job(plan, index, store, ("failed", _obituary(processes.pop(pipe))))
            store.parts += ending or []
            bar.finish(index)
    finally:
        for process in processes.values():
            process.terminate()
            process.join()


def _start() -> tuple[Any, Any]:
    context = get_context("loky")  # Unlike spawn, it does not run the user's script again.
    ours, theirs = context.Pipe()
    process = context.Process(target=_serve, args=(theirs,), env=_ONE_THREAD)
    # Ctrl-C is for the parent alone. A child inherits this, and so is deaf even as it starts.
    in_main = threading.current_thread() is threading.main_thread()
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN) if in_main else None
    try:
        process.start()
    finally:
        if in_main:
            signal.signal(signal.SIGINT, handler)
    theirs.close()
    return ours, process


def _pickled(order: Any) -> bytes:
    try:
        return bytes(cloudpickle.dumps(order))
    except (TypeError, pickle.PicklingError) as error:
        raise ScreensimError(
            f"A plug-in cannot be sent to another process: {error}. workers=1 keeps it in this one."
        ) from error


def _send(pipe: Connection, message: Any) -> None:
    with suppress(OSError):  # A dead process is noticed when its pipe is read.
        pipe.send(message)


def _next_ending(busy: dict[Any, int], bar: Bar) -> tuple[Any, Any]:
    """Wait for a job to end with its parts, a StoreError, or None if its process died."""
    while True:
        pipe: Any = wait(list(busy))[0]
        try:
            message = pipe.recv()
        except (EOFError, OSError):
            return pipe, None
        if isinstance(message, int):
            bar.advance(busy[pipe], message)
        elif message == "compiling":
            say_compiling()
        else:
            return pipe, message


def _obituary(process: Any) -> str:
    process.join()
    killed = " It may have run out of memory: try fewer workers." if process.exitcode == -9 else ""
    return f"Its process died with status {process.exitcode}.{killed}"


def _serve(pipe: Connection) -> None:
    lock, orders = threading.Lock(), SimpleQueue[bytes]()

    def tell(message: Any) -> None:
        with lock:
            _send(pipe, message)

    def listen() -> None:
        with suppress(EOFError, OSError):
            while True:
                if isinstance(message := pipe.recv(), int):
                    team.cores = message
                else:
                    orders.put(message)
        os._exit(1)  # The parent is gone.

    # A plug-in's progress bar would make a semaphore, which ending this process would leak.
    tqdm.set_lock(threading.RLock())
    team = Team(1, tell)
    threading.Thread(target=listen, daemon=True).start()
    with on_compiling(lambda: tell("compiling")):
        while True:
            plan, index, store = pickle.loads(orders.get())
            try:
                run_job(plan, index, store, team)
                tell(store.parts)
            except StoreError as error:
                tell(error)


def _memory() -> float:
    """The bytes that this machine, or container, has."""
    limits = [float("inf")]
    with suppress(AttributeError, ValueError):
        limits.append(os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"))
    with suppress(OSError, ValueError):
        limits.append(int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return min(*limits, 1e15)
