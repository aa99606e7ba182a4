"""A review in memory: its records' texts and labels, in the file's order."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from screensim.arrays import Flags, Ints, Labels
from screensim.errors import ScreensimError

GROUPS = ("low", "mid", "high")
NO_LABELS = "No labels found."
GROUP_CUTS = (0.065, 0.1325)


def prevalence_group(prevalence: float, cuts: Sequence[float]) -> str:
    return GROUPS[sum(prevalence >= cut for cut in cuts)]


@dataclass(frozen=True, eq=False)
class Screening:
    """A recorded order of screening. The arrays run along it."""

    order: Ints  # The records' positions in the review.
    turns: Ints  # Rising, and equal for records whose order among themselves is not known.
    draws: Flags  # Decided one at a time: no start record, no import, no copy of the one before.
    source: str  # Where the order came from, for messages.
    marks_start: bool = False  # Whether the file tells which records were picked by hand.

    @property
    def n_start(self) -> int:
        """The records before the first draw."""
        return int(np.argmax(np.append(self.draws, True)))


@dataclass(frozen=True, eq=False)
class Review:
    """A review's records, in the file's order. `load_review` and `synthetic_review` make one.

    Parameters
    ----------
    name : str
        What results call the review.
    titles, abstracts : list of str
        The texts, with "" where one is missing.
    labels : ndarray of int8
        1 for relevant, 0 for irrelevant and -1 for unscreened.

    Attributes
    ----------
    table : DataFrame
        The input's own columns.
    order : ndarray or None
        The screened rows, from 0, in the order of their first decision, if the file records it.
    label_source : str
        The column or convention that the labels came from.
    notes : tuple of str
        What a user should know of how the file was read.
    """

    name: str
    titles: list[str] = field(repr=False)
    abstracts: list[str] = field(repr=False)
    labels: Labels = field(repr=False)
    source: str = ""  # The path as the user gave it, for messages.
    table: pd.DataFrame = field(default_factory=pd.DataFrame, repr=False)  # The input's columns.
    label_source: str = ""  # The column or convention that the labels came from.
    notes: tuple[str, ...] = ()  # What a user should know of how it was read.
    synthetic: bool = False
    text_columns: tuple[str, str] = ("", "")  # Where the titles and the abstracts came from.
    abstracts_restricted: bool = False  # SYNERGY's may not be republished as plain text.
    # For each of the file's rows, the row of its first copy, if there are duplicates.
    first_copies: Ints | None = field(default=None, repr=False)
    # The record that each of the file's rows went into, when duplicates were merged.
    merged_rows: Ints | None = field(default=None, repr=False)
    unmerged: Review | None = field(default=None, repr=False)  # As read, before that.
    screening: Screening | None = field(default=None, repr=False)  # If the file records it.

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def origin(self) -> str:
        """How a message names the review."""
        return self.source or self.name

    @property
    def order(self) -> Ints | None:
        """The screened records in the order of their first decision, if the file says."""
        return self.screening.order if self.screening else None

    @property
    def draws(self) -> Flags | None:
        """For each record of `order`, whether it was drawn from a ranking, one at a time."""
        return self.screening.draws if self.screening else None

    @property
    def n_relevant(self) -> int:
        return int(np.count_nonzero(self.labels == 1))

    @property
    def n_unscreened(self) -> int:
        return int(np.count_nonzero(self.labels == -1))

    @property
    def n_missing_abstracts(self) -> int:
        return self.abstracts.count("")

    @property
    def n_duplicates(self) -> int:
        """The file's records that repeat an earlier one, whether or not they were merged."""
        return 0 if self.first_copies is None else self.n_rows - len(np.unique(self.first_copies))

    @property
    def prevalence(self) -> float:
        """The share of the screened records that are relevant."""
        return self.n_relevant / max(len(self) - self.n_unscreened, 1)

    def group(self, cuts: tuple[float, float] = GROUP_CUTS) -> str:
        return prevalence_group(self.prevalence, cuts)

    @property
    def label_advice(self) -> str:
        """Where the reader thinks that the labels may be, if it found none."""
        return next((note for note in self.notes if NO_LABELS in note), "")

    def require_finished(self, purpose: str, instead: str) -> None:
        """Raise unless every record is labelled and both classes occur."""
        if self.n_unscreened:
            raise ScreensimError(
                f"{self.origin}: {self.n_unscreened} of {len(self)} records are unscreened, and "
                f"{purpose} needs every label. "
                + (self.label_advice or f"For a review in progress, use {instead}.")
            )
        if self.n_relevant in (0, len(self)):
            missing = "irrelevant" if self.n_relevant else "relevant"
            raise ScreensimError(f"{self.origin}: there is no {missing} record.")

    @property
    def n_rows(self) -> int:
        """The records in the file: more than `len(self)` when duplicates were merged."""
        return len(self if self.merged_rows is None else self.merged_rows)

    @cached_property
    def rows(self) -> Ints:
        """Each record's number in tables and keys: its row in the file, or its first copy's."""
        if self.merged_rows is None:
            return np.arange(len(self))
        return np.unique(self.merged_rows, return_index=True)[1]

    @property
    def row_records(self) -> Ints:
        """For each of the file's rows, the position here of its record."""
        return np.arange(len(self)) if self.merged_rows is None else self.merged_rows

    def records_at(self, rows: Sequence[int]) -> list[int]:
        """The positions here of the file's records `rows`, counted from 0."""
        if self.merged_rows is None:
            return list(rows)
        return list(dict.fromkeys(self.merged_rows[list(rows)].tolist()))

    @cached_property
    def text_hash(self) -> str:
        texts = map(str.encode, self.titles + self.abstracts)  # One accent would widen them all.
        return hashlib.sha256(b"\0".join(texts)).hexdigest()

    @cached_property
    def titles_hash(self) -> str:
        """Identifies the file's records, however they are sorted, labelled or merged."""
        titles = sorted((self.unmerged or self).titles)
        return hashlib.sha256("\0".join(titles).encode()).hexdigest()[:10]

    @cached_property
    def data_hash(self) -> str:
        """Identifies the texts and labels, whatever file they came from."""
        return hashlib.sha256(self.text_hash.encode() + self.labels.tobytes()).hexdigest()
