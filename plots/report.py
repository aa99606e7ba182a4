"""A study's figures, and report.html: one file that needs nothing else."""

import base64
import logging
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypedDict

import jinja2
import pandas as pd
from matplotlib.figure import Figure

from screensim.plots import canvas, glossary, notices, sheets
from screensim.plots.cards import SIDE, review_cards
from screensim.plots.figures import FIGURES, available, figure
from screensim.plots.fonts import undrawable_letters
from screensim.plots.glossary import CROSSVAL_METRICS, REPLAY_METRICS
from screensim.plots.selecting import Tables, filled, ranked, replay_metrics
from screensim.plots.sheets import Sheet

FORMATS = ("png", "pdf", "svg")
STOPPING_FIGURES = [name for name in FIGURES if name.startswith("stopping_")]


class About(TypedDict, total=False):
    title: str
    commands: list[str]
    versions: dict[str, str]
    configs: dict[str, str]  # YAML text for each setup.


def write_report(tables: Tables, about: About, out: Path) -> None:
    """Write figures/ and report.html in the empty folder `out`, from a study's tables."""
    tables = filled(tables)
    (out / "figures").mkdir(parents=True, exist_ok=True)
    images = _save_figures(tables, out / "figures")
    page = _template().render(about=about, images=images, **_contents(tables))
    (out / "report.html").write_text(page, encoding="utf-8")


def _figures(tables: Tables) -> Iterator[tuple[str, Figure]]:
    for name in available(tables):
        yield name, figure(tables, name)
        if name in STOPPING_FIGURES:
            for second in tables["stop_summary"]["setup"].unique()[1:2]:
                yield f"{name}_2", figure(tables, name, setup=second)


def _save_figures(tables: Tables, folder: Path) -> dict[str, str]:
    """Save each figure in every format, and return its SVG as a data URL."""
    images, undrawable = {}, set()
    with canvas.house_style(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")  # Said once, below.
        for name, drawn in _figures(tables):
            undrawable |= undrawable_letters(drawn)
            if layout := drawn.get_layout_engine():
                layout.execute(drawn)  # This is slow, and once serves every format.
                drawn.set_layout_engine(None)
            for ending in FORMATS:
                drawn.savefig(folder / f"{name}.{ending}", metadata=_undated(ending))
            svg = base64.b64encode((folder / f"{name}.svg").read_bytes()).decode()
            images[name] = f"data:image/svg+xml;base64,{svg}"
    if undrawable:
        logging.getLogger(__name__).warning(
            "No font on this machine has the letters %s, so PNG and PDF figures show boxes for "
            "them. The SVG figures and the report use the reader's fonts. To mend the others, "
            "install the Noto fonts, delete Matplotlib's cache and run `screensim report`.",
            "".join(sorted(undrawable)[:12]),
        )
    return images


def _undated(ending: str) -> dict[str, None]:
    return {"pdf": {"CreationDate": None}, "svg": {"Date": None}}.get(ending, {})


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(term=glossary.term, plural=glossary.plural, side=SIDE)
    return environment.get_template("report.html")


def _contents(tables: Tables) -> dict[str, Any]:
    results = notices.results_of(tables)
    contents = {
        "notices": list(notices.notices(tables)),
        "synthetic": notices.synthetic_label(tables),
        "n_reviews": len(notices.reviews_with_results(tables)),
        "n_setups": len({setup for table in results for setup in table["setup"].unique()}),
        "sheets": dict(_sheets(tables)),
    }
    if "stop_summary" in tables:
        contents["stopping_remarks"] = list(sheets.stopping_remarks(tables["stop_summary"]))
    if "runs" in tables:
        setups = list(tables["review_scores"].query("metric == 'loss'")["setup"].unique())
        contents |= {"n_replays": len(tables["runs"]), "setups": setups}
        if "review_curves" in tables:
            contents |= {"cards": list(review_cards(tables, setups)), "colours": glossary.COLOURS}
    return contents


def _sheets(tables: Tables) -> Iterator[tuple[str, Sheet]]:
    if "holes" in tables:
        holes = tables["holes"].groupby(["kind", "review", "reason"], as_index=False)
        yield (
            "holes",
            Sheet(holes.agg(setups=("setup", "; ".join)), ["kind", "review", "setups", "reason"]),
        )
    if len(fits := notices.unconverged(tables)):
        yield "unconverged", Sheet(fits, ["review", "setup", "unconverged_fits"])
    if "reviews" in tables:
        yield from _review_sheets(tables["reviews"])
    if "runs" in tables:
        metrics = replay_metrics(tables)
        shown = metrics + sheets.shortfall_metrics(tables)
        yield "means", sheets.means_sheet(tables, shown)
        yield "by_review", sheets.review_scores_sheet(tables, shown)
        if ranked(tables, REPLAY_METRICS):
            yield "ranks", sheets.ranks_sheet(tables, metrics)
            yield "paired", sheets.paired_sheet(tables, metrics, sheets.headline_metric(tables))
    if "stop_summary" in tables:
        yield "stopping", sheets.stopping_sheet(tables)
    if "stragglers" in tables:
        yield from _straggler_sheets(tables["stragglers"])
    if "crossval" in tables:
        yield "crossval_means", sheets.means_sheet(tables, CROSSVAL_METRICS)
        yield "crossval_by_review", sheets.review_scores_sheet(tables, CROSSVAL_METRICS)
        if ranked(tables, CROSSVAL_METRICS):
            yield "crossval_ranks", sheets.ranks_sheet(tables, CROSSVAL_METRICS)
            yield "crossval_paired", sheets.paired_sheet(tables, CROSSVAL_METRICS, "auc")


def _review_sheets(reviews: pd.DataFrame) -> Iterator[tuple[str, Sheet]]:
    keys = "review group n_records n_relevant prevalence n_missing_abstracts label_source"
    source = reviews["label_source"].astype(str).mask(reviews["synthetic"], "synthetic")
    yield "reviews", Sheet(reviews.assign(label_source=source), keys.split())
    if "notes" in reviews and len(noted := reviews[reviews["notes"].fillna("") != ""]):
        yield "reading", Sheet(noted, ["review", "notes"])


def _straggler_sheets(late: pd.DataFrame) -> Iterator[tuple[str, Sheet]]:
    filters = {"review": "", "setup": late["setup"].iloc[0]}
    keys = ["review", "setup", "screened_at_100", "screened_at_100_without"]
    efforts = late.groupby(keys, observed=True, sort=False).size().reset_index(name="n_stragglers")
    yield "straggler_efforts", Sheet(efforts, [*keys, "n_stragglers"], filters)
    costliest = late.sort_values("extra_screened", ascending=False)
    columns = "review setup record title median_position late_share extra_screened oddity"
    yield "stragglers", Sheet(costliest, columns.split(), filters)
