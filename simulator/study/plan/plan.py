"""A plan: all that one command asks for, as a job for each review."""

import os
import time
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd

from screensim.errors import ScreensimError
from screensim.simulator.config.compose import Settings
from screensim.simulator.describe import digest
from screensim.simulator.features.corpus import Corpus
from screensim.simulator.reading.load import load_review
from screensim.simulator.reading.options import ReadOptions
from screensim.simulator.reading.sources import (
    check_one_list,
    find_reviews,
    review_name,
    split_source,
)
from screensim.simulator.review import Review
from screensim.simulator.study.plan.identity import Identity
from screensim.simulator.study.plan.setups import (
    Setup,
    given_setup,
    make_setup,
    rule_record,
    versions,
)
from screensim.simulator.study.store.outputs import is_output
from screensim.simulator.study.store.parts import PLANS, Part, PlanHeader, ReviewRecord
from screensim.simulator.study.store.store import FolderStore, Store

_FEW_RECORDS = 1000
_DEFAULT_READ = vars(ReadOptions())


@dataclass(frozen=True)
class Job:
    """One review under every setup, so that its features are made once."""

    source: str  # As the user gave it, or "" for a review that is in no file.
    read: dict[str, Any]  # The reading options that are not the defaults.
    setups: list[Setup]
    review: Review | None = field(default=None, repr=False)  # Where it has been read already.

    @property
    def name(self) -> str:
        return review_name(self.source) if self.review is None else self.review.name

    @property
    def path(self) -> str:
        return self.source and full_path(self.source)

    @property
    def size(self) -> int:
        """The number of replays or repeats."""
        return sum(len(setup.seeds) for setup in self.setups)

    def is_brief(self, review: Review | None) -> bool:
        """Whether it is one quick replay, for which Ctrl-C and the progress bar can wait."""
        is_one = self.size == 1 and not self.setups[0].protocol.start.each_relevant
        return is_one and not self.setups[0].interpreted and 0 < len(review or ()) <= _FEW_RECORDS

    def load(self) -> Review:
        return self.review or load_review(self.source, **self.read)


@dataclass(frozen=True)
class Plan:
    kind: str  # "simulate", "crossval" or "score".
    jobs: list[Job]
    corpus: Corpus
    asked: list[Identity]  # The setup that each of the sweep's settings gave.
    earlier: list[ReviewRecord]  # The reviews that the study has already.
    stragglers: bool = True
    strict: bool = False  # Raise the first error, rather than list it and go on.
    keep_features: bool = False  # For the plans that follow.
    id: str = field(default_factory=lambda: uuid.uuid4().hex)

    @property
    def setups(self) -> dict[Identity, Setup]:
        return {setup.identity: setup for job in self.jobs for setup in job.setups}


def make_plan(kind: str, sweep: Sequence[Settings], store: Store) -> Plan:
    """Raises for anything that is wrong with the settings."""
    config = sweep[0].config
    each = [_read_options(settings) for settings in sweep]
    reads = {digest(read): read for read in each}
    jobs = {key: _jobs(config.review, read) for key, read in reads.items()}
    corpus = _corpus(next(iter(jobs.values())), dict(vars(config.read)), store.plans())
    setups: dict[str, dict[Identity, Setup]] = {key: {} for key in reads}
    origins: dict[str, str] = {}
    asked = []
    for settings, read in zip(sweep, each, strict=True):
        setup = (
            given_setup(settings.config)
            if kind == "score"
            else make_setup(kind, settings, corpus, origins, isinstance(store, FolderStore))
        )
        same_reading = setups[digest(read)]
        twin = same_reading.get(setup.identity)
        same_reading[setup.identity] = _joined(twin, setup) if twin else setup
        asked.append(setup.identity)
    filled = [replace(job, setups=[*setups[key].values()]) for key in reads for job in jobs[key]]
    return Plan(kind, filled, corpus, asked, store.reviews())


