"""A study's figures, and report.html: one file that needs nothing else."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from screensim.plots import about as words
from screensim.plots import figures, glossary, notices, sheets
from screensim.plots.about import About
from screensim.plots.chart import Chart
from screensim.plots.glossary import CROSSVAL_METRICS, GROUP_NAMES, REPLAY_METRICS
from screensim.plots.page_charts import packed, page_charts
from screensim.plots.saving import FigureSaver
from screensim.plots.selecting import (
    AS_CURVES,
    Tables,
    filled,
    group_name,
    headline_metric,
    ranked,
    replay_metrics,
    shortfall_metrics,
    shown_setups,
)
from screensim.plots.sheets import Sheet
from screensim.plots.templating import template


def write_report(tables: Tables, about: About, out: Path, saver: FigureSaver) -> None:
    """Write report.html in the empty folder `out`, and have `saver` begin on figures/."""
    tables = filled(tables)
    charts = {name: make() for name, make in figures.files(tables).items()}
    saver.begin(charts, notices.figure_note(tables), out / "figures")
    (out / "report.html").write_text(page(tables, about, charts), encoding="utf-8")


def page(tables: Tables, about: About, charts: dict[str, Chart]) -> str:
    """report.html. `charts` are those of figures/."""
    setups = [setup for table in notices.results_of(tables) for setup in table["setup"].unique()]
    reviews = sorted(notices.reviews_with_results(tables))
    shown = page_charts(tables, charts)
    stops, configs = tables.get("stop_summary"), about.get("configs", {})
    return template("report.html").render(
        term=glossary.term,
        plural=glossary.plural,
        about=about,
        charts=shown,
        data=packed(shown, notices.figure_note(tables)),
        sheets={name: sheet.name_first() for name, sheet in _sheets(tables)},
        notices=list(notices.notices(tables)),
        synthetic=notices.synthetic_label(tables),
        anchors={review: f"review-{i}" for i, review in enumerate(reviews, 1)},
        n_setups=len(set(setups)),
        n_replays=len(tables.get("runs", ())),
        setups=list(tables["runs"]["setup"].unique()) if "runs" in tables else [],
        ticked=shown_setups(tables, tables["runs"], (), AS_CURVES)[0] if "runs" in tables else [],
        groups=[group_name(tables, group).lower() for group in list(GROUP_NAMES)[:-1]],
        stopping_remarks=[] if stops is None else list(sheets.stopping_remarks(stops)),
        methods=list(words.methods(tables, about)),
        rules=words.rules(about),
        settings={setup: words.settings(config) for setup, config in configs.items() if config},
        install=words.install_line(tables, about),
    )


def _sheets(tables: Tables) -> Iterator[tuple[str, Sheet]]:
    if "holes" in tables:
        holes = tables["holes"].groupby(["kind", "review", "reason"], as_index=False)
        keys = ["review", "kind", "setups", "reason"]
        yield (
            "holes",
            Sheet(holes.agg(setups=("setup", "; ".join)), keys, "Results that are missing"),
        )
    if len(fits := notices.unconverged(tables)):
        keys = ["review", "setup", "unconverged_fits"]
        yield "unconverged", Sheet(fits, keys, "Fits that did not converge")
    if "reviews" in tables:
        reviews = tables["reviews"]
        yield "reviews", sheets.reviews_sheet(tables)
        if "notes" in reviews and len(noted := reviews[reviews["notes"].fillna("") != ""]):
            yield "reading", Sheet(noted, ["review", "notes"], "How the files were read")
    if "runs" in tables:
        metrics = list(dict.fromkeys([*replay_metrics(tables), headline_metric(tables)]))
        shown = list(dict.fromkeys(metrics + shortfall_metrics(tables)))
        yield "means", sheets.means_sheet(tables, shown)
        title = "Each review's replays, as means over seeds"
        yield "by_review", sheets.review_scores_sheet(tables, shown, title)
        if ranked(tables, REPLAY_METRICS):
            yield "ranks", sheets.ranks_sheet(tables, metrics)
            yield "paired", sheets.paired_sheet(tables, metrics, headline_metric(tables))
    if "stop_summary" in tables:
        yield "stopping", sheets.stopping_sheet(tables)
    if "stragglers" in tables:
        yield from _straggler_sheets(tables["stragglers"])
    if "crossval" in tables:
        yield "crossval_means", sheets.means_sheet(tables, CROSSVAL_METRICS)
        title = "Each review's cross-validation, as means over folds"
        yield "crossval_by_review", sheets.review_scores_sheet(tables, CROSSVAL_METRICS, title)
        if ranked(tables, CROSSVAL_METRICS):
            yield "crossval_ranks", sheets.ranks_sheet(tables, CROSSVAL_METRICS)
            first = headline_metric(tables, crossval=True)
            yield "crossval_paired", sheets.paired_sheet(tables, CROSSVAL_METRICS, first)


def _straggler_sheets(late: pd.DataFrame) -> Iterator[tuple[str, Sheet]]:
    filters = {"review": "", "setup": late["setup"].iloc[0]}
    keys = ["review", "setup", "screened_at_100", "screened_at_100_without"]
    efforts = late.groupby(keys, observed=True, sort=False).size().reset_index(name="n_stragglers")
    title = "The effort with and without stragglers, in the reviews that have any"
    yield "straggler_efforts", Sheet(efforts, [*keys, "n_stragglers"], title, filters=filters)
    costliest = late.sort_values("extra_screened", ascending=False)
    columns = "review setup record title median_position late_share extra_screened oddity"
    title = "Stragglers, by the number of records that each costs"
    yield "stragglers", Sheet(costliest, columns.split(), title, filters=filters)
