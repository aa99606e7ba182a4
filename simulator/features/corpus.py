"""The reviews that word vectors are trained on, identified by their text alone."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from screensim.simulator.features.cache import Arrays, cached_arrays, digest, path_digest
from screensim.simulator.features.tokens import Tokens, tokenise
from screensim.simulator.review import Review

Record = tuple[str, str]


@dataclass(frozen=True, eq=False)
class Corpus:
    """Reviews, or their sources and the options to read those with."""

    reviews: Sequence[str | Review] = ()
    read: Mapping[str, Any] = field(default_factory=dict)

    def census(self) -> tuple[str, int]:
        """A digest of the distinct records, and their number of words.

        Names, labels, order and repeats play no part, here or in `tokens`.
        """
        parts = [self._review_census(review) for review in self.reviews]
        marks, first = np.unique(np.concatenate([p["marks"] for p in parts]), return_index=True)
        n_words = np.concatenate([part["lengths"] for part in parts])[first].sum()
        return hashlib.sha256(marks.tobytes()).hexdigest(), int(n_words)

    def tokens(self) -> Tokens:
        """The distinct records, shuffled by their marks, since files may be sorted by label."""
        records = {record for review in self.reviews for record in self._records(review)}
        shuffled = sorted(records, key=_mark)
        return tokenise([title for title, _ in shuffled], [abstract for _, abstract in shuffled])

    def _review_census(self, review: str | Review) -> Arrays:
        def count() -> Arrays:
            records = self._records(review)
            tokens = tokenise([title for title, _ in records], [text for _, text in records])
            marks = np.array([_mark(record) for record in records], np.uint64)
            return {"marks": marks, "lengths": np.diff(tokens.starts)}

        # Every job of a sweep asks, and hashing a file is far quicker than reading it.
        if isinstance(review, Review):
            return cached_arrays("corpus", [review.text_hash], count)
        if not Path(review).exists():
            return count()
        key = [path_digest(Path(review)), repr(sorted(self.read.items())), version("screensim")]
        return cached_arrays("corpus", key, count)

    def _records(self, review: str | Review) -> list[Record]:
        if isinstance(review, str):
            from screensim.simulator.reading.load import load_review

            review = load_review(review, **self.read)
        return list(zip(review.titles, review.abstracts, strict=True))


def _mark(record: Record) -> int:
    return int(digest(record)[:16], 16)
