import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from screensim import ScreensimError, load_results, simulate, synthetic_review
from screensim.metrics import REPLAY

EACH = "start.each_relevant=true"


def test_each_relevant_honours_seeds_resumes_and_is_compared_whole(workspace, replayed):
    relevant = np.flatnonzero(pd.read_csv("reviews/a.csv")["label"]).tolist()
    workspace.simulate("review=reviews/a.csv", EACH, "seed=1")
    workspace.simulate("-m", "review=reviews/a.csv", f"{EACH},false", "seed=1", "repeats=2")
    assert len(replayed) == 2 * len(relevant) + 2
    results = load_results("out")
    each = results.runs.dropna(subset="repeat")
    assert each["start_record"].tolist() == relevant * 2
    assert each["repeat"].tolist() == [1] * len(relevant) + [2] * len(relevant)
    assert results.holes.empty and results.problems.empty
    test = results.paired_tests.query("group == 'all' and metric == 'loss'")
    assert test["baseline_mean"].item() == pytest.approx(each["loss"].mean())
    found = results.discovery[results.discovery["start.each_relevant"]]
    assert found["record"].tolist() == relevant
    assert (found["n_replays"] == 2 * len(relevant) - 2).all()
    assert found["time_to_discovery"].mean() == pytest.approx(each["atd"].mean())
    assert found["title"].tolist() == pd.read_csv("reviews/a.csv")["title"][relevant].tolist()


def test_a_plug_ins_starts_are_checked_by_one_replay_and_all_make_the_objective(
    workspace, replayed
):
    from sklearn.naive_bayes import MultinomialNB

    keys = {"learner": MultinomialNB(), "start": {"each_relevant": True}, "batch": 30, "seed": 3}
    for _ in range(2):
        runs = simulate("reviews/a.csv", method="elas_u3", out="out", report=False, **keys).runs
    assert len(replayed) == len(runs) + 1 == 13
    pytest.importorskip("optuna")
    search = ("-m", "hydra/sweeper=optuna", "hydra.sweeper.n_trials=1", "learner.C=interval(0.1,1)")
    workspace.simulate("review=reviews/a.csv", EACH, *search, out="tuned")
    tuned = load_results("tuned")
    assert tuned.trials["value"].item() == pytest.approx(tuned.runs["loss"].mean())


def test_a_seed_that_lacks_some_starts_is_unfinished_and_not_compared(workspace, monkeypatch):
    from screensim.simulator.study.run import job_store

    monkeypatch.setattr(job_store, "_SAVE_SECONDS", -1)
    argv = ("-m", "review=reviews/a.csv", f"{EACH},false", "repeats=2", "rules=[ideal]")
    workspace.simulate(*argv)
    setup = load_results("out").plans[0]["setups"][0]["id"]
    next(Path("out").glob(f"store/*/replays-{setup}-*")).unlink()
    results = load_results("out")
    assert "Not finished" in results.problems["reason"].item()
    each = results.runs.dropna(subset="repeat").groupby("repeat")["loss"].agg(["size", "mean"])
    whole = each["mean"][each["size"].idxmax()]
    assert results.review_scores.query("metric == 'loss'")["value"].iloc[0] == pytest.approx(whole)
    workspace.simulate(*argv)
    assert load_results("out").problems.empty


def test_an_earlier_review_is_known_by_its_contents(workspace, replayed, monkeypatch):
    monkeypatch.setenv("HOME", str(Path.cwd()))
    table = pd.read_csv("reviews/c.csv")
    table[:30].to_csv("old review (1).csv", index=False)
    argv = ("review=reviews/c.csv", "start.review=~/old review (1).csv")
    workspace.simulate(*argv)
    results = load_results("out")
    assert sorted(results.orders["order"][0]) == list(range(30, 80))
    assert set(results.stops["n_relevant"]) == {table["label"][30:].sum()}
    assert results.discovery["record"].tolist() == table[30:].query("label == 1").index.tolist()
    assert "not calibrated" in results.stops.query("rule == 'calibrated'")["note"].item()
    shutil.copy("old review (1).csv", "moved.csv")
    workspace.simulate("review=reviews/c.csv", "start.review=moved.csv")
    assert len(replayed) == 1
    table[:40].to_csv("old review (1).csv", index=False)
    workspace.simulate(*argv)
    assert load_results("out").runs["n_records"].tolist() == [50, 40]


def test_changed_prior_scores_are_noticed(workspace):
    workspace.write("scored.csv", llm=np.arange(60))
    workspace.simulate("review=scored.csv", "start.scores=LLM")
    assert load_results("out").orders["order"][0][0] == 59
    workspace.write("scored.csv", llm=-np.arange(60))
    assert "changed" in workspace.simulate("review=scored.csv", "start.scores=LLM", status=1)


