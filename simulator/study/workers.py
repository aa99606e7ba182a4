"""Running a plan's jobs on this machine: reviews side by side in processes, seeds in threads."""

from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from dataclasses import replace
from pathlib import Path

from screensim.simulator.machine import most_processes
from screensim.simulator.reading.sources import split_source
from screensim.simulator.study.jobs import Job, Plan, fail_job, run_job
from screensim.simulator.study.process import JobProcess
from screensim.simulator.study.progress import TICK, Bar, on_compiling, regularly
from screensim.simulator.study.store import FolderStore, Part, Store, StoreError
from screensim.simulator.study.tasks import by_features
from screensim.simulator.study.team import Team

WORTH_PROCESSES = 2e8  # The `weight` of some seconds of work, which is what starting them costs.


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
            team = Team(cores)
            with regularly(lambda: bar.show(index, team.done())):  # noqa: B023
                run_job(plan, index, store, team)
            bar.finish(index)


def run_in_processes(plan: Plan, store: Store, cores: int, bar: Bar) -> None:
    """The heaviest job goes first, and the cores of idle processes go to the busy ones."""
    pending = sorted(range(len(plan.jobs)), key=lambda index: weight(plan.jobs[index]))
    # Cross-validation holds all its feature sets at once, to share fits among methods.
    n_sets = len(by_features(plan.jobs[0].tasks)) if plan.command == "crossval" else 1
    most = most_processes(cores, n_sets)
    idle: list[JobProcess] = []
    busy: dict[Future[list[Part]], tuple[JobProcess, int]] = {}
    try:
        while pending or busy:
            while pending and len(busy) < most:
                process, index = idle.pop() if idle else JobProcess(), pending.pop()
                own = store if isinstance(store, FolderStore) else Store()
                busy[process.submit(_with_one_review(plan, index), index, own)] = process, index
            for rank, (process, _) in enumerate(busy.values()):
                process.check_in(cores // len(busy) + (rank < cores % len(busy)), bar)
            for future in wait(busy, TICK, FIRST_COMPLETED).done:
                if isinstance(error := future.exception(), StoreError):
                    raise error
                process, index = busy.pop(future)
                if isinstance(error, BrokenExecutor):
                    fail_job(plan, index, store, ("failed", process.obituary()))
                elif error:  # Such as a plug-in that cannot be loaded there.
                    idle.append(process)
                    fail_job(plan, index, store, ("failed", f"{type(error).__name__}: {error}"))
                else:
                    idle.append(process)
                    store.parts += future.result()
                bar.finish(index)
    finally:
        for process in [*idle, *(process for process, _ in busy.values())]:
            process.end()


def _with_one_review(plan: Plan, index: int) -> Plan:
    jobs = [job if i == index else replace(job, review=None) for i, job in enumerate(plan.jobs)]
    return replace(plan, jobs=jobs)
