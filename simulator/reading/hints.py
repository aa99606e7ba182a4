"""What to tell a user whose labels could not be read: the column, its values, and the options."""

import re
import shlex
from collections import Counter
from collections.abc import Iterable, Sequence

import pandas as pd

from screensim.simulator.reading.columns import name_key
from screensim.simulator.reading.vocabulary import PLAIN, USUAL, asks_the_opposite, word_of

LABEL_LIKE = re.compile(
    r"incl|excl|decision|select|label|screen|relevan|eligib|\baccept|reject|verdict|keep|response"
)
SCREENER_LIKE = re.compile(r"^yes.?no|vote|reviewer|rater")
SHOWN_VALUES = 12


def suggestion(table: pd.DataFrame) -> str:
    """The column that is most like labels, with any other screener's of the same name."""
    scores = {column: _likeness(table, column) for column in table}
    best = max(scores, key=scores.__getitem__)
    if not scores[best]:
        return "Name their column in read.label, or a file in read.included."
    alike = [name for name in scores if scores[name] and name_key(name) == name_key(best)]
    return f"The likely column is {' with '.join(map(repr, alike))}. {how_to_read(table, alike)}"


def _likeness(table: pd.DataFrame, column: str) -> int:
    cells = table[column].unique()
    if not 1 < len(cells) <= 4 * SHOWN_VALUES:
        return 0
    words = set(map(word_of, cells)) - {""}
    has_verdicts = any(PLAIN.get(word) in ("include", "exclude") for word in words)
    has_both = {"include", "exclude"} <= set(map(USUAL.get, words))
    name = column.lower()
    is_named = bool(LABEL_LIKE.search(name) or (has_both and SCREENER_LIKE.search(name)))
    if not is_named and not has_verdicts:  # Yes and no alone are as likely to be about open access.
        return 0
    return is_named + has_verdicts + has_both + (words <= USUAL.keys())


def how_to_read(table: pd.DataFrame, columns: Sequence[str]) -> str:
    """The values with their counts, and options that would read them."""
    counts = value_counts(table, columns)
    label = option("label", columns[0] if len(columns) == 1 else columns)
    meanings = {cell: USUAL.get(word_of(cell)) for cell in counts}
    opposite = any(map(asks_the_opposite, columns))
    if None not in meanings.values() and not opposite:
        return f"{list_values(counts)} To read it, give {label}"
    if len(counts) > 4 * SHOWN_VALUES and "include" not in meanings.values():
        return f"{list_values(counts)} If these are no labels, give read.label=none"
    relevant = [
        cell
        for cell, meaning in meanings.items()
        if meaning == ("exclude" if opposite and word_of(cell) not in PLAIN else "include")
    ]
    if not relevant:  # Relevant records are the few.
        unknown = [cell for cell in counts if meanings[cell] is None]
        named = [cell for cell in unknown if re.match(r"incl|accept|select|keep", word_of(cell))]
        relevant = named or ([""] if opposite and "" in counts else unknown[-1:])
    keys = f"{label} {option('relevant', relevant)}"
    rest = [cell for cell in counts if cell not in relevant and meanings[cell] != "unscreened"]
    if rest and len(rest) <= 3:
        keys += " " + option("irrelevant", rest)
    else:
        keys += " read.others=irrelevant"
    shown = " or ".join(repr(cell[:40]) for cell in relevant[:SHOWN_VALUES])
    return f"{list_values(counts)} If only {shown} means relevant, give {keys}"


def value_counts(table: pd.DataFrame, columns: Iterable[str]) -> dict[str, int]:
    """Commonest first, each value in its first spelling."""
    spellings: dict[str, str] = {}
    counts: Counter[str] = Counter()
    for column in columns:
        for cell, count in Counter(table[column].to_numpy()).items():
            counts[spellings.setdefault(word_of(cell), cell.strip())] += count
    return dict(counts.most_common())


def list_values(counts: dict[str, int]) -> str:
    shown = [f"{repr(cell[:40]) if cell else 'blank'} ({n:,})" for cell, n in counts.items()]
    more = f" and {len(shown) - SHOWN_VALUES:,} more" if shown[SHOWN_VALUES:] else ""
    return f"Its values are {', '.join(shown[:SHOWN_VALUES])}{more}."


def option(key: str, value: str | Sequence[str]) -> str:
    """The option as it is typed in a shell."""
    if not isinstance(value, str):
        items = (f'"{item}"' if re.search(r"^$|[,\[\]']", item) else item for item in value)
        value = f"[{','.join(items)}]"
    return shlex.quote(f"read.{key}={value}")
