import gzip
import os
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy.stats import zscore

from screensim.errors import ScreensimError, UnsuitableReview
from screensim.simulator.features import Word2Vec, similar_words, word_vectors
from screensim.simulator.features.build import build_views, describe_features, uses_corpus
from screensim.simulator.features.word2vec import RelRankWord2Vec
from screensim.simulator.reading.load import load_review

KeyedVectors = pytest.importorskip("gensim.models").KeyedVectors
WORDS = ["liver", "Kidney", "cancer", "mice", "lung", "disease", "LIVER"]


@pytest.fixture
def keyed():
    keyed = KeyedVectors(6)
    keyed.add_vectors(WORDS, np.random.default_rng(0).normal(size=(len(WORDS), 6)))
    return keyed


@pytest.fixture
def vectors(keyed, tmp_path):
    keyed.save_word2vec_format(str(tmp_path / "vectors.txt"))
    return tmp_path / "vectors.txt"


@pytest.fixture
def corpus(tmp_path, monkeypatch):
    """Two files of synthetic records, each about organs or about drugs."""
    monkeypatch.setattr(word_vectors, "FEWEST_WORDS", 1000)
    rng = np.random.default_rng(0)
    topics = [[f"{topic}{number}" for number in range(20)] for topic in ("organ", "drug")]
    paths = [str(tmp_path / name) for name in ("a.csv", "b.csv")]
    for path in paths:
        labels = np.arange(100) % 2
        titles = [" ".join(rng.choice(topics[label], 30)) for label in labels]
        pd.DataFrame({"title": titles, "abstract": "", "label": labels}).to_csv(path, index=False)
    return paths


@pytest.mark.parametrize(("norm", "axis"), [("row", 1), ("col", 0)])
def test_z_scored_means(make_review, keyed, vectors, norm, axis):
    review = make_review(["Liver liver cancer", "kidney unknown", "nothing"], ["in mice", "", ""])
    liver, kidney, cancer, mice = keyed.vectors[:4].astype(float)
    means = [(2 * liver + cancer + mice) / 4, kidney, np.zeros(6)]
    expected = np.nan_to_num(zscore(means, axis)).round(2)
    (matrix,) = build_views(Word2Vec(norm, vectors=vectors), review).matrices
    assert np.allclose(matrix, expected, atol=1e-6)


@pytest.mark.parametrize("name", ["v.bin", "v.bin.gz", "v.vec.gz"])
def test_file_formats(review, keyed, vectors, tmp_path, name):
    keyed.save_word2vec_format(str(tmp_path / name), binary=".bin" in name)
    rows, counts = build_views(RelRankWord2Vec(vectors=tmp_path / name), review).matrices
    assert np.array_equal(rows, build_views(Word2Vec(vectors=vectors), review).matrices[0])
    assert counts[[0]].sum() == 9  # Five words and four pairs.


def test_similar_words_are_gensims(keyed, vectors):
    words, cosines = zip(*similar_words("Cancer", vectors=vectors, count=3), strict=True)
    expected = dict(keyed.most_similar("cancer", topn=3))
    assert list(words) == list(expected)
    assert cosines == pytest.approx(list(expected.values()), abs=1e-6)
    with pytest.raises(ScreensimError, match="no vector for 'spleen'"):
        similar_words("spleen", vectors=vectors)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("v.txt", b""),
        ("v.txt", b"liver 1 2\n"),
        ("v.txt", b"2 2\nliver 1 2\n"),
        ("v.txt", b"1 2\nliver 1 nan\n"),
        ("v.txt", b"1 3\nliver 1 2\n"),
        ("v.bin", b"2 2\nliver \0\0"),
        ("v.model", pickle.dumps({"liver": 1})),
        ("v.txt.gz", gzip.compress(b"1 2\nliver 1 2\n")[:15]),
    ],
)
def test_bad_files_are_named(review, tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ScreensimError, match=name):
        build_views(Word2Vec(vectors=tmp_path / name), review)


def test_a_changed_file_is_read_again(vectors):
    before = describe_features(Word2Vec(vectors=vectors))
    similar_words("liver", vectors=vectors)
    vectors.write_text("3 2\nliver 1 0\nliver 0 1\nspleen 1 0\n")
    assert similar_words("liver", vectors=vectors) == [("spleen", 1)]
    assert describe_features(Word2Vec(vectors=vectors)) != before


def test_vectors_of_another_language(make_review, vectors):
    with pytest.raises(UnsuitableReview, match="know only 0%"):
        build_views(Word2Vec(vectors=vectors), make_review(["Рак печени", "Рак лёгкого"]))


def test_a_small_corpus_is_refused_with_advice(review):
    with pytest.raises(ScreensimError, match=r"features\.corpus.*features\.vectors.*features=lsa"):
        build_views(Word2Vec(), review)


def test_trained_once_however_the_corpus_is_named(corpus, tmp_path, monkeypatch):
    nearest = similar_words("organ1", corpus)
    assert all(word.startswith("organ") for word, _ in nearest)
    monkeypatch.setattr(word_vectors, "train_vectors", pytest.fail)
    resaved = str(tmp_path / "resaved.csv")
    pd.read_csv(corpus[0])[::-1].assign(label=0).to_csv(resaved, index=False)
    other_names = [load_review(corpus[1]), resaved, corpus[0]]
    assert similar_words("organ1", other_names) == nearest
    own, studys = Word2Vec(corpus=corpus), Word2Vec()
    assert (uses_corpus(own), uses_corpus(studys)) == (False, True)
    assert describe_features(own, corpus[:1]) == describe_features(studys, other_names)
    assert describe_features(own) != describe_features(studys, corpus[:1])


def test_another_process_trains_the_same_vectors(corpus, tmp_path):
    script = (
        "import sys; from screensim.simulator.features import similar_words, word_vectors;"
        "word_vectors.FEWEST_WORDS = 1000; print(similar_words('organ1', sys.argv[1:]))"
    )
    env = os.environ | {"PYTHONHASHSEED": "7", "SCREENSIM_CACHE": str(tmp_path / "empty")}
    command = [sys.executable, "-c", script, *reversed(corpus)]
    printed = subprocess.check_output(command, env=env, cwd=tmp_path, text=True)
    assert printed.strip() == str(similar_words("organ1", corpus))
