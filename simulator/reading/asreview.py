"""ASReview's project files. Only their JSON, databases and data file are opened, never a pickle.

Version 1 keeps the records in the user's own file, 2 in data_store.db, and 3 in results.db.
"""

import json
import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from screensim.errors import ScreensimError
from screensim.simulator.reading import limits
from screensim.simulator.reading.archives import Archive
from screensim.simulator.reading.grid import table_from_frame

RECORD_COLUMNS = ("record_id", "title", "abstract", "authors", "year", "doi", "included")
VERSION_1_NAMES = {"query_strategy": "querier", "labeling_time": "time"}
DAMAGE = (sqlite3.Error, pd.errors.DatabaseError, ValueError, LookupError, TypeError)


def read_project(
    archive: Archive, read_member: Callable[[str], pd.DataFrame], notes: list[str]
) -> pd.DataFrame:
    """The records, with the project's decisions in columns named as ASReview's exports are."""
    try:
        project = json.loads(archive.copy(archive.named("project.json")[0]).read_bytes())
        states = archive.named("results.db") or archive.named("results.sql")
        if len(states) != 1:
            raise ScreensimError(
                f"the ASReview project holds {len(states)} screenings, not one. If ASReview 0.x"
                " made it, open it in ASReview 1 and export it again."
            )
        state = archive.copy(states[0])
        if states[0].endswith(".sql"):
            data = read_member(archive.named(project["dataset_path"])[0])
            table = _with_ids(data, _query(state, "record_table")["record_id"])
        else:
            stores = archive.named("data_store.db")
            table = _stored_records(archive.copy(stores[0]) if stores else state)
        results = _query(state, "results").rename(columns=VERSION_1_NAMES)
        is_simulation = project["mode"] == "simulate"
        decisions = _decisions(results[results["label"].isin((0, 1))], is_simulation)
        if not decisions.index.isin(table["record_id"]).all():
            raise LookupError("it has decisions on records that it does not hold")
    except ScreensimError:
        raise
    except DAMAGE as error:
        raise ScreensimError(f"the ASReview project is damaged ({error}).") from None
    if is_simulation:
        notes.append(
            f"A simulation, which read {len(decisions):,} records. The labels are its data set's."
        )
    found = decisions.reindex(table["record_id"], fill_value="")
    return table.assign(**{name: found[name].to_numpy(object) for name in found})


def _query(database: Path, table: str) -> pd.DataFrame:
    with closing(sqlite3.connect(database)) as connection:
        kind = connection.execute("SELECT type FROM sqlite_master WHERE name = ?", [table])
        if kind.fetchone() != ("table",):
            raise LookupError(f"it has no table {table!r}")
        limits.check_shape(connection.execute(f"SELECT count(*) FROM {table}").fetchone()[0])
        return pd.read_sql_query(f"SELECT * FROM {table} ORDER BY rowid", connection)


def _stored_records(database: Path) -> pd.DataFrame:
    records = _query(database, "record")
    kept = records[[name for name in RECORD_COLUMNS if name in records]]
    kept = kept.assign(authors=records["authors"].map(_from_json))
    if "group_id" in records:
        kept = kept.assign(asreview_group_id=records["group_id"])
    return table_from_frame(kept)


def _from_json(cell: Any) -> Any:
    return json.loads(cell) if isinstance(cell, str) else None


def _with_ids(data: pd.DataFrame, ids: pd.Series) -> pd.DataFrame:
    """A version 1 data file, without the traces of an earlier project."""
    places = np.arange(len(data))
    if len(data) < len(ids) and data.index.name == "row":  # ASReview counts rows of empty cells.
        places = data.index.to_numpy() - 2
    if len(data) > len(ids) or places[-1] >= len(ids):
        raise ValueError(f"its data file has {len(data):,} records, and its results {len(ids):,}")
    stale = [name for name in data if name.startswith("asreview_") and name != "asreview_label"]
    return data.drop(columns=stale).assign(record_id=ids.astype(str).to_numpy(object)[places])


def _decisions(results: pd.DataFrame, is_simulation: bool) -> pd.DataFrame:
    """The rows are in the order in which the records were shown, whatever the clock did."""
    results = results.drop_duplicates("record_id")
    columns = {
        "asreview_position": np.arange(1, len(results) + 1),
        "asreview_prior": (results["querier"].isna() | results["querier"].eq("prior")).astype(int),
    }
    if not is_simulation:  # Whose times say nothing, and whose labels stop where it did.
        columns |= {"asreview_label": results["label"], "asreview_time": results["time"]}
        if "user_id" in results:
            columns["asreview_user_id"] = results["user_id"]
    table = table_from_frame(pd.DataFrame(columns))
    return table.set_axis(results["record_id"].astype(int).astype(str))
