"""Several kinds of features side by side."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, Self

import numpy as np
from scipy import sparse

from screensim.arrays import Matrix
from screensim.errors import ScreensimError
from screensim.simulator.features.base import Extractor, Texts, extract_matrix
from screensim.simulator.features.corpus import Corpus
from screensim.simulator.review import Review


@dataclass(frozen=True)
class Combined(Extractor):
    """Two records' dot product is Σ weights[i] · (their dot product in parts[i])."""

    parts: Sequence[Any]
    weights: Sequence[float]

    def __post_init__(self) -> None:
        if not isinstance(self.parts, Sequence) or np.shape(self.weights) != (len(self.parts),):
            raise ScreensimError("features.parts and features.weights must be equally long lists.")
        valid = all(isinstance(weight, Real) and 0 <= weight < math.inf for weight in self.weights)
        if not valid or not any(self.weights):
            raise ScreensimError(
                f"features.weights must be numbers from 0 up, and not all 0: {self.weights}."
            )

    def extract(self, titles: Texts, abstracts: Texts) -> Matrix:
        blocks = [
            extract_matrix(part, titles, abstracts) * math.sqrt(weight)
            for part, weight in zip(self.parts, self.weights, strict=True)
            if weight
        ]
        if not any(map(sparse.issparse, blocks)):
            return np.hstack(blocks)
        return sparse.hstack([sparse.csr_array(block) for block in blocks], format="csr")

    def describe(self) -> str:
        return "; ".join(filter(None, (part.describe() for part in self._built_in_parts())))

    def needs_corpus(self) -> bool:
        return any(part.needs_corpus() for part in self._built_in_parts())

    def prepared(self, corpus: Corpus, review: Review | None) -> Self:
        parts = [p.prepared(corpus, review) if isinstance(p, Extractor) else p for p in self.parts]
        return replace(self, parts=parts)

    def _built_in_parts(self) -> list[Extractor]:
        pairs = zip(self.parts, self.weights, strict=True)
        return [part for part, weight in pairs if weight and isinstance(part, Extractor)]
