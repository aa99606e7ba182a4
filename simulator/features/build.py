"""From a review and an extractor to the matrices that learners work on."""

from collections.abc import Sequence
from typing import Any

import joblib
from scipy import sparse

from screensim.simulator.features.base import Extractor, extract_matrix
from screensim.simulator.features.corpus import Corpus
from screensim.simulator.review import Review
from screensim.strategies.space import FeatureViews

Reviews = Corpus | Sequence[str | Review]


def build_views(extractor: Any, review: Review, corpus: Reviews = ()) -> FeatureViews:
    """The review's features. `corpus` is the study's reviews, for word vectors to learn from."""
    parts: Sequence[Any] = [extractor]
    if isinstance(extractor, Extractor):
        parts = extractor.prepared(_as_corpus(corpus or [review]), review).views()
    return FeatureViews(*(extract_matrix(part, review.titles, review.abstracts) for part in parts))


def describe_features(extractor: Any, corpus: Reviews = ()) -> str:
    """Which vectors, model or file the features come from; "" if the review alone fixes them.

    It raises if they cannot be had, so it also serves as a check before a study starts.
    """
    if not isinstance(extractor, Extractor):
        return ""
    return extractor.prepared(_as_corpus(corpus), None).describe()


def matrix_digest(views: FeatureViews) -> str:
    """Identifies the features by their values."""
    arrays = [(m.data, m.indices, m.indptr) if sparse.issparse(m) else m for m in views.matrices]
    return str(joblib.hash(arrays))


def uses_corpus(extractor: Any) -> bool:
    """Whether the features depend on which other reviews are in the study."""
    return isinstance(extractor, Extractor) and extractor.needs_corpus()


def _as_corpus(reviews: Reviews) -> Corpus:
    return reviews if isinstance(reviews, Corpus) else Corpus(reviews)
