"""From a study's result tables to every table that is derived from them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

import pandas as pd

from screensim.simulator.summary import scores, significance
from screensim.simulator.summary.averaging import (
    among,
    plain,
    rows_where,
    shared_seeds,
    with_overall,
)
from screensim.simulator.summary.curves import group_curves, review_curves
from screensim.simulator.summary.forecast import summarise_forecasts
from screensim.simulator.summary.holes import find_holes
from screensim.simulator.summary.stopping import summarise_stops, with_unscored_replays


def summarise(
    tables: Mapping[str, pd.DataFrame], curves: Iterable[pd.DataFrame] | None = None
) -> dict[str, pd.DataFrame]:
    """The derived tables that `tables` allow. The first setup to appear is the baseline.

    `folds`, if given, has the rows that `crossval` was made from, one for each seed.
    `curves` may stand for the table of that name, in pieces that each hold whole replays.
    """
    given = {name: table for name, table in tables.items() if len(table)}
    reviews = given["reviews"].to_dict("records") if "reviews" in given else []
    copies = {row["review"]: row["copy_of"] for row in reviews if row.get("copy_of")}
    derived, results, studies = {}, [], []
    if "runs" in given:
        results.append(_by_setup(given["runs"]))
        runs, compared = _choose_rows(results[-1], copies)
        derived["compared_replays"] = compared.rows(runs)[["review", "setup", "seed"]]
        replay_scores = [scores.replay_scores(runs)]
        if curves := curves or [given[name] for name in given.keys() & {"curves"}]:
            if len(runs) < len(results[-1]):
                curves = (plain(one).merge(runs[["review", "setup", "seed"]]) for one in curves)
            derived["review_curves"] = review_curves(curves, runs)
            derived["group_curves"] = group_curves(compared.rows(derived["review_curves"]))
        if "forecasts" in given:
            forecasts = plain(given["forecasts"])
            if len(runs) < len(results[-1]):
                forecasts = forecasts.merge(runs[["review", "setup", "seed"]])
            derived["forecast_summary"] = summarise_forecasts(compared.rows(forecasts))
        if "stops" in given:
            stops = with_unscored_replays(plain(given["stops"]), runs)
            derived["stop_summary"] = summarise_stops(compared.rows(stops))
            replay_scores.append(scores.stopping_scores(stops))
        studies.append((pd.concat(replay_scores, ignore_index=True), compared))
    if "crossval" in given:
        crossval = _by_setup(given["crossval"])
        results.append(_by_setup(given["folds"]) if "folds" in given else crossval.assign(seed=0))
        folds, compared = _choose_rows(results[-1], copies)
        if "folds" in given and len(folds) < len(results[-1]):
            from screensim.simulator.crossval.table import crossval_table

            crossval = crossval_table(folds)
        studies.append((scores.crossval_scores(crossval), compared))
    derived["holes"] = find_holes(results, given.get("problems"), copies)

    parts = defaultdict(list)
    for study in studies:
        for name, table in _compare(*study).items():
            parts[name].append(table)
    return derived | {name: pd.concat(part, ignore_index=True) for name, part in parts.items()}


class _Compared(NamedTuple):
    reviews: set[str]
    paired: bool  # If not, no review has a seed under every setup, and each keeps its own.

    def rows(self, table: pd.DataFrame) -> pd.DataFrame:
        return rows_where(table, among(table["review"], self.reviews))


def _choose_rows(table: pd.DataFrame, copies: Collection[str]) -> tuple[pd.DataFrame, _Compared]:
    """The shared seeds of the reviews that can be compared, and all rows of the others."""
    counted = rows_where(table, ~among(table["review"], copies))
    shared = shared_seeds(counted, table["setup"].nunique())
    rows = table[table.index.isin(shared.index) | ~among(table["review"], shared["review"])]
    chosen = shared if len(shared) else counted if len(counted) else table
    reviews = set(chosen["review"].unique())
    return rows.reset_index(drop=True), _Compared(reviews, paired=bool(len(shared)))


def _by_setup(table: pd.DataFrame) -> pd.DataFrame:
    """Rows sorted by their setup's first appearance, so that every table keeps that order."""
    order = pd.factorize(table["setup"])[0].argsort(kind="stable")
    return plain(table).iloc[order].reset_index(drop=True)


def _compare(by_review: pd.DataFrame, compared: _Compared) -> dict[str, pd.DataFrame]:
    shared = with_overall(compared.rows(by_review))
    tables = {
        "review_scores": by_review.assign(compared=among(by_review["review"], shared["review"])),
        "method_summary": scores.method_summary(shared),
    }
    if shared["setup"].nunique() > 1:
        tested = shared if compared.paired else shared.assign(value=float("nan"))
        tables["rank_groups"] = significance.rank_groups(tested)
        tables["paired_tests"] = significance.paired_tests(tested)
    return tables
