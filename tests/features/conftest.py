import numpy as np
import pytest

from screensim.simulator.review import Review


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SCREENSIM_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def make_review():
    def make(titles, abstracts=None, labels=None, name="mine"):
        labels = np.arange(len(titles)) % 2 if labels is None else labels
        abstracts = abstracts or [""] * len(titles)
        return Review(name, list(titles), list(abstracts), np.array(labels, np.int8))

    return make


@pytest.fixture
def review(make_review):
    titles = ["Liver disease", "Kidney disease", "Liver cancer trial", "Lung cancer", "A trial"]
    return make_review(titles, ["of the liver", "", "in mice", "in mice and men", "of the lung"])
