"""Files that ASReview 1, 2 and 3 wrote; asreview/make.py tells how."""

import json
import zipfile
from pathlib import Path

import pandas as pd
import pytest

from screensim import simulate
from screensim.errors import ScreensimError
from screensim.simulator.reading import limits
from screensim.simulator.reading.load import load_review
from screensim.simulator.reading.recorded import decisions_so_far, whole_order

FOLDER = Path(__file__).parent / "asreview"
RECORDS = pd.read_csv(FOLDER / "records.csv")
TRUTH = RECORDS["label_included"].to_numpy()
each_version = pytest.mark.parametrize("version", ["v1", "v2", "v3"])


def true_order(version, kind):
    return json.loads((FOLDER / f"{version}_orders.json").read_text())[kind]


@each_version
def test_a_project_in_progress(version):
    review = load_review(FOLDER / f"{version}_screening.asreview")
    order = true_order(version, "screening")
    assert review.titles == RECORDS["title"].tolist()
    assert review.abstracts == RECORDS["abstract"].tolist()
    assert (review.order.tolist(), review.n_unscreened) == (order, 25)
    assert review.labels[order].tolist() == TRUTH[order].tolist()
    assert review.draws.tolist() == [False] * 3 + [True] * 12
    assert decisions_so_far(review, None).n_start == 3


@pytest.mark.parametrize("ending", ["csv", "ris"])
@each_version
def test_an_export_has_the_labels_and_from_version_2_the_order(version, ending):
    review = load_review(FOLDER / f"{version}_export.{ending}")
    order = true_order(version, "screening")
    assert (len(review), review.n_unscreened, review.n_relevant) == (40, 25, TRUTH[order].sum())
    if version == "v1":
        assert review.order is None
        review = decisions_so_far(review, str(FOLDER / "v1_screening.asreview"))
        assert [review.review.titles[i] for i in review.order] == RECORDS["title"][order].tolist()
    else:
        assert [review.titles[i] for i in review.order] == RECORDS["title"][order].tolist()


@each_version
def test_a_simulation_has_every_label_and_its_own_order(version):
    path, order = FOLDER / f"{version}_simulation.asreview", true_order(version, "simulation")
    review = load_review(path)
    assert (review.labels.tolist(), review.order.tolist()) == (TRUTH.tolist(), order)
    shuffled = RECORDS.sample(frac=1, random_state=0)
    screening = whole_order(load_review(shuffled), str(path))
    assert shuffled.index[screening.order[: len(order)]].tolist() == order
    assert (screening.n_start, len(screening.order)) == (3, 40)
    with pytest.raises(ScreensimError, match="of other records"):
        whole_order(load_review(RECORDS[1:]), str(path))


def test_a_replay_follows_a_simulation():
    order = true_order("v3", "simulation")
    results = simulate(str(FOLDER / "v3_simulation.asreview"), query="recorded", workers=1)
    assert list(results.orders["order"].item()[: len(order)]) == order


def test_an_archive_is_held_to_the_limits_and_writes_to_no_path_that_it_names(
    tmp_path, monkeypatch
):
    path = tmp_path / "moved.asreview"
    with (
        zipfile.ZipFile(FOLDER / "v3_screening.asreview") as old,
        zipfile.ZipFile(path, "w") as new,
    ):
        for name in old.namelist():
            new.writestr(f"{tmp_path}/{name}", old.read(name))
    assert len(load_review(path)) == 40
    assert list(tmp_path.iterdir()) == [path]
    monkeypatch.setattr(limits, "MAX_BYTES", 5000)
    with pytest.raises(ScreensimError, match="over the limit"):
        load_review(path)


def test_an_export_that_a_spreadsheet_respelled_or_that_lacks_records():
    table = pd.read_csv(FOLDER / "v3_export.csv")
    review = load_review(table)
    respelled = load_review(table.rename(columns=lambda name: name.replace("_", " ").title()))
    assert (respelled.order.tolist(), respelled.notes) == (review.order.tolist(), ())
    assert "Not seen (yet)" in load_review(table[table["asreview_label"] == 1]).notes[0]
