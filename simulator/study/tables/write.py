"""Writing a study's tables, figures and report to its folder."""

from pathlib import Path

import pandas as pd
from omegaconf import OmegaConf

from screensim.errors import ScreensimError
from screensim.simulator.spreadsheet import write_csv
from screensim.simulator.study.store.outputs import Outputs
from screensim.simulator.study.store.parts import result_parts
from screensim.simulator.study.tables.results import Results, load_results

_LARGE = ("curves", "forecasts", "orders", "review_curves")  # Written as Parquet.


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


def write_outputs(outputs: Outputs, report: bool) -> tuple[Results, list[Path]]:
    out = outputs.out
    # A table or figure goes when it has nothing to show, as problems do once they are solved.
    replaces = ["*.csv", "*.parquet", *["figures/*"] * report]
    try:
        with outputs.writing(replaces) as scratch:
            results = load_results(out)
            _write_tables(results.tables | {"orders": results.orders}, scratch)
            if report and not (results.runs.empty and results.crossval.empty):
                _write_report(results, out.absolute().name, scratch)
            paths = [out / path.name for path in sorted(scratch.iterdir())]
    except OSError as error:
        raise ScreensimError(
            f"Cannot write the tables and report to {out}: {error}. The results are kept, and "
            "`screensim report` makes the tables from them."
        ) from error
    return results, paths


def _write_tables(tables: dict[str, pd.DataFrame], folder: Path) -> None:
    for name, table in tables.items():
        if len(table) and name in _LARGE:
            table.to_parquet(folder / f"{name}.parquet", index=False)
        elif len(table):
            write_csv(table, folder / f"{name}.csv")


def _write_report(results: Results, title: str, folder: Path) -> None:
    from screensim.plots.report import About, write_report

    used = [part.header["versions"] for part in result_parts(results.parts)]
    names = dict.fromkeys(name for one in used for name in one)
    about = About(
        title=title,
        commands=list(dict.fromkeys(plan["typed"] for plan in results.plans)),
        versions={
            name: ", ".join(sorted({one[name] for one in used if name in one})) for name in names
        },
        configs={label: OmegaConf.to_yaml(config) for label, config in results.configs.items()},
    )
    write_report(results.tables, about, folder)
