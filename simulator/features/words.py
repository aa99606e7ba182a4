"""The features of most published simulation studies."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from screensim.simulator.features.base import Extractor, Texts, check_switches
from screensim.simulator.features.terms import Tfidf
from screensim.simulator.features.tokens import count_words, tokenise


@dataclass(frozen=True)
class Words(Extractor):
    """TF-IDF of single words, as scikit-learn's `TfidfVectorizer` makes it.

    Parameters
    ----------
    drop_stop_words : bool, default=True
        Whether to leave out scikit-learn's English stop words.
    """

    drop_stop_words: bool = True

    cached = True

    def __post_init__(self) -> None:
        check_switches(drop_stop_words=self.drop_stop_words)

    def extract(self, titles: Texts, abstracts: Texts) -> sparse.csr_array:
        tokens = tokenise(titles, abstracts)
        counts = count_words(tokens)
        if self.drop_stop_words:
            from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

            counts = counts[:, np.flatnonzero([w not in ENGLISH_STOP_WORDS for w in tokens.words])]
        return Tfidf(sublinear=False, max_df=1).weigh(counts)
