"""Running one job, wherever it is run."""

import time
from collections.abc import Mapping
from functools import cache
from importlib import import_module
from typing import Any

from threadpoolctl import ThreadpoolController

from screensim.simulator.study.plan.plan import Job, Plan
from screensim.simulator.study.run.features import review_for
from screensim.simulator.study.run.job_store import JobStore, as_problem
from screensim.simulator.study.run.receipts import receipt, request
from screensim.simulator.study.run.threads import Threads
from screensim.simulator.study.store.parts import (
    PLANS,
    OutcomeHeader,
    Part,
    Problem,
    ReviewRecord,
    outcomes_in,
)
from screensim.simulator.study.store.store import Store

_WORK = {"simulate": "replays", "crossval": "folds", "score": "orders"}


def worker_for(plan: Plan) -> Any:
    """A module with `check(review, setup)` and `work(plan, store, setups, threads)`."""
    return import_module(f"{__package__}.{_WORK[plan.kind]}")


def run_job(plan: Plan, index: int, job: Job, store: Store, threads: Threads) -> None:
    """Do what the store lacks, and record the outcome there."""
    asked = request(plan, job, store)  # Before the file is read, as it may change meanwhile.
    try:
        review = review_for(plan, job)
    except Exception as error:
        fail_job(plan, index, job, store, as_problem(error))
        return
    own, worker, setups = JobStore(plan, job, review, store), worker_for(plan), []
    with own.attempt(*job.setups):
        own.check_review(plan.earlier)
        for setup in job.setups:
            with own.attempt(setup):
                checked = worker.check(review, setup)
                own.check_columns(checked)
                setups.append(checked)
    try:
        # Our own threads fill the cores, and sums must not depend on how BLAS splits them.
        with _thread_pools().limit(limits=1):
            worker.work(plan, own, setups, threads)
    finally:
        own.save()
    outcome = _outcome(plan, index, job, own.record, own.problems)
    failed = any(problem.kind == "failed" for problem in own.problems.values())
    if asked and not failed and asked == request(plan, job, store):
        outcome.header["receipt"] = receipt(asked, store, own.record["id"])
    store.add(outcome)


def unfinished_jobs(plan: Plan, store: Store) -> list[tuple[int, Job]]:
    """With their numbers. The others get their last outcome again, and their files go unread."""
    outcomes = [one for one in outcomes_in(store.read(PLANS)) if "receipt" in one]
    by_request = {one["receipt"].partition(" ")[0]: one for one in outcomes}
    left, repeated = [], []
    for index, job in enumerate(plan.jobs):
        old = by_request.get(asked := request(plan, job, store)) if by_request else None
        if old and old["review"] and old["receipt"] == receipt(asked, store, old["review"]["id"]):
            outcome = _outcome(plan, index, job, old["review"], old["problems"])
            outcome.header["receipt"] = old["receipt"]
            repeated.append(outcome.header)
        else:
            left.append((index, job))
    if repeated:
        store.add(Part("outcomes", PLANS, plan.id, repeated))
    return left


def fail_job(plan: Plan, index: int, job: Job, store: Store, problem: Problem) -> None:
    store.add(_outcome(plan, index, job, None, {setup.id: problem for setup in job.setups}))


def _outcome(
    plan: Plan, index: int, job: Job, review: ReviewRecord | None, problems: Mapping[str, Problem]
) -> Part[OutcomeHeader]:
    header = OutcomeHeader(
        plan=plan.id,
        job=index,
        time=time.time_ns(),  # A cluster may run a job twice.
        review=review,
        setups=[setup.id for setup in job.setups],
        problems=dict(problems),
    )
    return Part("outcome", PLANS, plan.id, header)


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()
