"""A random sample that a reviewer has screened apart from the ranking."""

from pathlib import Path

import numpy as np

from screensim.arrays import Ints, Labels
from screensim.errors import ScreensimError
from screensim.simulator.reading.duplicates import title_keys
from screensim.simulator.reading.labels import read_labels
from screensim.simulator.reading.load import load_review
from screensim.simulator.reading.messages import naming
from screensim.simulator.reading.options import ReadOptions
from screensim.simulator.reading.sources import ENDINGS
from screensim.simulator.review import Review
from screensim.strategies.stopping.context import Sample


def read_sample(review: Review, name: str) -> Sample:
    """`name` is a column that holds the sample's decisions, or a file of its records."""
    as_read = review.unmerged or review
    if name not in as_read.table and Path(name).suffix.lower() in ENDINGS:
        by_row = _labels_from_file(as_read, load_review(name))
    else:
        with naming(review.origin):
            by_row = read_labels(as_read.table, ReadOptions(label=name), [])[0]
    labels = np.full(len(review), -1, np.int8)
    np.maximum.at(labels, review.row_records, by_row)
    records = np.flatnonzero(labels >= 0)
    if 0 not in labels or len(records) == len(review):
        raise ScreensimError(
            f"{review.origin}: sample={name} must give each sampled record its decision, relevant "
            "or irrelevant, and leave the others blank. It cannot just mark the sampled records."
        )
    _require_independent(review, records, name)
    return Sample(records, labels[records])


def _labels_from_file(review: Review, sample: Review) -> Labels:
    if sample.n_unscreened:
        raise ScreensimError(
            f"{sample.origin}: {sample.n_unscreened:,} of the sample's records have no decision. "
            "Screen them all, or keep only those that you drew and screened."
        )
    rows: dict[str, list[int]] = {}
    for row, key in enumerate(title_keys(review)):
        rows.setdefault(key, []).append(row)
    labels = np.full(len(review), -1, np.int8)
    for k, key in enumerate(title_keys(sample)):
        if not (alike := rows.get(key)):
            raise ScreensimError(
                f"{sample.origin}: {sample.titles[k][:80]!r} is not in {review.origin}, or is in "
                "the sample more often than there."
            )
        row = next((row for row in alike if review.abstracts[row] == sample.abstracts[k]), alike[0])
        alike.remove(row)
        labels[row] = sample.labels[k]
    return labels


def _require_independent(review: Review, records: Ints, name: str) -> None:
    """An order that began with the sample has passed all of it, which would say stop at once."""
    from scipy.stats import hypergeom

    n_screened = len(review) - review.n_unscreened
    n_passed = int(np.count_nonzero(review.labels[records] >= 0))
    if hypergeom.sf(n_passed - 1, len(review), n_screened, len(records)) < 1e-4:
        raise ScreensimError(
            f"{review.origin}: the order holds {n_passed:,} of the {len(records):,} records of "
            f"sample={name}, where chance would give about "
            f"{len(records) * n_screened / len(review):,.0f}. Draw the sample from the whole "
            "review, and keep its decisions out of the tool that ranks."
        )
