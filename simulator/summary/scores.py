"""One score for each review, setup and metric: what summaries and tests are made from."""

import pandas as pd

from screensim.simulator.summary.averaging import strict_mean

KEYS = ["review", "group", "method", "setup"]
REPLAY_METRICS = [
    "loss",
    "wss_95",
    "screened_at_95",
    "screened_at_100",
    "screened_at_100_batch",
    "share_screened",
    "n_missed",
    "n_wrongly_excluded",
]
DEVIATIONS = ["auc", "auprc"]
HIGHER_IS_BETTER = {
    *("wss_95", "recall", "precision", "f1", "accuracy", "auc", "auprc", "yield", "utility")
}


def replay_scores(runs: pd.DataFrame) -> pd.DataFrame:
    runs = runs.assign(share_screened=runs["n_screened"] / runs["n_records"])
    return _over_seeds(runs.melt(KEYS, REPLAY_METRICS, var_name="metric"))


def stopping_scores(stops: pd.DataFrame) -> pd.DataFrame:
    """The cost of each rule that a reviewer could use, as the metric `cost: RULE at TARGET`."""
    usable = stops[~stops["hindsight"].astype(bool)]
    targets = usable["target"].map("{:g}".format).astype(str)
    rules = usable["rule"].astype(str)
    in_sample = rules.isin(rules[usable["in_sample"].astype(bool)])
    metric = "cost: " + rules.mask(in_sample, rules + " (in sample)") + " at " + targets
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
    return table.assign(
        n_reviews=values.size(), n_blank=values.size() - values.count()
    ).reset_index()
