"""The tools' many names for the title, abstract and label columns, best first."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

import pandas as pd

from screensim.errors import ScreensimError
from screensim.simulator.reading.options import ReadOptions, listed


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", name).casefold())


def _keys(names: str) -> tuple[str, ...]:
    return tuple(map(_letters, names.split(",")))


# These hold the same thing, so one fills the gaps of another.
SAME_AS_TITLE = _keys(
    "title, primary title, title primary, article title, document title, TI, T1, display name,"
    "original title, TT, BT, BTI, CT"
)
SAME_AS_ABSTRACT = _keys(
    "abstract, abstract note, notes abstract, AB, N2, abstract text, original abstract, OAB"
)
TITLES = SAME_AS_TITLE + _keys(
    "titles, item title, paper title, study title, record title, reference title, citation title,"
    "title text, brief title, public title, titel, titre, titulo, titolo, title abstract,"
    "title and abstract"
)
ABSTRACTS = SAME_AS_ABSTRACT + _keys(
    "abstracts, article abstract, paper abstract, study abstract, abstract summary, brief summary,"
    "resumen, resumo, resume, zusammenfassung, samenvatting, summary, description"
)
FINAL_LABELS = _keys(
    "label included, included label, final included, included final, final label, label final,"
    "final decision, final inclusion, full text decision, full text included, included full text,"
    "full text screening, label full text, include full text, FT decision, included FT"
)
ABSTRACT_LABELS = _keys(
    "label abstract screening, label abstract included, abstract included, included abstract,"
    "abstract screening, abstract decision, abstract label, label abstract, include abstract,"
    "title abstract decision, title abstract screening, title and abstract screening,"
    "tiab decision, tiab included, included tiab"
)
ASREVIEW_LABELS = _keys("asreview label")
PLAIN_LABELS = _keys(
    "included, include, included flag, is included, inclusion, include exclude, included excluded,"
    "label, relevant, is relevant, decision, screening decision, inclusion decision"
)
LABELS = ASREVIEW_LABELS + FINAL_LABELS + PLAIN_LABELS + ABSTRACT_LABELS
ABSTRACKR_ID = "(internal) id"
SURE_HEADER = 3  # The score of a row that names the title and another column.


def name_key(name: object) -> str:
    """A column's name without case, accents, spacing, a remark in brackets or a copy's number."""
    text = str(name)[:200]
    if (key := _letters(text)) in LABELS:  # In "Include (full text)" the remark matters.
        return key
    return _letters(re.sub(r"(?<=\w)\s*\(.*\)\s*$|\.\d+$", "", text, flags=re.DOTALL))


def columns_named(table: pd.DataFrame, keys: Iterable[str], empty_too: bool = False) -> list[str]:
    """The columns that have one of these keys and are not empty, in the order of the keys."""
    # "Abstract" goes before "Abstract (Y/N)".
    own = {column: name_key(column) for column in sorted(table.columns, key=len)}
    found = [column for key in keys for column in own if own[column] == key]
    return [name for name in found if empty_too or any(map(str.strip, table[name].to_numpy()))]


def find_column(table: pd.DataFrame, name: str) -> str:
    """The column that a user means by `name`, whatever its case or spacing."""
    found = _matches(table, str(name))
    if len(found) != 1:
        problem = "several columns are" if found else "no column is"
        raise ScreensimError(f"{problem} called {name!r}. {list_columns(found or table.columns)}")
    return found[0]


def has_column(table: pd.DataFrame, name: str) -> bool:
    return bool(_matches(table, str(name)))


def _matches(table: pd.DataFrame, name: str) -> list[str]:
    """A remark in brackets may be left out, but "Vote (Ann)" is never "Vote (Bob)"."""
    if name in table.columns:
        return [name]
    whole = [column for column in table.columns if _letters(column) == _letters(name)]
    return whole or [column for column in table.columns if name_key(column) == _letters(name)]


def column_cells(table: pd.DataFrame, name: str) -> pd.Series:
    """The trimmed text of the column that a user means by `name`."""
    return table[find_column(table, name)].astype("string").fillna("").str.strip()


def list_columns(columns: Iterable[str]) -> str:
    names = [repr(name[:40]) for name in columns if name.strip()]
    return f"The columns are {', '.join(names[:30])}{', …' if names[30:] else ''}."


def header_score(row: Sequence[str], options: ReadOptions) -> tuple[int, int]:
    """Larger for a row that is more like a header; the first number is 0 if it is none."""
    keys = {name_key(cell) for cell in row[:2000] if len(cell) < 200}
    title, abstract, label = (
        not keys.isdisjoint((*map(name_key, listed(chosen)), *usual))
        for chosen, usual in (
            (options.title, TITLES),
            (options.abstract, ABSTRACTS),
            (options.label, LABELS),
        )
    )
    return 2 * title + abstract + label, sum(1 for cell in row if cell.strip())


def title_place(row: Sequence[str], options: ReadOptions) -> int | None:
    """Which cell of a header names the titles."""
    keys = [name_key(cell) for cell in row[:2000]]
    names = (*map(name_key, listed(options.title)), *TITLES)
    return next((keys.index(name) for name in names if name in keys), None)
