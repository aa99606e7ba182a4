"""Features that count words and adjacent word pairs."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from screensim.errors import ScreensimError
from screensim.simulator.features.base import Extractor, Texts, check_switches
from screensim.simulator.features.tokens import count_terms, count_words, tokenise


@dataclass(frozen=True)
class UniBi(Extractor):
    """Raw counts of words and pairs, with no weighting or scaling."""

    cached = True

    def extract(self, titles: Texts, abstracts: Texts) -> sparse.csr_array:
        return count_terms(tokenise(titles, abstracts))


@dataclass(frozen=True)
class Tfidf(Extractor):
    """TF-IDF rows of unit length. The defaults are those of ASReview's elas_u4."""

    pairs: bool = True
    sublinear: bool = True
    min_df: int = 1  # A term must be in at least this many records,
    max_df: float = 0.95  # and in at most this share of them.

    cached = True

    def __post_init__(self) -> None:
        check_switches(pairs=self.pairs, sublinear=self.sublinear)
        if self.min_df < 1:
            raise ScreensimError(f"features.min_df must be at least 1, not {self.min_df}.")
        if not 0 < self.max_df <= 1:
            raise ScreensimError(f"features.max_df must be in (0, 1], not {self.max_df}.")

    def extract(self, titles: Texts, abstracts: Texts) -> sparse.csr_array:
        count = count_terms if self.pairs else count_words
        return self.weigh(count(tokenise(titles, abstracts)))

    def weigh(self, counts: sparse.csr_array, idf_power: float = 1) -> sparse.csr_array:
        """Turn counts into TF-IDF, in place. A term that is left out keeps an empty column."""
        n_records = counts.shape[0]
        frequencies = np.bincount(counts.indices, minlength=counts.shape[1])
        idf = (np.log((1 + n_records) / (1 + frequencies)) + 1) ** idf_power
        idf[(frequencies < self.min_df) | (frequencies > self.max_df * n_records)] = 0
        if self.sublinear:
            np.log(counts.data, out=counts.data)
            counts.data += 1
        counts.data *= idf.astype(np.float32)[counts.indices]
        counts.eliminate_zeros()
        return unit_rows(counts)


def unit_rows(rows: sparse.csr_array) -> sparse.csr_array:
    """Scale each row to length 1, in place. There must be no stored zeros."""
    lengths = np.diff(rows.indptr)
    filled = lengths > 0
    norms = np.sqrt(np.add.reduceat(np.square(rows.data), rows.indptr[:-1][filled]))
    rows.data /= np.repeat(norms, lengths[filled])
    return rows
