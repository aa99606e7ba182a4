import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from screensim.simulator.features import Words


@pytest.mark.parametrize("stop_words", ["english", None])
def test_words_are_scikit_learns(stop_words):
    titles = ["The liver of the mice", "of THE", "", "Liver, liver and kidney"]
    abstracts = ["A trial in mice.", "", "", "No mice were harmed"]
    texts = map(" ".join, zip(titles, abstracts, strict=True))
    theirs = TfidfVectorizer(stop_words=stop_words).fit_transform(texts)
    ours = Words(bool(stop_words)).extract(titles, abstracts)
    assert ours.shape == theirs.shape
    assert np.allclose((ours @ ours.T).toarray(), (theirs @ theirs.T).toarray(), atol=1e-6)


def test_nothing_but_stop_words():
    assert Words().extract(["the", "of"], ["", ""]).shape == (2, 0)
