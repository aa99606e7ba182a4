import errno
import shutil
from pathlib import Path

import pandas as pd
import pytest

from screensim import ScreensimError, load_results, simulate
from screensim.simulator.study.plan import setups
from screensim.simulator.study.plan.plan import Job
from screensim.simulator.study.run import features
from screensim.simulator.study.store import store


def test_only_what_is_missing_is_done(workspace, replayed):
    workspace.simulate("review=reviews/a.csv,reviews/b.csv", "repeats=2")
    replayed.clear()
    workspace.simulate("repeats=3")
    assert sorted(replayed) == [("a", 2), ("b", 2), ("c", 0), ("c", 1), ("c", 2)]
    workspace.simulate("-m", "repeats=3", "batch=1,4")
    assert len(replayed) == 5 + 9
    workspace.simulate("-m", "repeats=3", "batch=1,4", out="whole")
    workspace.assert_same("out", "whole")


def test_new_rules_are_scored_without_a_replay_or_features(workspace, replayed, monkeypatch):
    rules = ["rules=[knee,consecutive,target_set]", "rules.consecutive.k=7", "miss_rate=0.1"]
    workspace.simulate(*rules, out="whole")
    workspace.simulate("rules=[knee]", "miss_rate=0.1")
    replayed.clear()
    monkeypatch.delattr(features, "informed_views")
    workspace.simulate(*rules)
    assert not replayed
    workspace.assert_same("out", "whole")


def test_a_rule_that_reads_the_model_replays_once(workspace, replayed):
    workspace.simulate("rules=[knee]")
    workspace.simulate("rules=[knee,quant]")
    workspace.simulate("rules=[knee,quant,quant_ci]")
    assert len(replayed) == 6
    workspace.simulate("rules=[knee,quant,quant_ci]", out="whole")
    workspace.assert_same("out", "whole")


def test_features_are_made_once_for_a_review(workspace, monkeypatch):
    made, build_views = [], features.informed_views
    monkeypatch.setattr(features, "informed_views", lambda *a: made.append(a[1]) or build_views(*a))
    workspace.simulate("-m", "batch=1,2", "learner.C=1,2")
    assert [review.name for review in made] == ["a", "b", "c"]


def test_a_changed_file_is_refused_and_its_results_are_kept(workspace):
    workspace.simulate()
    before = load_results("out").runs
    workspace.write("reviews/a.csv", seed=9)
    assert "has changed" in workspace.simulate(status=1)
    assert load_results("out").runs.equals(before)


def test_the_corpus_is_fixed_when_the_study_is_created(workspace, monkeypatch):
    corpora, build_views = [], features.informed_views
    workspace.simulate("review=reviews/a.csv,reviews/b.csv")
    monkeypatch.setattr(
        features, "informed_views", lambda *a: corpora.append(a[3]) or build_views(*a)
    )
    workspace.simulate("review=reviews/c.csv")
    assert [Path(source).name for source in corpora[0].reviews] == ["a.csv", "b.csv"]


@pytest.mark.parametrize("kind", ["replays", "stops", "stragglers", "outcome", "plan", "review"])
def test_a_damaged_file_shows_and_is_made_again(workspace, kind):
    workspace.simulate()
    shutil.copytree("out", "whole")
    path = min(Path("out/store").glob(f"*/{kind}-*"))
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)
    assert load_results("out").problems["reason"].str.contains("damaged").any()
    workspace.simulate()
    workspace.assert_same("out", "whole")


@pytest.mark.parametrize("room", [1, 2, 7])
def test_a_full_disk_loses_nothing_and_the_hole_shows(workspace, monkeypatch, room):
    write_bytes, written = Path.write_bytes, []

    def filling(path, data):
        written.append(path)
        if len(written) > room:
            write_bytes(path, bytes(data)[:10])
            raise OSError(errno.ENOSPC, "No space left on device")
        write_bytes(path, data)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", filling)
        assert "No space left" in workspace.simulate(status=1)
    assert list(load_results("out").problems["review"]) == (["b", "c"] if room > 4 else [*"abc"])
    workspace.simulate()
    workspace.simulate(out="whole")
    workspace.assert_same("out", "whole")


