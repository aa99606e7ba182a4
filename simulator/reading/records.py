"""From a table of text to a review: its titles, abstracts and labels."""

import re
import unicodedata

import numpy as np
import pandas as pd

from screensim.errors import ScreensimError
from screensim.simulator.reading import columns
from screensim.simulator.reading.labels import read_labels
from screensim.simulator.reading.options import ReadOptions
from screensim.simulator.reading.vocabulary import SKIPPED, word_of
from screensim.simulator.reading.votes import ASREVIEW_NOTES, with_asreview_fields
from screensim.simulator.review import Review

ASREVIEW_COLUMNS = ("asreview_label", "asreview_time", "asreview_group_id", "asreview_prior")
ABSTRACKR_COLUMNS = (columns.ABSTRACKR_ID, "consensus")
TOTAL = re.compile(r"\s*(grand |sub)?(totals?|sum)\W*(\d*|records\W*\d*)\s*", re.IGNORECASE)


def review_from_table(
    table: pd.DataFrame, name: str, source: str, options: ReadOptions, notes: list[str]
) -> Review:
    table = _with_tools_names(table)
    if columns.ABSTRACKR_ID in table:  # It puts a line of its own above the unscreened records.
        table = table[table.iloc[:, 1:].ne("").any(axis=1)]
    if table.empty:
        raise ScreensimError("it has a header but no records.")
    titles, title_column = _texts(table, options.title, columns.TITLES, columns.SAME_AS_TITLE)
    abstracts, abstract_column = _texts(
        table, options.abstract, columns.ABSTRACTS, columns.SAME_AS_ABSTRACT
    )
    if not title_column and not options.abstract:
        raise ScreensimError(
            "it has no titles. Name their column in read.title (or read.abstract, to go by"
            f" abstracts alone). {columns.list_columns(table.columns)}"
        )
    if not abstract_column:
        notes.append("No abstracts found. If the file has them, name the column in read.abstract.")

    n = len(table)
    while (
        table.index.name == "row"
        and n > 1
        and _is_footer(table.iloc[n - 1], titles[n - 1], abstracts[n - 1])
    ):
        n -= 1
        notes.append(f"Row {table.index[n]} is a footer, not a record, and was left out.")
    table, titles, abstracts = table.iloc[:n], titles[:n], abstracts[:n]
    labels, label_source = read_labels(table, options, notes)
    if label_source == ASREVIEW_NOTES:
        table = with_asreview_fields(table)
    _note_missing_records(table, notes)
    if len(kept := np.flatnonzero(labels != SKIPPED)) < n:
        if not len(kept):
            raise ScreensimError("every row is skipped, so it has no records.")
        notes.append(f"Rows skipped as no records, by their {label_source!r}: {n - len(kept):,}.")
        table, labels = table.iloc[kept], labels[kept]
        titles, abstracts = [titles[i] for i in kept], [abstracts[i] for i in kept]
    if textless := [i for i in range(len(table)) if not titles[i] and not abstracts[i]]:
        notes.append(
            f"Records with neither title nor abstract: {len(textless):,}, the first in"
            f" {table.index.name} {table.index[textless[0]]}."
        )
    return Review(
        name,
        titles,
        abstracts,
        labels,
        source=source,
        table=table.reset_index(drop=True),
        label_source=label_source,
        notes=tuple(notes),
        text_columns=(title_column, abstract_column),
    )


def _with_tools_names(table: pd.DataFrame) -> pd.DataFrame:
    """ASReview's and Abstrackr's columns under their own names, however they were respelled."""
    spellings = {word_of(column): column for column in reversed(table.columns)}
    own = ASREVIEW_COLUMNS + (ABSTRACKR_COLUMNS if columns.ABSTRACKR_ID in spellings else ())
    respelled = [name for name in own if name not in table and word_of(name) in spellings]
    return table.rename(columns={spellings[word_of(name)]: name for name in respelled})


def _note_missing_records(table: pd.DataFrame, notes: list[str]) -> None:
    """A group has the number of its first record, so a high number shows a partial export."""
    if "asreview_group_id" in table:
        n_records = pd.to_numeric(table["asreview_group_id"], errors="coerce").max() + 1
        if n_records > len(table):
            notes.append(
                f"The ASReview project has {n_records:,.0f} records or more. To export them all,"
                ' tick "Relevant", "Not relevant" and "Not seen (yet)".'
            )


def _texts(
    table: pd.DataFrame, chosen: str | None, keys: tuple[str, ...], same: tuple[str, ...]
) -> tuple[list[str], str]:
    """Each record's text, and the first column that gave any."""
    found = [columns.find_column(table, chosen)] if chosen else columns.columns_named(table, keys)
    if not found:
        return [""] * len(table), ""
    texts = [_clean(text) for text in table[found[0]].to_numpy()]
    for column in found[1:]:
        if columns.name_key(column) in same:
            spares = table[column].to_numpy()
            texts = [text or _clean(spare) for text, spare in zip(texts, spares, strict=True)]
    return texts, found[0]


def _clean(text: str) -> str:
    text = unicodedata.normalize("NFC", text.replace("\0", "")).strip()
    return "" if text == "NA" else text  # How R writes a missing value.


def _is_footer(row: pd.Series, title: str, abstract: str) -> bool:
    """A totals row, or a remark or a rule below the table."""
    cells = [cell for cell in row if cell.strip()]
    if TOTAL.fullmatch(cells[0]):
        return not any(character.isalpha() for character in "".join(cells[1:]))
    is_remark = not title and not abstract and " " in cells[0].strip()
    return len(cells) == 1 and (is_remark or not any(map(str.isalnum, cells[0])))
