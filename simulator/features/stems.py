"""The default method's features: word stems, the title apart, and the review's main topics."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from Stemmer import Stemmer

from screensim.arrays import Floats32
from screensim.errors import ScreensimError
from screensim.simulator.features.base import Extractor, Texts, unit_vectors
from screensim.simulator.features.terms import Tfidf
from screensim.simulator.features.tokens import character_pairs, count_pairs, count_words, tokenise

_TOPIC_EMPHASIS = 1.5  # The broad topics place the records that share few terms with any seen.


@dataclass(frozen=True)
class StemsAndTopics(Extractor):
    """Three blocks of unit rows. Each weight is that block's share of a dot product.

    Parameters
    ----------
    text : float, default=0.65
        The weight of the TF-IDF of Snowball's English stems and their pairs, with the square root
        of the IDF.
    title : float, default=0.15
        The weight of the TF-IDF of the title's stems.
    topics : float, default=0.2
        The weight of the leading principal components of the stems' TF-IDF, each multiplied by its
        singular value to the power 1.5.
    dimensions : int, default=30
        The number of those components.

    Notes
    -----
    Chinese, Japanese, Thai, Lao, Khmer and Burmese have no spaces, so their words are taken to
    be overlapping pairs of characters. That applies to a title or abstract that is at least a
    fifth in such a script, in a review with two or more such records.
    """

    text: float = 0.65
    title: float = 0.15
    topics: float = 0.2
    dimensions: int = 30

    cached = True

    def __post_init__(self) -> None:
        weights = (self.text, self.title, self.topics)
        if not (all(0 <= weight < math.inf for weight in weights) and any(weights)):
            raise ScreensimError(
                "features.text, .title and .topics must be numbers from 0 up, and not all 0."
            )
        if not isinstance(self.dimensions, int) or self.dimensions < 1:
            raise ScreensimError("features.dimensions must be a whole number above 0.")

    def extract(self, titles: Texts, abstracts: Texts) -> sparse.csr_array:
        stems = tokenise(*character_pairs(titles, abstracts)).mapped(Stemmer("english", 0).stemWord)
        words = count_words(stems)
        terms = sparse.hstack([words, count_pairs(stems)], format="csr")
        blocks = [
            (self.text, Tfidf().weigh(terms, idf_power=0.5)),
            (self.title, Tfidf().weigh(count_words(stems.titles()))),
            (self.topics, sparse.csr_array(main_topics(Tfidf().weigh(words), self.dimensions))),
        ]
        for weight, block in blocks:
            block.data *= math.sqrt(weight)
        return sparse.hstack([block for weight, block in blocks if weight], format="csr")


def main_topics(rows: sparse.csr_array, dimensions: int) -> Floats32:
    """Unit vectors of the leading principal components, the stronger ones weighing more."""
    from sklearn.decomposition import PCA
    from threadpoolctl import threadpool_limits

    rows = rows[:, np.bincount(rows.indices, minlength=rows.shape[1]) > 1].astype(np.float64)
    dimensions = min(dimensions, min(rows.shape) - 1)
    if dimensions < 1 or not (rows[1:] != rows[:-1]).nnz:
        return np.zeros((rows.shape[0], 1), np.float32)
    with threadpool_limits(1):  # BLAS rounds differently on each number of threads.
        model = PCA(dimensions, svd_solver="arpack", tol=1e-3, random_state=0).fit(rows)
        return unit_vectors(model.transform(rows) * model.singular_values_**_TOPIC_EMPHASIS)