def test_a_newer_format_is_refused(workspace, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(store, "FORMAT", 3)
        workspace.simulate()
    assert "Upgrade" in workspace.simulate(status=1)
    with pytest.raises(ScreensimError, match="format 3"):
        load_results("out")


def test_a_synthetic_study_in_format_1_still_opens(workspace):
    """Never make the fixture again: it stands for the studies that users already have."""
    shutil.copytree(Path(__file__).with_name("format_1"), "old")
    results = load_results("old")
    assert results.problems.empty
    assert list(results.runs["loss"]) == pytest.approx([0.11154177, 0.13268734])
    assert list(results.stops["stopped_at"]) == [312, 310]
    assert [list(order[:2]) for order in results.orders["order"]] == [[298, 228], [160, 184]]
    assert results.group_curves["recall"].max() == 1
    assert results.crossval.set_index("metric")["mean"]["auc"] == pytest.approx(0.8670887)
    workspace.simulate("review=reviews/a.csv", out="old")
    assert len(load_results("old").runs) == 3


@pytest.fixture
def released(workspace):
    """A synthetic study as 0.2.0 wrote it, tables included. Never make it again."""
    shutil.unpack_archive(Path(__file__).with_name("study_0.2.0.zip"))
    return {path.stem: pd.read_csv(path) for path in Path("old").glob("*.csv")}


def test_a_study_of_the_last_release_opens_whole(workspace, released):
    Path("old/rank_groups.csv").write_text("mine")
    workspace.run("report", "old")
    for name in ("runs", "stops", "crossval", "reviews", "problems", "stragglers", "stop_summary"):
        if name in released:
            now = pd.read_csv(f"old/{name}.csv")
            pd.testing.assert_frame_equal(now[list(released[name])], released[name], obj=name)
    assert Path("old/store/replaced/rank_groups.csv").read_text() == "mine"
    workspace.run("report", "old", "out=copy")
    workspace.assert_same("old", "copy")


def test_a_study_of_the_last_release_takes_new_results_beside_its_own(workspace, released):
    keys = ["repeats=2", "rules=[consecutive]", "rules.consecutive.k=5"]
    workspace.write("new/a.csv", 40, seed=0)
    workspace.simulate("review=new", *keys, out="old")
    results = load_results("old")
    assert list(results.runs.query("review == 'a'")["setup"].unique()) == [
        "elas_u4, batch=1 [screensim 0.2]",
        "elas_u4, batch=5",
        f"elas_u4, batch=1 [screensim {setups.versions()['screensim'][:3]}]",
    ]
    assert set(results.stops["rule"]) == {"consecutive(k=5)", "quant"}
    assert len(results.runs) == len(released["runs"]) + 2


@pytest.mark.parametrize("release, n_replayed", [("7.3.9", 0), ("7.4.0", 3)])
def test_only_a_patch_release_goes_on_with_a_study(
    workspace, replayed, monkeypatch, release, n_replayed
):
    monkeypatch.setitem(setups.versions(), "screensim", "7.3.0")
    workspace.simulate()
    replayed.clear()
    monkeypatch.setitem(setups.versions(), "screensim", release)
    workspace.simulate()
    assert len(replayed) == n_replayed
    labels = ["elas_u4 [screensim 7.3]", "elas_u4 [screensim 7.4]"] if n_replayed else ["elas_u4"]
    assert list(load_results("out").configs) == labels


def test_a_missing_corpus_file_says_what_to_do(workspace):
    workspace.simulate()
    Path("reviews/c.csv").unlink()
    assert "features.corpus" in workspace.simulate("method=m25", status=1)


def test_tables_made_in_pieces_are_those_made_at_once(workspace, monkeypatch):
    keys = {"method": "elas_u4", "batch": [1, 3], "repeats": 25, "report": False}
    whole = simulate("reviews", **keys).tables
    for module in ("results", "write"):
        monkeypatch.setattr(f"screensim.simulator.study.tables.{module}.REPLAYS_AT_ONCE", 7)
    for seed, repeats in ((11, 14), (0, 25)):  # So the store has them out of turn.
        stored = simulate("reviews", **keys | {"seed": seed, "repeats": repeats}, out="out")
    assert any(part.packed for part in stored.parts)
    for name in ("curves", "review_curves"):
        for table in (stored.tables[name], pd.read_parquet(f"out/{name}.parquet")):
            pd.testing.assert_frame_equal(table, whole[name], check_exact=True)
    pd.testing.assert_frame_equal(pd.read_parquet("out/orders.parquet"), stored.orders)
    keys["rules"] = ["knee", "batch_precision"]
    rescored = simulate("reviews", **keys, out="out").stops
    fresh = simulate("reviews", **keys).stops
    assert rescored[rescored["rule"].isin(fresh["rule"])].reset_index(drop=True).equals(fresh)


def test_resuming_reads_only_the_reviews_with_work_to_do(workspace, monkeypatch):
    workspace.simulate()
    read, load = [], Job.load
    monkeypatch.setattr(Job, "load", lambda job: read.append(job.name) or load(job))
    for _ in range(2):
        workspace.simulate()
    assert read == []
    workspace.write("reviews/b.csv", 70, seed=9)
    assert "has changed" in workspace.simulate(status=1)
    assert read == ["b"]
