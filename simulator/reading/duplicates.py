"""Finding the copies of one record, and merging them."""

import html
import re
import unicodedata
from dataclasses import replace

import numpy as np

from screensim.arrays import Ints
from screensim.simulator.reading.columns import columns_named
from screensim.simulator.reading.options import POLICIES, ReadOptions
from screensim.simulator.review import Review

DOI = re.compile(r"10\.\d{4,9}/[^\s;]+")
NOT_A_LETTER = re.compile(r"[\W_]+")
MARKUP = re.compile(
    r"</?(?:[biup]|em|strong|su[bp]|inf|span|scp?|italic|bold|br|h\d|\w+:\w+)(?:\s[^<>]*|/)?>",
    re.IGNORECASE,
)
COPYRIGHT = re.compile(r"(?<=\s)\(?(?:copyright\b|©|\(c\) ?\d{4}|psycinfo database).{0,250}$")
TELLING_TITLE = 25  # Letters. "Editorial" or "Authors' reply" does not identify a record.
SHARED_WORDS = 0.8
RIVALS = 20  # How many earlier records of the same title or DOI a record is compared with.


def handle_duplicates(review: Review, options: ReadOptions) -> Review:
    """Count the copies, and merge them if asked to."""
    first = first_copies(review)
    n_duplicates = len(review) - len(np.unique(first))
    if not n_duplicates:
        return review
    n_conflicts = len(np.intersect1d(first[review.labels == 1], first[review.labels == 0]))
    note = f"Duplicates: {n_duplicates:,}, conflicting labels: {n_conflicts:,}. "
    if options.duplicates == "keep":
        note += "All are kept; read.duplicates=merge merges them."
    else:
        note += f"Merged, by read.disagreement={options.disagreement}."
        review = merge_copies(review, first, options.disagreement)
    return replace(review, first_copies=first, notes=(*review.notes, note))


def merge_copies(review: Review, first: Ints, disagreement: str = "include") -> Review:
    """One record, with the longest abstract, for all those that have the same first copy."""
    kept, records = np.unique(first, return_inverse=True)
    relevant, irrelevant = (np.isin(kept, first[review.labels == label]) for label in (1, 0))
    labels = np.select(
        [relevant & irrelevant, relevant, irrelevant], [POLICIES[disagreement], 1, 0], -1
    )
    abstracts = [""] * len(kept)
    for record, abstract in zip(records, review.abstracts, strict=True):
        abstracts[record] = max(abstracts[record], abstract, key=len)
    return replace(
        review,
        titles=[review.titles[row] for row in kept],
        abstracts=abstracts,
        labels=labels.astype(np.int8),
        table=review.table.iloc[kept].reset_index(drop=True),
        merged_rows=records if review.merged_rows is None else records[review.merged_rows],
        unmerged=review.unmerged or review,
        screening=None,
    )


def first_copies(review: Review) -> Ints:
    """For each record, the position of its first copy, which is its own if it has no other."""
    titles, abstracts, dois = title_keys(review), list(review.abstracts), record_dois(review)

    def same(a: int, b: int) -> bool:
        if dois[a] and dois[a] == dois[b]:  # A conference's abstracts can share one DOI.
            return _alike(review.titles[a], review.titles[b]) or _alike(abstracts[a], abstracts[b])
        telling, two_dois = len(titles[a]) >= TELLING_TITLE, bool(dois[a] and dois[b])
        if abstracts[a] and abstracts[b]:
            return (telling or not two_dois) and _alike(abstracts[a], abstracts[b])
        return telling and not two_dois

    first = list(range(len(review)))
    earlier: dict[str, list[int]] = {}
    for row in range(len(review)):
        keys = [key for key in (titles[row] or abstracts[row], dois[row]) if key]
        rivals = (rival for key in keys for rival in earlier.get(key, [])[-RIVALS:])
        first[row] = next((rival for rival in rivals if same(row, rival)), row)
        if (original := first[row]) == row:
            for key in keys:
                earlier.setdefault(key, []).append(row)
        else:  # Or a bare title would join different records that share it.
            abstracts[original] = abstracts[original] or abstracts[row]
            dois[original] = dois[original] or dois[row]
    return np.array(first)


def title_keys(review: Review) -> list[str]:
    return [NOT_A_LETTER.sub("", _fold(title)) for title in review.titles]


def record_dois(review: Review) -> list[str]:
    dois = [""] * len(review)
    for column in columns_named(review.table, ("doi", "do", "di", "aid", "lid", "l3")):
        for row, cell in enumerate(review.table[column].to_numpy()):
            if not dois[row] and (match := DOI.search(cell)):
                dois[row] = match[0].lower()
    return dois


def _fold(text: str) -> str:
    return unicodedata.normalize("NFKD", MARKUP.sub("", html.unescape(text))).casefold()


def _alike(a: str, b: str) -> bool:
    """Whether two texts differ little, as by a heading or a copyright line."""
    if a == b:
        return bool(a)
    a, b = _fold(a), _fold(b)
    return _share_words(a, b) or _share_words(COPYRIGHT.sub("", a), COPYRIGHT.sub("", b))


def _share_words(a: str, b: str) -> bool:
    words_a, words_b = (set(NOT_A_LETTER.split(text)) - {""} for text in (a, b))
    return len(words_a & words_b) > SHARED_WORDS * max(len(words_a), len(words_b))
