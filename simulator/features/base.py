"""What the built-in extractors share, and the one checked way to call any extractor."""

import os
from collections.abc import Sequence
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse

from screensim.arrays import Floats32, Matrix
from screensim.errors import ScreensimError
from screensim.simulator.features.cache import cached_matrix, digest, path_digest
from screensim.simulator.features.corpus import Corpus
from screensim.simulator.review import Review
from screensim.strategies.plugins import is_built_in

Texts = Sequence[str]
_LARGEST_VALUE = 1e15  # Products of larger values overflow the solvers' single precision.
_MOST_VALUES_KEPT = 2_000_000
_latest: list[tuple[list[Any], Matrix]] = []


class Extractor:
    """A built-in extractor. Each is a frozen dataclass, so its repr holds all its settings."""

    cached: ClassVar[bool] = False  # Only where the texts and the repr fix the matrix.

    def extract(self, titles: Texts, abstracts: Texts) -> Matrix:
        """One row for each record."""
        raise NotImplementedError

    def describe(self) -> str:
        """Whatever, beside the settings and the review, the features depend on."""
        return ""

    def needs_corpus(self) -> bool:
        return False

    def prepared(self, corpus: Corpus, review: Review | None) -> Self:
        """This extractor, given what it needs to know of the study."""
        return self

    def views(self) -> tuple[Extractor, ...]:
        """The extractor of each matrix that the learner gets."""
        return (self,)


def extract_matrix(extractor: Any, titles: Texts, abstracts: Texts) -> Matrix:
    """Run a built-in extractor, a user's own, or a scikit-learn text vectoriser."""
    kind = type(extractor)
    if is_built_in(kind) and extractor.cached:
        matrix = _cached_extract(extractor, titles, abstracts)
    elif hasattr(extractor, "extract"):
        matrix = extractor.extract(list(titles), list(abstracts))
    elif hasattr(extractor, "fit_transform"):
        from sklearn.base import clone

        matrix = clone(extractor, safe=False).fit_transform(join_texts(titles, abstracts))
    else:
        raise ScreensimError(
            f"features: {kind.__name__} has no method extract(titles, abstracts), "
            "and is not a scikit-learn text vectoriser."
        )
    return check_matrix(matrix, len(titles), f"features: {kind.__name__}")


def _cached_extract(extractor: Extractor, titles: Texts, abstracts: Texts) -> Matrix:
    """The latest is kept in memory too, as reading it takes longer than a small replay."""
    asked = [repr(extractor), os.environ.get("SCREENSIM_CACHE"), *titles, *abstracts]
    for key, matrix in [*_latest]:
        if key == asked:
            return matrix.copy()  # A plug-in may write to it.
    key = [repr(extractor), _code_digest(), digest([*titles, *abstracts])]
    matrix = cached_matrix(key, lambda: extractor.extract(titles, abstracts))
    _latest[:] = [(asked, matrix.copy())] if matrix.size <= _MOST_VALUES_KEPT else []
    return matrix


def check_matrix(matrix: Any, n_records: int, origin: str) -> Matrix:
    """The matrix in single precision, as an array or by sparse rows, with a column at least."""
    try:
        matrix = sparse.csr_array(matrix) if sparse.issparse(matrix) else np.asarray(matrix)
        with np.errstate(over="ignore"):
            matrix = matrix.astype(np.float32, casting="same_kind", copy=False)
    except (TypeError, ValueError) as error:
        raise ScreensimError(f"{origin} must give a matrix of numbers: {error}") from error
    if matrix.ndim != 2 or matrix.shape[0] != n_records:
        raise ScreensimError(
            f"{origin} gives the shape {matrix.shape}, but a matrix with one row for each of the "
            f"review's {n_records} records is needed."
        )
    values = matrix.data if sparse.issparse(matrix) else matrix
    if not -_LARGEST_VALUE < values.min(initial=0) <= values.max(initial=0) < _LARGEST_VALUE:
        raise ScreensimError(f"{origin} gives values that are missing, infinite or beyond ±1e15.")
    return matrix if matrix.shape[1] else np.zeros((n_records, 1), np.float32)


def check_switches(**settings: object) -> None:
    # Hydra leaves `no` and `off` as text, which Python would take for true.
    for key, value in settings.items():
        if value not in (True, False):
            raise ScreensimError(f"features.{key} must be true or false, not {value!r}.")


def existing_file(key: str, name: str | Path) -> Path:
    path = Path(name).expanduser()
    if not path.is_file():
        raise ScreensimError(f"{key}: {name} is not a file.")
    return path


def join_texts(titles: Texts, abstracts: Texts) -> list[str]:
    return [f"{title} {text}".strip() for title, text in zip(titles, abstracts, strict=True)]


def unit_vectors(vectors: Matrix) -> Floats32:
    """Dense rows scaled to length 1. Rows of zeros stay so."""
    norms = np.linalg.norm(vectors, axis=1, keepdims=True)
    return (vectors / np.where(norms > 0, norms, 1)).astype(np.float32)


@cache
def _code_digest() -> str:
    """Part of every key, so that features cached by other code or libraries are never used."""
    sources = map(path_digest, sorted(Path(__file__).parent.glob("*.py")))
    return digest([*sources, *map(version, ("pystemmer", "scikit-learn", "scipy", "numpy"))])
