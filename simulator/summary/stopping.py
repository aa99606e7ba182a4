"""How often each stopping rule reaches its recall target, and at what cost."""

import numpy as np
import pandas as pd
from scipy.special import betaincinv

from screensim.arrays import Floats
from screensim.simulator.summary.averaging import plain, strict_mean, with_overall
from screensim.simulator.summary.intervals import interval, margins, n_screeners

RULE_KEYS = ["method", "setup", "rule", "target"]
AVERAGED = [
    *("on_target", "recall", "cost", "overshoot", "loss_r", "loss_e", "loss_er"),
    *("recall_shown", "share_screened", "fired", "n_decisions", "n_records"),
]


def reliability_interval(reliability: Floats, n_reviews: Floats) -> tuple[Floats, Floats]:
    """The 95% Clopper-Pearson interval, each review being one trial with a share of a success.

    Seeds of a review succeed and fail together, so more of them do not narrow it.
    """
    hits = reliability * n_reviews
    misses = n_reviews - hits
    low = np.where(hits == 0, 0.0, betaincinv(hits, misses + 1, 0.025))
    high = np.where(misses == 0, 1.0, betaincinv(hits + 1, misses, 0.975))
    return low, high


def with_unscored_replays(stops: pd.DataFrame, runs: pd.DataFrame) -> pd.DataFrame:
    """Adds a blank row wherever a rule was scored on only some of a setup's replays."""
    rules = stops[["setup", "rule", "target", "hindsight"]].drop_duplicates()
    wanted = runs[["review", "group", "method", "setup", "seed"]].merge(rules, on="setup")
    stops = wanted.merge(stops, "left", list(wanted), indicator="source")
    return stops.assign(
        note=stops["note"].mask(stops["source"] == "left_only", "it was not asked for"),
        in_sample=stops["in_sample"].eq(True),
    )


def summarise_stops(stops: pd.DataFrame) -> pd.DataFrame:
    """One row for each prevalence group (and all), setup, rule and target."""
    replays = plain(stops.assign(n_decisions=stops["cost"] * stops["n_records"]))
    averaged = [name for name in AVERAGED if name in replays]
    keys = ["group", *RULE_KEYS]
    reviews = with_overall(strict_mean(replays, [*keys, "review"], averaged).reset_index())
    table = strict_mean(reviews, keys, averaged)
    for name, margin in margins(reviews, keys, ["recall", "cost"]).items():
        table = table.assign(**interval(table[name], margin, pd.Index([name]), n_screeners(table)))

    blank = replays["cost"].isna()
    replays = replays[[*keys, "review", "recall", "hindsight"]].assign(
        blank=blank,
        note=replays["note"].where(blank),
        calibrated_on=replays["review"].where(replays["in_sample"].astype(bool)),
    )
    table = table.join(
        with_overall(replays)
        .groupby(keys, sort=False, dropna=False)
        .agg(
            worst_recall=("recall", "min"),
            n_reviews=("review", "nunique"),
            n_replays=("review", "size"),
            n_blank=("blank", "sum"),
            n_in_sample=("calibrated_on", "nunique"),
            hindsight=("hindsight", "any"),
            note=("note", "first"),
        )
    ).reset_index()

    low, high = reliability_interval(table["on_target"].to_numpy(), table["n_reviews"].to_numpy())
    table = table.assign(
        reliability=table["on_target"],
        reliability_low=low,
        reliability_high=high,
        worst_recall=table["worst_recall"].astype(float).where(table["n_blank"] == 0),
        pooled_cost=table["n_decisions"] / table["n_records"],
        note=table["note"].fillna(""),
    )
    columns = """reliability reliability_low reliability_high recall worst_recall recall_shown cost
        pooled_cost share_screened overshoot loss_r loss_e loss_er fired n_reviews n_replays
        n_blank n_in_sample hindsight note recall_low recall_high cost_low cost_high"""
    return table.filter(keys + columns.split())
