"""A TREC run file, as CLEF's technology-assisted review tasks use, as an order of a review."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from screensim.errors import ScreensimError
from screensim.simulator.reading.columns import column_cells, find_column, list_columns
from screensim.simulator.reading.messages import naming
from screensim.simulator.reading.order import Decisions, in_order
from screensim.simulator.reading.sources import ENDINGS
from screensim.simulator.review import Review, Screening

_FIELDS = ["topic", "action", "id", "rank", "score", "run"]


def is_run(path: Path) -> bool:
    """Runs have no ending of their own. Under one of a table's, the first line tells."""
    if path.suffix.lower() not in (".txt", ".tsv", ".gz"):
        return path.is_file() and path.suffix.lower() not in ENDINGS
    try:
        return len(_read(path, nrows=1)) > 0
    except ScreensimError:
        return False


def run_order(review: Review, path: Path, topic: str | None, id_column: str | None) -> Screening:
    """By rising rank, and within one rank by falling score."""
    with naming(str(path)):
        run = _of_topic(_read(path), topic, review.name)
        turns = run.assign(score=-run["score"]).groupby(["rank", "score"]).ngroup()
        turns = turns.groupby(run["id"]).min()
        ids = _ids(review, turns.index, id_column)
    stamps = ids.map(turns).to_numpy(float, na_value=np.nan)
    return in_order(review, Decisions(stamps, ~np.isnan(stamps), path.name))


def _read(path: Path, nrows: int | None = None) -> pd.DataFrame:
    form = "a TREC run has lines of TOPIC Q0 ID RANK SCORE NAME"
    try:
        run = pd.read_csv(path, sep=r"\s+", header=None, dtype=str, nrows=nrows, na_filter=False)
        run = run.set_axis(_FIELDS, axis=1).astype({"rank": float, "score": float})
    except (ValueError, OSError, EOFError) as error:
        raise ScreensimError(f"{form}, and this is none: {str(error).strip()}") from error
    if run[["rank", "score"]].isna().any(axis=None):
        raise ScreensimError(f"{form}, but here a rank or score is no number.")
    return run


def _of_topic(run: pd.DataFrame, topic: str | None, name: str) -> pd.DataFrame:
    topics = list(run["topic"].unique())
    if topic is not None:
        meant = [one for one in topics if one == topic]
    elif len(topics) > 1:
        meant = [one for one in topics if re.search(rf"(^|[\W_]){re.escape(one)}($|[\W_])", name)]
    else:
        meant = topics
    if len(meant) != 1:
        raise ScreensimError(
            f"give topic=, to say which is {name}. It has {', '.join(topics[:20])}"
            f"{', …' if topics[20:] else ''}."
        )
    run = run[run["topic"] == meant[0]]
    if run["run"].nunique() > 1 and run["id"].duplicated().any():
        raise ScreensimError("it holds several runs. Give each a file of its own.")
    return run


def _ids(review: Review, wanted: pd.Index, name: str | None) -> pd.Series:
    """Each row's id, from the column that has all those of the run."""
    table = (review.unmerged or review).table
    names = list(table) if name is None else [find_column(table, name)]
    columns = {one: column_cells(table, one).str.removesuffix(".0") for one in names}
    lacking = {one: wanted.difference(cells) for one, cells in columns.items()}
    whole = [one for one in names if lacking[one].empty]
    if not whole:
        best = min(names, key=lambda one: len(lacking[one]), default=None)
        if best is None or len(lacking[best]) == len(wanted):
            raise ScreensimError(
                f"no column of {review.origin} has its ids, such as {wanted[0]!r}. "
                f"{list_columns(table.columns)}"
            )
        raise ScreensimError(
            f"{len(lacking[best]):,} of its {len(wanted):,} ids are not in column {best!r} of "
            f"{review.origin}, such as {lacking[best][0]!r}."
        )
    if any(not columns[one].equals(columns[whole[0]]) for one in whole):
        raise ScreensimError(f"its ids fit several columns, so give id=. {list_columns(whole)}")
    return columns[whole[0]]
