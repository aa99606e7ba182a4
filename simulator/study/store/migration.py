"""Reading a study of format 1 as one of the present format. Its files are never changed."""

from pathlib import Path
from typing import Any

import pyarrow as pa

from screensim.simulator.study.store.parts import PLANS, Part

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
        return Part("plan", PLANS, about["id"], about | {"setups": setups})
    # A review's id held its name too.
    review = about["review"] and about["review"] | {"id": about["review"]["data_hash"][:16]}
    header = about | {"review": review and {"titles_hash": ""} | review}
    if kind == "outcome":
        plan = header.pop("request")
        return Part(kind, PLANS, plan, header | {"plan": plan, "setups": []})
    header = {"settings": {}, "seeds": []} | header | {"setup": _setup(about["setup"])}
    names = [name.replace("replay.outlook", "replay.model_sums") for name in table.column_names]
    return Part(kind, review["id"], about["setup"]["id"], header, table.rename_columns(names))


def format_1_outputs(out: Path) -> list[str]:
    """The files that a study of format 1 may have written, as it kept no list."""
    is_study = any(out.glob("store/requests/request-*"))
    return [name for name in _OUTPUTS if is_study and (out / name).is_file()]


def _setup(setup: dict[str, Any]) -> dict[str, Any]:
    record = {key: value for key, value in setup.items() if key != "code"}
    return record | {"fingerprint": str(setup["code"]), "has_plugins": False}
