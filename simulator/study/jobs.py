"""A job is one review under every setup of a study, so its features are made once."""

import os
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from typing import Any

from threadpoolctl import ThreadpoolController

from screensim.simulator.features.corpus import Corpus
from screensim.simulator.reading.load import load_review
from screensim.simulator.reading.sources import review_name, split_source
from screensim.simulator.review import Review
from screensim.simulator.study.fingerprint import digest
from screensim.simulator.study.ledger import Ledger, as_problem
from screensim.simulator.study.store import Part, Store
from screensim.simulator.study.tasks import Task
from screensim.simulator.study.team import Team

_WORK = {"simulate": "replays", "crossval": "folds"}  # Modules with `check` and `work`.


@dataclass(frozen=True)
class Job:
    source: str  # As the user gave it.
    read: dict[str, Any]  # The reading options that are not the defaults.
    tasks: list[Task]
    review: Review | None = field(default=None, repr=False)  # Where it has been read already.

    @property
    def name(self) -> str:
        return review_name(self.source) if self.review is None else self.review.name

    @property
    def size(self) -> int:
        """The number of replays or repeats."""
        return sum(len(task.seeds) for task in self.tasks)


@dataclass(frozen=True)
class Plan:
    command: str
    request: str  # Tells this command's outcomes from those of others in the same folder.
    jobs: list[Job]
    corpus: Corpus
    stragglers: bool
    strict: bool  # Raise the first error, rather than list it and go on.

    @property
    def worker(self) -> Any:
        return import_module(f"{__package__}.{_WORK[self.command]}")


def run_job(plan: Plan, index: int, store: Store, team: Team) -> None:
    """Do what the store lacks, and record the outcome there."""
    job = plan.jobs[index]
    try:
        review = job.review or load_review(job.source, **job.read)
    except Exception as error:
        fail_job(plan, index, store, as_problem(error))
        return
    ledger = Ledger(review, _record(job, review), store, plan.strict)
    tasks = []
    for task in job.tasks:
        with ledger.attempt(task):
            ledger.check_unchanged(task)
            tasks.append(plan.worker.check(review, task))
    try:
        # Our own threads fill the cores, and sums must not depend on how BLAS splits them.
        with _thread_pools().limit(limits=1):
            plan.worker.work(ledger, tasks, plan.corpus, team, plan.stragglers)
    finally:
        ledger.save()
    _add_outcome(plan, index, store, ledger.record, ledger.problems)


def fail_job(plan: Plan, index: int, store: Store, problem: tuple[str, str]) -> None:
    _add_outcome(plan, index, store, None, {task.id: problem for task in plan.jobs[index].tasks})


def full_path(source: str) -> str:
    return source if split_source(source)[0] else os.path.abspath(source)  # noqa: PTH100


def _add_outcome(
    plan: Plan, index: int, store: Store, review: Any, problems: Mapping[str, tuple[str, str]]
) -> None:
    about = {"request": plan.request, "job": index, "review": review, "problems": dict(problems)}
    about["time"] = time.time_ns()  # A cluster may run a job twice.
    store.add(Part("outcome", plan.jobs[index].name, about))


def _record(job: Job, review: Review) -> dict[str, Any]:
    return {
        "id": digest([review.name, review.data_hash]),
        "name": review.name,
        "source": job.source or review.name,
        "path": job.source and full_path(job.source),
        "read": job.read,
        "data_hash": review.data_hash,
        "n_records": len(review),
        "n_relevant": review.n_relevant,
        "prevalence": review.prevalence,
        "n_missing_abstracts": review.n_missing_abstracts,
        "label_source": review.label_source,
        "synthetic": review.synthetic,
        "notes": " ".join(review.notes),
    }


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()
