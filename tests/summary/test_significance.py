import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.formula.api import ols
from statsmodels.stats.anova import anova_lm
from statsmodels.stats.multitest import multipletests

from screensim.simulator.summary.significance import anova, paired_tests, rank_columns
from screensim.simulator.summary.tables import summarise


def random_scores(seed, n_reviews, n_methods):
    rng = np.random.default_rng(seed)
    effects = rng.normal(size=(n_reviews, 1)) + rng.normal(size=n_methods)
    return effects + rng.normal(size=(n_reviews, n_methods))


scores = st.builds(random_scores, st.integers(0, 10**6), st.integers(2, 21), st.integers(2, 19))


@given(scores)
def test_anova_matches_statsmodels(table):
    long = pd.DataFrame(table).stack().rename_axis(["review", "method"]).reset_index(name="score")
    expected = anova_lm(ols("score ~ C(review) + C(method)", long).fit()).loc["C(method)"]
    assert anova(table) == pytest.approx((expected["F"], expected["PR(>F)"]), rel=1e-6)


@given(scores)
def test_each_rank_is_the_best_left_and_those_not_told_from_it(table):
    ranks = rank_columns(table)
    if anova(table)[1] > 0.05:
        assert (ranks == 1).all()
        return
    for rank in range(1, ranks.max() + 1):
        best, *others = sorted(np.flatnonzero(ranks >= rank), key=lambda j: -table[:, j].mean())
        assert ranks[best] == rank
        if others:
            p_values = [stats.ttest_rel(table[:, best], table[:, j]).pvalue for j in others]
            rejected = multipletests(p_values, 0.05, "fdr_bh")[0]
            np.testing.assert_array_equal(ranks[others] > rank, rejected)


def test_identical_methods_share_a_rank_and_a_constant_gap_separates():
    same = np.array([[0.1], [0.7], [0.4]])
    assert rank_columns(np.hstack([same, same])).tolist() == [1, 1]
    assert rank_columns(np.hstack([same - 0.05, same, same])).tolist() == [2, 1, 1]


def test_ranks_follow_each_metrics_direction(make_tables):
    ranks = summarise(make_tables(list("abcdefghijkl")))["rank_groups"].query("group == 'all'")
    best = ranks[ranks["rank_group"] == 1].groupby("metric")["setup"].agg(list)
    # m21 ranks records better, and has the higher number in every cross-validation metric.
    for metric in ["loss", "wss_95", "screened_at_95", "auc", "recall", "utility"]:
        assert best[metric] == ["m21"]
    for metric in ["burden", "am_error", "quadmean_error"]:
        assert best[metric] == ["m7"]
    assert {"auc_std", "auprc_std", "cost: hypergeometric at 0.95"} <= set(best.index)
    assert "cost: ideal at 0.95" not in best


def test_paired_tests_match_scipy_with_the_review_as_the_unit(make_tables):
    tables = make_tables(setups=["z", "b", "a"], seeds=3)
    means = tables["runs"].pivot_table("screened_at_100", "review", "setup")
    tests = summarise(tables)["paired_tests"].query(
        "group == 'all' and metric == 'screened_at_100'"
    )
    assert tests[["baseline", "setup"]].to_numpy().tolist() == [["z", "b"], ["z", "a"]]
    for row in tests.itertuples():
        expected = stats.ttest_rel(means[row.setup], means["z"])
        on_logs = stats.ttest_rel(np.log(means[row.setup]), np.log(means["z"]))
        assert row.difference_p == pytest.approx(expected.pvalue)
        assert row.p_value == pytest.approx(on_logs.pvalue)
        assert (row.difference_low, row.difference_high) == pytest.approx(
            expected.confidence_interval()
        )
        assert row.ratio == pytest.approx(stats.gmean(means[row.setup] / means["z"]))
        assert (row.ratio_low, row.ratio_high) == pytest.approx(
            np.exp(on_logs.confidence_interval())
        )
    np.testing.assert_allclose(
        tests["p_adjusted"], multipletests(tests["p_value"], method="fdr_bh")[1]
    )


def paired(table):
    long = pd.DataFrame(table).stack().rename_axis(["review", "setup"]).reset_index(name="value")
    return paired_tests(long.assign(group="all", metric="loss")).iloc[0]


@given(scores)
def test_swapping_the_baseline_inverts_the_ratio_whose_interval_agrees_with_p(table):
    one, other = paired(np.exp(table[:, :2])), paired(np.exp(table[:, 1::-1]))
    assert one["ratio"] * other["ratio"] == pytest.approx(1)
    assert one["ratio_low"] * other["ratio_high"] == pytest.approx(1)
    assert one["p_value"] == pytest.approx(other["p_value"])
    assert (one["p_value"] < 0.05) == (not one["ratio_low"] <= 1 <= one["ratio_high"])


def test_scores_that_are_not_positive_are_tested_by_their_differences():
    table = np.array([[0.1, 0.0], [0.3, 0.1], [0.4, 0.1]])
    row = paired(table)
    assert np.isnan(row["ratio"])
    assert row["tested"] == "difference"
    assert row["p_value"] == pytest.approx(stats.ttest_rel(*table.T).pvalue)


def test_one_review_gives_means_but_no_test(make_tables):
    derived = summarise(make_tables(["a"]))
    assert derived["rank_groups"]["mean"].notna().all()
    assert derived["rank_groups"]["rank_group"].isna().all()
    assert derived["paired_tests"]["p_value"].isna().all()
