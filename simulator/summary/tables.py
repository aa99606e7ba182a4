"""From a study's result tables to every table that is derived from them."""

from collections import defaultdict
from collections.abc import Mapping

import pandas as pd

from screensim.simulator.summary import scores
from screensim.simulator.summary.averaging import plain, shared_reviews, with_overall
from screensim.simulator.summary.curves import group_curves, review_curves
from screensim.simulator.summary.holes import find_holes
from screensim.simulator.summary.stopping import summarise_stops, with_unscored_replays


def summarise(tables: Mapping[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    """The derived tables that `tables` allow. The first setup to appear is the baseline."""
    given = {name: table for name, table in tables.items() if len(table)}
    derived, results, studies = {}, [], []
    if "runs" in given:
        runs = _by_setup(given["runs"])
        results.append(runs)
        replay_scores = [scores.replay_scores(runs)]
        if "curves" in given:
            derived["review_curves"] = review_curves(given["curves"], runs)
            derived["group_curves"] = group_curves(derived["review_curves"])
        if "stops" in given:
            stops = with_unscored_replays(plain(given["stops"]), runs)
            covered = stops[stops["review"].isin(shared_reviews(runs)["review"])]
            derived["stop_summary"] = summarise_stops(covered)
            replay_scores.append(scores.stopping_scores(stops))
        studies.append(pd.concat(replay_scores, ignore_index=True))
    if "crossval" in given:
        results.append(_by_setup(given["crossval"]))
        studies.append(scores.crossval_scores(results[-1]))
    derived["holes"] = find_holes(results, given.get("problems"))

    parts = defaultdict(list)
    for study in studies:
        for name, table in _compare(study).items():
            parts[name].append(table)
    return derived | {name: pd.concat(part, ignore_index=True) for name, part in parts.items()}


def _by_setup(table: pd.DataFrame) -> pd.DataFrame:
    """Rows sorted by their setup's first appearance, so that every table keeps that order."""
    order = pd.factorize(table["setup"])[0].argsort(kind="stable")
    return plain(table).iloc[order].reset_index(drop=True)


def _compare(by_review: pd.DataFrame) -> dict[str, pd.DataFrame]:
    shared = with_overall(shared_reviews(by_review))
    tables = {
        "review_scores": by_review.assign(compared=by_review["review"].isin(shared["review"])),
        "method_summary": scores.method_summary(shared),
    }
    if shared["setup"].nunique() > 1:
        from screensim.simulator.summary import significance  # scipy.stats is slow to import.

        tables["rank_groups"] = significance.rank_groups(shared)
        tables["paired_tests"] = significance.paired_tests(shared)
    return tables
