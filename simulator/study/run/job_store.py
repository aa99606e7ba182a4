"""One job's view of the store: what is there of its review, and where new results go."""

import threading
import time
import traceback
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from operator import itemgetter
from typing import Any

import pyarrow as pa

from screensim.errors import ScreensimError, UnsuitableReview
from screensim.simulator.describe import digest
from screensim.simulator.replay.start import chosen_records
from screensim.simulator.review import Review
from screensim.simulator.study.plan.plan import Job, Plan
from screensim.simulator.study.plan.setups import Setup, versions
from screensim.simulator.study.store.copies import are_copies, record_marks
from screensim.simulator.study.store.parts import (
    Part,
    Problem,
    ResultHeader,
    ReviewRecord,
    as_table,
)
from screensim.simulator.study.store.store import FolderStore, Store, StoreError

_SAVE_SECONDS = 1.0  # Quicker replays share a file.


class JobStore:
    """Threads may call `add` at once."""

    def __init__(self, plan: Plan, job: Job, review: Review, store: Store) -> None:
        self.job, self.review, self.store, self.strict = job, review, store, plan.strict
        self.record = _record(job, review)
        self.problems: dict[str, Problem] = {}  # By setup.
        self._stored: dict[str, list[Part[ResultHeader]]] = {}
        self._unsaved: dict[str, tuple[Setup, dict[str, list[dict[str, Any]]]]] = {}
        self._chosen: dict[str, str] = {}  # By setup.
        self._saved_at = time.monotonic()
        self._lock = threading.Lock()
        # A study in memory that has only this review will meet no copy of it.
        alone = plan.strict and not isinstance(store, FolderStore)
        self._has_marks = alone or bool(store.read(self.record["id"], kind="review"))
        self.refresh()

    def refresh(self) -> None:
        self._stored = {setup.id: [] for setup in self.job.setups}
        for part in self.store.read(self.record["id"], tuple(self._stored)):
            self._stored[part.owner].append(part)

    def stored(self, setup: Setup, kind: str | None = None) -> list[Part[ResultHeader]]:
        return [part for part in self._stored[setup.id] if kind in (None, part.kind)]

    def has_alike(self, setup: Setup, kind: str) -> bool:
        """Whether a setup that reads the review as this one does has such a part."""
        return any(
            part.kind == kind and part.header["columns"] == self._columns(setup)
            for parts in self._stored.values()
            for part in parts
        )

    def check_review(self, earlier: Sequence[ReviewRecord]) -> None:
        """Results of a review as it once was must not stand beside those of it now."""
        now = self.record
        if any(then["id"] == now["id"] for then in earlier):
            return
        marks = record_marks(self.review) if earlier else None
        for then in (then for then in earlier if then["read"] == now["read"]):
            similar = abs(then["n_records"] - now["n_records"]) <= now["n_relevant"]
            stored = self.store.read(then["id"], kind="review") if similar else []
            if (now["path"] and then["path"] == now["path"]) or any(
                are_copies(part.table, marks) for part in stored
            ):
                raise self._changed(then)

    def check_columns(self, setup: Setup) -> None:
        if (stored := self.stored(setup)) and stored[0].header["columns"] != self._columns(setup):
            if setup.given:
                raise ScreensimError(
                    f"{self.record['source']}: this study has another order of it under the name "
                    f"{setup.record['names']['method']!r}, which is kept. Give another name."
                )
            raise self._changed(stored[0].header["review"])

    def add(self, setup: Setup, **rows: list[dict[str, Any]]) -> None:
        with self._lock:
            _, unsaved = self._unsaved.setdefault(setup.id, (setup, defaultdict(list)))
            for kind, more in rows.items():
                unsaved[kind] += more
        if time.monotonic() - self._saved_at > _SAVE_SECONDS:
            self.save()

    def save(self) -> None:
        with self._lock:
            unsaved, self._unsaved, self._saved_at = self._unsaved, {}, time.monotonic()
        for setup, kinds in unsaved.values():
            for kind, rows in kinds.items():
                if rows:
                    rows.sort(key=itemgetter("seed"))  # Threads finish out of turn.
                    self.save_table(kind, setup, as_table(rows))
        if not self._has_marks and any(self._stored.values()):
            self._has_marks, marks = True, record_marks(self.review)
            self.store.add(Part("review", self.record["id"], "", {}, marks))

    def save_table(
        self, kind: str, setup: Setup, table: pa.Table, seeds: Sequence[int] = ()
    ) -> None:
        header = ResultHeader(
            review=self.record,
            setup=setup.record,
            columns=self._columns(setup),
            settings=dict(setup.protocol.provenance.settings or {}),
            versions=versions(),
            seeds=list(seeds),
        )
        part = Part(kind, self.record["id"], setup.id, header, table)
        self._stored[setup.id].append(self.store.add(part))

    @contextmanager
    def attempt(self, *setups: Setup) -> Iterator[None]:
        """An error in the block becomes these setups' problem, and the others go on."""
        try:
            yield
        except StoreError:
            raise
        except (Exception, SystemExit) as error:
            if self.strict and isinstance(error, Exception):
                raise
            for setup in setups:
                self.problems.setdefault(setup.id, as_problem(error))

    def _columns(self, setup: Setup) -> str:
        if setup.id not in self._chosen:
            counted = setup.review or self.review
            chosen = [*chosen_records(self.review, setup.protocol), counted.merged_rows]
            if given := setup.screening:
                chosen += [given.order, given.turns, given.order[: given.n_start]]
            self._chosen[setup.id] = digest([rows.tolist() for rows in chosen if rows is not None])
        return self._chosen[setup.id]

    def _changed(self, then: ReviewRecord) -> ScreensimError:
        moved = f" as {then['source']}" * (then["path"] != self.record["path"])
        return ScreensimError(
            f"{self.record['source']} has changed since this study's results for it were "
            f"made{moved}. They are kept. Give another out for the file as it is now."
        )


def as_problem(error: BaseException) -> Problem:
    if isinstance(error, ScreensimError):
        return Problem("left out" if isinstance(error, UnsuitableReview) else "failed", str(error))
    frame = traceback.extract_tb(error.__traceback__)[-1]
    place = f"{frame.filename}, line {frame.lineno}"
    return Problem("failed", f"{type(error).__name__}: {error} ({place})")


def review_id(review: Review) -> str:
    return review.data_hash[:16]


def _record(job: Job, review: Review) -> ReviewRecord:
    return ReviewRecord(
        id=review_id(review),
        name=review.name,
        source=job.source or review.name,
        path=job.path,
        read=job.read,
        data_hash=review.data_hash,
        titles_hash=review.titles_hash,
        n_records=len(review),
        n_relevant=review.n_relevant,
        prevalence=review.prevalence,
        n_missing_abstracts=review.n_missing_abstracts,
        label_source=review.label_source,
        synthetic=review.synthetic,
        notes=" ".join(review.notes),
    )
