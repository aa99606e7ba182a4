"""Writing a study's tables, figures and report to its folder."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from screensim.errors import ScreensimError
from screensim.plots.saving import FigureSaver
from screensim.simulator.spreadsheet import write_csv
from screensim.simulator.study.store.outputs import Outputs
from screensim.simulator.study.store.store import FolderStore
from screensim.simulator.study.tables.results import REPLAYS_AT_ONCE, Results, read_results

_MOST_WRITERS = 2  # Arrow frees the GIL, but each holds a table's text in memory.
_MANY_REPLAYS = 5000  # Then memory matters more, and a thread cannot reuse what another freed.
_LARGE = ("forecasts", "review_curves")  # Written as Parquet.


def main_outputs(kind: str, report: bool) -> list[str]:
    """The files that any study with a result writes, so a clash need not wait for the end."""
    own = (
        ["crossval.csv"] if kind == "crossval" else ["runs.csv", "curves.parquet", "orders.parquet"]
    )
    return [
        *own,
        "reviews.csv",
        "review_scores.csv",
        "method_summary.csv",
        *["report.html"] * report,
    ]


def write_outputs(
    outputs: Outputs, store: FolderStore, report: bool, cores: int
) -> tuple[Results, list[Path]]:
    out = outputs.out
    # A table or figure goes when it has nothing to show, as problems do once they are solved.
    replaces = ["*.csv", "*.parquet", *["figures/*", "tables/*"] * report]
    try:
        with outputs.writing(replaces) as scratch:
            with FigureSaver(cores if report else 1) as saver:
                results = read_results(store.for_reading())
                if report and not (results.runs.empty and results.crossval.empty):
                    _write_report(results, out, scratch, saver)
                _write_tables(results, scratch, cores)
            paths = [out / path.name for path in sorted(scratch.iterdir())]
    except OSError as error:
        raise ScreensimError(
            f"Cannot write the tables and report to {out}: {error}. The results are kept, and "
            "`screensim report` makes the tables from them."
        ) from error
    return results, paths


def _write_tables(results: Results, folder: Path, cores: int) -> None:
    if len(orders := results.orders):
        pieces = (
            orders[row : row + REPLAYS_AT_ONCE] for row in range(0, len(orders), REPLAYS_AT_ONCE)
        )
        _write_pieces(pieces, orders, folder / "orders.parquet")
        curves = results.curves_in_pieces()
        _write_pieces(chain([first := next(curves)], curves), first, folder / "curves.parquet")

    def write(name: str) -> None:
        if len(table := tables[name]) and name in _LARGE:
            table.to_parquet(folder / f"{name}.parquet", index=False, row_group_size=100_000)
        elif len(table):
            write_csv(table, folder / f"{name}.csv")

    pa.default_memory_pool().release_unused()
    tables = results.light_tables
    pa.default_memory_pool().release_unused()
    with ThreadPoolExecutor(min(cores, _MOST_WRITERS)) as threads:
        share_out: Any = threads.map if len(orders) < _MANY_REPLAYS else map
        list(share_out(write, sorted(tables, key=lambda name: -tables[name].size)))


def _write_pieces(pieces: Iterable[pd.DataFrame], like: pd.DataFrame, path: Path) -> None:
    schema = pa.Schema.from_pandas(like, preserve_index=False)
    with pq.ParquetWriter(path, schema) as file:
        for piece in pieces:
            file.write_table(pa.Table.from_pandas(piece, schema, preserve_index=False))


def _write_report(results: Results, out: Path, folder: Path, saver: FigureSaver) -> None:
    from screensim.plots.paper import paper_tables
    from screensim.plots.report import write_report
    from screensim.simulator.study.tables.about import for_sharing

    tables, about = for_sharing(results, out)
    write_report(tables, about, folder, saver)
    (folder / "tables").mkdir()
    for name, table in paper_tables(tables):
        write_csv(table.numbers(), folder / "tables" / f"{name}.csv")
        (folder / "tables" / f"{name}.tex").write_text(table.latex(), encoding="utf-8")
        (folder / "tables" / f"{name}.html").write_text(table.html(), encoding="utf-8")
