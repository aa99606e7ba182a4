"""One score for each review, setup and metric: what summaries and tests are made from."""

import pandas as pd

from screensim.metrics import REPLAY, STOPPING_COST
from screensim.simulator.summary.averaging import among, strict_mean
from screensim.simulator.summary.intervals import interval, margins, n_screeners

KEYS = ["review", "group", "method", "setup"]
DEVIATIONS = ["auc", "auprc"]


def replay_scores(runs: pd.DataFrame) -> pd.DataFrame:
    means = strict_mean(runs, KEYS, [name for name in REPLAY if name in runs])
    return means.reset_index().melt(KEYS, var_name="metric")


def stopping_scores(stops: pd.DataFrame) -> pd.DataFrame:
    """The cost of each rule that a reviewer could use, as the metric `cost: RULE at TARGET`."""
    columns = [*KEYS, "rule", "target", "in_sample", "cost"]
    usable = stops.loc[~stops["hindsight"].astype(bool), columns]
    targets = usable["target"].map("{:g}".format).astype(str)
    rules = usable["rule"].astype(str)
    in_sample = among(rules, rules[usable["in_sample"].astype(bool)])
    metric = STOPPING_COST + rules.mask(in_sample, rules + " (in sample)") + " at " + targets
    return _over_seeds(usable[KEYS].assign(metric=metric, value=usable["cost"]))


def crossval_scores(crossval: pd.DataFrame) -> pd.DataFrame:
    spread = crossval[crossval["metric"].isin(DEVIATIONS)]
    spread = spread.assign(metric=spread["metric"] + "_std", value=spread["std"])
    return _over_seeds(pd.concat([crossval.assign(value=crossval["mean"]), spread]))


def _over_seeds(values: pd.DataFrame) -> pd.DataFrame:
    return strict_mean(values.reset_index(drop=True), [*KEYS, "metric"], ["value"]).reset_index()


def method_summary(scores: pd.DataFrame) -> pd.DataFrame:
    """The mean of scores over reviews. `n_blank` reviews have no value."""
    keys = ["group", "method", "setup", "metric"]
    values = scores.groupby(keys, sort=False)["value"]
    table = strict_mean(scores, keys, ["value"]).rename(columns={"value": "mean"})
    margin = margins(scores, keys, ["value"])["value"]
    screeners = n_screeners(table["mean"].unstack().reindex(table.index.droplevel("metric")))
    metrics = table.index.get_level_values("metric")
    table = table.assign(**interval(table["mean"], margin, metrics, screeners))
    return table.assign(
        n_reviews=values.size(), n_blank=values.size() - values.count()
    ).reset_index()
