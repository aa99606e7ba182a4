"""Running jobs on this machine: reviews side by side in processes, seeds in threads."""

from collections.abc import Iterable
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import closing, nullcontext
from dataclasses import replace
from pathlib import Path

from screensim.simulator.machine import most_processes
from screensim.simulator.reading.sources import split_source
from screensim.simulator.study.plan.plan import Job, Plan
from screensim.simulator.study.plan.setups import Setup, by_features
from screensim.simulator.study.run.features import forget_features
from screensim.simulator.study.run.job import fail_job, run_job, unfinished_jobs
from screensim.simulator.study.run.job_store import review_id
from screensim.simulator.study.run.process import JobProcess, can_send
from screensim.simulator.study.run.progress import TICK, Bar, on_compiling, regularly
from screensim.simulator.study.run.threads import Threads
from screensim.simulator.study.store.parts import Part, Problem
from screensim.simulator.study.store.store import FolderStore, Store, StoreError

WORTH_PROCESSES = 5e8  # The `weight` of some seconds of work, which is what starting them costs.
Pending = list[tuple[int, Job]]  # With their numbers.


class Workers:
    """Its processes last from one plan to the next, until it is closed."""

    def __init__(self, cores: int, from_python: bool) -> None:
        self.cores, self.from_python = cores, from_python
        self._idle: list[JobProcess] = []
        self._keepers: dict[str, JobProcess] = {}  # The process that has each review's features.

    def split(self, plan: Plan) -> Plan:
        """Plug-ins hold the GIL, so cores beyond one a review need jobs of their own."""
        setups = plan.setups.values()
        ways = min(self.cores // len(plan.jobs), *(len(setup.seeds) for setup in setups))
        if (
            ways < 2
            or not _is_heavy(plan, plan.jobs)
            or not any(setup.interpreted for setup in setups)
        ):
            return plan
        jobs = [
            replace(job, setups=[replace(one, seeds=one.seeds[way::ways]) for one in job.setups])
            for job in plan.jobs
            for way in range(ways)
        ]
        return replace(plan, jobs=jobs, strict=False)

    def run(self, plan: Plan, store: Store, quiet: bool = False) -> None:
        # A plug-in can end its process, which must not take the rest of a command with it.
        guarded = not self.from_python and any(setup.plugins for setup in plan.setups.values())
        pending = unfinished_jobs(plan, store)
        shared_out = min(self.cores, len(pending)) > 1 and _is_heavy(plan, dict(pending).values())
        several = any(setup.protocol.start.each_relevant for setup in plan.setups.values())
        unit = "repeats" if plan.kind == "crossval" or several else "replays"
        delay = 2 if self.from_python or quiet else 0
        with closing(Bar([job.size for job in plan.jobs], unit, delay)) as bar:
            for index in set(range(len(plan.jobs))) - dict(pending).keys():
                bar.finish(index)
            if (guarded or shared_out) and can_send([*plan.setups.values()], self.from_python):
                self._run_in_processes(plan, pending, store, bar)
            else:
                self._run_here(plan, pending, store, bar)

    def close(self) -> None:
        forget_features()
        while self._idle:
            self._idle.pop().end()

    def _run_here(self, plan: Plan, pending: Pending, store: Store, bar: Bar) -> None:
        with on_compiling():
            for index, job in pending:
                threads = Threads(self.cores)
                ticking = regularly(lambda: bar.show(index, threads.done()))  # noqa: B023
                with nullcontext() if job.is_brief(job.review) else ticking:
                    run_job(plan, index, job, store, threads)
                bar.finish(index)

    def _run_in_processes(self, plan: Plan, pending: Pending, store: Store, bar: Bar) -> None:
        """The heaviest job goes first, and the cores of idle processes go to the busy ones."""
        pending.sort(key=lambda one: -weight(one[1]))
        # Cross-validation holds all its feature sets at once, to share fits among methods.
        n_sets = len(by_features(plan.jobs[0].setups)) if plan.kind == "crossval" else 1
        largest = max((_text_bytes(job) for _, job in pending), default=0)
        most, cores = most_processes(self.cores, n_sets, largest), self.cores
        busy: dict[Future[list[Part]], tuple[JobProcess, int, Job]] = {}
        try:
            while pending or busy:
                while len(busy) < most and (taken := self._take(plan, pending)):
                    process, index, job = taken
                    own = store if isinstance(store, FolderStore) else Store(_given(store, job))
                    busy[process.submit(replace(plan, jobs=[]), index, job, own)] = taken
                for rank, (process, _, _) in enumerate(busy.values()):
                    process.check_in(cores // len(busy) + (rank < cores % len(busy)), bar)
                for future in wait(busy, TICK, FIRST_COMPLETED).done:
                    if isinstance(error := future.exception(), StoreError):
                        raise error
                    process, index, job = busy.pop(future)
                    if not isinstance(error, BrokenExecutor):
                        self._idle.append(process)
                        reason = f"{type(error).__name__}: {error}"  # A plug-in did not load there.
                    else:
                        self._keepers = {k: p for k, p in self._keepers.items() if p is not process}
                        reason = process.cause_of_death()
                    if not error:
                        store.parts += future.result()
                    elif job.setups[1:]:  # Only one of them need be to blame.
                        pending += [(index, replace(job, setups=[one])) for one in job.setups]
                    else:
                        fail_job(plan, index, job, store, Problem("failed", reason))
                    bar.finish(index)
        finally:
            for process, _, _ in busy.values():
                process.end()

    def _take(self, plan: Plan, pending: Pending) -> tuple[JobProcess, int, Job] | None:
        by_value = self.from_python  # A command's modules have only just been read from disk.
        for place, (index, job) in enumerate(pending):
            keeper = self._keepers.get(key := repr([index, job.path]))
            if keeper is None or keeper in self._idle:
                process = keeper or (self._idle[-1] if self._idle else JobProcess(by_value))
                self._idle = [other for other in self._idle if other is not process]
                if plan.keep_features:
                    self._keepers[key] = process
                return process, *pending.pop(place)
        return None


def weight(job: Job) -> float:
    """A rough measure of the work: bytes of text, times the replays that they are worth."""
    return _text_bytes(job) * (15 + sum(map(_replays_worth, job.setups)))


def _text_bytes(job: Job) -> int:
    if job.review:
        return 1000 * len(job.review)
    if split_source(job.source)[0]:
        return 500_000
    files = [Path(job.source), *Path(job.source).glob("*")]
    return sum(f.stat().st_size * (3 if f.suffix == ".gz" else 1) for f in files if f.exists())


def _replays_worth(setup: Setup) -> int:
    starts = 50 if setup.protocol.start.each_relevant else 1
    return len(setup.seeds) * starts * (100 if setup.interpreted else 1)


def _given(store: Store, job: Job) -> list[Part]:
    """What a job must know of a store that is in memory."""
    return store.read(review_id(job.review)) if job.review else []


def _is_heavy(plan: Plan, jobs: Iterable[Job]) -> bool:
    n_plans = 20 if plan.keep_features else 1
    return n_plans * sum(map(weight, jobs)) > WORTH_PROCESSES
