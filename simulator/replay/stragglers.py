"""The relevant records that come late in replay after replay. Hindsight: it reads every label."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from screensim.arrays import Flags, Floats, Ints32
from screensim.simulator.review import Review
from screensim.strategies.detectors import inverse_norms, oddity
from screensim.strategies.gram import add_rows
from screensim.strategies.space import FeatureViews

_TAIL = 0.1  # Only the last tenth of the relevant records can be late.
_GAP = 0.05  # A wait of this share of the review makes what follows it late.
_SHORT_ABSTRACT = 50  # Words.


def straggler_columns(oddities: Oddities, orders: Sequence[Ints32]) -> dict[str, Any]:
    """The records that are late in at least half of the orders that find every relevant record."""
    review = oddities.review
    relevant = np.flatnonzero(review.labels == 1)
    whole = [order for order in orders if review.labels[order].sum() == len(relevant)]
    if not whole or len(relevant) < 2:
        return {}
    positions = np.array([_positions(order, len(review))[relevant] for order in whole])
    ranks = positions.argsort(axis=1).argsort(axis=1).astype(np.int32)
    waits = np.diff(np.sort(positions, axis=1), prepend=np.int32(0))
    in_tail = np.arange(len(relevant)) >= len(relevant) - np.ceil(_TAIL * len(relevant))
    late = np.logical_or.accumulate(in_tail & (waits >= _GAP * len(review)), axis=1)
    late_share = np.take_along_axis(late, ranks, axis=1).mean(axis=0)
    straggles = late_share >= 0.5
    if not straggles.any() or straggles.all():
        return {}
    medians = np.median(positions, axis=0)
    chosen = np.flatnonzero(straggles)[medians[straggles].argsort(kind="stable")]
    records, each = relevant[chosen], np.ones(len(chosen))
    return {
        "record": review.rows[records],
        "title": [review.titles[record] for record in records],
        "median_position": medians[chosen],
        "late_share": late_share[chosen],
        "extra_screened": np.take_along_axis(waits, ranks, axis=1).mean(axis=0)[chosen],
        "oddity": [oddities.of(record) for record in records],
        "screened_at_100": each * positions.max(axis=1).mean() / len(review),
        "screened_at_100_without": each * positions[:, ~straggles].max(axis=1).mean() / len(review),
    }


def _positions(order: Ints32, n_records: int) -> Ints32:
    positions = np.zeros(n_records, np.int32)
    positions[order] = np.arange(1, len(order) + 1)
    return positions


@dataclass
class Oddities:
    """What may make a record late. Setups that have the same features can share one."""

    review: Review
    views: FeatureViews

    def of(self, record: int) -> str:
        review, (is_far, is_unlike, excluded_titles) = self.review, self._measures
        n_words, title = len(review.abstracts[record].split()), review.titles[record].lower()
        signs = {
            "no abstract": n_words == 0,
            f"abstract of only {n_words} words": 0 < n_words < _SHORT_ABSTRACT,
            "among the tenth of records furthest from the rest": is_far[record],
            "less like the other relevant records than most irrelevant ones are": is_unlike[record],
            "an irrelevant record has the same title": bool(title) and title in excluded_titles,
        }
        return "; ".join(sign for sign, holds in signs.items() if holds) or "nothing evident"

    @cached_property
    def _measures(self) -> tuple[Flags, Flags, set[str]]:
        review, distance = self.review, oddity(self.views, "distance")
        kinship = _likeness_to_other_relevant(review, self.views)
        return (
            distance > np.quantile(distance, 0.9),
            kinship < np.median(kinship[review.labels == 0]),
            {t.lower() for t, y in zip(review.titles, review.labels, strict=True) if not y},
        )


def _likeness_to_other_relevant(review: Review, views: FeatureViews) -> Floats:
    """Each record's mean cosine with the relevant records, itself aside."""
    space, is_relevant = views.space(), review.labels == 1
    relevant = np.flatnonzero(is_relevant).astype(np.int32)
    scale = inverse_norms(space)
    total = np.zeros(len(review), np.float32)
    add_rows(space, relevant, scale[relevant], total)
    own = is_relevant & (space.diagonal > 0)
    return (total * scale - own) / (len(relevant) - is_relevant)
