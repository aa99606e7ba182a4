"""Tests between setups, with the review as the unit: rank groups, and each against the first."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from screensim.arrays import Floats, Ints
from screensim.metrics import metric as defined

ALPHA = 0.05
ROUNDING = 1e-12  # Differences below this come from the order of summation.
_ENDS = ("", "_low", "_high")


def anova(scores: Floats) -> tuple[float, float]:
    """F and p for the method in score ~ review + method, from a reviews × methods table."""
    n_reviews, n_methods = scores.shape
    within_review = scores - scores.mean(axis=1, keepdims=True)
    effects = within_review.mean(axis=0)
    if np.abs(effects).max() < ROUNDING:
        return 0.0, 1.0
    df_method, df_error = n_methods - 1, (n_methods - 1) * (n_reviews - 1)
    error = np.sum((within_review - effects) ** 2) / df_error
    f = n_reviews * np.sum(effects**2) / df_method / error if error else np.inf
    return float(f), float(special.fdtrc(df_method, df_error, f))


def paired_p_values(differences: Floats) -> Floats:
    """Two-sided paired t-tests, one for each column of per-review differences."""
    varies = np.ptp(differences, axis=0) > ROUNDING
    p_values = np.where(np.abs(differences[0]) > ROUNDING, 0.0, 1.0)
    if varies.any():
        t = differences[:, varies].mean(axis=0) / _standard_errors(differences[:, varies])
        p_values[varies] = 2 * special.stdtr(len(differences) - 1, -np.abs(t))
    return p_values


def adjusted_p_values(p_values: Floats) -> Floats:
    """Benjamini and Hochberg's. scipy.stats takes longer to import than most studies to test."""
    order, n = np.argsort(p_values), len(p_values)
    scaled, adjusted = p_values[order] * (n / np.arange(1, n + 1)), np.empty(n)
    adjusted[order] = np.minimum.accumulate(scaled[::-1])[::-1]
    return adjusted


def rank_columns(scores: Floats) -> Ints:
    """Each column's rank group, from 1, where a higher score is better."""
    if anova(scores)[1] > ALPHA:
        return np.ones(scores.shape[1], dtype=np.int64)
    ranks = np.zeros(scores.shape[1], dtype=np.int64)
    remaining = np.argsort(-scores.mean(axis=0), kind="stable")
    while len(remaining):
        ranks[remaining] = ranks[remaining[0]] + 1
        best, others = remaining[:1], remaining[1:]
        p_values = paired_p_values(scores[:, others] - scores[:, best])
        remaining = others[adjusted_p_values(p_values) <= ALPHA]
    return ranks


def _panels(scores: pd.DataFrame) -> tuple[Any, dict[tuple[str, str], Floats]]:
    """The setups in their given order, and a reviews × setups table for each group and metric."""
    wide = scores.pivot(index=["group", "metric", "review"], columns="setup", values="value")
    wide = wide[scores["setup"].unique()]
    values, rows = wide.to_numpy(), wide.groupby(["group", "metric"]).indices
    keys = map(tuple, scores[["group", "metric"]].drop_duplicates().to_numpy())
    return wide.columns.to_numpy(), {key: np.asfortranarray(values[rows[key]]) for key in keys}


def rank_groups(scores: pd.DataFrame) -> pd.DataFrame:
    """Rank groups for each prevalence group and metric, best mean first.

    A setup with a blank in any review is not ranked, nor is anything in a group of one review.
    """
    method_of = dict(scores[["setup", "method"]].drop_duplicates().to_numpy().tolist())
    rows, (setups, panels) = [], _panels(scores)
    for (group, metric), values in panels.items():
        better = defined(metric).better
        merit = values if better == "higher" else -values
        whole = ~np.isnan(values).any(axis=0)
        ranks, f, p = np.full(len(whole), np.nan), np.nan, np.nan
        if better and len(values) > 1 and whole.sum() > 1:
            f, p = anova(merit[:, whole])
            ranks[whole] = rank_columns(merit[:, whole])
        means = values.mean(axis=0)
        for i in np.argsort(-merit.mean(axis=0), kind="stable"):
            setup, mean = setups[i], means[i]
            rows.append((metric, group, method_of[setup], setup, mean, ranks[i], len(values), f, p))
    columns = "metric group method setup mean rank_group n_reviews anova_f anova_p"
    return pd.DataFrame(rows, columns=columns.split()).astype({"rank_group": "Int64"})


def paired_tests(scores: pd.DataFrame) -> pd.DataFrame:
    """Each setup against the first, for each prevalence group and metric."""
    tables, (setups, panels) = [], _panels(scores)
    for (group, metric), panel in panels.items():
        columns = {"metric": metric, "group": group, "setup": setups[1:]}
        columns |= {"baseline": setups[0], **_against_first(panel)}
        if (group, "n_missed") in panels:
            missed = panels[group, "n_missed"].mean(axis=0)
            columns |= {"n_missed": missed[1:], "baseline_n_missed": missed[0]}
        tables.append({k: np.broadcast_to(one, len(setups) - 1) for k, one in columns.items()})
    blank = np.full(len(setups) - 1, np.nan)
    names = max(tables, key=len)
    return pd.DataFrame({k: np.concatenate([one.get(k, blank) for one in tables]) for k in names})


def _against_first(values: Floats) -> dict[str, Any]:
    """The ratio is a geometric mean, so the other baseline would give its inverse and the same p.

    Scores that are not all positive have no ratio, and then the test is of the differences.
    """
    baseline, others = values[:, :1], values[:, 1:]
    logs = np.log(np.where(values > 0, values, np.nan))
    ratio, ratio_p = _t_test(logs[:, 1:] - logs[:, :1])
    difference, difference_p = _t_test(others - baseline)
    has_ratio = ~np.isnan(ratio[0])
    p_values = np.where(has_ratio, ratio_p, difference_p)
    adjusted, tested = p_values.copy(), ~np.isnan(p_values)
    adjusted[tested] = adjusted_p_values(p_values[tested])
    return {
        "n_reviews": len(values),
        "mean": others.mean(axis=0),
        "baseline_mean": baseline.mean(),
        **{f"ratio{end}": np.exp(one) for end, one in zip(_ENDS, ratio, strict=True)},
        **{f"difference{end}": one for end, one in zip(_ENDS, difference, strict=True)},
        "difference_p": difference_p,
        "tested": np.where(tested, np.where(has_ratio, "ratio", "difference"), ""),
        "p_value": p_values,
        "p_adjusted": adjusted,
    }


def _t_test(differences: Floats) -> tuple[list[Floats], Floats]:
    """Each column's mean with the ends of its interval, and its p-value."""
    n, mean = len(differences), differences.mean(axis=0)
    margin, p_values = np.full((2, len(mean)), np.nan)
    if n > 1:
        margin = special.stdtrit(n - 1, 1 - ALPHA / 2) * _standard_errors(differences)
        p_values = np.where(np.isnan(mean), np.nan, paired_p_values(differences))
    return [mean, mean - margin, mean + margin], p_values


def _standard_errors(values: Floats) -> Floats:
    return values.std(axis=0, ddof=1) / np.sqrt(len(values))
