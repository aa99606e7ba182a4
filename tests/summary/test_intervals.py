import numpy as np
import pytest
from scipy import stats

from screensim import simulate
from screensim.simulator.summary.tables import summarise


def t_interval(values):
    return stats.ttest_1samp(values, 0).confidence_interval()


def test_intervals_are_across_reviews_and_within_what_is_possible(make_tables):
    tables = make_tables(seeds=3)
    derived = summarise(tables)
    means = derived["method_summary"].set_index(["group", "setup", "metric"])
    by_review = tables["runs"].query("setup == 'm7'").groupby("review")["wss_95"].mean()
    ours = means.loc[("all", "m7", "wss_95"), ["mean_low", "mean_high"]]
    assert tuple(ours) == pytest.approx(t_interval(by_review))

    stops = tables["stops"].query("setup == 'm21' and rule == 'ideal'")
    ours = derived["stop_summary"].query("group == 'all' and setup == 'm21' and rule == 'ideal'")
    expected = t_interval(stops.groupby("review")["cost"].mean())
    assert tuple(ours[["cost_low", "cost_high"]].iloc[0]) == pytest.approx(expected)

    point = "group == 'mid' and setup == 'm7' and share_screened == 0.25"
    expected = np.clip(t_interval(derived["review_curves"].query(point)["recall"]), 0, 1)
    ours = derived["group_curves"].query(point)[["recall_low", "recall_high"]].iloc[0]
    assert tuple(ours) == pytest.approx(expected)
    assert derived["group_curves"]["recall_high"].max() == 1


@pytest.mark.parametrize("screeners", [1, 2])
def test_a_costs_interval_ends_where_every_screener_reads_everything(make_tables, screeners):
    tables = make_tables()
    tables["runs"] = tables["runs"].assign(share_screened=1.0, cost=float(screeners))
    tables["stops"]["cost"] *= screeners
    derived = summarise(tables)
    costs = derived["method_summary"][derived["method_summary"]["metric"].str.startswith("cost: ")]
    assert costs["mean_high"].max() == derived["stop_summary"]["cost_high"].max() == screeners


def test_one_review_or_a_blank_gives_no_interval(make_tables):
    tables = make_tables(list("abcd"), ["m7"])
    tables["runs"].loc[0, "wss_95"] = np.nan
    means = summarise(tables)["method_summary"].set_index(["group", "metric"])["mean_low"]
    assert np.isnan([means["mid", "loss"], means["all", "wss_95"]]).all()
    assert np.isfinite([means["low", "loss"], means["all", "loss"]]).all()


def test_summaries_have_the_swept_keys_as_columns():
    results = simulate("demo:synthetic_high_3", method="elas_u4", batch=[20, 50])
    assert results.setups.to_dict("list") == {
        "setup": ["elas_u4, batch=20", "elas_u4, batch=50"],
        "batch": [20, 50],
    }
    for name in ("method_summary", "review_scores", "stop_summary", "group_curves", "paired_tests"):
        table = results.tables[name]
        assert (table["setup"] == "elas_u4, batch=" + table["batch"].astype(str)).all()
