"""Latent semantic analysis: dense vectors that one review is enough for."""

from dataclasses import dataclass

import numpy as np

from screensim.arrays import Floats32
from screensim.errors import ScreensimError
from screensim.simulator.features.base import Extractor, Texts, unit_vectors
from screensim.simulator.features.terms import Tfidf, UniBi

_FIRST_AXIS_STRETCH = 3


@dataclass(frozen=True)
class Lsa(Extractor):
    """The TF-IDF of words, projected on its leading singular vectors, at unit length.

    Parameters
    ----------
    dimensions : int, default=100
        How many singular vectors to keep.
    """

    dimensions: int = 100

    cached = True

    def __post_init__(self) -> None:
        if not isinstance(self.dimensions, int) or self.dimensions < 1:
            raise ScreensimError(
                f"features.dimensions must be a whole number above 0, not {self.dimensions!r}."
            )

    def extract(self, titles: Texts, abstracts: Texts) -> Floats32:
        from sklearn.utils.extmath import randomized_svd
        from threadpoolctl import threadpool_limits

        weights = Tfidf(pairs=False, min_df=2).extract(titles, abstracts)
        weights = weights[:, np.flatnonzero(np.bincount(weights.indices))]
        if not weights.nnz:
            return np.zeros((len(titles), 1), np.float32)
        with threadpool_limits(1):  # BLAS rounds differently on each number of threads.
            axes = randomized_svd(weights, min(self.dimensions, *weights.shape), random_state=0)[2]
        return unit_vectors(weights @ axes.T)


@dataclass(frozen=True)
class RelRankLsa(Lsa):
    """RelRank's two matrices, with LSA in the place of word2vec.

    Parameters
    ----------
    dimensions : int, default=100
        How many singular vectors to keep.
    """

    def extract(self, titles: Texts, abstracts: Texts) -> Floats32:
        # Method 21 has no intercept. It accepts most relevant records only if all vectors share
        # a strong direction, as mean word vectors do. In LSA, that direction is the first axis.
        vectors = super().extract(titles, abstracts)
        vectors[:, 0] *= _FIRST_AXIS_STRETCH
        return unit_vectors(vectors)

    def views(self) -> tuple[Extractor, ...]:
        return self, UniBi()
