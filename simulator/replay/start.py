"""Where a replay begins, and whether the review allows one."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from screensim.arrays import Floats32, Ints
from screensim.errors import ScreensimError, UnsuitableReview
from screensim.simulator.reading.messages import naming
from screensim.simulator.reading.order import marks
from screensim.simulator.reading.recorded import whole_order
from screensim.simulator.reading.scores import column_scores
from screensim.simulator.replay.protocol import MAX_SEED, Protocol, Start
from screensim.simulator.review import Review
from screensim.strategies.queries import Recorded


def check_review(review: Review, protocol: Protocol) -> None:
    """Raise unless `review` can be replayed. `UnsuitableReview` means that it is sound."""
    review.require_finished("a replay", instead="`screensim stop` or `rate`")
    if isinstance(protocol.query, Recorded):
        recorded_order(review, protocol.query.column)
        if clash := [key for key in protocol.designs if key.startswith("start.")]:
            raise ScreensimError(f"query=recorded fixes the order, so it takes no {clash[0]}.")
    if protocol.start.scores is not None:
        column_scores(review, protocol.start.scores)
    if protocol.start.keywords is not None:
        keyword_priorities(review, protocol.start.keywords)
    first = start_records(review, protocol, np.random.default_rng(0))
    if review.labels[first].sum() == review.n_relevant:
        raise UnsuitableReview(
            f"{review.origin}: no relevant record is left to find after the start "
            f"(the review has {review.n_relevant})."
        )


def replay_seeds(review: Review, start: Start, seeds: Iterable[int]) -> tuple[int, ...]:
    """With `each_relevant`, seed s is R replays from s·R on: one for each relevant record."""
    width = review.n_relevant if start.each_relevant else 1
    own = tuple(seed * width + place for seed in seeds for place in range(width))
    if max(own, default=0) > MAX_SEED:
        raise ScreensimError(
            f"{review.origin}: with start.each_relevant, seed must be below {MAX_SEED // width}."
        )
    return own


def start_records(
    review: Review, protocol: Protocol, rng: np.random.Generator, place: int = 0
) -> Ints:
    """The records whose labels are known beforehand. `each_relevant` takes the one at `place`."""
    start = protocol.start.settled()
    if start.records is not None:
        if outside := [row for row in start.records if not 0 <= row < review.n_rows]:
            raise ScreensimError(
                f"{review.origin}: start.records names row {outside[0]}, but the rows are "
                f"0 to {review.n_rows - 1}."
            )
        return _among(review, np.array(review.records_at(start.records), np.int64))
    if start.column is not None:
        return _marked_rows(review, start.column)
    if start.keywords is not None:
        return np.empty(0, np.int64)
    if isinstance(protocol.query, Recorded):
        screening = whole_order(review, protocol.query.column)
        return screening.order[: screening.n_start]
    drawn = _draw(review, start, rng)
    if start.each_relevant:
        drawn[0] = np.flatnonzero(review.labels == 1)[place]
    return drawn


def chosen_records(review: Review, protocol: Protocol) -> list[Ints]:
    """What the protocol reads of the review beside its texts and labels."""
    chosen = [] if protocol.start.column is None else [_marked_rows(review, protocol.start.column)]
    if protocol.start.scores is not None:
        chosen += [np.unique(column_scores(review, protocol.start.scores), return_inverse=True)[1]]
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
        (1, "relevant", start.relevant or 0),
        (0, "irrelevant", start.irrelevant or 0),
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
    return _among(review, np.unique(review.row_records[marked]))


def _among(review: Review, records: Ints) -> Ints:
    """Without those that went to an earlier review, which is learned from anyway."""
    return records[records < len(review)]
