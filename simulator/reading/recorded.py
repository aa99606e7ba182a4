"""The recorded order that a command is told to use: the file's own, a column, or another file's."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from screensim.arrays import Ints
from screensim.errors import ScreensimError
from screensim.simulator.reading.columns import list_columns
from screensim.simulator.reading.duplicates import merge_copies, title_keys
from screensim.simulator.reading.messages import naming
from screensim.simulator.reading.order import (
    Decisions,
    checked,
    first_of_click,
    in_order,
    order_by_column,
    own_order_column,
)
from screensim.simulator.reading.sources import ENDINGS
from screensim.simulator.review import Review, Screening

ROWS = "rows"
USUAL_START = 2  # A relevant and an irrelevant record, where the file does not mark its start.


class SoFar(NamedTuple):
    """A review in progress, as the stopping rules must see it."""

    review: Review  # With one record for all the copies that one click labels.
    order: Ints  # The screened records, those that were no draws first.
    n_start: int  # The number of those.
    description: str


def named_order(review: Review, name: str | None, ends_early: bool = False) -> Screening:
    """The order by a column, by `rows`, or by a file such as an ASReview project.

    With no name it is the review's own. `ends_early` lets a column leave records out.
    """
    with naming(review.origin):
        if name is None and review.screening:
            return review.screening
        if (name := name or own_order_column(review)) is None:
            raise ScreensimError(
                "it does not say in which order it was screened. Give order=COLUMN for a column"
                f" of positions or times, or order={ROWS} if the screened records come first, in"
                f" order. {list_columns(review.table.columns)}"
            )
        if name == ROWS and name not in review.table:
            return _order_of_rows(review)
        if name not in review.table and Path(name).suffix.lower() in ENDINGS:
            return _order_of_file(review, name)
        return order_by_column(review, name, ends_early)


def whole_order(review: Review, name: str | None) -> Screening:
    """An order of every record of a finished review: as named, or its own, or else its rows.

    One that ends after the last relevant record, as a simulation does, is given the rest.
    """
    is_known = name or review.screening or own_order_column(review)
    return completed(review, named_order(review, name if is_known else ROWS))


def completed(review: Review, screening: Screening) -> Screening:
    """With the records that it leaves out, which must be irrelevant, at its end."""
    if not screening.draws.any():
        raise ScreensimError(
            f"{review.origin}: by {screening.source}, no record was screened on its own: the"
            " decisions were imported or made in bulk. Use the project in which they were made."
        )
    rest = np.setdiff1d(np.arange(len(review)), screening.order)
    if n_missed := np.count_nonzero(review.labels[rest] == 1):
        raise ScreensimError(
            f"{review.origin}: {screening.source} ends after {len(screening.order):,} of"
            f" {len(review):,} records, with {n_missed:,} relevant not yet found."
        )
    return replace(
        screening,
        order=np.concatenate([screening.order, rest]),
        turns=np.append(screening.turns, np.full(len(rest), screening.turns[-1] + 1)),
        draws=np.append(screening.draws, np.zeros(len(rest), bool)),
    )


def decisions_so_far(review: Review, name: str | None, n_start: int | None = None) -> SoFar:
    """The order of a review in progress, arranged so that only draws can lengthen a run.

    The first `n_start` records were picked by hand, as were any that the file marks.
    """
    _require_in_progress(review)
    screening = named_order(review, name)
    first = _first_of_clicks(review, screening)
    if n_copies := len(review) - len(np.unique(first)):
        review = merge_copies(review, first)
        screening = named_order(review, name)
    if n_missing := len(review) - review.n_unscreened - len(screening.order):
        raise ScreensimError(
            f"{review.origin}: {n_missing:,} screened records are not in {screening.source}."
        )
    # Among records that share a time, only relevant-last cannot lengthen the present run.
    places = np.lexsort((review.labels[screening.order], screening.turns))
    order, draws = screening.order[places], screening.draws[places]
    parts = [screening.source]
    if len(np.unique(screening.turns[screening.draws])) < draws.sum():
        parts[0] += ", relevant records last among ties"
    if n_others := np.count_nonzero(~draws):
        kinds = "prior knowledge, imports" if screening.marks_start else "imports"
        parts.append(f"{n_others:,} decisions were no draws ({kinds}, bulk decisions or copies)")
    if n_start is None:
        n_start = 0 if screening.marks_start else USUAL_START
    if draws[:n_start].any():
        parts.append(f"the first {len(draws[:n_start])} taken as picked by hand (n_start)")
    if n_copies:
        parts.append(f"{n_copies:,} copies that one click labels count once")
    draws[:n_start] = False
    # A relevant record ends a run however it was found, so a late one keeps its place.
    counted = draws | ((review.labels[order] == 1) & np.logical_or.accumulate(draws))
    order = np.concatenate([order[~counted], order[counted]])
    return SoFar(review, order, int(np.count_nonzero(~counted)), "; ".join(parts))


def _first_of_clicks(review: Review, screening: Screening) -> Ints:
    """For each record, the first of those that are labelled with it."""
    turns, records = np.full(len(review), np.nan), review.row_records
    turns[screening.order] = screening.turns
    first = pd.Series(records).groupby(first_of_click(review, turns[records])).transform("min")
    return first.groupby(records).min().to_numpy()


def _require_in_progress(review: Review) -> None:
    if review.n_unscreened == len(review):
        raise ScreensimError(
            f"{review.origin}: no record has been screened yet. {review.label_advice}".strip()
        )
    if not review.n_unscreened:
        raise ScreensimError(
            f"{review.origin}: every record has a label. The rules need the unscreened records"
            " too, so export those as well. For a finished review, use"
            " `screensim simulate query=recorded`."
        )


def _order_of_rows(review: Review) -> Screening:
    screened = (review.unmerged or review).labels >= 0
    stamps = np.where(screened, np.arange(review.n_rows), np.nan)
    screening = checked(review, in_order(review, Decisions(stamps, screened, "the file's rows")))
    if not screened[: screened.sum()].all():
        raise ScreensimError(
            "an unscreened record comes before a screened one, so the rows are not in screening"
            " order. Name the column that holds the order."
        )
    return screening


def _order_of_file(review: Review, path: str) -> Screening:
    from screensim.simulator.reading.load import load_review

    other = load_review(path)
    theirs = named_order(other, None)
    rows = _same_rows(other, review.unmerged or review)[theirs.order]
    stamps, draws = np.full(review.n_rows, np.nan), np.zeros(review.n_rows, bool)
    stamps[rows], draws[rows] = theirs.turns, theirs.draws
    decisions = Decisions(stamps, draws, Path(path).name, theirs.marks_start)
    return checked(review, in_order(review, decisions))


def _same_rows(other: Review, review: Review) -> Ints:
    """For each record of `other`, its row in `review`, which holds the same ones in any order."""
    theirs, ours = title_keys(other), title_keys(review)
    if theirs == ours:
        return np.arange(len(review))
    if sorted(theirs) != sorted(ours):
        raise ScreensimError(
            f"{other.origin} is of other records: it has {len(other):,} to this review's"
            f" {len(review):,}, and they share {len(set(theirs) & set(ours)):,} titles."
        )

    def by_text(one: Review, keys: list[str]) -> list[int]:
        return sorted(range(len(one)), key=lambda i: (keys[i], one.abstracts[i], one.labels[i]))

    rows = np.empty(len(review), np.int64)
    rows[by_text(other, theirs)] = by_text(review, ours)
    return rows
