import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from screensim.plots.terminal import terminal_summary
from screensim.simulator.summary.tables import summarise


def without(tables, condition):
    return {
        name: t.query(f"not ({condition})") if "setup" in t else t for name, t in tables.items()
    }


def said(tables):
    return " ".join(terminal_summary(tables | summarise(tables)).split())


def test_a_failed_job_takes_its_review_out_of_every_comparison(make_tables):
    tables = without(make_tables(), "review == 'a' and setup == 'm21'")
    tables["problems"] = pd.DataFrame(
        [["a", "m21", "failed", "disk full"]], columns=["review", "setup", "kind", "reason"]
    )
    derived, expected = summarise(tables), summarise(without(tables, "review == 'a'"))
    for name in ["group_curves", "method_summary", "rank_groups", "paired_tests", "stop_summary"]:
        pd.testing.assert_frame_equal(derived[name], expected[name])
    assert derived["holes"].to_numpy().tolist() == [["a", "m21", "failed", "disk full"]]
    assert not derived["review_scores"].query("review == 'a'")["compared"].any()
    assert "1 job failed" in said(tables)
    assert "cover the 5 of 6 reviews" in said(tables)


def test_gaps_that_nobody_reported_are_found(make_tables):
    tables = make_tables()
    runs = tables["runs"].query(
        "not (setup == 'm7' and (review == 'a' or review == 'b' and seed == 1))"
    )
    holes = summarise({"runs": runs})["holes"]
    assert holes[["review", "setup", "kind"]].to_numpy().tolist() == [
        ["a", "m7", "not run"],
        ["b", "m7", "fewer seeds"],
    ]


def test_setups_with_no_review_in_common_are_described_but_not_tested(make_tables):
    tables = without(make_tables(), "(review in ['a', 'b', 'c']) == (setup == 'm7')")
    derived = summarise(tables)
    assert derived["method_summary"]["mean"].notna().all()
    assert derived["rank_groups"]["rank_group"].isna().all()
    assert derived["paired_tests"]["p_value"].isna().all()
    assert "setups cannot be compared" in said(tables)


def test_a_recall_that_one_replay_never_reached_is_not_averaged_away(make_tables):
    runs = make_tables(setups=["none", "lof", "never"])["runs"]
    runs.loc[
        runs.query("review == 'a' and setup == 'never'").index[0], ["screened_at_100", "n_missed"]
    ] = np.nan, 3
    derived = summarise({"runs": runs})
    overall = "metric == 'screened_at_100' and group == 'all'"
    means, ranks, tests = (
        derived[name].query(overall).set_index("setup")
        for name in ("method_summary", "rank_groups", "paired_tests")
    )
    assert means["n_blank"].to_dict() == {"none": 0, "lof": 0, "never": 1}
    for values in means["mean"], ranks["rank_group"], tests["ratio"], tests["p_value"]:
        assert list(values.index[values.isna()]) == ["never"]
    assert tests.loc["never", "n_missed"] == pytest.approx(3 / 12)
    assert "1 replay of 36 ended with relevant records unfound (never)" in said({"runs": runs})


def test_a_study_in_which_everything_failed_still_has_a_summary():
    problems = pd.DataFrame({"review": ["a"], "setup": "m7", "kind": "failed", "reason": "why"})
    assert "1 job failed" in said({"runs": pd.DataFrame(), "problems": problems})


def test_unconverged_fits_and_synthetic_data_are_named(make_tables):
    tables = make_tables()
    tables["runs"].loc[:1, "unconverged_fits"] = 2
    tables["crossval"].loc[:10, "unconverged_fits"] = 3
    assert "7 fits did not converge" in said(tables)
    assert "Synthetic reviews" in said(tables)


def test_one_setups_summary_loads_no_slow_library(make_tables, tmp_path):
    make_tables(["a"], ["m7"], 1)["runs"].to_csv(tmp_path / "runs.csv")
    script = (
        "import sys, pandas; from screensim.plots.terminal import terminal_summary;"
        "from screensim.simulator.summary.tables import summarise;"
        "tables = {'runs': pandas.read_csv('runs.csv')};"
        "print(terminal_summary(tables | summarise(tables)));"
        "assert not {'scipy.stats', 'matplotlib', 'jinja2'} & set(sys.modules)"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "1 replay of 1 review" in done.stdout
