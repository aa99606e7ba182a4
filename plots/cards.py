"""Each review's own curves as SVG paths. Matplotlib would take minutes over hundreds of panels."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from screensim.arrays import Floats
from screensim.plots.selecting import Tables

SIDE = 200  # A panel's width and height in its own units, which are whole numbers.
PANELS = ("recall", "yield", "burden")


class Card(NamedTuple):
    review: str
    group: str
    n_records: int
    n_relevant: int
    paths: dict[str, list[tuple[int, str]]]  # For each panel, a setup's number and its path.


def review_cards(tables: Tables, setups: list[str]) -> Iterator[Card]:
    reviews = tables["runs"].drop_duplicates("review").set_index("review")
    for review, curves in tables["review_curves"].groupby("review"):
        lines = [(setups.index(s), curve) for s, curve in curves.groupby("setup", sort=False)]
        paths = {name: [(i, _path(curve, name)) for i, curve in lines] for name in PANELS}
        group, n_records, n_relevant = reviews.loc[review, ["group", "n_records", "n_relevant"]]
        yield Card(review, group, n_records, n_relevant, paths)


def _path(curve: pd.DataFrame, name: str) -> str:
    x: Floats = np.rint(SIDE * curve["share_screened"].to_numpy())
    y: Floats = np.ceil(SIDE * (1 - curve[name].to_numpy()) - 1e-3)
    bends = np.diff(y, 2, prepend=np.nan, append=np.nan) != 0
    points = np.column_stack([x, y])[bends & ~np.isnan(y)].astype(int)
    return "M" + " ".join(map(str, points.ravel().tolist())) if len(points) else ""
