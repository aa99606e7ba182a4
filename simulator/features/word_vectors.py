"""Word vectors: trained with gensim, or read from a file in word2vec's format."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from itertools import pairwise
from pathlib import Path

import numpy as np

from screensim.arrays import Floats32
from screensim.errors import ScreensimError
from screensim.simulator.features.cache import Arrays, cached_arrays, path_digest
from screensim.simulator.features.corpus import Corpus
from screensim.simulator.features.tokens import Tokens

# One worker, because the order in which several update the vectors differs from run to run.
TRAINING = {"vector_size": 500, "window": 5, "min_count": 15, "epochs": 5, "seed": 1, "workers": 1}

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class WordVectors:
    """Row i of `vectors` belongs to `words[i]`."""

    words: list[str]
    vectors: Floats32

    @cached_property
    def rows(self) -> dict[str, int]:
        """The row of each word in lower case. Of `DNA` and `dna`, the first listed counts."""
        return {word.lower(): row for row, word in reversed(list(enumerate(self.words)))}

    def similar(self, word: str, count: int = 10) -> list[tuple[str, float]]:
        """The words nearest to `word`, with their cosines."""
        if word.lower() not in self.rows:
            raise ScreensimError(f"There is no vector for {word!r}: it is too rare, or not a word.")
        row = self.rows[word.lower()]
        norms = np.maximum(np.linalg.norm(self.vectors, axis=1), np.finfo(np.float32).eps)
        cosines = self.vectors @ self.vectors[row] / (norms * norms[row])
        nearest = [other for other in np.argsort(-cosines)[: count + 1] if other != row]
        return [(self.words[other], float(cosines[other])) for other in nearest[:count]]


def trained_vectors(corpus: Corpus) -> WordVectors:
    """Vectors trained on the corpus, once."""
    identity, n_words = corpus.census()

    def train() -> Arrays:
        log.warning(f"Training word vectors on {n_words:,} words. They are kept for later runs.")
        return _pack(train_vectors(corpus.tokens()))

    return _unpack(cached_arrays("words", [identity, repr(TRAINING), version("gensim")], train))


def train_vectors(tokens: Tokens, **settings: int) -> WordVectors:
    from gensim.models import Word2Vec

    logging.getLogger("gensim").setLevel(logging.WARNING)
    trained = Word2Vec(_Sentences(tokens), **(TRAINING | settings)).wv
    return WordVectors(trained.index_to_key, trained.vectors)


def _pack(vectors: WordVectors) -> Arrays:
    words = np.frombuffer(" ".join(vectors.words).encode(), np.uint8)
    return {"words": words, "vectors": vectors.vectors}


def _unpack(arrays: Arrays) -> WordVectors:
    return WordVectors(arrays["words"].tobytes().decode().split(" "), arrays["vectors"])


@dataclass(frozen=True)
class _Sentences:
    """Each record's words, made afresh for each epoch so that they are never all in memory."""

    tokens: Tokens

    def __iter__(self) -> Iterator[list[str]]:
        words = np.array(self.tokens.words, object)
        for start, end in pairwise(self.tokens.starts):
            yield words[self.tokens.ids[start:end]].tolist()
