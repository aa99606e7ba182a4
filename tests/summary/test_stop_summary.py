import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from screensim.plots.glossary import percent_down
from screensim.plots.stopping import frontier
from screensim.plots.terminal import terminal_summary
from screensim.simulator.summary.stopping import reliability_interval, summarise_stops
from screensim.simulator.summary.tables import summarise


def overall(stops, rule):
    return summarise_stops(stops).set_index(["group", "setup", "rule"]).loc["all", "m7", rule]


@given(st.integers(0, 60), st.integers(0, 60))
def test_the_interval_is_clopper_pearsons(hits, misses):
    hits += hits + misses == 0
    expected = stats.binomtest(hits, hits + misses).proportion_ci()
    interval = reliability_interval(np.array(hits / (hits + misses)), np.array(hits + misses))
    assert interval == pytest.approx(expected)


def test_more_seeds_of_one_review_change_neither_its_weight_nor_the_interval(make_tables):
    stops = make_tables()["stops"]
    repeated = pd.concat([stops, *[stops.query("review == 'a'")] * 9])
    pd.testing.assert_frame_equal(
        *(summarise_stops(table).drop(columns="n_replays") for table in (stops, repeated))
    )
    ideal = overall(repeated, "ideal")
    assert (ideal["reliability"], ideal["reliability_low"]) == pytest.approx((1, 0.025 ** (1 / 6)))


def test_costs_and_recalls_match_a_direct_count(make_tables):
    stops = make_tables()["stops"]
    rows, summary = (
        stops.query("setup == 'm7' and rule == 'consecutive'"),
        overall(stops, "consecutive"),
    )
    assert summary["pooled_cost"] == pytest.approx(
        rows["stopped_at"].sum() / rows["n_records"].sum()
    )
    assert summary["worst_recall"] == rows["recall"].min()
    assert summary["reliability"] == pytest.approx(rows["on_target"].mean())
    for name in ["cost", "recall", "overshoot", "loss_r", "loss_e", "loss_er"]:
        assert summary[name] == pytest.approx(rows[name].mean())


def test_blank_and_flattered_rules_are_marked(make_tables):
    tables = make_tables()
    stops = tables["stops"] = tables["stops"].astype({"on_target": object, "stopped_at": float})
    blank = stops.query("rule == 'hypergeometric'").index[0]
    stops.loc[blank, ["stopped_at", "recall", "cost", "on_target", "note"]] = [np.nan] * 3 + [
        None,
        "ended early",
    ]
    stops["in_sample"] = (stops["rule"] == "calibrated") & (stops["review"] < "c")
    numbers = ["reliability", "reliability_low", "reliability_high", "worst_recall", "pooled_cost"]
    assert overall(stops, "hypergeometric")[numbers].isna().all()
    text = " ".join(terminal_summary(tables | summarise(tables)).split())
    for mark in [
        "Blank in 1 of 12 replays: ended early",
        "ideal (hindsight)",
        "calibrated (in sample)",
        "Calibrated on 2 of",
    ]:
        assert mark in text


def test_the_frontier_holds_only_unbeaten_rules_that_a_reviewer_could_use():
    summary = pd.DataFrame(
        [
            ("ideal", 0.1, 1.0, True, 0),
            ("tuned", 0.2, 1.0, False, 3),
            ("cheap", 0.3, 0.4, False, 0),
            ("beaten", 0.5, 0.3, False, 0),
            ("blank", np.nan, np.nan, False, 0),
            ("dearer", 0.9, 1.0, False, 0),
            ("safe", 0.8, 1.0, False, 0),
        ],
        columns=["rule", "cost", "reliability", "hindsight", "n_in_sample"],
    )
    summary = summary.assign(setup="m7", target=0.95, group="all", fired=1.0)
    assert list(frontier(summary)["rule"]) == ["cheap", "safe"]
    summary.loc[summary["rule"] == "safe", "fired"] = 0.07
    assert list(frontier(summary)["rule"]) == ["cheap", "dearer"]


def test_a_recall_just_short_of_the_target_is_not_rounded_up_to_it():
    assert [percent_down(x) for x in (0.9499, 19 / 20, 0.9999, 1)] == [
        "94.9%",
        "95.0%",
        "99.9%",
        "100.0%",
    ]


def test_a_rule_scored_on_only_some_reviews_is_blank_where_it_is_incomplete(make_tables):
    tables = make_tables()
    tables["stops"] = tables["stops"].query("not (rule == 'consecutive' and review == 'a')")
    rows = summarise(tables)["stop_summary"].query("rule == 'consecutive' and setup == 'm7'")
    assert rows.set_index("group")["n_blank"].to_dict() == {"low": 2, "mid": 0, "high": 0, "all": 2}
    assert rows["cost"].isna().tolist() == [True, False, False, True]
