"""Word vectors: trained with gensim, or read from a file in word2vec's format."""

import logging
import zlib
from dataclasses import dataclass
from functools import cached_property, lru_cache
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from screensim.arrays import Floats32
from screensim.errors import ScreensimError
from screensim.simulator.features.base import check_matrix, unit_vectors
from screensim.simulator.features.cache import Arrays, cached_arrays, path_digest
from screensim.simulator.features.corpus import Corpus, Sentences

_PAPER_SETTINGS = {"vector_size": 500, "window": 5, "min_count": 15}
_WORDS_TO_TRAIN_ON = 20_000_000
_MOST_EPOCHS = 40
FEWEST_WORDS = 25_000  # Measured by benchmarks/word_vectors.py.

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
        directions = unit_vectors(self.vectors)
        cosines = directions @ directions[row]
        nearest = [other for other in np.argsort(-cosines)[: count + 1] if other != row]
        return [(self.words[other], float(cosines[other])) for other in nearest[:count]]


def check_gensim() -> None:
    if not find_spec("gensim"):
        raise ScreensimError(
            "Word vectors need gensim, which pip cannot install on this Python. In screensim's "
            "clone, run `python build_gensim.py`. features=lsa (for RelRank, features=relrank_lsa) "
            "needs no gensim."
        )


def training_settings(n_words: int) -> dict[str, int]:
    """The paper's settings. A small corpus gets more than its 5 epochs, or it yields noise."""
    epochs = min(max(round(_WORDS_TO_TRAIN_ON / max(n_words, 1)), 5), _MOST_EPOCHS)
    # One worker, because the order in which several update the vectors differs from run to run.
    return _PAPER_SETTINGS | {"epochs": epochs, "seed": 1, "workers": 1}


def check_corpus(corpus: Corpus) -> tuple[str, int]:
    """The corpus's census, if it is large enough to train on."""
    if not corpus:
        raise ScreensimError("Word vectors need a corpus of reviews, or a file of vectors.")
    identity, n_words = corpus.census()
    if n_words < FEWEST_WORDS:
        raise ScreensimError(
            f"Word vectors trained on {n_words:,} words would be mostly noise; they need at least "
            f"{FEWEST_WORDS:,}. Train them on more reviews (features.corpus=FOLDER or "
            "features.corpus=cohen), load them (features.vectors=FILE), or use features=lsa "
            "(for RelRank, features=relrank_lsa), which needs no corpus."
        )
    return identity, n_words


def trained_vectors(corpus: Corpus) -> WordVectors:
    """Vectors trained on the corpus, once."""
    identity, n_words = check_corpus(corpus)
    settings = training_settings(n_words)

    def train() -> Arrays:
        log.warning(f"Training word vectors on {n_words:,} words. They are kept for later runs.")
        trained = train_vectors(corpus.sentences(), settings)
        words = np.frombuffer(" ".join(trained.words).encode(), np.uint8)
        return {"words": words, "vectors": trained.vectors}

    arrays = cached_arrays("words", [identity, repr(settings), version("gensim")], train)
    return WordVectors(arrays["words"].tobytes().decode().split(" "), arrays["vectors"])


def train_vectors(sentences: Sentences, settings: dict[str, int]) -> WordVectors:
    from gensim.models import Word2Vec

    trained = Word2Vec(sentences, **settings).wv
    return WordVectors(trained.index_to_key, trained.vectors)


def read_vectors(path: Path) -> WordVectors:
    """A file in word2vec's format: binary if it ends in .bin or .bin.gz, else text."""
    return _read_vectors(path, path_digest(path))


@lru_cache(maxsize=1)
def _read_vectors(path: Path, _content: str) -> WordVectors:
    from gensim.models import KeyedVectors

    binary = path.name.lower().endswith((".bin", ".bin.gz"))
    try:
        read = KeyedVectors.load_word2vec_format(str(path.absolute()), binary=binary)
    except (ValueError, EOFError, OSError, MemoryError, zlib.error) as error:
        raise ScreensimError(
            f"{path} is not in word2vec's {'binary' if binary else 'text'} format ({error}). A "
            "binary file's name must end in .bin; gensim writes both with save_word2vec_format."
        ) from error
    words = list(read.key_to_index)  # Shorter than the file's header says, if words repeat.
    return WordVectors(words, check_matrix(read.vectors[: len(words)], len(words), str(path)))
