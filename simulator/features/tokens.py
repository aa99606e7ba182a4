"""Texts as integer word ids, and the counts of words and word pairs made from those."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from screensim.arrays import Flags, Ints, Ints32

_TEXTS_TO_A_CHUNK = 4_000
_WIDE_SEPARATORS = re.compile(r"[^\x00-\x7f\w]")
_BLANK_SEPARATORS = bytes(
    byte if byte > 127 or re.match(r"\w", chr(byte)) else ord(" ") for byte in range(256)
)
# Thai and Lao, Burmese, Khmer, kana, and Chinese characters.
_UNSPACED = re.compile(
    "[\u0e01-\u0e4e\u0e81-\u0ece\u1000-\u103f\u1780-\u17d3\u3005\u3041-\u30fa\u30fc-\u30ff"
    "\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003134f]+"
)
# Their vowel signs are no letters to `\w`, so rare Chinese characters stand in for them.
_SIGNS_AS_LETTERS = {
    code: 0x20000 + code for code in range(0xE00, 0x3100) if not chr(code).isalnum()
}
_UNSPACED_SHARE = 0.2  # Of a text. Less is a name, or a garbled sign, in some other language.
_LARGEST_KEY = np.iinfo(np.int64).max


@dataclass(frozen=True, eq=False)
class Tokens:
    """Record i's words are `ids[starts[i]:starts[i + 1]]`; its title ends at `title_ends[i]`."""

    words: list[str]
    ids: Ints32
    starts: Ints
    title_ends: Ints

    def __len__(self) -> int:
        return len(self.title_ends)

    def records(self) -> Ints32:
        """The record that each token belongs to."""
        return np.repeat(np.arange(len(self), dtype=np.int32), np.diff(self.starts))

    def select(self, keep: Flags) -> Tokens:
        """Only the tokens where `keep` is true. Those on either side of a gap become a pair."""
        dropped = np.flatnonzero(~keep)
        starts = self.starts - np.searchsorted(dropped, self.starts)
        title_ends = self.title_ends - np.searchsorted(dropped, self.title_ends)
        return Tokens(self.words, self.ids[keep], starts, title_ends)

    def titles(self) -> Tokens:
        return self.select(np.arange(len(self.ids)) < self.title_ends[self.records()])

    def mapped(self, change: Callable[[str], str]) -> Tokens:
        """Each word changed, to its stem for instance. Words that become equal share an id."""
        places: dict[str, int] = {}
        new_ids = [places.setdefault(change(word), len(places)) for word in self.words]
        return replace(self, words=list(places), ids=np.array(new_ids, np.int32)[self.ids])


def tokenise(titles: Sequence[str], abstracts: Sequence[str]) -> Tokens:
    """scikit-learn's default words: lower-case runs of two or more letters, digits or `_`."""
    texts = [text for record in zip(titles, abstracts, strict=True) for text in record]
    chunks, lengths = [], [np.zeros(1, np.int64)]
    for first in range(0, len(texts), _TEXTS_TO_A_CHUNK):
        blanked = [_blank_separators(text) for text in texts[first : first + _TEXTS_TO_A_CHUNK]]
        split = pc.ascii_split_whitespace(pa.array(blanked, pa.binary()).view(pa.string()))
        chunks.append(split.flatten().dictionary_encode())
        lengths.append(np.diff(split.offsets.to_numpy()))
    runs = pa.chunked_array(chunks, pa.dictionary(pa.int32(), pa.string())).combine_chunks()
    bounds = np.cumsum(np.concatenate(lengths))
    tokens = Tokens(runs.dictionary.to_pylist(), runs.indices.to_numpy(), bounds[::2], bounds[1::2])
    is_word = pc.utf8_length(runs.dictionary).to_numpy() > 1
    tokens = tokens.select(is_word[tokens.ids])
    new_ids = np.cumsum(is_word, dtype=np.int32) - 1
    words = [word for word in tokens.words if len(word) > 1]
    return replace(tokens, words=words, ids=new_ids[tokens.ids])


def character_pairs(titles: Sequence[str], abstracts: Sequence[str]) -> Sequence[Sequence[str]]:
    """The titles and abstracts, with scripts that have no spaces written as overlapping pairs.

    A review's only such record has none to share them with, and is left as it is.
    """
    paired = [[t if t.isascii() else _paired(t) for t in texts] for texts in (titles, abstracts)]
    records = zip(zip(*paired, strict=True), zip(titles, abstracts, strict=True), strict=True)
    return paired if sum(new != old for new, old in records) > 1 else (titles, abstracts)


def _paired(text: str) -> str:
    def pairs(run: re.Match[str]) -> str:
        letters = run[0].translate(_SIGNS_AS_LETTERS)
        return f" {' '.join(map(str.__add__, letters, letters[1:], strict=False))} "

    is_unspaced = sum(map(len, _UNSPACED.findall(text))) >= _UNSPACED_SHARE * len(text)
    return _UNSPACED.sub(pairs, text) if is_unspaced else text


def _blank_separators(text: str) -> bytes:
    text = text.lower()
    if not text.isascii():
        text = _WIDE_SEPARATORS.sub(" ", text)
    return text.encode().translate(_BLANK_SEPARATORS)


def count_words(tokens: Tokens) -> sparse.csr_array:
    """How often each record has each word. Column j is `tokens.words[j]`."""
    terms, counts = _count(tokens.ids.astype(np.int64), tokens.records(), len(tokens))
    by_record = counts.tocsr()
    columns = terms.astype(by_record.indices.dtype)[by_record.indices]
    shape = (len(tokens), len(tokens.words))
    return sparse.csr_array((by_record.data, columns, by_record.indptr), shape=shape)


def count_pairs(tokens: Tokens) -> sparse.csr_array:
    """How often each record has each pair of adjacent words that occurs in the review."""
    records = tokens.records()
    together = records[:-1] == records[1:]
    pairs = tokens.ids[:-1][together].astype(np.int64)
    pairs *= len(tokens.words)
    pairs += tokens.ids[1:][together]
    if len(tokens.words) ** 2 * len(tokens) > _LARGEST_KEY:
        pairs = np.unique(pairs, return_inverse=True)[1]
    records = records[1:][together]
    return _count(pairs, records, len(tokens))[1].tocsr()


def count_terms(tokens: Tokens) -> sparse.csr_array:
    """The counts of words, and then of pairs."""
    return sparse.hstack([count_words(tokens), count_pairs(tokens)], format="csr")


def _count(keys: Ints, records: Ints32, n_records: int) -> tuple[Ints, sparse.csc_array]:
    """The distinct keys, and a column of counts for each. `keys` is overwritten."""
    # With the record packed into the key, one plain sort lays out the whole matrix.
    keys *= n_records
    keys += records
    keys.sort()
    index_type = sparse.get_index_dtype(maxval=max(len(keys), n_records))
    bounds = _run_bounds(keys)
    counts = np.diff(bounds).astype(np.float32)
    cells = keys[bounds[:-1]]
    del bounds
    rows = (cells % n_records).astype(index_type)
    cells //= n_records
    starts = _run_bounds(cells).astype(index_type)
    shape = (n_records, len(starts) - 1)
    return cells[starts[:-1]], sparse.csc_array((counts, rows, starts), shape=shape)


def _run_bounds(values: Ints) -> Ints:
    """Where each run of equal values starts, and where the last one ends."""
    is_bound = np.ones(len(values) + 1, bool)
    np.not_equal(values[1:], values[:-1], out=is_bound[1:-1])
    return np.flatnonzero(is_bound)
