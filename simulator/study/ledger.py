"""One review in the hands of a job: what is stored of it, and where new results go."""

import threading
import time
import traceback
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pandas as pd
import pyarrow as pa

from screensim.errors import ScreensimError, UnsuitableReview
from screensim.simulator.review import Review
from screensim.simulator.study.fingerprint import digest
from screensim.simulator.study.store import Part, Store, StoreError
from screensim.simulator.study.tasks import Task, versions

_SAVE_SECONDS = 1.0  # Quicker replays share a file.


class Ledger:
    """Threads may call `add` at once."""

    def __init__(self, review: Review, record: dict[str, Any], store: Store, strict: bool) -> None:
        self.review, self.record, self.store, self.strict = review, record, store, strict
        self.problems: dict[str, tuple[str, str]] = {}  # By setup: the kind and the reason.
        self._unsaved: dict[str, tuple[Task, dict[str, list[dict[str, Any]]]]] = {}
        self._saved_at = time.monotonic()
        self._lock = threading.Lock()
        self.refresh()

    def refresh(self) -> None:
        self._stored = [part for part in self.store.read(self.review.name) if "setup" in part.about]

    def stored(self, kind: str, task: Task) -> list[Part]:
        return [
            part
            for part in self._stored
            if (part.kind, part.about["review"]["id"], part.about["setup"]["id"])
            == (kind, self.record["id"], task.id)
        ]

    def check_unchanged(self, task: Task) -> None:
        """Results of a file as it once was must not stand beside, or for, those of it now."""
        now, columns = self.record, self._columns(task)
        for part in self._stored:
            then = part.about["review"]
            if then["id"] == now["id"]:
                changed = part.about["setup"]["id"] == task.id and part.about["columns"] != columns
            else:
                changed = bool(now["path"]) and all(then[k] == now[k] for k in ("path", "read"))
            if changed:
                raise ScreensimError(
                    f"{now['source']} has changed since this study's results for it were made. "
                    "They are kept. Give another out for the file as it is now."
                )

    def add(self, task: Task, **rows: list[dict[str, Any]]) -> None:
        with self._lock:
            _, unsaved = self._unsaved.setdefault(task.id, (task, defaultdict(list)))
            for kind, more in rows.items():
                unsaved[kind] += more
        if time.monotonic() - self._saved_at > _SAVE_SECONDS:
            self.save()

    def save(self) -> None:
        with self._lock:
            unsaved, self._unsaved, self._saved_at = self._unsaved, {}, time.monotonic()
        for task, kinds in unsaved.values():
            for kind, rows in kinds.items():
                if rows:
                    self.save_table(kind, task, pa.Table.from_pylist(rows))

    def save_table(self, kind: str, task: Task, table: pa.Table, **more: Any) -> None:
        about = {"review": self.record, "setup": task.setup, "columns": self._columns(task)}
        part = Part(kind, self.review.name, about | {"versions": versions(), **more}, table)
        self.store.add(part)
        self._stored.append(part)

    @contextmanager
    def attempt(self, *tasks: Task) -> Iterator[None]:
        """An error in the block becomes these tasks' problem, and the other tasks go on."""
        try:
            yield
        except StoreError:
            raise
        except (Exception, SystemExit) as error:
            if self.strict:
                raise
            for task in tasks:
                self.problems.setdefault(task.id, as_problem(error))

    def _columns(self, task: Task) -> str:
        """Identifies the columns beside text and label that the setup reads."""
        names = [task.protocol.start.column, getattr(task.protocol.query, "column", None)]
        table: pd.DataFrame = self.review.table
        return digest([table[n].astype(str).tolist() for n in names if n and n in table])


def as_problem(error: BaseException) -> tuple[str, str]:
    if isinstance(error, ScreensimError):
        return "left out" if isinstance(error, UnsuitableReview) else "failed", str(error)
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return "failed", f"{type(error).__name__}: {error} ({frame.filename}, line {frame.lineno})"