def test_a_switch_from_the_command_line_and_from_python(workspace):
    keys = ("-m", "review=reviews/c.csv", "switch.method=null,default", "switch.rule=consecutive")
    workspace.simulate(*keys, "switch.rule.k=4")
    stored = load_results("out")
    assert stored.runs["switch.rule"].iloc[1] == "consecutive(k=4)"
    switch = {"method": "default", "after": int(stored.runs["switched_at"].iloc[1])}
    plain, switched = simulate("reviews/c.csv", method="elas_u4", switch=[None, switch]).orders[
        "order"
    ]
    assert [plain.tolist(), switched.tolist()] == [one.tolist() for one in stored.orders["order"]]
    assert plain.tolist() != switched.tolist()


def test_rules_are_judged_by_what_is_included_and_charged_for_each_screener():
    results = simulate(
        synthetic_review(300, 0.2), method="elas_u4", miss_rate=0.3, screeners=[1, 2],
        rules=["fixed_share", "ideal"], targets=[0.8],
    )  # fmt: skip
    half = results.stops.query("rule == 'fixed_share'")
    assert half["cost"].tolist() == [0.5, 1]
    assert half["on_target"].tolist() == [False, True]
    assert (half["recall_shown"] > half["recall"]).all()
    single, dual = results.stops.query("rule == 'ideal'").itertuples()
    assert (single.fired, single.recall) == (False, results.runs["recall_at_end"][0])
    assert (dual.recall, dual.overshoot) == (0.8, 0)
    summary = results.stop_summary.query("group == 'all' and rule == 'fixed_share'")
    assert summary["pooled_cost"].tolist() == [0.5, 1]
    assert summary["worst_recall"].tolist() == half["recall"].tolist()


def test_a_study_of_the_last_release_is_measured_by_what_was_included(workspace):
    """A synthetic study in which 0.2.0 gave a recall of 1. Never make it again."""
    shutil.unpack_archive(Path(__file__).with_name("mistakes_0.2.0.zip"))
    old = load_results("old")
    keys = {"miss_rate": 0.3, "rules": ["fixed_share", "hypergeometric"], "targets": [0.5, 0.95]}
    new = simulate(synthetic_review(100, 0.2, 1), method="elas_u4", **keys)
    assert old.stops["recall_shown"].max() == 1 > old.stops["recall"].max()
    for name in ("runs", "stops", "curves", "discovery"):
        then, now = (getattr(one, name) for one in (old, new))
        columns = now.columns.difference(["seconds", "burden_at_95", "title"])
        pd.testing.assert_frame_equal(then[columns], now[columns], check_dtype=False, obj=name)


def test_any_metric_is_summarised_and_can_be_the_objective(workspace):
    printed = workspace.simulate("-m", "query=random,certainty", "objective=erf_10")
    assert "by elas_u4, certainty" in printed.partition("Best erf_10")[2]
    results = load_results("out")
    for table in (results.method_summary, results.rank_groups, results.paired_tests):
        assert set(table["metric"]) >= set(REPLAY)
    assert "choose from" in workspace.simulate("objective=n_flagged", status=1)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ([EACH, "start.relevant=2"], "one relevant record"),
        ([EACH, "start.records=[1]"], "only one of"),
        ([EACH, "seed=4000000000"], "seed must be below"),
        ([EACH, "query=recorded"], "fixes the order"),
        (["start.review=none.csv"], "start.review: "),
        (["start.review=reviews/a.csv"], "60 of its 60 records"),
        (["start.scores=label"], "holds the labels"),
        (["start.scores=title"], "60 have none"),
        (["switch.method=m7"], "to say when"),
        (["switch.after=5"], "need switch.method"),
        (["switch.method=m77", "switch.after=5"], "no option 'm77'"),
        (["switch.method=m7", "switch.after=5.5"], "number of records"),
        (["switch.method=m7", "switch.rule=ideal"], "not been screened"),
        (["switch.method=m7", "switch.rule=knee", "switch.rule.x=1"], "'x'"),
        (["screeners=0"], "screeners must be"),
    ],
)
def test_an_impossible_design_is_refused(workspace, keys, message):
    assert message in workspace.simulate("review=reviews/a.csv", *keys, status=1)


def test_python_refuses_an_unknown_key_of_a_switch():
    with pytest.raises(ScreensimError, match="no key 'at'"):
        simulate(synthetic_review(60, 0.2), switch={"method": "m7", "at": 5})
