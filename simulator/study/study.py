"""A study from start to finish: check everything, record the request, and run its jobs."""

import os
import time
import uuid
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from screensim.errors import ScreensimError, UnsuitableReview
from screensim.simulator.config.compose import Settings
from screensim.simulator.features.corpus import Corpus
from screensim.simulator.machine import n_cores
from screensim.simulator.reading.load import load_review
from screensim.simulator.reading.options import ReadOptions
from screensim.simulator.reading.sources import find_reviews
from screensim.simulator.review import Review
from screensim.simulator.study import workers
from screensim.simulator.study.fingerprint import digest
from screensim.simulator.study.jobs import Job, Plan, full_path
from screensim.simulator.study.outputs import open_folder
from screensim.simulator.study.progress import Bar, on_compiling
from screensim.simulator.study.store import FolderStore, Part, Store
from screensim.simulator.study.tasks import Task, make_task, versions

_DEFAULT_READ = asdict(ReadOptions())


@dataclass(frozen=True)
class Request:
    """What one command, or one call from Python, asks for."""

    command: str
    sweep: list[Settings]  # Never empty. Its members agree on review, out, workers and so on.
    typed: str  # How to repeat it.
    stored: bool
    stragglers: bool = True
    from_python: bool = False


class _FixedCorpus(Corpus):
    def census(self) -> tuple[str, int]:
        try:
            return super().census()
        except ScreensimError as error:
            raise ScreensimError(
                f"{error} Word vectors are trained on the reviews that this study was created "
                "with. Put the file back, or name others with features.corpus."
            ) from error


def plan_study(request: Request) -> Plan:
    """Raises for anything that is wrong with the settings, or with a study's only review."""
    config = request.sweep[0].config
    reviews = _find(config.review)
    corpus = _corpus(request, reviews)
    tasks: dict[str, tuple[dict[str, Any], dict[str, Task]]] = {}
    origins: dict[str, str] = {}
    with on_compiling():
        for settings in request.sweep:
            read = {k: v for k, v in asdict(settings.config.read).items() if v != _DEFAULT_READ[k]}
            _, same_reading = tasks.setdefault(digest(read), (read, {}))
            task = make_task(settings, corpus, origins, request.stored)
            same_reading[task.id] = _joined(same_reading.get(task.id, task), task)
    jobs = [
        _job(one, read, [*some.values()], reviews)
        for one in reviews
        for read, some in tasks.values()
    ]
    strict = request.from_python and len(jobs) == 1
    plan = Plan(request.command, uuid.uuid4().hex, jobs, corpus, request.stragglers, strict)
    return _check_only_review(plan) if len(jobs) == 1 else plan


def run_study(
    request: Request, plan: Plan, out: Path | None, launcher: Callable[..., None] | None = None
) -> Store:
    config = request.sweep[0].config
    store = Store() if out is None else open_folder(out)
    cores = config.workers or n_cores()
    if launcher:
        store.add(_request_part(request, plan))
        launcher(plan, store, out, config.workers)
        return store
    heavy = sum(map(workers.weight, plan.jobs)) > workers.WORTH_PROCESSES
    has_plugins = any(task.has_plugins for task in plan.jobs[0].tasks)
    if heavy and has_plugins and out is not None:
        plan = _split_seeds(plan, cores // len(plan.jobs))
    store.add(_request_part(request, plan))
    # A plug-in can crash its process, which must not take the other reviews with it.
    apart = heavy or (has_plugins and not request.from_python)
    run = workers.run_in_processes if apart and min(cores, len(plan.jobs)) > 1 else workers.run_here
    unit = "replays" if plan.command == "simulate" else "repeats"
    delay = 2 if request.from_python else 0
    with closing(Bar([job.size for job in plan.jobs], unit, delay)) as bar:
        run(plan, store, cores, bar)
    return store


def _find(given: Any) -> list[str | Review]:
    found: dict[Any, str | Review] = {}
    for one in given if isinstance(given, list) else [given]:
        if isinstance(one, Review):
            found[one.name, one.data_hash] = one
        else:
            found |= {full_path(source): source for source in find_reviews(str(one))}
    if not found:
        find_reviews("")  # Says that none was named.
    return list(found.values())


def _job(review: str | Review, read: dict[str, Any], tasks: list[Task], reviews: list[Any]) -> Job:
    if isinstance(review, str):
        return Job(review, read, tasks)
    # Its file lets a later change be noticed, unless this call holds two versions on purpose.
    unique = [getattr(other, "name", None) for other in reviews].count(review.name) == 1
    from_file = unique and review.source and os.path.exists(review.source)  # noqa: PTH110
    return Job(review.source if from_file else "", {}, tasks, review)


def _corpus(request: Request, reviews: Sequence[str | Review]) -> Corpus:
    """The reviews that the study was created with, so that adding others changes no vector."""
    config = request.sweep[0].config
    earlier = FolderStore(Path(config.out)).read("") if config.out else []
    if earlier:
        first = min(earlier, key=lambda part: part.about["time"]).about["corpus"]
        if first["reviews"]:
            return _FixedCorpus(first["reviews"], first["read"])
    sources = [full_path(one) if isinstance(one, str) else one for one in reviews]
    return Corpus(sources, asdict(config.read))


def _joined(first: Task, second: Task) -> Task:
    """One setup that a sweep names twice, with other seeds or rules."""
    if first is second:
        return first
    watching = first if first.protocol.watch_model else second
    seeds = tuple(sorted({*first.seeds, *second.seeds}))
    return replace(watching, seeds=seeds, rules=first.rules | second.rules)


def _check_only_review(plan: Plan) -> Plan:
    (job,) = plan.jobs
    review = job.review or load_review(job.source, **job.read)
    unsuitable = []
    for task in job.tasks:
        try:
            plan.worker.check(review, task)
        except UnsuitableReview as error:
            unsuitable.append(error)
    if len(unsuitable) == len(job.tasks):
        raise unsuitable[0]
    return replace(plan, jobs=[replace(job, review=review)])


def _split_seeds(plan: Plan, ways: int) -> Plan:
    """Plug-ins hold the GIL, so cores beyond one a review need jobs of their own."""
    ways = max(1, min(ways, *(len(task.seeds) for task in plan.jobs[0].tasks)))
    jobs = [
        replace(job, tasks=[replace(task, seeds=task.seeds[way::ways]) for task in job.tasks])
        for job in plan.jobs
        for way in range(ways)
    ]
    return replace(plan, jobs=jobs, strict=plan.strict and ways == 1)


def _request_part(request: Request, plan: Plan) -> Part:
    tasks = [task for job in plan.jobs for task in job.tasks]
    on_disk = all(isinstance(one, str) for one in plan.corpus.reviews)
    about = {
        "id": plan.request,
        "time": time.time_ns(),
        "typed": request.typed,
        "versions": versions(),
        "group_cuts": request.sweep[0].config.group_cuts,
        "corpus": {"reviews": plan.corpus.reviews if on_disk else [], "read": plan.corpus.read},
        "setups": list({task.id: task.setup for task in tasks}.values()),
        "rules": {task.id: list(task.rules) for task in tasks},
        "jobs": [
            {
                "name": job.name,
                "path": job.source and full_path(job.source),
                "read": job.read,
                "seeds": {task.id: task.seeds for task in job.tasks},
            }
            for job in plan.jobs
        ],
    }
    return Part("request", "", about)
