"""Features of two made-up records, to try a learner on before any real ones are made."""

from functools import cache
from typing import Any

import numpy as np
from scipy import sparse

from screensim.simulator.features.combined import Combined
from screensim.simulator.features.embeddings import SentenceEmbeddings
from screensim.simulator.features.lsa import Lsa
from screensim.simulator.features.stems import StemsAndTopics
from screensim.simulator.features.terms import Tfidf, UniBi
from screensim.simulator.features.word2vec import Word2Vec
from screensim.simulator.features.words import Words
from screensim.strategies.plugins import overrides
from screensim.strategies.space import FeatureViews


def sample_views(extractor: Any) -> FeatureViews:
    """Sparse if the extractor's are known to be, and negative if they are known to be."""
    return _sample(*_traits(extractor))


def _traits(extractor: Any) -> tuple[bool, bool]:
    if overrides(extractor, "extract"):
        return False, False
    if isinstance(extractor, Combined):
        pairs = zip(extractor.parts, extractor.weights, strict=True)
        is_sparse, signed = np.any([_traits(part) for part, weight in pairs if weight], axis=0)
        return bool(is_sparse), bool(signed)
    if isinstance(extractor, StemsAndTopics):
        return True, extractor.topics > 0
    vectors = isinstance(extractor, Lsa | SentenceEmbeddings | Word2Vec)
    return isinstance(extractor, Tfidf | UniBi | Words), vectors


@cache
def _sample(is_sparse: bool, signed: bool) -> FeatureViews:
    matrix = np.diag([1, -1 if signed else 1]).astype(np.float32)
    return FeatureViews(sparse.csr_array(matrix) if is_sparse else matrix)
