import errno
import shutil
from pathlib import Path

import pytest

from screensim import ScreensimError, load_results
from screensim.simulator.study import replays, store, tasks
from screensim.simulator.study.fingerprint import fingerprint


def test_only_what_is_missing_is_done(desk, replayed):
    desk.simulate("review=reviews/a.csv,reviews/b.csv", "repeats=2")
    replayed.clear()
    desk.simulate("repeats=3")
    assert sorted(replayed) == [("a", 2), ("b", 2), ("c", 0), ("c", 1), ("c", 2)]
    desk.simulate("-m", "repeats=3", "batch=1,4")
    assert len(replayed) == 5 + 9
    desk.simulate("-m", "repeats=3", "batch=1,4", out="whole")
    desk.assert_same("out", "whole")


def test_new_rules_are_scored_without_a_replay_or_features(desk, replayed, monkeypatch):
    rules = ["rules=[knee,consecutive,target_set]", "rules.consecutive.k=7", "miss_rate=0.1"]
    desk.simulate(*rules, out="whole")
    desk.simulate("rules=[knee]", "miss_rate=0.1")
    replayed.clear()
    monkeypatch.delattr(replays, "build_views")
    desk.simulate(*rules)
    assert not replayed
    desk.assert_same("out", "whole")


def test_a_rule_that_reads_the_model_replays_once(desk, replayed):
    desk.simulate("rules=[knee]")
    desk.simulate("rules=[knee,quant]")
    desk.simulate("rules=[knee,quant,quant_ci]")
    assert len(replayed) == 6
    desk.simulate("rules=[knee,quant,quant_ci]", out="whole")
    desk.assert_same("out", "whole")


def test_features_are_made_once_for_a_review(desk, monkeypatch):
    made, build_views = [], replays.build_views
    monkeypatch.setattr(replays, "build_views", lambda *a: made.append(a[1]) or build_views(*a))
    desk.simulate("-m", "batch=1,2", "learner.C=1,2")
    assert [review.name for review in made] == ["a", "b", "c"]


def test_a_changed_file_is_refused_and_its_results_are_kept(desk):
    desk.simulate()
    before = load_results("out").runs
    desk.write("reviews/a.csv", seed=9)
    assert "has changed" in desk.simulate(status=1)
    assert load_results("out").runs.equals(before)


def test_a_changed_start_column_is_refused(desk):
    desk.write("one.csv", first=[1] * 9 + [0] * 51)
    desk.simulate("review=one.csv", "start.column=first")
    desk.write("one.csv", first=[0] * 51 + [1] * 9)
    assert "has changed" in desk.simulate("review=one.csv", "start.column=first", status=1)


def test_a_plugin_whose_helper_changed_is_another_setup(desk, replayed):
    for sign in (1, 1, -1):
        Path("helper.py").write_text(f"SIGN = {sign}\n")
        desk.forget_plugins()
        desk.simulate(*desk.plugin, "review=reviews/a.csv")
    runs = load_results("out").runs
    assert len(replayed) == runs["setup"].nunique() == runs["loss"].nunique() == 2


def test_fingerprints_of_code_typed_into_a_notebook():
    def define(limit, comparison=">"):
        cell = {"__name__": "__main__"}
        exec(
            f"LIMIT = {limit}\nclass Rule:\n"
            f"    def __init__(self): super().__init__()\n"
            f"    def should_stop(self, seen): return len(seen.labels) {comparison} LIMIT",
            cell,
        )
        return cell["Rule"]()

    assert fingerprint(define(5)) == fingerprint(define(5))
    assert len({fingerprint(rule) for rule in (define(5), define(6), define(5, "<"))}) == 3


def test_the_corpus_is_fixed_when_the_study_is_created(desk, monkeypatch):
    corpora, build_views = [], replays.build_views
    desk.simulate("review=reviews/a.csv,reviews/b.csv")
    monkeypatch.setattr(replays, "build_views", lambda *a: corpora.append(a[2]) or build_views(*a))
    desk.simulate("review=reviews/c.csv")
    assert [Path(source).name for source in corpora[0].reviews] == ["a.csv", "b.csv"]


@pytest.mark.parametrize("kind", ["replays", "stops", "stragglers", "outcome", "request"])
def test_a_damaged_file_shows_and_is_made_again(desk, kind):
    desk.simulate()
    shutil.copytree("out", "whole")
    path = min(Path("out/store").glob(f"*/{kind}-*"))
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)
    assert load_results("out").problems["reason"].str.contains("damaged").any()
    desk.simulate()
    desk.assert_same("out", "whole")


@pytest.mark.parametrize("room", [1, 2, 6])
def test_a_full_disk_loses_nothing_and_the_hole_shows(desk, monkeypatch, room):
    write_bytes, written = Path.write_bytes, []

    def filling(path, data):
        written.append(path)
        if len(written) > room:
            write_bytes(path, bytes(data)[:10])
            raise OSError(errno.ENOSPC, "No space left on device")
        write_bytes(path, data)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", filling)
        assert "No space left" in desk.simulate(status=1)
    assert list(load_results("out").problems["review"]) == (["b", "c"] if room > 4 else [*"abc"])
    desk.simulate()
    desk.simulate(out="whole")
    desk.assert_same("out", "whole")


def test_a_newer_format_is_refused(desk, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(store, "FORMAT", 2)
        desk.simulate()
    assert "Upgrade" in desk.simulate(status=1)
    with pytest.raises(ScreensimError, match="format 2"):
        load_results("out")


def test_a_synthetic_study_in_format_1_still_opens(desk):
    """Never make the fixture again: it stands for the studies that users already have."""
    shutil.copytree(Path(__file__).with_name("format_1"), "old")
    results = load_results("old")
    assert results.problems.empty
    assert list(results.runs["loss"]) == pytest.approx([0.11154177, 0.13268734])
    assert list(results.stops["stopped_at"]) == [312, 310]
    assert [list(order[:2]) for order in results.orders["order"]] == [[298, 228], [160, 184]]
    assert results.group_curves["recall"].max() == 1
    assert results.crossval.set_index("metric")["mean"]["auc"] == pytest.approx(0.8670887)
    desk.simulate("review=reviews/a.csv", out="old")
    assert len(load_results("old").runs) == 3


@pytest.mark.parametrize("release, n_replayed", [("7.3.9", 0), ("7.4.0", 3)])
def test_only_a_patch_release_goes_on_with_a_study(
    desk, replayed, monkeypatch, release, n_replayed
):
    monkeypatch.setitem(tasks.versions(), "screensim", "7.3.0")
    desk.simulate()
    replayed.clear()
    monkeypatch.setitem(tasks.versions(), "screensim", release)
    desk.simulate()
    assert len(replayed) == n_replayed


def test_a_missing_corpus_file_says_what_to_do(desk):
    desk.simulate()
    Path("reviews/c.csv").unlink()
    assert "features.corpus" in desk.simulate("method=m25", status=1)
