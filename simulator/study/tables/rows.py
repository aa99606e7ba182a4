"""The rows of many parts as one table, without copying them where that can be helped."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from screensim.arrays import Ints
from screensim.simulator.study.store.parts import Part, without_bulk

_SHORTEST_MEAN_RUN = 20  # Rows. A table in shorter pieces is slow to use.


class Rows(NamedTuple):
    table: pa.Table
    parts: Sequence[Part]
    owners: Ints  # For each row, its place in `parts`,
    places: Ints  # and its place in that part.

    @classmethod
    def of(cls, parts: Sequence[Part]) -> Rows:
        """Without their curves and scores."""
        sizes = np.array([len(part.table) for part in parts], np.int64)
        tables = [part.table if part.packed else without_bulk(part.table) for part in parts]
        owners = np.arange(len(parts)).repeat(sizes)
        places = np.arange(len(owners)) - (sizes.cumsum() - sizes)[owners]
        return cls(_joined(tables), parts, owners, places)

    def with_curves(self, chosen: slice) -> Rows:
        owners, places = self.owners[chosen], self.places[chosen]
        needed, turns = np.unique(owners, return_inverse=True)
        tables = [self.parts[owner].whole() for owner in needed]
        starts = np.cumsum([0, *map(len, tables)])
        return Rows(_taken(_joined(tables), starts[turns] + places), self.parts, owners, places)


def gather(
    parts: Sequence[Part], ranks: Sequence[tuple[int, int]], further: str, known: Sequence[str]
) -> Rows:
    """All rows, once each, by their part's rank, their seed and the column `further` if any.

    Its `known` values come first, in their order.
    """
    turns = sorted(range(len(parts)), key=lambda i: (ranks[i], parts[i].table["seed"][0].as_py()))
    found = Rows.of([parts[i] for i in turns])
    if len(found.table) < 2:
        return found
    keys = [*np.array(ranks)[turns][found.owners].T, found.table["seed"].to_numpy()]
    if further:
        column = found.table[further].combine_chunks().dictionary_encode()
        values = column.dictionary.to_pylist()
        places = {one: i for i, one in enumerate(dict.fromkeys([*known, *sorted(values)]))}
        keys.append(np.array([places[one] for one in values])[column.indices.to_numpy()])
    rows = np.lexsort(keys[::-1])
    rows = rows[np.append(True, np.diff(np.array(keys)[:, rows]).any(axis=0))]
    return Rows(_taken(found.table, rows), found.parts, found.owners[rows], found.places[rows])


def _joined(tables: list[pa.Table]) -> pa.Table:
    if len(tables) > 1:
        return pa.concat_tables(tables, promote_options="permissive")
    return tables[0] if tables else pa.table({})


def _taken(table: pa.Table, rows: Ints) -> pa.Table:
    breaks = [0, *np.flatnonzero(np.diff(rows) != 1) + 1, len(rows)]
    if len(breaks) - 2 > len(rows) / _SHORTEST_MEAN_RUN:
        return table.take(rows)
    return _joined([table.slice(rows[first], end - first) for first, end in pairwise(breaks)])
