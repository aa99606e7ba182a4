"""The reviews that word vectors are trained on, identified by their words alone."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from screensim.arrays import Ints
from screensim.simulator.features.cache import Arrays, cached_arrays, digest, path_digest
from screensim.simulator.features.tokens import Tokens, tokenise
from screensim.simulator.reading.options import ReadOptions
from screensim.simulator.review import Review


@dataclass(frozen=True)
class Sentences:
    """Some records' words. They are listed afresh on each pass, and never all in memory."""

    tokens: Tokens
    records: Ints

    def __iter__(self) -> Iterator[list[str]]:
        words, starts = np.array(self.tokens.words, object), self.tokens.starts
        for record in self.records:
            yield words[self.tokens.ids[starts[record] : starts[record + 1]]].tolist()


@dataclass(frozen=True, eq=False)
class Corpus:
    """Reviews, or their sources and the options to read those with.

    Only the set of distinct records counts: not names, labels, order or repeats.
    """

    reviews: Sequence[str | Review] = ()
    read: Mapping[str, Any] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.reviews)

    def census(self) -> tuple[str, int]:
        """A digest of the distinct records, and their number of words."""
        reviews = dict(map(self._identify, self.reviews))

        def count() -> Arrays:
            parts = [self._review_census(*review) for review in reviews.items()]
            marks, lengths = (np.concatenate([p[k] for p in parts]) for k in ("marks", "lengths"))
            marks, first = np.unique(marks, return_index=True)
            identity = np.frombuffer(hashlib.sha256(marks.tobytes()).digest(), np.uint8)
            return {"identity": identity, "n_words": lengths[first].sum(keepdims=True)}

        counted = cached_arrays("corpus", ["all", *reviews, version("screensim")], count)
        return counted["identity"].tobytes().hex(), int(counted["n_words"][0])

    def sentences(self) -> Sentences:
        """The distinct records, shuffled by their marks, since files may be sorted by label."""
        tokens = self._tokenise(self.reviews)
        return Sentences(tokens, np.unique(_marks(tokens), return_index=True)[1])

    def _identify(self, review: str | Review) -> tuple[str, str | Review]:
        # Every job of a sweep asks, and hashing a file is far quicker than reading it.
        if isinstance(review, str) and Path(review).exists() and self._reads_plainly():
            return path_digest(Path(review)), review
        review = self._load(review)
        return review.text_hash, review

    def _review_census(self, content: str, review: str | Review) -> Arrays:
        def count() -> Arrays:
            tokens = self._tokenise([review])
            return {"marks": _marks(tokens), "lengths": np.diff(tokens.starts)}

        return cached_arrays("corpus", [content, version("screensim")], count)

    def _reads_plainly(self) -> bool:
        return ReadOptions(**self.read) == ReadOptions()

    def _tokenise(self, sources: Sequence[str | Review]) -> Tokens:
        reviews = [self._load(source) for source in sources]
        titles = [title for review in reviews for title in review.titles]
        return tokenise(titles, [text for review in reviews for text in review.abstracts])

    def _load(self, review: str | Review) -> Review:
        from screensim.simulator.reading.load import load_review

        return review if isinstance(review, Review) else load_review(review, **self.read)


def _marks(tokens: Tokens) -> NDArray[np.uint64]:
    sentences = Sentences(tokens, np.arange(len(tokens)))
    return np.array([int(digest([" ".join(words)])[:16], 16) for words in sentences], np.uint64)
