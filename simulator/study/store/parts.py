"""What a store holds. A part is a table and a header, which is plain data."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, NotRequired, TypedDict

import numpy as np
import pyarrow as pa

PLANS = "plans"  # The folder of all that is not of one review.
_BULK = ("curve.", "replay.pick_scores")
_FEW_REPLAYS = 10
_row_types: dict[Any, pa.DataType] = {}
RESULT_KINDS = ("replays", "stops", "stragglers", "folds", "features")


class ReviewRecord(TypedDict):
    id: str  # From its texts and labels alone.
    name: str
    source: str
    path: str
    read: dict[str, Any]  # The reading options that are not the defaults.
    data_hash: str
    titles_hash: str
    n_records: int
    n_relevant: int
    prevalence: float
    n_missing_abstracts: int
    label_source: str
    synthetic: bool
    notes: str


class SetupRecord(TypedDict):
    id: str
    command: str
    names: dict[str, str]  # The method's label, and the option in each group.
    config: dict[str, Any]  # Each built object's class and parameters, and the other keys.
    changed: list[str]  # The keys in which it departs from its method.
    features: str  # The vectors, model or file that the features come from.
    screensim: str  # The release, less its patch number.
    fingerprint: str
    has_plugins: bool


class RuleRecord(TypedDict):
    label: str
    config: dict[str, Any]  # Its class and parameters.


class ResultHeader(TypedDict):
    review: ReviewRecord
    setup: SetupRecord
    columns: str  # Identifies what the setup read of the review beside texts and labels.
    settings: dict[str, str]  # All that shaped the order, for calibrating.
    versions: dict[str, str]
    seeds: list[int]  # Those that stragglers were found over.


class JobRecord(TypedDict):
    name: str
    path: str
    read: dict[str, Any]
    seeds: dict[str, list[int]]  # By setup.


class CorpusRecord(TypedDict):
    reviews: list[str]
    read: dict[str, Any]


class PlanHeader(TypedDict):
    id: str
    time: int
    typed: str  # The command or call.
    versions: dict[str, str]
    group_cuts: list[float]
    corpus: CorpusRecord
    setups: list[SetupRecord]
    rules: dict[str, list[str]]  # By setup.
    rule_settings: dict[str, RuleRecord]  # By id. Format 1 kept none.
    jobs: list[JobRecord]


class Problem(NamedTuple):
    kind: str  # "left out" or "failed".
    reason: str


class OutcomeHeader(TypedDict):
    """A job has ended."""

    plan: str
    job: int
    time: int
    review: ReviewRecord | None  # None unless the job read it and ran to its end.
    setups: list[str]  # Those that this outcome is for. Empty for all of the job's.
    problems: dict[str, Problem]  # By setup.
    receipt: NotRequired[str]  # Of a job that need not be done again. See run/receipts.py.


class TrialHeader(TypedDict):
    """A sweeper has tried a setup."""

    plan: str
    time: int
    setup: str
    parameters: dict[str, Any]
    objective: str
    value: float | None


@dataclass(frozen=True, eq=False)
class Part[Header]:
    kind: str
    folder: str  # The review's id, or PLANS.
    owner: str  # The setup's id, or the plan's.
    header: Header
    table: pa.Table = field(default_factory=lambda: pa.table({}))
    packed: bytes | None = None  # Its file, if `table` leaves out the bulky columns.

    def whole(self) -> pa.Table:
        return self.table if self.packed is None else unpack(self.packed)

    def lightened(self, packed: bytes) -> Part[Header]:
        """Curves and scores are most of a replay's size, and far smaller while they are packed."""
        if self.kind != "replays" or len(self.table) < _FEW_REPLAYS:
            return self
        # A copy, as the columns of a file share their memory.
        table = without_bulk(self.table).take(np.arange(len(self.table)))
        return replace(self, table=table, packed=packed)


def pack(table: pa.Table) -> bytes:
    buffer = pa.BufferOutputStream()
    with pa.ipc.new_stream(buffer, table.schema) as stream:
        stream.write_table(table)
    return bytes(pa.compress(buffer.getvalue(), "zstd", asbytes=True))


def unpack(packed: bytes) -> pa.Table:
    return pa.ipc.open_stream(pa.input_stream(pa.py_buffer(packed), "zstd")).read_all()


def without_bulk(table: pa.Table) -> pa.Table:
    return table.select([name for name in table.schema.names if not name.startswith(_BULK)])


def result_parts(parts: Iterable[Part], *kinds: str) -> list[Part[ResultHeader]]:
    return [part for part in parts if part.kind in (kinds or RESULT_KINDS)]


def as_table(rows: list[dict[str, Any]]) -> pa.Table:
    """As `Table.from_pylist`, but the types are worked out once for all rows that are alike."""
    kinds = {tuple(map(_kind, row.values())) for row in rows}
    key = (*rows[0], frozenset(kinds))
    structs = pa.array(rows, _row_types.get(key))
    _row_types[key] = structs.type
    return pa.Table.from_struct_array(structs)


def _kind(value: Any) -> Any:
    return value.dtype.str if type(value) is np.ndarray else type(value)


def stored_row(table: pa.Table, index: int) -> dict[str, Any]:
    cells = {name: table[name][index] for name in table.column_names}
    return {
        name: cell.values.to_numpy() if isinstance(cell, pa.ListScalar) else cell.as_py()
        for name, cell in cells.items()
    }


def replays_a_seed(part: Part[ResultHeader]) -> int:
    """How many of the seeds in a table of results belong to each seed that was asked for."""
    each = part.header["setup"]["config"].get("start", {}).get("each_relevant")
    return int(part.table["n_relevant"][0].as_py()) if each else 1


def plans_in(parts: Iterable[Part]) -> list[PlanHeader]:
    return _oldest_first(parts, "plan")


def outcomes_in(parts: Iterable[Part]) -> list[OutcomeHeader]:
    parts = list(parts)
    repeated = [
        Part("outcome", PLANS, part.owner, header)
        for part in parts
        if part.kind == "outcomes"
        for header in part.header
    ]
    return _oldest_first(parts + repeated, "outcome")


def trials_in(parts: Iterable[Part]) -> list[TrialHeader]:
    return _oldest_first(parts, "trial")


def _oldest_first(parts: Iterable[Part], kind: str) -> list[Any]:
    """Merged studies may hold the same one twice."""
    headers = {
        (part.header["time"], part.owner, part.header.get("job", 0), part.header.get("setup")): part
        for part in parts
        if part.kind == kind
    }
    return sorted((part.header for part in headers.values()), key=lambda header: header["time"])
