"""Tables for a paper: means with 95% intervals across reviews, as numbers, LaTeX and HTML."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import pandas as pd

from screensim.errors import ScreensimError
from screensim.plots import sheets
from screensim.plots.glossary import CROSSVAL_METRICS, REPLAY_METRICS, plural
from screensim.plots.latex import latex_table
from screensim.plots.notices import figure_note
from screensim.plots.selecting import (
    Tables,
    filled,
    group_name,
    groups_of,
    ranked,
    rows_with,
    shortfall_metrics,
)
from screensim.plots.sheets import Sheet
from screensim.plots.templating import template

FORMS = ("text", "numbers", "latex", "html")
_CROSSVAL = ("auc", "auprc", "recall", "precision", "f1")


def _means(tables: Tables, metrics: Sequence[str] = ()) -> Sheet:
    metrics = metrics or REPLAY_METRICS + shortfall_metrics(tables)
    rows_with(tables["method_summary"], "metric", metrics)
    return sheets.means_sheet(tables, metrics)


def _paired(tables: Tables, metrics: Sequence[str] = REPLAY_METRICS) -> Sheet:
    rows_with(tables["paired_tests"], "metric", metrics)
    sheet = sheets.paired_sheet(tables, metrics, metrics[0])
    keys = [key for key in sheet.keys if key not in ("p_value", "baseline_n_missed")]
    return replace(sheet, keys=keys, title=f"{sheet.title}, with 95% intervals")


def _ranks(tables: Tables, metrics: Sequence[str] = REPLAY_METRICS) -> Sheet:
    rows_with(tables["rank_groups"], "metric", metrics)
    return sheets.ranks_sheet(tables, metrics)


def _stopping(tables: Tables) -> Sheet:
    sheet = sheets.stopping_sheet(tables)
    keys = sheet.keys[: sheet.keys.index("pooled_cost")]
    return replace(sheet, keys=keys, title="Stopping rules, with 95% intervals across reviews")


# Each table's function, and whether a study has it.
TABLES: dict[str, tuple[Callable[..., Sheet], Callable[[Tables], object]]] = {
    "means": (_means, lambda tables: "runs" in tables),
    "paired": (_paired, lambda tables: ranked(tables, REPLAY_METRICS)),
    "ranks": (_ranks, lambda tables: ranked(tables, REPLAY_METRICS)),
    "stopping": (_stopping, lambda tables: "stop_summary" in tables),
    "crossval_means": (partial(_means, metrics=_CROSSVAL), lambda tables: "crossval" in tables),
    "crossval_paired": (
        partial(_paired, metrics=_CROSSVAL),
        lambda tables: ranked(tables, _CROSSVAL),
    ),
    "crossval_ranks": (
        partial(_ranks, metrics=CROSSVAL_METRICS),
        lambda tables: ranked(tables, CROSSVAL_METRICS),
    ),
    "reviews": (sheets.reviews_sheet, lambda tables: "reviews" in tables),
}


class PaperTable:
    """On paper, what the page filters by becomes headings within the table, to keep it narrow."""

    def __init__(self, tables: Tables, name: str, sheet: Sheet) -> None:
        self.tables, self.name, self.sheet = tables, name, sheet
        self.caption = f"{sheet.title}. {figure_note(tables)}".strip()
        self.heads = [*sheet.filters, *["n_reviews"] * ("n_reviews" in sheet.keys)]
        self.body = replace(sheet, keys=[key for key in sheet.keys if key not in self.heads])

    def text(self) -> pd.DataFrame:
        return pd.DataFrame(self.sheet.rows, columns=[term.label for term in self.sheet.terms])

    def numbers(self) -> pd.DataFrame:
        names = [key + end for key in self.sheet.keys for end in ("", "_low", "_high")]
        frame = self.sheet.frame.filter(names).reset_index(drop=True)
        return frame.rename(columns=lambda name: name.removeprefix("stop_"))

    @cached_property
    def sections(self) -> dict[str, list[tuple[str, ...]]]:
        if not self.heads:
            return {"": self.body.rows}
        sections = defaultdict(list)
        keys = replace(self.sheet, keys=self.heads).rows
        for heads, row in zip(keys, self.body.rows, strict=True):
            sections[heads].append(row)
        firsts = list(dict.fromkeys(heads[0] for heads in sections))
        in_order = sorted(sections, key=lambda heads: firsts.index(heads[0]))
        return {
            "; ".join(map(self._heading, self.heads, one, strict=True)): sections[one]
            for one in in_order
        }

    def _heading(self, key: str, text: str) -> str:
        if key == "group":
            return group_name(self.tables, text)
        if key == "n_reviews":
            return plural(int(text.replace(",", "")), "review")
        return f"target {text}" if key == "target" else text

    def html(self) -> str:
        return template("table.html").render(table=self)

    def latex(self) -> str:
        labels = [term.label for term in self.body.terms]
        return latex_table(self.name, self.caption, labels, self.body.numeric, self.sections)


def paper_tables(tables: Tables) -> Iterator[tuple[str, PaperTable]]:
    tables = filled(tables)
    for name, (make, offered) in TABLES.items():
        if offered(tables):
            yield name, PaperTable(tables, name, make(tables))


def table(
    tables: Tables,
    name: str,
    form: str = "text",
    setups: Sequence[str] = (),
    group: str | None = None,
    target: float | None = None,
    **options: Any,
) -> Any:
    """The table `name` in one of `FORMS`, with only the rows that are asked for."""
    tables = filled(tables)
    if name not in (names := [name for name, (_, offered) in TABLES.items() if offered(tables)]):
        raise ScreensimError(f"No table {name!r} for these results. Choose: {', '.join(names)}.")
    if form not in FORMS:
        raise ScreensimError(f"form must be one of {', '.join(FORMS)}, not {form!r}.")
    sheet = TABLES[name][0](tables, **options)
    frame = sheet.frame
    if group == "all" and "group" in frame:  # Which is not repeated where there is one group.
        group = groups_of(frame)[-1] if "group" in sheet.filters else None
    for key, values in {"setup": setups, "group": [group], "target": [target]}.items():
        if any(values):
            if key not in frame:
                raise ScreensimError(f"The table {name!r} has no rows for each {key}.")
            frame = rows_with(frame, key, values)
    return getattr(PaperTable(tables, name, replace(sheet, frame=frame)), form)()
