"""The paper's word2vec features: the mean of a record's word vectors, z-scored."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from screensim.arrays import Floats32
from screensim.errors import ScreensimError, UnsuitableReview
from screensim.simulator.features.base import Extractor, Texts, existing_file
from screensim.simulator.features.cache import path_digest
from screensim.simulator.features.corpus import Corpus
from screensim.simulator.features.terms import UniBi
from screensim.simulator.features.tokens import Tokens, count_words, tokenise
from screensim.simulator.features.word_vectors import (
    WordVectors,
    check_corpus,
    check_gensim,
    read_vectors,
    trained_vectors,
    training_settings,
)
from screensim.simulator.reading.sources import find_reviews
from screensim.simulator.review import Review

_AXES = {"row": 1, "col": 0}
_LEAST_KNOWN_SHARE = 0.25  # Below this, the vectors are of another language or not of words.


@dataclass(frozen=True)
class Word2Vec(Extractor):
    """The mean of a record's word vectors, z-scored and rounded to 2 decimals.

    Training is gensim's CBOW with the paper's 500 dimensions, context of 5 and minimum count of
    15, on one core with a fixed seed. It passes over 20 million words, in 5 to 40 epochs, and
    refuses under 25,000 words. The vectors depend only on the set of distinct records. A review
    is left out if they know under a quarter of its words.

    Parameters
    ----------
    norm : {"row", "col"}, default="row"
        Whether to z-score within each row or down each column.
    corpus : path, Review or list of them, optional
        The reviews to train on, which need no labels. By default they are those named when the
        study was created.
    vectors : path, optional
        A file in word2vec's format, in place of training: binary if it ends in .bin or .bin.gz, and
        otherwise text. Words match in any case.
    """

    norm: str = "row"
    corpus: Any = None
    vectors: str | Path | None = None

    def __post_init__(self) -> None:
        if self.norm not in _AXES:
            raise ScreensimError(f"features.norm must be row or col, not {self.norm!r}.")
        if self.corpus is not None and self.vectors is not None:
            raise ScreensimError("Set features.corpus or features.vectors, not both.")

    def extract(self, titles: Texts, abstracts: Texts) -> Floats32:
        means = mean_vectors(tokenise(titles, abstracts), self.word_vectors())
        return z_scores(means, self.norm)

    def word_vectors(self) -> WordVectors:
        check_gensim()
        if self.vectors is None:
            return trained_vectors(self._corpus())
        return read_vectors(existing_file("features.vectors", self.vectors))

    def describe(self) -> str:
        check_gensim()  # A study asks for this before any work starts.
        if self.vectors is not None:
            path = existing_file("features.vectors", self.vectors)
            return f"word vectors from {path.name} (sha256 {path_digest(path)[:12]})"
        identity, n_words = check_corpus(self._corpus())
        epochs = training_settings(n_words)["epochs"]
        return f"word2vec trained on {n_words:,} words for {epochs} epochs (corpus {identity[:12]})"

    def needs_corpus(self) -> bool:
        return self.corpus is None and self.vectors is None

    def prepared(self, corpus: Corpus, review: Review | None) -> Self:
        return replace(self, corpus=corpus) if self.needs_corpus() else self

    def _corpus(self) -> Corpus:
        if self.corpus is None or isinstance(self.corpus, Corpus):
            return self.corpus or Corpus()
        reviews: list[str | Review] = []
        for one in self.corpus if isinstance(self.corpus, list | tuple) else [self.corpus]:
            reviews += [one] if isinstance(one, Review) else find_reviews(one)
        return Corpus(reviews)


@dataclass(frozen=True)
class RelRankWord2Vec(Word2Vec):
    """RelRank's two matrices: word2vec and UniBi."""

    def views(self) -> tuple[Extractor, ...]:
        return self, UniBi()


def similar_words(
    word: str, corpus: Any = None, vectors: str | Path | None = None, count: int = 10
) -> list[tuple[str, float]]:
    """The nearest words and their cosines, by the vectors of a corpus or a file.

    Parameters
    ----------
    word : str
        The word to look up.
    corpus : path, Review or list of them, optional
        The reviews to train word vectors on.
    vectors : path, optional
        A file of word vectors, in place of a corpus.
    count : int, default=10
        How many words to return.

    Returns
    -------
    list of (str, float)
        The words and their cosines, nearest first.
    """
    return Word2Vec(corpus=corpus, vectors=vectors).word_vectors().similar(word, count)


def mean_vectors(tokens: Tokens, vectors: WordVectors) -> Floats32:
    """Unknown words are skipped, and a record with no known word is zero."""
    rows = np.array([vectors.rows.get(word, -1) for word in tokens.words], np.int64)
    known = np.flatnonzero(rows >= 0)
    known = known[np.argsort(rows[known])]  # Sums then run in one order, whatever the file's.
    counts = count_words(tokens)[:, known].sorted_indices()
    n_known = counts.sum(axis=1)
    if n_known.sum() < _LEAST_KNOWN_SHARE * len(tokens.ids):
        raise UnsuitableReview(
            f"The word vectors know only {n_known.sum() / len(tokens.ids):.0%} of this review's "
            "words. Use vectors of its language and field, or features=lsa."
        )
    return counts @ vectors.vectors[rows[known]] / np.maximum(n_known, 1)[:, np.newaxis]


def z_scores(vectors: Floats32, norm: str) -> Floats32:
    """Standardise each row or each column, and round to 2 decimals as the paper does."""
    axis = _AXES[norm]
    scores = vectors - vectors.mean(axis, np.float64, keepdims=True)
    deviations = scores.std(axis, keepdims=True)
    scores /= np.where(deviations > 0, deviations, 1)
    return scores.round(2, out=scores).astype(np.float32)
