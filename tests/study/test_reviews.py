"""A review counts once, its records keep their numbers, and setups meet on the same seeds."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from screensim import crossval, load_results, load_review, simulate
from screensim.strategies import SafePhase2


def correct_one_label(source, target):
    table = pd.read_csv(source)
    table.loc[table["label"].idxmin(), "label"] = 1
    Path(target).parent.mkdir(exist_ok=True)
    table.to_csv(target, index=False)


def test_a_renamed_file_is_the_same_review(workspace, replayed):
    workspace.simulate()
    pd.read_csv("reviews/a.csv").to_csv("reviews/z.tsv", sep="\t", index=False)
    Path("reviews/a.csv").unlink()
    workspace.simulate("-m", "batch=1,5")
    results = load_results("out")
    assert len(replayed) == 6
    assert list(results.runs["review"]) == [*"abcabc"]
    assert results.holes.empty


@pytest.mark.parametrize("target", ["elsewhere/a.csv", "elsewhere/z.csv"])
def test_a_moved_file_with_a_corrected_label_is_refused(workspace, target):
    workspace.simulate()
    correct_one_label("reviews/a.csv", target)
    assert "has changed" in workspace.simulate(f"review={target}", status=1)
    assert list(load_results("out").runs["review"]) == [*"abc"]


@pytest.mark.parametrize("kind", ["exact", "shuffled", "corrected"])
def test_copies_give_no_p_value(workspace, kind):
    Path("copies").mkdir()
    shutil.copy("reviews/a.csv", "copies/0.csv")
    for number in range(1, 5):
        table = pd.read_csv("reviews/a.csv")
        if kind == "shuffled":
            table = table.sample(frac=1, random_state=number)
        elif kind == "corrected":
            table.loc[number, "label"] ^= 1
        table.to_csv(f"copies/{number}.csv", index=False)
    for _ in range(2):
        printed = workspace.simulate("-m", "review=copies", "batch=1,20")
    results = load_results("out")
    assert set(results.paired_tests["n_reviews"]) == set(results.stop_summary["n_reviews"]) == {1}
    assert results.paired_tests["p_value"].isna().all()
    assert ("Counted once" if kind == "exact" else "near copy") in printed


def test_other_labels_on_the_same_records_are_another_review(workspace):
    workspace.write("reviews/other.csv", label=[1, 0, 0, 0] * 15)
    workspace.simulate()
    assert set(load_results("out").method_summary.query("group == 'all'")["n_reviews"]) == {4}


@pytest.mark.parametrize("call", [simulate, crossval])
def test_setups_are_compared_on_the_seeds_that_they_share(workspace, call):
    def run(out, *runs):
        for method, seed, repeats in runs:
            keys = {"method": method, "seed": seed, "repeats": repeats, "report": False}
            results = call("reviews", **keys, out=out)
        return results

    apart = run("out", ("elas_u4", 0, 2), ("m7", 100, 2))
    assert apart.paired_tests["p_value"].isna().all()
    assert list(apart.holes["kind"]) == ["fewer seeds"] * 6
    assert apart.method_summary["mean"].notna().any()
    overlapping, same = run("out", ("m7", 1, 2)), run("same", ("elas_u4", 1, 1), ("m7", 1, 1))
    assert len(overlapping.holes) == 6
    for name in same.tables.keys() & {
        "method_summary",
        "paired_tests",
        "group_curves",
        "stop_summary",
    }:
        pd.testing.assert_frame_equal(overlapping.tables[name], same.tables[name], obj=name)


@pytest.fixture
def doubled(workspace):
    """A file whose first ten records stand twice, and whose last is an unlikely relevant one."""
    table = pd.read_csv("reviews/c.csv").dropna()
    odd = {"title": "An unlikely one", "abstract": "zebra quokka", "label": 1}
    table = pd.concat([table[:10], table, pd.DataFrame([odd])], ignore_index=True)
    table.to_csv("doubled.csv", index=False)
    return table


def test_a_records_number_is_its_row_in_the_file(doubled):
    last, seen = len(doubled) - 1, []
    np.save(
        "rows.npy", np.c_[np.ones(last + 1), doubled["label"].to_numpy() * (doubled.index < last)]
    )
    first = [int(doubled["label"][20:].idxmax()), int(doubled["label"][20:].idxmin())]
    keys = {
        "read": {"duplicates": "merge"},
        "features": "matrix",
        "features.path": "rows.npy",
        "start": {"records": first},
        "repeats": 5,
        "report": False,
        "out": "out",
    }
    simulate("doubled.csv", **keys, rules=[])
    safe = SafePhase2(key_records=[last], k=1, min_share=0, sample_share=0)
    results = simulate("doubled.csv", **keys, rules=[safe, lambda s: bool(seen.append(s.rows[-1]))])
    for order, labels in results.orders[["order", "labels"]].to_numpy():
        assert list(order[:2]) == first
        assert sorted(order) == [*range(10), *range(20, last + 1)]
        assert list(labels) == list(doubled["label"][order])
    assert set(seen) <= set(order) and last in seen
    assert results.stragglers[["record", "title"]].to_numpy().tolist() == [
        [last, "An unlikely one"]
    ]
    assert (results.stops.query("rule != '<lambda>'")["recall"] == 1).all()


def test_a_review_is_known_again_once_its_copies_are_merged(doubled):
    kept, merged = (load_review("doubled.csv", duplicates=way) for way in ("keep", "merge"))
    assert len(kept) > len(merged)
    assert kept.titles_hash == merged.titles_hash


def test_in_sample_survives_merging(shared):
    path = shared / "reviews/SE_DTCPS.csv.gz"
    results = simulate(path, method="elas_u4", read={"duplicates": "merge"}, rules=["calibrated"])
    assert results.runs["n_records"].item() < len(load_review(path))
    assert results.stops["in_sample"].item()
