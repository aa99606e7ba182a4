"""Where a replay begins, and whether the review allows one."""

import re

import numpy as np
import pandas as pd

from screensim.arrays import Floats32, Ints
from screensim.errors import ScreensimError, UnsuitableReview
from screensim.simulator.reading.messages import naming
from screensim.simulator.reading.order import marks
from screensim.simulator.reading.recorded import whole_order
from screensim.simulator.replay.protocol import Protocol, Start
from screensim.simulator.review import Review
from screensim.strategies.queries import Recorded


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
    if start.keywords is not None:
        return np.empty(0, np.int64)
    if isinstance(protocol.query, Recorded):
        screening = whole_order(review, protocol.query.column)
        return screening.order[: screening.n_start]
    return _draw(review, start, rng)


def chosen_records(review: Review, protocol: Protocol) -> list[Ints]:
    """What the protocol reads of the review beside its texts and labels."""
    chosen = [] if protocol.start.column is None else [_marked_rows(review, protocol.start.column)]
    if isinstance(protocol.query, Recorded):
        screening = whole_order(review, protocol.query.column)
        chosen += [screening.order, screening.order[: screening.n_start]]
    return chosen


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
    """Every record, in the order that `query=recorded` follows."""
    return whole_order(review, column).order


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
    with naming(review.origin):
        marked = marks((review.unmerged or review).table, column)
        if not marked.any():
            raise ScreensimError(f"column {column!r} marks no start record.")
    return np.unique(review.row_records[marked])
