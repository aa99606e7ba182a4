"""Reading a study of format 1 as one of the present format. Its files are never changed."""

import math
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from screensim.simulator.study.store.parts import PLANS, Part, result_parts, stored_row

_TABLES = """runs stops reviews stragglers crossval problems group_curves review_scores holes
    method_summary rank_groups paired_tests stop_summary"""
_FIGURES = """recall yield burden utility effort stragglers metrics ranks paired crossval_metrics
    crossval_ranks stopping_frontier stopping_recall stopping_curves stopping_frontier_2
    stopping_recall_2 stopping_curves_2"""
_OUTPUTS = [
    *(f"{name}.csv" for name in _TABLES.split()),
    *(f"{name}.parquet" for name in ("curves", "orders", "review_curves")),
    *(f"figures/{name}.{ending}" for name in _FIGURES.split() for ending in ("png", "pdf", "svg")),
    "report.html",
]


def from_format_1(kind: str, about: dict[str, Any], table: pa.Table) -> Part:
    if kind == "request":
        setups = [_setup(setup) for setup in about["setups"]]
        return Part("plan", PLANS, about["id"], about | {"setups": setups, "rule_settings": {}})
    # A review's id held its name too.
    review = about["review"] and about["review"] | {"id": about["review"]["data_hash"][:16]}
    header = about | {"review": review and {"titles_hash": ""} | review}
    if kind == "outcome":
        plan = header.pop("request")
        return Part(kind, PLANS, plan, header | {"plan": plan, "setups": []})
    header = (
        {"settings": {}, "seeds": [], "columns": ""} | header | {"setup": _setup(about["setup"])}
    )
    names = [name.replace("replay.outlook", "replay.model_sums") for name in table.column_names]
    table = table.rename_columns(names)
    if kind == "replays":
        table = pa.Table.from_pylist([_replay(row) for row in _rows(table)])
    return Part(kind, review["id"], about["setup"]["id"], header, table)


def with_stops_remeasured(parts: list[Part]) -> list[Part]:
    """Format 1's recall at a stop counted wrongly excluded records. The replays tell which."""
    old = {
        part
        for part in result_parts(parts, "stops")
        if "recall_shown" not in part.table.schema.names
    }
    jobs = {(part.folder, part.owner) for part in old}
    replays = {
        (part.folder, part.owner, row["seed"]): row
        for part in result_parts(parts, "replays")
        if (part.folder, part.owner) in jobs
        for row in _rows(part.table)
    }

    def remeasured(part: Part) -> Part:
        rows = [
            _stop(row, replays.get((part.folder, part.owner, row["seed"])))
            for row in part.table.to_pylist()
        ]
        return replace(part, table=pa.Table.from_pylist(rows))

    return [remeasured(part) if part in old else part for part in parts]


def format_1_outputs(out: Path) -> list[str]:
    """The files that a study of format 1 may have written, as it kept no list."""
    is_study = any(out.glob("store/requests/request-*"))
    return [name for name in _OUTPUTS if is_study and (out / name).is_file()]


def _setup(setup: dict[str, Any]) -> dict[str, Any]:
    record = {key: value for key, value in setup.items() if key != "code"}
    return record | {"fingerprint": str(setup["code"]), "has_plugins": False}


def _rows(table: pa.Table) -> list[dict[str, Any]]:
    return [stored_row(table, index) for index in range(len(table))]


def _replay(row: dict[str, Any]) -> dict[str, Any]:
    """With today's metrics and curves, as far as the order gives them."""
    from screensim.simulator.replay.curves import recall_curves, utility
    from screensim.simulator.replay.metrics import order_metrics  # It loads Numba.

    labels, answers, n_start = (row[f"replay.{name}"] for name in ("labels", "answers", "n_start"))
    row = row | order_metrics(labels, answers, n_start, row["n_records"], row["n_relevant"])
    if row["recall_at_end"] < 1:
        row["screened_at_100_batch"] = math.nan
    curve = recall_curves(labels, answers, row["n_relevant"], row["curve.n_screened"])
    curve["yield"] = row["curve.yield"] - (curve["recall_shown"] - curve["recall"])
    curve["utility"] = utility(curve["yield"], row["curve.burden"])
    curve["burden_at_95"] = np.full(len(curve["yield"]), np.nan)
    return row | {f"curve.{name}": values for name, values in curve.items()}


def _stop(row: dict[str, Any], replay: dict[str, Any] | None) -> dict[str, Any]:
    from screensim.simulator.stopping.finds import Finds
    from screensim.strategies.stopping.base import n_needed

    row = row | {"recall_shown": row["recall"], "share_screened": row["cost"]}
    if replay is None:  # Its file is damaged, so which records were included is not known.
        return row | {"recall": math.nan, "cost": math.nan, "on_target": None}
    if not replay["n_wrongly_excluded"]:
        return row
    finds = Finds.of(
        replay["replay.labels"], replay["replay.answers"], row["n_records"], row["n_relevant"]
    )
    needed = n_needed(row["n_relevant"], row["target"])
    row["ideal_at"] = finds.ideal_stop(needed)
    if row["fired"] is None:
        return row
    # The rule `ideal` aimed at the records shown, and is measured where it stopped like the rest.
    return row | finds.measure(int(row["stopped_at"]), needed)
