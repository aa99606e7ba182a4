"""Features that a user computed elsewhere, read from a file."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from screensim.arrays import Matrix
from screensim.errors import ScreensimError
from screensim.simulator.features.base import Extractor, Texts, check_matrix, existing_file
from screensim.simulator.features.cache import path_digest
from screensim.simulator.features.corpus import Corpus
from screensim.simulator.review import Review

_ENDINGS = (".npy", ".npz", ".csv", ".parquet")


@dataclass(frozen=True)
class MatrixFile(Extractor):
    """Features that were computed elsewhere, used as they are.

    The rows are in the order of the review's file, duplicates included. Where duplicates are
    merged, a row for each merged record will do too. The default learner expects rows of a
    length near 1.

    Parameters
    ----------
    path : path
        A .npy file with a 2-D array, a .npz with one array or a `scipy.sparse` matrix, or a .csv or
        .parquet of numbers. Or a folder with such a file for each review, as ADHD.npy for ADHD.csv.
        Nothing is unpickled. A missing or infinite value is an error, and so is a column of a table
        that holds the labels or the row numbers.
    review : Review, optional
        The review that the rows belong to. A study sets it.
    """

    path: str | Path
    review: Review | None = field(default=None, repr=False, compare=False)

    def extract(self, titles: Texts, abstracts: Texts) -> Matrix:
        path = self._file()
        try:
            matrix = _read(path)
        except Exception as error:  # Damage raises many kinds in NumPy, zipfile and the parsers.
            raise ScreensimError(f"{path} cannot be read as a matrix: {error}") from error
        # Where duplicates were merged, the matrix may still have a row for each of the file's.
        unmerged = self.review and self.review.unmerged
        review = unmerged if unmerged and np.shape(matrix)[:1] == (len(unmerged),) else self.review
        checked = check_matrix(matrix, len(review or titles), str(path))
        if isinstance(matrix, pd.DataFrame):
            _refuse_giveaways(path, matrix, review)
        return checked[self.review.rows] if self.review and review is unmerged else checked

    def describe(self) -> str:
        path = Path(self.path).expanduser()
        if path.is_dir():  # A study checks each review's matrix, so that files can be added.
            return f"matrices from {path.name}"
        return f"matrix from {path.name} (sha256 {path_digest(self._file())[:12]})"

    def prepared(self, corpus: Corpus, review: Review | None) -> Self:
        return replace(self, review=review)

    def _file(self) -> Path:
        path = Path(self.path).expanduser()
        if not (path.is_dir() and self.review):
            return existing_file("features.path", path)
        named = [path / f"{self.review.name}{ending}" for ending in _ENDINGS]
        if len(found := [file for file in named if file.is_file()]) != 1:
            names = ", ".join(file.name for file in named)
            raise ScreensimError(f"features.path: {path} must hold exactly one of {names}.")
        return found[0]


def _refuse_giveaways(path: Path, table: pd.DataFrame, review: Review | None) -> None:
    # Row numbers give the labels away too, when the review is sorted by them.
    for name, column in table.items():
        values = column.to_numpy(float)
        is_index = len(values) > 2 and bool((np.diff(values) == 1).all())
        if is_index or (review and np.array_equal(values, review.labels)):
            what = "row numbers" if is_index else "the review's labels"
            raise ScreensimError(f"{path}: column {name!r} holds {what}. Remove it.")


def _read(path: Path) -> Matrix:
    ending = path.suffix.lower()
    if ending == ".npy":
        with path.open("rb") as file:
            return np.lib.format.read_array(file, allow_pickle=False)
    if ending == ".npz":
        return _read_npz(path)
    if ending not in _ENDINGS:
        raise ValueError(f"its name must end in one of {', '.join(_ENDINGS)}.")
    table = _read_csv(path) if ending == ".csv" else pd.read_parquet(path)
    for name, dtype in table.dtypes.items():
        if dtype.kind not in "biuf":
            raise ValueError(f"column {name!r} holds something other than numbers.")
    return table.astype(float)


def _read_npz(path: Path) -> Matrix:
    with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as arrays:
        if len(arrays) == 1:
            return arrays[arrays.files[0]]
        if "format" not in arrays:
            raise ValueError(f"it holds {len(arrays)} arrays, and one is needed.")
    matrix = sparse.load_npz(path)
    if hasattr(matrix, "check_format"):
        matrix.check_format(full_check=True)  # Compiled code does not check indices.
    return matrix


def _read_csv(path: Path) -> pd.DataFrame:
    first = pd.read_csv(path, header=None, nrows=1, dtype=str, na_filter=False).iloc[0].tolist()
    named = pd.to_numeric(pd.Series(first), errors="coerce").isna().any()
    numbered = first == [str(number) for number in range(len(first))]  # As pandas writes arrays.
    return pd.read_csv(path, header=0 if named or numbered else None)
