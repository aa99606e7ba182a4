"""The one way from settings to stored results, for every command and for Python."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Self

from hydra.core.utils import env_override

from screensim.errors import ScreensimError, UnsuitableReview
from screensim.simulator.config.compose import Composer, Settings
from screensim.simulator.config.overrides import PATH_LISTS
from screensim.simulator.machine import n_cores
from screensim.simulator.reading.sources import find_reviews
from screensim.simulator.study.plan.plan import Plan, make_plan, plan_part
from screensim.simulator.study.run.features import review_for
from screensim.simulator.study.run.hydra_run import HydraRun
from screensim.simulator.study.run.job import worker_for
from screensim.simulator.study.run.launchers import launch
from screensim.simulator.study.run.progress import on_compiling
from screensim.simulator.study.run.reuse import match_stored
from screensim.simulator.study.run.workers import Workers
from screensim.simulator.study.store.outputs import Outputs
from screensim.simulator.study.store.store import FolderStore, Store
from screensim.simulator.study.tables.objective import check_objective, objective_value
from screensim.simulator.study.tables.results import Results
from screensim.simulator.study.tables.write import main_outputs, write_outputs


class Runner(ExitStack):
    """One command's work on a study, which is in memory if there is no `out`.

    `overrides` are those typed on the command line, and None for a call from Python.
    """

    def __init__(
        self,
        composer: Composer,
        first: Settings,
        out: Path | None,
        typed: str,
        overrides: Sequence[str] | None = None,
        stragglers: bool = True,
    ) -> None:
        super().__init__()
        self.composer, self.first, self.out, self.typed = composer, first, out, typed
        self.overrides, self.stragglers = overrides, stragglers
        self.kind = "simulate" if composer.command == "calibrate" else composer.command
        check_objective(self.kind, first.config.objective)
        self.outputs = Outputs(out) if out else None
        self.store = FolderStore(out, repair=True) if out else Store()
        self.workers = Workers(first.config.workers or n_cores(), from_python=overrides is None)
        self.hydra = HydraRun(composer, first, out)
        self.plans: list[Plan] = []

    def __enter__(self) -> Self:
        self.enter_context(env_override(dict(self.first.hydra.environment)))
        self.callback(self.workers.close)
        return self

    def run(self, sweep: Sequence[Settings]) -> Plan:
        """Raises for a wrong setting, or a study's only review, before anything is written."""
        with on_compiling():
            plan = make_plan(self.kind, sweep, self.store)
        plan = replace(plan, stragglers=self.stragglers, keep_features=self.first.hydra.is_search)
        if len(plan.jobs) == 1:
            plan = _check_only_review(replace(plan, strict=self.overrides is None), bool(self.out))
        launched = self.first.hydra.launcher != "basic"
        if launched and not self.out:
            raise ScreensimError("hydra/launcher needs out, a folder for its jobs to write to.")
        if not self.plans:
            self._begin(plan)
        if self.out:
            plan = match_stored(plan, self.store, self.workers)
            plan = plan if launched else self.workers.split(plan)
        self.plans.append(plan)
        self.store.add(plan_part(plan, self.typed, self.first.config.group_cuts))
        with self.hydra.jobs(sweep, partial(self.objective, plan)):
            if launched and self.out:
                launch(self.composer, sweep[0], plan, self.store, self.out)
            else:
                self.workers.run(plan, self.store, quiet=plan.keep_features)
        return plan

    def objective(self, plan: Plan, index: int) -> float | ScreensimError:
        """Of the sweep's `index`-th settings, or why there is none."""
        try:
            return objective_value(plan, plan.asked[index], self.store, self.first.config.objective)
        except ScreensimError as error:
            return error

    def finish(self) -> tuple[Results, list[Path]]:
        """The whole study's results, and the tables and report that were written of them."""
        self.workers.close()
        if self.outputs and isinstance(self.store, FolderStore):
            report = self.first.config.report
            return write_outputs(self.outputs, self.store, report, self.workers.cores)
        return Results(self.store.parts), []

    def _begin(self, plan: Plan) -> None:
        if self.outputs:
            lists = [v for job in plan.jobs[:1] for key, v in job.read.items() if key in PATH_LISTS]
            self.outputs.protect([job.path for job in plan.jobs] + find_reviews(lists))
            if self.composer.command == self.kind:  # `calibrate` writes no tables.
                self.outputs.require_free(main_outputs(self.kind, self.first.config.report))
            if self.overrides is not None:
                self.hydra.save_config(self.outputs, self.overrides)
        self.enter_context(self.hydra.running())


def _check_only_review(plan: Plan, stored: bool) -> Plan:
    (job,) = plan.jobs
    review, unsuitable = review_for(plan, job), []
    for setup in job.setups if stored or not plan.strict else ():  # Else its job raises as much.
        try:
            worker_for(plan).check(review, setup)
        except UnsuitableReview as error:
            unsuitable.append(error)
    if len(unsuitable) == len(job.setups) and not plan.keep_features:
        raise unsuitable[0]
    return replace(plan, jobs=[replace(job, review=review)])
