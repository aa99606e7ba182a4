"""A study's main results as plain text."""

import textwrap
from collections.abc import Iterator
from dataclasses import replace
from itertools import zip_longest

from screensim.plots import sheets
from screensim.plots.glossary import CROSSVAL_METRICS, REPLAY_METRICS, plural
from screensim.plots.notices import notices
from screensim.plots.selecting import (
    Tables,
    filled,
    headline_metric,
    main_target,
    ranked,
    replay_metrics,
    shortfall_metrics,
)
from screensim.plots.sheets import Sheet

WIDTH = 100
MOST_ROWS = 16  # Longer tables show only the rows for all reviews together.


def terminal_summary(tables: Tables) -> str:
    """The text for a study's result tables and derived tables."""
    tables = filled(tables)
    parts: list[str] = []
    if "runs" in tables:
        parts += _replays(tables)
    if "crossval" in tables:
        parts += _crossval(tables)
    # Last, so that they are what stays on the screen.
    parts.append(
        "\n".join(
            _wrapped(f"{'Warning' if notice.serious else 'Note'}: {notice.text}")
            for notice in notices(tables)
        )
    )
    return "\n\n".join(filter(None, parts))


def _replays(tables: Tables) -> Iterator[str]:
    runs = tables["runs"]
    means = _means(tables, REPLAY_METRICS + shortfall_metrics(tables))
    yield _table(
        f"{plural(len(runs), 'replay')} of {plural(runs['review'].nunique(), 'review')}",
        means,
    )
    if ranked(tables, REPLAY_METRICS):
        yield _ranks(tables, replay_metrics(tables))
        metric = headline_metric(tables)
        tests = sheets.paired_sheet(tables, [metric], metric)
        if runs["outliers"].nunique() == 1:  # Filters are judged group by group.
            tests = _shortened(tests)
        keys = ["group", "setup", "mean", "ratio", "p_adjusted", "n_missed"]
        title = f"{tests.filters['metric']}, against {tests.frame['baseline'].iloc[0]}"
        yield _table(title, replace(tests, keys=keys))
    if "stop_summary" in tables:
        yield _stopping(tables)


def _means(tables: Tables, metrics: list[str]) -> Sheet:
    return _shortened(sheets.means_sheet(tables, metrics).without_intervals(*metrics))


def _stopping(tables: Tables) -> str:
    sheet, summary = sheets.stopping_sheet(tables), tables["stop_summary"]
    target, setup = main_target(summary), sheet.filters["setup"]
    chosen = (summary["target"] == target) & (summary["setup"] == setup)
    rows = sheet.frame.loc[summary.index[chosen & (summary["group"] == sheet.filters["group"])]]
    usual = ("rule", "reliability", "fired", "stop_recall", "recall_shown", "worst_recall")
    keys = [key for key in sheet.keys if key in (*usual, "stop_cost")]
    table = _table(
        f"Stopping rules for {setup}, at a recall target of {target:g}",
        Sheet(rows, keys).without_intervals("stop_recall", "stop_cost"),
    )
    return "\n".join([table, *map(_wrapped, sheets.stopping_remarks(summary[chosen]))])


def _crossval(tables: Tables) -> Iterator[str]:
    metrics = ["auc", "auprc", "recall", "precision", "f1", "burden", "utility"]
    title = f"Cross-validation on {plural(tables['crossval']['review'].nunique(), 'review')}"
    yield _table(title, _means(tables, metrics))
    if ranked(tables, CROSSVAL_METRICS):
        yield _ranks(tables, CROSSVAL_METRICS)


def _ranks(tables: Tables, metrics: list[str]) -> str:
    sheet = sheets.ranks_sheet(tables, metrics)
    tested = [key for key in sheet.keys if sheet.frame[key].ne(sheets.UNTESTED).any()]
    long_names = tables["rank_groups"]["setup"].str.len().max() > 24
    # Three groups fit side by side, unless the names are long: then the last column is "all".
    sheet = replace(sheet, keys=["metric", tested[-1]] if long_names else tested[:4])
    title = "Rank groups, best first. Setups in a rank do not differ significantly from its first."
    return _table(title, sheet)


def _shortened(sheet: Sheet) -> Sheet:
    overall = sheet.frame[sheet.frame["group"] == "all"]
    return replace(sheet, frame=overall) if len(overall) and len(sheet.frame) > MOST_ROWS else sheet


def _wrapped(text: str) -> str:
    return textwrap.fill(
        text, WIDTH, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
    )


def _table(title: str, sheet: Sheet) -> str:
    heading = [term.label for term in sheet.terms]
    rows = [list(row) for row in sheet.rows]
    widths = _widths(heading, rows, sheet.numeric)
    aligns = [str.rjust if numeric else str.ljust for numeric in sheet.numeric]
    text = [_wrapped(title)]
    for row in [heading, ["-" * width for width in widths], *rows]:
        for line in zip_longest(*map(_cell_lines, row, widths, strict=False), fillvalue=""):
            cells = zip(aligns, line, widths, strict=True)
            text.append("  ".join(align(part, width) for align, part, width in cells).rstrip())
    return "\n".join(text)


def _widths(heading: list[str], rows: list[list[str]], numeric: list[bool]) -> list[int]:
    """Full widths if they fit. Else headings and text wrap, the widest first, but never numbers."""
    widths, least = [], []
    for column, is_number in zip(zip(heading, *rows, strict=True), numeric, strict=True):
        text = "\n".join(column)
        widths.append(max(map(len, text.splitlines())))
        least.append(max(map(len, [*text.split(), *(column[1:] if is_number else [])])))
    for _ in range(sum(widths) + 2 * (len(widths) - 1) - WIDTH):
        if loose := [i for i, width in enumerate(widths) if width > least[i]]:
            widths[max(loose, key=lambda i: (numeric[i], widths[i]))] -= 1
    return widths


def _cell_lines(text: str, width: int) -> list[str]:
    return [
        part
        for line in text.splitlines()
        for part in textwrap.wrap(line, width, break_long_words=False, break_on_hyphens=False)
    ]
