"""Where a replay begins, and whether the review allows one."""

import re

import numpy as np
import pandas as pd

from screensim.arrays import Floats32, Ints
from screensim.errors import ScreensimError, UnsuitableReview
from screensim.simulator.reading.columns import find_column
from screensim.simulator.replay.protocol import Protocol, Start
from screensim.simulator.review import Review
from screensim.strategies.queries import Recorded

_MARKED = ("1", "1.0", "yes", "true", "x")
_UNMARKED = ("", "0", "0.0", "no", "false")


def check_review(review: Review, protocol: Protocol) -> None:
    """Raise unless `review` can be replayed. `UnsuitableReview` means that it is sound."""
    review.require_finished("a replay", instead="`screensim stop` or `rate`")
    if isinstance(protocol.query, Recorded):
        recorded_order(review, protocol.query.column)
    if protocol.start.keywords is not None:
        keyword_priorities(review, protocol.start.keywords)
    first = start_records(review, protocol, np.random.default_rng(0))
    if review.labels[first].sum() == review.n_relevant:
        raise UnsuitableReview(
            f"{review.origin}: no relevant record is left to find after the start "
            f"(the review has {review.n_relevant})."
        )


def start_records(review: Review, protocol: Protocol, rng: np.random.Generator) -> Ints:
    """The rows whose labels are known beforehand."""
    start = protocol.start
    if start.records is not None:
        if outside := [row for row in start.records if not 0 <= row < review.n_rows]:
            raise ScreensimError(
                f"{review.origin}: start.records names row {outside[0]}, but the rows are "
                f"0 to {review.n_rows - 1}."
            )
        return np.array(review.records_at(start.records), np.int64)
    if start.column is not None:
        return _marked_rows(review, start.column)
    if start.keywords is not None or isinstance(protocol.query, Recorded):
        return np.empty(0, np.int64)
    return _draw(review, start, rng)


def keyword_priorities(review: Review, keywords: str) -> Floats32:
    """How well each record matches: each word found counts, and the rarer the more."""
    texts = pd.Series(review.titles, dtype="string") + " " + review.abstracts
    priorities = np.zeros(len(review), np.float32)
    for word in sorted(set(re.findall(r"\w+", keywords.lower()))):
        pattern = rf"(?:^|[^0-9a-z]){word}"  # The start of a word, so "statin" finds "statins".
        found = texts.str.contains(pattern, case=False).to_numpy(bool)
        priorities[found] += np.log1p(len(review) / max(found.sum(), 1))
    if not priorities.any():
        raise UnsuitableReview(f"{review.origin}: no record holds any of {keywords!r}.")
    return priorities


def recorded_order(review: Review, column: str | None) -> Ints:
    """The screened rows in the order of screening: by `column`, or as the file lists them."""
    rows = np.flatnonzero(review.labels >= 0)
    if column is None:
        labels = review.labels[rows]
        if np.count_nonzero(np.diff(labels)) == 1 and np.bincount(labels).min() > 1:
            raise ScreensimError(
                f"{review.origin}: the rows are sorted by label, so they are not in screening "
                "order. Name the column that holds the order."
            )
        return rows
    texts = _column(review, column).iloc[rows]
    keys = pd.to_numeric(texts, errors="coerce")
    if keys.isna().all():
        keys = pd.to_datetime(texts, errors="coerce", format="ISO8601", utc=True)
    if keys.isna().any():
        row = rows[keys.isna().argmax()]
        raise ScreensimError(
            f"{review.origin}: column {column!r} must give every screened record a number or an "
            f"ISO time, but row {row} has {texts[keys.isna()].iloc[0]!r}."
        )
    # A fixed shuffle orders ties, since the file's own order may follow the labels.
    shuffle = np.random.default_rng(0).permutation(len(rows))
    return rows[np.lexsort((shuffle, keys.rank().to_numpy()))]


def _draw(review: Review, start: Start, rng: np.random.Generator) -> Ints:
    drawn = []
    for label, name, wanted in (
        (1, "relevant", start.relevant),
        (0, "irrelevant", start.irrelevant),
    ):
        rows = np.flatnonzero(review.labels == label)
        if len(rows) < wanted:
            raise UnsuitableReview(
                f"{review.origin}: the start needs {wanted} {name} records, and there are only "
                f"{len(rows)}."
            )
        drawn.append(rng.choice(rows, wanted, replace=False))
    return np.concatenate(drawn)


def _marked_rows(review: Review, column: str) -> Ints:
    marks = _column(review, column).str.lower()
    unclear = np.flatnonzero(~marks.isin(_MARKED + _UNMARKED))
    if len(unclear):
        raise ScreensimError(
            f"{review.origin}: row {unclear[0]} of column {column!r} has "
            f"{marks.iloc[unclear[0]]!r}. Mark start records with 1, and the others 0 or blank."
        )
    if not marks.isin(_MARKED).any():
        raise ScreensimError(f"{review.origin}: column {column!r} marks no start record.")
    return np.flatnonzero(marks.isin(_MARKED))


def _column(review: Review, column: str) -> pd.Series:
    try:
        column = find_column(review.table, column)
    except ScreensimError as error:
        raise ScreensimError(f"{review.origin}: {error}") from None
    return review.table[column].astype("string").fillna("").str.strip()
