"""A study replaces and deletes only what it wrote itself."""

import shutil
from pathlib import Path

import pytest

from screensim import load_results, simulate

TABLES = "runs stops reviews review_scores method_summary group_curves stop_summary problems holes"


def snapshot(folder="."):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def plant(*names):
    for name in names:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text("mine")


def untouched(before):
    return all(path.is_file() and path.read_bytes() == data for path, data in before.items())


@pytest.mark.parametrize("name", TABLES.split())
def test_a_review_with_a_tables_name_survives(workspace, name):
    workspace.write(f"{name}.csv")
    before = snapshot()
    status = int(name not in ("problems", "holes"))  # Those two are empty, and so not written.
    printed = workspace.simulate(f"review={name}.csv", out=".", status=status)
    assert untouched(before)
    assert (f"{name}.csv would be overwritten" in printed) == status


def test_users_files_beside_and_inside_the_store_survive(workspace):
    plant(
        "out/holes.csv", "out/figures/metrics.png", "out/figures/mine.png", "out/paired_tests.csv"
    )
    plant("out/store/lock", "out/store/shop/sales.parquet", "out/store/plans/notes-1.parquet")
    before = snapshot()
    workspace.simulate("review=reviews/a.csv", "report=true", "rules=[]")
    workspace.simulate("repeats=2", "rules=[]")
    assert untouched(before)
    assert load_results("out").problems.empty


@pytest.mark.parametrize("name", ["runs.csv", ".hydra/config.yaml"])
def test_a_folder_named_store_is_no_licence(workspace, replayed, name):
    plant("out/store/stock.txt", f"out/{name}")
    before = snapshot()
    assert "would be overwritten" in workspace.simulate(status=1)
    assert untouched(before)
    assert not replayed


@pytest.mark.parametrize("name", ["runs.csv", "stops.csv"])
def test_a_table_that_the_user_has_edited_is_theirs(workspace, name):
    workspace.simulate()
    plant(f"out/{name}")
    assert name in workspace.simulate("repeats=2", status=1)
    assert Path("out", name).read_text() == "mine"
    Path("out", name).rename("mine.csv")
    workspace.simulate("repeats=2")
    workspace.simulate("repeats=2", out="whole")
    assert Path("out/stops.csv").read_bytes() == Path("whole/stops.csv").read_bytes()


@pytest.mark.parametrize("spec", ["reviews", "reviews/*", "reviews/**/*"])
def test_a_folder_of_reviews_can_hold_its_own_study(workspace, replayed, spec):
    for _ in range(2):
        workspace.simulate(f"review={spec}", out="reviews")
    assert [name for name, _ in replayed] == ["a", "b", "c"]
    assert load_results("reviews").problems.empty
    workspace.simulate(f"review={spec}", out="elsewhere")


def test_a_list_of_outputs_cannot_name_a_file_elsewhere(workspace):
    workspace.simulate()
    shutil.copy("out/runs.csv", "mine.csv")
    listing = Path("out/store/screensim-outputs.json")
    listing.write_text(listing.read_text().replace('"stops.csv"', '"../mine.csv"'))
    Path("out/stops.csv").rename("mine.csv")
    simulate("reviews", method="elas_u4", out="out", report=False)
    assert Path("mine.csv").exists()
