"""The order of screening that a file's columns record, and which decisions in it were draws."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from screensim.arrays import Flags, Floats, Ints
from screensim.errors import ScreensimError
from screensim.simulator.reading.columns import column_cells, find_column, name_key
from screensim.simulator.reading.stamps import hasty, read_stamps, refuse_scores
from screensim.simulator.review import Review, Screening

# The columns that give an order without being named, best first. A project file gives the first.
OWN_ORDERS = {
    "asreview_position": "the ASReview project",
    "rayyan_time": "Rayyan's log",
    "asreview_time": "ASReview's times",
}
SCREENERS = ("asreview_user_id", "asreview_user_email", "asreview_user_name")
MARKED = ("1", "1.0", "yes", "true", "x")
UNMARKED = ("", "0", "0.0", "no", "false")


@dataclass(frozen=True)
class Decisions:
    """What is known of the decision on each of a file's rows."""

    stamps: Floats  # Lower is earlier. NaN where there is none.
    draws: Flags
    source: str
    marks_start: bool = False


def with_order(review: Review) -> Review:
    """The review with the order that its file records. Most uses need none, so none is no error."""
    if not (column := own_order_column(review)) or review.n_unscreened == len(review):
        return review
    try:
        return replace(review, screening=order_by_column(review, column))
    except ScreensimError as error:
        return replace(review, notes=(*review.notes, f"No order of screening: {error}"))


def own_order_column(review: Review) -> str | None:
    return next((column for column in OWN_ORDERS if column in review.table), None)


def order_by_column(review: Review, name: str, ends_early: bool = False) -> Screening:
    """The order by a column of positions or times, which `ends_early` lets leave records out."""
    table, records = (review.unmerged or review).table, review.row_records
    column = find_column(table, name)
    if name_key(column) == "asreviewranking":
        raise ScreensimError(
            f"column {column!r} is no order of screening: ASReview 1 lists the relevant records"
            " there, then the unseen, then the irrelevant. Use the project file (.asreview)."
        )
    cells = column_cells(table, column)
    stamps, are_times = read_stamps(cells)
    if column == "rayyan_time":  # A decision that is not in the log came in with the record.
        stamps = np.where(cells.eq("").to_numpy(bool), -np.inf, stamps)
    screened = review.labels[records] >= 0
    stamps = np.where(screened, stamps, np.nan)
    missing = screened & ~np.isin(records, records[~np.isnan(stamps)])
    if ends_early or (column == "asreview_position" and "asreview_time" not in table):
        missing &= cells.ne("").to_numpy(bool)
    if missing.any():
        raise ScreensimError(
            f"column {column!r} must give every screened record a number or an ISO time, but row"
            f" {missing.argmax()} has {cells.iloc[missing.argmax()][:60]!r}."
        )
    given = ~np.isnan(stamps)
    if not are_times and column not in OWN_ORDERS and len(np.unique(stamps[given])) > 2:
        refuse_scores(column, stamps[given], review.labels[records[given]] == 1)
    screening = in_order(review, _decisions(review, column, stamps, are_times))
    if screening.draws.sum() > 2 and screening.turns[-1] < 2:
        raise ScreensimError(
            f"column {column!r} gives no order, as it has at most two different values."
        )
    return checked(review, screening)


def in_order(review: Review, decisions: Decisions) -> Screening:
    """The screened records by their first decision, whichever of their copies had it."""
    records = review.row_records
    rows = np.flatnonzero(~np.isnan(decisions.stamps) & (review.labels[records] >= 0))
    if not len(rows):
        raise ScreensimError(f"no screened record has a place in {decisions.source}.")
    # A fixed shuffle orders ties, since the file's own order may follow the labels.
    shuffle = np.random.default_rng(0).permutation(len(rows))
    rows = rows[np.lexsort((shuffle, ~decisions.draws[rows], decisions.stamps[rows]))]
    rows = rows[np.sort(np.unique(records[rows], return_index=True)[1])]
    turns = np.unique(decisions.stamps[rows], return_inverse=True)[1]
    draws = decisions.draws[rows]
    return Screening(records[rows], turns, draws, decisions.source, decisions.marks_start)


def checked(review: Review, screening: Screening) -> Screening:
    """Refuse an order that is sorted by label. Records that it leaves out count as its last."""
    left_out = np.setdiff1d(np.flatnonzero(review.labels >= 0), screening.order)
    labels = review.labels[np.concatenate([screening.order, left_out])]
    turns = np.append(screening.turns, np.full(len(left_out), len(review)))
    draws = np.append(screening.draws, np.ones(len(left_out), bool))
    ones, zeros = turns[labels == 1], turns[labels == 0]
    if np.bincount(labels[draws], minlength=2).min() > 1 and (
        ones.max() <= zeros.min() or zeros.max() <= ones.min()
    ):
        raise ScreensimError(
            f"the records are sorted by label in {screening.source}, so that is not the order of"
            " screening. Name the column that holds the order."
        )
    return screening


def first_of_click(review: Review, stamps: Floats | None) -> Ints:
    """For each of the file's rows, the first of the copies that one click labels with it."""
    table, rows = (review.unmerged or review).table, np.arange(review.n_rows)
    if "asreview_group_id" in table:
        keys = [table["asreview_group_id"].where(table["asreview_group_id"] != "").to_numpy()]
    elif review.first_copies is not None and stamps is not None:
        keys = [review.first_copies, stamps]
    else:
        return rows
    first = pd.Series(rows).groupby(keys).transform("min").to_numpy(float)
    return np.where(np.isnan(first), rows, first).astype(np.int64)


def marks(table: pd.DataFrame, column: str) -> Flags:
    """The rows that a column marks as start records."""
    cells = column_cells(table, column).str.lower()
    if len(unclear := np.flatnonzero(~cells.isin(MARKED + UNMARKED))):
        raise ScreensimError(
            f"row {unclear[0]} of column {column!r} has {cells.iloc[unclear[0]]!r}. Mark start"
            " records with 1, and the others 0 or blank."
        )
    return cells.isin(MARKED).to_numpy(bool)


def _decisions(review: Review, column: str, stamps: Floats, are_times: bool) -> Decisions:
    table = (review.unmerged or review).table
    source = OWN_ORDERS.get(column, f"column {column!r}")
    if column == "rayyan_time" and "rayyan_in_bulk" in table:
        return Decisions(stamps, np.isfinite(stamps) & ~marks(table, "rayyan_in_bulk"), source)
    seconds = stamps if are_times else None
    if column == "asreview_position" and "asreview_time" in table:
        seconds = read_stamps(table["asreview_time"])[0]
    first = first_of_click(review, seconds)
    rows = np.arange(len(table))
    draws = (first == rows) | np.isnan(stamps[first])
    if seconds is not None:
        timed = draws & np.isfinite(seconds) & ~np.isnan(stamps)
        screeners = next((table[name] for name in SCREENERS if name in table), pd.Series(0, rows))
        draws[timed] = ~hasty(seconds[timed], screeners[timed])
    if marks_start := "asreview_prior" in table:
        draws &= ~marks(table, "asreview_prior")
    return Decisions(stamps, draws, source, marks_start)