def plan_part(plan: Plan, typed: str, group_cuts: list[float]) -> Part[PlanHeader]:
    setups = {setup.id: setup for job in plan.jobs for setup in job.setups}
    rules = {key: rule for setup in setups.values() for key, rule in setup.rules.items()}
    files = [one for one in plan.corpus.reviews if isinstance(one, str)]
    header: PlanHeader = {
        "id": plan.id,
        "time": time.time_ns(),
        "typed": typed,
        "versions": versions(),
        "group_cuts": group_cuts,
        "corpus": {
            "reviews": files * (len(files) == len(plan.corpus)),
            "read": {**plan.corpus.read},
        },
        "setups": [setup.record for setup in setups.values()],
        "rules": {key: list(setup.rules) for key, setup in setups.items()},
        "rule_settings": {key: rule_record(rule) for key, rule in rules.items()},
        "jobs": [
            {
                "name": job.name,
                "path": job.path,
                "read": job.read,
                "seeds": {setup.id: list(setup.seeds) for setup in job.setups},
            }
            for job in plan.jobs
        ],
    }
    return Part("plan", PLANS, plan.id, header)


def full_path(source: str) -> str:
    return source if split_source(source)[0] else os.path.abspath(source)  # noqa: PTH100


def _read_options(settings: Settings) -> dict[str, Any]:
    return {k: v for k, v in vars(settings.config.read).items() if v != _DEFAULT_READ[k]}


def _jobs(given: Any, read: dict[str, Any]) -> list[Job]:
    """A job without setups for each review."""
    jobs: dict[Any, Job] = {}
    named = list(given) if isinstance(given, list | tuple) else [given] * (given is not None)
    if read.get("join"):
        if not all(isinstance(one, str | os.PathLike) for one in named):
            raise ScreensimError("read.join takes files. Join DataFrames with pandas.concat.")
        sources = [source for one in named for source in _sources(str(one))]
        review = load_review(named if sources == find_reviews(named) else sources, **read)
        return [Job(" + ".join(map(str, named)), read, [], review)]
    for one in named:
        if isinstance(one, Review) and read:
            raise ScreensimError(
                f"read.{min(read)} is for load_review: {one.name} is read already."
            )
        if isinstance(one, pd.DataFrame | Review):
            review = one if isinstance(one, Review) else load_review(one, **read)
            # Its file lets a later change be noticed.
            source = review.source if os.path.exists(review.source) else ""  # noqa: PTH110
            jobs[review.name, review.data_hash] = Job(source, read, [], review)
        elif isinstance(one, str | os.PathLike | int):  # Hydra makes a number of review=2024.
            jobs |= {full_path(s): Job(s, read, []) for s in _sources(str(one))}
        else:
            raise ScreensimError(f"review must be a Review, DataFrame or path, not {one!r}.")
    if not jobs:
        raise ScreensimError("No review was named: give a file, a folder, or demo.")
    check_one_list([job.source or job.name for job in jobs.values()], ReadOptions(**read))
    return list(jobs.values())


def _sources(spec: str) -> list[str]:
    """A folder of reviews may hold a study's tables too."""
    if (found := find_reviews(spec)) == [spec]:
        return found
    return [source for source in found if not is_output(Path(source))]


class _FixedCorpus(Corpus):
    def census(self) -> tuple[str, int]:
        try:
            return super().census()
        except ScreensimError as error:
            raise ScreensimError(
                f"{error} Word vectors are trained on the reviews that this study was created "
                "with. Put the file back, or name others with features.corpus."
            ) from error


def _corpus(jobs: list[Job], read: dict[str, Any], earlier: list[PlanHeader]) -> Corpus:
    """The reviews that the study was created with, so that adding others changes no vector."""
    if earlier and (first := earlier[0]["corpus"])["reviews"]:
        return _FixedCorpus(first["reviews"], first["read"])
    return Corpus([job.review or job.path for job in jobs], read)


def _joined(first: Setup, second: Setup) -> Setup:
    """One setup that a sweep names twice, with other seeds or rules."""
    if first.given != second.given:
        raise ScreensimError(f"Two orders are both called {first.record['names']['method']!r}.")
    return replace(
        first,
        protocol=(first if first.protocol.watch_model else second).protocol,
        seeds=tuple(sorted({*first.seeds, *second.seeds})),
        rules=first.rules | second.rules,
        plugins=first.plugins | second.plugins,
    )
