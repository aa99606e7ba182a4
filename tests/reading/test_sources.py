import hashlib
import importlib.util
import json
import shutil
import sys
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import cross_val_score
from sklearn.svm import LinearSVC

from screensim.errors import ScreensimError
from screensim.simulator.reading import downloads
from screensim.simulator.reading.load import load_review
from screensim.simulator.reading.sources import find_reviews, review_name
from screensim.simulator.reading.synthetic import synthetic_review

CSV = b"title,abstract,label_included\nA,B,1\nC,D,0\n"


def make_synergy_folder(folder):
    folder.mkdir(parents=True)
    (folder / "metadata.json").write_text("{}")
    (folder / "labels.csv").write_text("openalex_id,label_included\nW2,1\nW1,0\n")
    works = [
        {"id": "w1", "title": None, "abstract_inverted_index": None},
        {"id": "W2", "title": "A", "abstract_inverted_index": {"to": [0, 2], "be": [1, 3]}},
    ]
    with ZipFile(folder / "works_1.zip", "w") as archive:
        archive.writestr("works_0_2.json", json.dumps(works))
    return folder


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Serves a folder on loopback, and points both downloads at it."""
    folder = tmp_path / "served"
    folder.mkdir()
    httpd = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder))
    threading.Thread(target=httpd.serve_forever, args=(0.01,), daemon=True).start()
    url = f"http://127.0.0.1:{httpd.server_port}"
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("SCREENSIM_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("SCREENSIM_COHEN_URL", url)
    monkeypatch.setenv("SCREENSIM_SYNERGY_URL", f"{url}/release.zip")
    yield folder
    httpd.shutdown()
    httpd.server_close()


def test_folders_globs_and_odd_names(write, tmp_path):
    names = ["Müller (1), 2020.csv", "a[1].CSV.gz", "v1.2.ris"]
    paths = [str(write(CSV, name)) for name in names]
    for name in ("README.txt", ".hidden.csv", "~$lock.xlsx", "notes.md"):
        write(CSV, name)
    synergy = str(make_synergy_folder(tmp_path / "z_2020"))
    assert find_reviews(tmp_path) == [*paths, synergy]
    assert find_reviews(f"{tmp_path}/*.ris") == paths[2:]
    assert find_reviews([paths[1], synergy, paths[1]]) == [paths[1], synergy]
    assert list(map(review_name, paths)) == ["Müller (1), 2020", "a[1]", "v1.2"]
    for spec, cause in [("x.csv", "no such file"), ("x*", "no review matches"), ("", "4 reviews")]:
        with pytest.raises(ScreensimError, match=cause):
            load_review(tmp_path / spec)


def test_a_synergy_folder_is_in_the_order_of_its_labels(tmp_path):
    folder = make_synergy_folder(tmp_path / "Doe_2020")
    review = load_review(folder)
    assert (review.titles, review.abstracts) == (["A", ""], ["to be to be", ""])
    assert review.labels.tolist() == [1, 0]
    assert review.abstracts_restricted
    (folder / "works_1.zip").write_bytes(b"PK")
    with pytest.raises(ScreensimError, match="damaged"):
        load_review(folder)
    (folder / "works_1.zip").unlink()
    with pytest.raises(ScreensimError, match=r"2 records of labels\.csv"):
        load_review(folder)


def test_cohen_is_checked_cached_and_repaired(server, monkeypatch):
    assert len(find_reviews("cohen")) == 15
    checksum = hashlib.sha1(b"blob 42\0" + CSV).hexdigest()
    monkeypatch.setattr(downloads, "cohen_checksums", lambda: {"Cohen_2006_ADHD": checksum})
    with pytest.raises(ScreensimError, match=r"could not download.*404"):
        load_review("cohen:ADHD")
    (server / "ADHD.csv").write_bytes(CSV[:-6])
    with pytest.raises(ScreensimError, match="checksum"):
        load_review("cohen:ADHD")
    assert not list((server.parent / "cache/cohen").iterdir())
    (server / "ADHD.csv").write_bytes(CSV)
    downloads.cohen_file("Cohen_2006_ADHD").write_bytes(CSV[:-6])
    assert len(load_review("cohen:ADHD")) == 2
    (server / "ADHD.csv").unlink()
    assert load_review("cohen").name == "Cohen_2006_ADHD"


def test_synergy_is_fetched_by_its_package_in_another_process(server, tmp_path, monkeypatch):
    if importlib.util.find_spec("synergy_dataset") is None:
        pytest.skip("the synergy extra is not installed")
    monkeypatch.chdir(make_synergy_folder(tmp_path / "release/synergy-dataset-v1.0/Doe_2020"))
    before = sorted(Path().iterdir())
    (server / "release.zip").write_text("Down for maintenance")
    with pytest.raises(ScreensimError, match="Could not download SYNERGY"):
        load_review("synergy:Doe_2020")
    shutil.make_archive(server / "release", "zip", tmp_path / "release")
    assert load_review("synergy:Doe_2020").labels.tolist() == [1, 0]
    (server / "release.zip").unlink()
    with pytest.raises(ScreensimError, match="There are: Doe_2020"):
        load_review("synergy:Roe_2021")
    assert "synergy_dataset" not in sys.modules
    assert sorted(Path().iterdir()) == before


def test_the_demo_covers_each_group_and_is_neither_trivial_nor_hopeless():
    reviews = [load_review(source) for source in find_reviews("demo")]
    assert [review.group() for review in reviews] == ["low"] * 3 + ["mid"] * 3 + ["high"] * 3
    for review in reviews:
        assert review.synthetic
        assert review.name.startswith(f"synthetic_{review.group()}")
        assert 0 < review.n_missing_abstracts < 0.15 * len(review)
    for review in reviews[::4]:
        texts = np.char.add(np.char.add(review.titles, " "), review.abstracts)
        terms = TfidfVectorizer(sublinear_tf=True).fit_transform(texts)
        model = LinearSVC(C=0.1, class_weight="balanced")
        assert 0.8 < cross_val_score(model, terms, review.labels, scoring="roc_auc").mean() < 0.98


def test_a_synthetic_review_follows_its_seed_and_repeats_no_record():
    review = synthetic_review(12_000, 0.01, seed=1)
    assert (len(set(review.titles)), review.n_relevant) == (12_000, 120)
    hashes = [synthetic_review(50, seed=seed).data_hash for seed in (1, 1, 2)]
    assert hashes[0] == hashes[1] != hashes[2]
