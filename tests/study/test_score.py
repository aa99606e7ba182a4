from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from screensim import load_results, load_review, score, simulate

PROJECTS = Path(__file__).parents[1] / "reading" / "asreview"


@pytest.fixture
def table(workspace):
    """reviews/c.csv, with a language model's scores and ids."""
    table = pd.read_csv("reviews/c.csv")
    table["llm"] = table["label"] + np.random.default_rng(0).normal(size=80)
    table["pmid"] = 1000 + np.arange(80)[::-1]
    table.to_csv("reviews/c.csv", index=False)
    return table


def run_lines(table, topic="c"):
    ranked = table.sort_values("llm", ascending=False).reset_index()
    return [f"{topic} Q0 {r.pmid} {r.Index + 1} {r.llm} mine\n" for r in ranked.itertuples()]


def test_a_replays_own_order_scores_as_the_replay_did(table):
    replayed = simulate(table, method="elas_u4", until="last_relevant")
    order = replayed.orders["order"][0]
    table["position"] = pd.Series(np.arange(len(order)), order)
    assert table["position"].isna().any()
    scored = score(table, order="position", n_start=2)
    ended = ["n_screened", "share_screened", "cost", "seconds"]
    metrics = replayed.runs.loc[:, "n_records":].drop(columns=ended)
    pd.testing.assert_frame_equal(scored.runs[metrics.columns], metrics)
    own, given = (
        one.stops.query("rule != 'calibrated'")[["rule", "stopped_at", "recall"]]
        for one in (replayed, scored)
    )
    pd.testing.assert_frame_equal(own, given)
    columns = ["record", "title", "time_to_discovery"]
    pd.testing.assert_frame_equal(scored.discovery[columns], replayed.discovery[columns])


def test_scores_join_a_study_and_cut_no_other_setups_seeds(workspace, table):
    workspace.simulate("review=reviews/c.csv", "repeats=3")
    printed = workspace.run("score", "review=reviews/c.csv", "scores=llm", "name=GPT 4", "out=out")
    results = load_results("out")
    assert "GPT 4" in printed
    assert results.runs["setup"].tolist() == ["elas_u4"] * 3 + ["GPT 4"]
    assert results.holes.empty
    test = results.paired_tests.query("group == 'all' and metric == 'loss'")
    assert test["mean"].item() == pytest.approx(1 - roc_auc_score(table["label"], table["llm"]))
    assert test["baseline_mean"].item() == pytest.approx(results.runs["loss"][:3].mean())


def test_ties_are_broken_by_the_seed_and_not_by_the_file(table):
    table = table.sort_values("label", ascending=False).assign(stars=np.arange(80) % 2)
    losses = score(table, scores="stars", repeats=40).runs["loss"]
    assert losses.mean() == pytest.approx(0.5, abs=0.03)
    assert losses.nunique() > 20


def test_a_name_is_one_setup_across_reviews_and_is_never_replaced(workspace, table):
    workspace.write("reviews/a.csv", place=np.arange(60) * 7 % 60)
    common = ("out=out", "report=false", "name=elas_u4")
    workspace.run("score", "review=reviews/c.csv", "scores=llm", *common)
    workspace.run("score", "review=reviews/a.csv", "order=place", *common)
    before = load_results("out").runs
    assert before["setup"].tolist() == ["elas_u4"] * 2
    printed = workspace.run("score", "review=reviews/c.csv", "scores=pmid", *common, status=1)
    assert "another name" in printed
    pd.testing.assert_frame_equal(load_results("out").runs, before)
    workspace.simulate("review=reviews/c.csv")
    assert load_results("out").runs["setup"].nunique() == 2


def test_two_studies_orders_of_one_name_stay_apart_when_merged(table):
    for column in ("llm", "pmid"):
        score(table, scores=column, name="mine", out=column, report=False)
    assert load_results("llm", "pmid").runs["setup"].nunique() == 2
    assert len(load_results("llm", "llm").runs) == 1


@pytest.mark.parametrize("name", ["my run (1).res", "c.txt"])
def test_a_trec_run_gives_the_order_of_its_ranks(workspace, table, monkeypatch, name):
    monkeypatch.setenv("HOME", str(Path.cwd()))
    expected = np.argsort(-table["llm"].to_numpy())
    last = np.flatnonzero(table["label"][expected])[-1] + 1
    other = run_lines(table.assign(llm=-table["llm"]), "CD0001")
    Path(name).write_text("".join([*other, *reversed(run_lines(table)[:last])]))
    order = "order=~/" + name.replace("c.", "{review}.")
    workspace.run("score", "review=reviews/c.csv", order, "out=out", "report=false")
    assert load_results("out").orders["order"][0][:last].tolist() == expected[:last].tolist()


@pytest.mark.parametrize("version", [1, 2, 3])
def test_an_asreview_simulation_is_scored_with_its_priors_as_the_start(version):
    project = PROJECTS / f"v{version}_simulation.asreview"
    screening = load_review(project).screening
    results = score(PROJECTS / "records.csv", order=project, name="asreview")
    order, labels = results.orders.loc[0, ["order", "labels"]]
    assert order[: len(screening.order)].tolist() == screening.order.tolist()
    later = labels[screening.n_start :]
    assert screening.n_start > 0
    assert results.runs["loss"][0] == pytest.approx(roc_auc_score(later, np.arange(len(later))))


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ([], "does not say in which order"),
        (["order=llm"], "holds scores"),
        (["scores=label"], "holds the labels"),
        (["scores=llm", "order=pmid"], "only one of"),
        (["scores=llm", "topic=c"], "TREC run"),
        (["scores=llm", "n_start=80"], "no relevant record is left"),
        (["-m", "scores=llm,pmid", "name=x"], "both called"),
        (["order=short.run"], "not yet found"),
        (["order=short.run", "topic=d"], "It has c"),
        (["order=stray.run"], "1 of its 81 ids are not in column 'pmid'"),
        (["order=broken.run"], "TOPIC Q0 ID RANK SCORE NAME"),
        (["order=gone.run"], "gone.run"),
        (["scores=llm", "method=m7"], "no key 'method'"),
    ],
)
def test_an_order_that_cannot_be_scored_is_refused(workspace, table, keys, message):
    lines = run_lines(table)
    Path("short.run").write_text("".join(lines[:5]))
    Path("stray.run").write_text("".join([*lines, "c Q0 7 81 -9 mine\n"]))
    Path("broken.run").write_text("".join([*lines, "c Q0 7\n"]))
    assert message in workspace.run("score", "review=reviews/c.csv", "out=out", *keys, status=1)
    assert not Path("out").exists()
