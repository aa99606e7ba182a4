"""Which columns hold labels, and of which stage of screening."""

import re

import pandas as pd

from screensim.simulator.reading import columns
from screensim.simulator.reading.vocabulary import USUAL, asks_the_opposite, word_of

# A column of another name counts if its name has these words and every value is a label.
DECISION = re.compile(r"includ|inclusion|decision|label|relevan|result")
FINAL_STAGE = re.compile(r"full.?text|final|\bft\b")
ABSTRACT_STAGE = re.compile(r"abstract|tiab|\bti?.?a\b|screened|screening")
INCLUDE_OR_EXCLUDE = re.compile(r"^\W*(incl.*excl|excl.*incl)")


def label_columns(table: pd.DataFrame) -> tuple[list[str], list[str], list[str]]:
    """Those of the final stage, of no stated stage, and of the abstract stage."""
    final, plain, abstract = (
        columns.columns_named(table, keys)
        for keys in (columns.FINAL_LABELS, columns.PLAIN_LABELS, columns.ABSTRACT_LABELS)
    )
    if columns.columns_named(table, ("bibtexkey", "selectioncriteria"), empty_too=True):
        plain += columns.columns_named(table, ("status",))  # Parsifal's

    def named_like(*patterns: re.Pattern[str]) -> list[str]:
        found = (name for name in table if all(p.search(word_of(name)) for p in patterns))
        return [name for name in found if holds_labels(table, name)]

    late = named_like(DECISION, FINAL_STAGE)
    if not abstract:
        abstract = [name for name in named_like(DECISION, ABSTRACT_STAGE) if name not in late]
    if final + (staged := [name for name in plain if name not in abstract]) + late:
        plain = staged
    if not final + plain:
        final = late
        plain = [name for name in named_like(INCLUDE_OR_EXCLUDE) if name not in late + abstract]
    return final, plain, abstract


def holds_labels(table: pd.DataFrame, column: str) -> bool:
    meanings = {USUAL.get(word_of(cell)) for cell in table[column].unique()}
    return None not in meanings and "include" in meanings and not asks_the_opposite(column)
