"""Telling a review from its near copies, such as the same file with a label corrected."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from screensim.simulator.review import Review

_SHARE_OF_RELEVANT = 0.1  # So many records may differ in a copy, and two in any case.


def record_marks(review: Review) -> pa.Table:
    """A hash of each of the file's titles, and its label."""
    read = review.unmerged or review
    texts = (title or text for title, text in zip(read.titles, read.abstracts, strict=True))
    titles = [zlib.crc32(text.encode(errors="replace")) for text in texts]
    return pa.table({"title": np.array(titles, np.int64), "label": read.labels})


def are_copies(first: pa.Table, second: pa.Table) -> bool:
    ours, theirs = (2 * t["title"].to_numpy() + t["label"].to_numpy() for t in (first, second))
    n_differing = max(len(np.setdiff1d(ours, theirs)), len(np.setdiff1d(theirs, ours)))
    return n_differing <= _slack(first)


def _slack(marks: pa.Table) -> float:
    return float(max(2, _SHARE_OF_RELEVANT * marks["label"].to_numpy().sum()))


def originals(marks: Mapping[str, pa.Table]) -> dict[str, str]:
    """For each review that nearly repeats an earlier one, that one."""
    holders: dict[int, list[str]] = defaultdict(list)
    found, slack = {}, dict[str, float]()
    for key, table in marks.items():
        relevant = dict.fromkeys(table["title"].to_numpy()[table["label"].to_numpy() == 1].tolist())
        # A copy lacks few of a review's relevant records, which rules out most rivals at once.
        shared = Counter(other for title in relevant for other in holders[title])
        rivals = [other for other, n in shared.items() if len(relevant) - n <= slack[other]]
        if original := next((r for r in rivals if are_copies(marks[r], table)), None):
            found[key] = original
        else:
            slack[key] = _slack(table)
            for title in relevant:
                holders[title].append(key)
    return found
