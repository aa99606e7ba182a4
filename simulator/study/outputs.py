"""Writing a study's tables, figures and report to its folder."""

from pathlib import Path

import pandas as pd
from omegaconf import OmegaConf

from screensim.errors import ScreensimError
from screensim.simulator.files import atomic_path
from screensim.simulator.spreadsheet import write_csv
from screensim.simulator.study.results import TABLES, Results, load_results
from screensim.simulator.study.store import FolderStore

_LARGE = ("curves", "orders", "review_curves")  # Written as Parquet.
_OURS = [f"{name}.csv" for name in (*TABLES, "group_curves", "rank_groups")] + ["report.html"]


def open_folder(out: Path) -> FolderStore:
    """The store in `out`, which may be new, but must not be in the way of a user's own files."""
    store = FolderStore(out, repair=True)
    if out.exists() and not out.is_dir():
        raise ScreensimError(f"out: {out} is a file, not a folder.")
    if not store.folder.is_dir():
        for path in (out / name for name in _OURS):
            if path.exists():
                raise ScreensimError(f"out: {path} would be overwritten, and is not a study's.")
    store.read("")  # Refuses a newer format before anything is added.
    return store


def write_outputs(out: Path, report: bool) -> tuple[Results, list[Path]]:
    """Under a lock, so that of two commands the last to finish writes the tables of both."""
    try:
        with FolderStore(out).lock():
            results = load_results(out)
            paths = _write_tables(results.tables | {"orders": results.orders}, out)
            if report and not (results.runs.empty and results.crossval.empty):
                paths += _write_report(results, out)
    except OSError as error:
        raise ScreensimError(
            f"Cannot write the tables and report to {out}: {error}. The results are kept, and "
            "`screensim report` makes the tables from them."
        ) from error
    return results, paths


def _write_tables(tables: dict[str, pd.DataFrame], out: Path) -> list[Path]:
    paths = []
    for name, table in tables.items():
        path = out / f"{name}.{'parquet' if name in _LARGE else 'csv'}"
        if table.empty:
            path.unlink(missing_ok=True)  # Such as problems that have since been solved.
            continue
        if name in _LARGE:
            with atomic_path(path) as scratch:
                table.to_parquet(scratch, index=False)
        else:
            write_csv(table, path)
        paths.append(path)
    return paths


def _write_report(results: Results, out: Path) -> list[Path]:
    from screensim.plots.report import write_report

    used = [part.about["versions"] for part in results.parts if "versions" in part.about]
    about = {
        "title": out.absolute().name,
        "commands": list(dict.fromkeys(request["typed"] for request in results.requests)),
        "versions": {name: ", ".join(sorted({one[name] for one in used})) for name in used[0]},
        "configs": {label: OmegaConf.to_yaml(config) for label, config in results.configs.items()},
    }
    return write_report(results.tables, about, out)
