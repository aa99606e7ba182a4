"""advice.html: one printable page. It draws its own SVG, as Matplotlib is slow to load."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
import pandas as pd

_WIDTH, _HEIGHT = 690, 220


def advice_page(curve: pd.DataFrame, n_records: int, texts: Mapping[str, Any]) -> str:
    """`curve` has n_screened and found, and the forecast's expected and upper, or blanks."""
    loader = jinja2.FileSystemLoader(Path(__file__).parent / "templates")
    environment = jinja2.Environment(
        loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    return environment.get_template("advice.html").render(**texts, plot=_plot(curve, n_records))


def _plot(curve: pd.DataFrame, n_records: int) -> dict[str, Any]:
    now = curve.iloc[-1]
    # Early bounds can be many times the finds, so they are cut off.
    top = 1.25 * max(now["found"] + np.nan_to_num(now["upper"]), 4)

    def path(n_screened: Any, relevant: Any) -> str:
        across, up = n_screened / n_records, np.minimum(relevant / top, 1.02)
        points = zip(_WIDTH * across, _HEIGHT * (1 - up), strict=True)
        return " ".join(f"{x:.1f},{y:.1f}" for x, y in points)

    # The latest forecast stands for the unscreened part.
    onward = pd.concat([curve, curve.tail(1).assign(n_screened=n_records)]).dropna()
    n_screened, found = onward["n_screened"], onward["found"]
    highest = found + onward["upper"]
    return {
        "width": _WIDTH,
        "height": _HEIGHT,
        "now": round(_WIDTH * now["n_screened"] / n_records, 1),
        "found": path(curve["n_screened"], curve["found"]),
        "expected": path(n_screened, found + onward["expected"]),
        "band": f"{path(n_screened, highest)} {path(n_screened[::-1], found[::-1])}",
        "x_ticks": {tick: round(_WIDTH * tick / n_records, 1) for tick in _ticks(n_records)},
        "y_ticks": {tick: round(_HEIGHT * (1 - tick / top), 1) for tick in _ticks(top)},
    }


def _ticks(highest: float) -> range:
    unit = 10 ** max(math.floor(math.log10(highest / 6)), 0)
    step = next(unit * times for times in (1, 2, 5, 10) if unit * times >= highest / 6)
    return range(0, int(highest) + 1, step)
