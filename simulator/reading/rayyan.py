"""Rayyan's customizations_log.csv, which says when each decision was made."""

from pathlib import Path

import numpy as np
import pandas as pd

from screensim.errors import ScreensimError
from screensim.simulator.reading.columns import column_cells, columns_named
from screensim.simulator.reading.delimited import has_header, read_delimited
from screensim.simulator.reading.messages import naming
from screensim.simulator.reading.options import ReadOptions
from screensim.simulator.reading.sources import RAYYAN_LOG
from screensim.simulator.reading.stamps import hasty, read_stamps
from screensim.simulator.reading.text import survey
from screensim.simulator.reading.vocabulary import word_of

# Never the e-mail addresses, which must reach no output.
FIELDS = ("created_at", "user_id", "article_id", "key", "value")
VOTES = {"1": "Included", "0": "Maybe", "-1": "Excluded"}


def with_log(table: pd.DataFrame, path: Path, notes: list[str]) -> pd.DataFrame:
    """The articles, with the time of each one's first decision and whether it was made in bulk."""
    keys = columns_named(table, ("key", "an", "id"))
    ids = [table[key].str.extract(r"^\s*rayyan-(\d+)", expand=False) for key in keys]
    articles = next((found for found in ids if found.notna().any()), None)
    if articles is None:  # Some other file, that lies beside a log.
        return table
    log = _read_decisions(path)
    if not log["article_id"].isin(articles).any():
        notes.append(f"{RAYYAN_LOG} has no decision on these records, so it gives no order.")
        return table
    log["in_bulk"] = np.where(hasty(log["seconds"].to_numpy(), log["user_id"]), "1", "0")
    first = log.drop_duplicates("article_id").set_index("article_id")
    added = {"rayyan_time": first["created_at"], "rayyan_in_bulk": first["in_bulk"]}
    if n_absent := np.count_nonzero(~first.index.isin(articles)):
        notes.append(f"Records decided in {RAYYAN_LOG} that are not in this export: {n_absent:,}.")
    if not any(table[column].str.contains("RAYYAN-INCLUSION").any() for column in table):
        added["rayyan_notes"] = _latest_votes(log)
    return table.assign(
        **{name: articles.map(cells).fillna("").astype(object) for name, cells in added.items()}
    )


def _read_decisions(path: Path) -> pd.DataFrame:
    """The log's decisions, earliest first. Its other rows are notes, labels and reasons."""
    layout = ReadOptions(title="article_id", abstract="created_at")  # What its header is told by.
    with naming(RAYYAN_LOG):
        file = survey(path, None)
        if not has_header(head := file.head(), layout):
            raise ScreensimError(f"it has no header with {', '.join(FIELDS)}.")
        table = read_delimited(file, head, layout)
        log = pd.DataFrame({name: column_cells(table, name) for name in FIELDS})
        for name in ("article_id", "key", "value"):
            log[name] = log[name].map(word_of)
        log = log[log["key"] == "included"]
        log = log.assign(seconds=read_stamps(log["created_at"])[0])
        if (untimed := log["seconds"].isna()).any():
            raise ScreensimError(
                f"row {untimed.idxmax()} has no ISO time in created_at. Use the log as Rayyan"
                " sent it."
            )
    return log.sort_values("seconds", kind="stable")


def _latest_votes(log: pd.DataFrame) -> pd.Series:
    """Each screener's standing decision, written as Rayyan writes it in an article's notes."""
    latest = log.drop_duplicates(["article_id", "user_id"], keep="last")
    votes = '""=>"' + latest["value"].map(VOTES).fillna("") + '"'
    return "RAYYAN-INCLUSION: {" + votes.groupby(latest["article_id"]).agg(", ".join) + "}"
