"""Labels from a column, as people write them, or from a screening tool's own notes."""

import unicodedata

import numpy as np
import pandas as pd

from screensim.arrays import Labels
from screensim.errors import ScreensimError, UnsuitableReview
from screensim.simulator.reading import columns
from screensim.simulator.reading.options import ReadOptions
from screensim.simulator.reading.votes import labels_from_tools

WORDS = {
    word: label
    for label, words in {
        1: "yes|y|true|t|include|included|incl|i|relevant|asreview relevant|ja|oui|wahr|vrai",
        0: "no|n|false|f|exclude|excluded|excl|e|irrelevant|not relevant|not included|"
        "asreview irrelevant|nein|nee|non|falsch|faux",
        -1: "|na|nan|<na>|null|unscreened|not screened|not seen|asreview not seen|unlabeled|"
        "unlabelled",
    }.items()
    for word in words.split("|")
}


def read_labels(table: pd.DataFrame, options: ReadOptions, notes: list[str]) -> tuple[Labels, str]:
    """The labels, and the column or convention that they came from ("" if there is none)."""
    unscreened = np.full(len(table), -1, np.int8)
    if options.label is not None:
        if options.label in ("none", ""):
            return unscreened, ""
        column = columns.find_column(table, options.label)
        return labels_from_tools(table[[column]], options, notes) or (_parse(table, column), column)

    own, final, plain, abstract = (
        columns.columns_named(table, keys)
        for keys in (
            columns.ASREVIEW_LABELS,
            columns.FINAL_LABELS,
            columns.PLAIN_LABELS,
            columns.ABSTRACT_LABELS,
        )
    )
    if own:
        final, plain = [], []
    if options.stage == "abstract" and abstract:
        return _agreed(table, abstract, notes), abstract[0]
    if options.stage == "abstract" and final and not own + plain:
        raise UnsuitableReview(f"it has no labels of the abstract stage, only {final[0]!r}.")
    if candidates := own + (final if options.stage == "final" else []) + plain:
        labels = _agreed(table, candidates, notes)
        if abstract:
            notes.append(f"Final-stage labels; read.stage=abstract reads {abstract[0]!r}.")
        if abstract and candidates[0] in final and (labels == -1).any():
            # Records that were excluded on their abstract get no full-text decision.
            labels[(labels == -1) & (_parse(table, abstract[0]) == 0)] = 0
        return labels, candidates[0]
    if abstract:
        notes.append("The only labels are those of the abstract stage.")
        return _agreed(table, abstract, notes), abstract[0]
    if found := labels_from_tools(table, options, notes):
        return found
    notes.append("No labels found. Name their column in read.label, or a file in read.included.")
    return unscreened, ""


def _agreed(table: pd.DataFrame, candidates: list[str], notes: list[str]) -> Labels:
    """The first candidate's labels, unless another says the opposite."""
    first, *others = candidates
    labels = _parse(table, first)
    for other in others:
        try:
            opposed = np.flatnonzero(labels + _parse(table, other) == 1)  # Only 1 and 0 do.
        except ScreensimError:
            continue  # Not labels after all: EndNote has a free-text field called Label.
        if len(opposed):
            raise ScreensimError(
                f"the columns {first!r} and {other!r} disagree, first in"
                f" {_place(table, opposed[0])}. Choose one with read.label."
            )
        notes.append(f"Labels are from {first!r}, not {other!r}; read.label chooses.")
    return labels


def _parse(table: pd.DataFrame, column: str) -> Labels:
    codes, values = pd.factorize(table[column].to_numpy())
    meanings = [_meaning(value) for value in values]
    if None in meanings:
        code = meanings.index(None)
        raise ScreensimError(
            f"{_place(table, np.argmax(codes == code))} has {values[code][:60]!r} in the column"
            f" {column!r}, which is not a label. Write 1 or 0, yes or no, include or exclude, or"
            " nothing if unscreened; or name another column, or none, in read.label."
        )
    minus_one = [i for i, value in enumerate(values) if meanings[i] == -1 and "1" in value]
    if minus_one and 1 in meanings and 0 not in meanings and column != "asreview_label":
        raise ScreensimError(
            f"{_place(table, np.argmax(codes == minus_one[0]))} has -1 in the column {column!r},"
            " which has no 0. Write 0 if that means irrelevant, or nothing if unscreened."
        )
    return np.array(meanings, np.int8)[codes]


def _meaning(value: str) -> int | None:
    word = " ".join(unicodedata.normalize("NFKC", value).casefold().replace("_", " ").split())
    if word in WORDS:
        return WORDS[word]
    try:
        number = float(word.replace(",", "."))
    except ValueError:
        return None
    return int(number) if number in (1, 0, -1) else None


def _place(table: pd.DataFrame, position: int | np.integer) -> str:
    return f"{table.index.name} {table.index[position]}"
