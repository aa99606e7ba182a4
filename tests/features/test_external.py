"""Features from outside: users' extractors and matrices, embeddings, and combinations."""

import re
import sys
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer

from screensim.errors import ScreensimError
from screensim.simulator.features import Combined, MatrixFile, SentenceEmbeddings, Tfidf, embeddings
from screensim.simulator.features.build import build_views, describe_features, uses_corpus
from screensim.simulator.features.embeddings import LargeEmbeddings
from screensim.simulator.features.word2vec import Word2Vec

X = np.random.default_rng(0).normal(size=(5, 3))
TABLE = pd.DataFrame(X, columns=["a", "b", "c"])


def dense(extractor, review):
    (matrix,) = build_views(extractor, review).matrices
    return matrix.toarray() if sparse.issparse(matrix) else matrix


def giving(matrix):
    return SimpleNamespace(extract=lambda titles, abstracts: matrix)


def test_a_vectoriser_is_fitted_on_a_copy(review):
    vectoriser = CountVectorizer(vocabulary=["liver", "mice"])
    assert dense(vectoriser, review).tolist() == [[2, 0], [0, 0], [1, 1], [0, 1], [0, 0]]
    assert not hasattr(vectoriser, "vocabulary_")


@pytest.mark.parametrize(
    ("extractor", "cause"),
    [
        (object(), "no method extract"),
        (giving(None), "numbers"),
        (giving([["a"]] * 5), "numbers"),
        (giving(X * 1j), "numbers"),
        (giving(X[:4]), "5 records"),
        (giving(X[:, 0]), "5 records"),
        (giving(X * np.nan), "missing"),
        (giving(sparse.csr_matrix(X * 1e300)), "infinite"),
    ],
)
def test_a_bad_extractor(review, extractor, cause):
    with pytest.raises(ScreensimError, match=cause):
        build_views(extractor, review)


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("mine.npy", lambda path: np.save(path, X)),
        ("mine.npz", lambda path: np.savez(path, X)),
        ("mine.npz", lambda path: sparse.save_npz(path, sparse.csc_matrix(X))),
        ("mine.csv", lambda path: np.savetxt(path, X, delimiter=",")),
        ("mine.csv", lambda path: TABLE.to_csv(path, index=False, encoding="utf-8-sig")),
        ("mine.csv", lambda path: pd.DataFrame(X).to_csv(path, index=False)),
        ("mine.parquet", TABLE.to_parquet),
    ],
)
def test_a_matrix_from_a_file_or_folder(review, tmp_path, name, save):
    save(tmp_path / name)
    assert np.allclose(dense(MatrixFile(tmp_path / name), review), X)
    assert np.allclose(dense(MatrixFile(tmp_path), review), X)


def save_bad_indices(path):
    matrix = sparse.csr_matrix(X)
    matrix.indices[0] = 10**9
    sparse.save_npz(path, matrix)


@pytest.mark.parametrize(
    ("name", "save", "cause"),
    [
        ("x.npy", lambda path: None, "not a file"),
        ("x.npy", lambda path: np.save(path, X.astype(object)), "allow_pickle=False"),
        ("x.npy", lambda path: path.write_bytes(b"\x93NUMPY"), "cannot be read"),
        ("x.npy", lambda path: np.save(path, X.T), "5 records"),
        ("x.pkl", TABLE.to_pickle, "must end in"),
        ("x.npz", lambda path: np.savez(path, X, X), "2 arrays"),
        ("x.npz", save_bad_indices, "cannot be read"),
        ("x.csv", lambda path: np.savetxt(path, X[[0, 0, 1, 2, 3, 4]], delimiter=","), "5 records"),
        ("x.csv", TABLE.to_csv, "row numbers"),
        ("x.parquet", TABLE.assign(y=[0, 1, 0, 1, 0]).to_parquet, "'y' holds the review's labels"),
        ("x.parquet", TABLE.assign(title="text").to_parquet, "'title'"),
    ],
)
def test_a_bad_matrix_file(review, tmp_path, name, save, cause):
    save(tmp_path / name)
    with pytest.raises(ScreensimError, match=f"{name}.*{cause}"):
        build_views(MatrixFile(tmp_path / name), review)


def test_weights_apply_to_the_kernels(review, tmp_path):
    np.save(tmp_path / "x.npy", X)
    mixed = Combined([Tfidf(), MatrixFile(tmp_path / "x.npy"), giving(X**2)], [0.8, 0.2, 3])
    terms, both = dense(Tfidf(), review), dense(mixed, review)
    expected = 0.8 * terms @ terms.T + 0.2 * X @ X.T + 3 * X**2 @ X.T**2
    assert np.allclose(both @ both.T, expected, atol=1e-5)
    before = describe_features(mixed)
    np.save(tmp_path / "x.npy", -X)
    assert describe_features(mixed) != before
    assert (uses_corpus(mixed), uses_corpus(Combined([Word2Vec()], [1]))) == (False, True)


@pytest.mark.parametrize("weights", [[1], 1, [1, -1], [0, 0], [1, np.nan], [1, "a"]])
def test_impossible_weights(weights):
    with pytest.raises(ScreensimError, match=r"features\.weights"):
        Combined([Tfidf(), Tfidf()], weights)


def test_embeddings_without_the_extra(review, monkeypatch):
    monkeypatch.setattr(embeddings, "find_spec", lambda name: None)
    with pytest.raises(ScreensimError, match=r"pip install .*\[semantic\]"):
        build_views(SentenceEmbeddings(), review)
    with pytest.raises(ScreensimError, match=r"pip install .*\[minilm\]"):
        build_views(SentenceEmbeddings(allow_8_bits=True), review)


def test_embeddings_are_the_models_and_are_encoded_once(review, monkeypatch):
    library = pytest.importorskip("sentence_transformers")
    texts = [f"{t} {a}".strip() for t, a in zip(review.titles, review.abstracts, strict=True)]
    model = library.SentenceTransformer(SentenceEmbeddings.model)
    expected = model.encode(texts, normalize_embeddings=True)
    assert np.allclose(dense(SentenceEmbeddings(), review), expected, atol=1e-5)
    monkeypatch.setattr(embeddings, "_load_model", pytest.fail)
    centred = expected - expected.mean(0)
    centred /= np.linalg.norm(centred, axis=1, keepdims=True)
    assert np.allclose(dense(SentenceEmbeddings(centre=True), review), centred, atol=1e-5)


class StandIn:
    """What embeddings use of a SentenceTransformer. A text's vector tells its number."""

    device = SimpleNamespace(type="cpu")
    interrupt_after = None

    def __init__(self):
        self.encoded, self.batch_sizes, self.precision = [], set(), None

    def encode(self, texts, batch_size, show_progress_bar):
        if len(self.encoded) == self.interrupt_after:
            raise KeyboardInterrupt
        self.encoded += texts
        self.batch_sizes.add(batch_size)
        return np.array([[int(text), 100] for text in texts], np.float16)

    def __getattr__(self, precision):
        self.precision = precision
        return lambda: self


@pytest.fixture
def model(monkeypatch):
    model = StandIn()
    library = SimpleNamespace(SentenceTransformer=lambda name: model)
    monkeypatch.setitem(sys.modules, "sentence_transformers", library)
    monkeypatch.setattr(embeddings, "find_spec", lambda name: True)
    monkeypatch.setattr(embeddings, "_load_model", embeddings._load_model.__wrapped__)
    return model


def test_embedding_shows_progress_and_resumes(model, make_review, monkeypatch, capsys):
    monkeypatch.setattr(embeddings, "_QUIET_SECONDS", 0)
    numbers = [*range(200), 7]
    review = make_review(list(map(str, numbers)))
    model.interrupt_after = 128
    with pytest.raises(KeyboardInterrupt):
        dense(LargeEmbeddings(), review)
    model.interrupt_after = None
    vectors = dense(LargeEmbeddings(), review)
    assert sorted(map(int, model.encoded)) == list(range(200))
    assert 100 * vectors[:, 0] / vectors[:, 1] == pytest.approx(numbers, abs=1e-3)
    assert re.search(r"Embedding.*/200", capsys.readouterr().err)


@pytest.mark.parametrize(
    ("kind", "device", "has_bfloat16", "precision", "batch_size"),
    [
        (LargeEmbeddings, "cuda", False, "half", 5),
        (LargeEmbeddings, "cpu", True, "bfloat16", 4),
        (LargeEmbeddings, "cpu", False, "float", 4),
        (SentenceEmbeddings, "cuda", True, "float", 5),
    ],
)
def test_embedding_suits_the_hardware(
    model, make_review, monkeypatch, kind, device, has_bfloat16, precision, batch_size
):
    model.device = SimpleNamespace(type=device)
    monkeypatch.setattr(embeddings, "_cpu_has_bfloat16", lambda: has_bfloat16)
    dense(kind(), make_review(list("12345")))
    assert (model.precision, model.batch_sizes) == (precision, {batch_size})


def test_8_bit_vectors_are_kept_apart_from_the_others(model, make_review, monkeypatch):
    minilm = SimpleNamespace(encode=lambda texts, n_threads: np.ones((len(texts), 1)))
    monkeypatch.setattr(embeddings, "_load_minilm", lambda name: minilm)
    review, quick = make_review(list("123")), SentenceEmbeddings(allow_8_bits=True)
    assert dense(SentenceEmbeddings(), review).shape == (3, 2)
    assert dense(quick, review).shape == (3, 1)
    assert dense(SentenceEmbeddings("another/model", allow_8_bits=True), review).shape == (3, 2)
    assert describe_features(quick) != describe_features(SentenceEmbeddings())
    monkeypatch.setattr(embeddings, "find_spec", lambda name: name != "onnxruntime")
    assert dense(quick, review).shape == (3, 2)
    assert describe_features(quick) == describe_features(SentenceEmbeddings())


def test_8_bit_vectors_are_near_the_models_whatever_their_company(make_review):
    pytest.importorskip("onnxruntime")
    texts = [
        "Aspirin after myocardial infarction: a randomised trial",
        "Antiplatelet drugs prevent a second heart attack",
        "Über die Größe von Schulklassen, 班级规模",
        "",
        # The second topic starts after token 128, and the third after the limit of 256.
        "the class size " * 50 + "liver cancer in mice " * 27 + "software testing " * 100,
    ]
    quick = SentenceEmbeddings(allow_8_bits=True)
    vectors = dense(quick, make_review(texts))
    # By sentence-transformers 6.3.
    cosines = [0.463, -0.083, 0.03, -0.075, -0.044, -0.046, -0.092, 0.092, -0.027, -0.073]
    assert (vectors @ vectors.T)[np.triu_indices(5, 1)] == pytest.approx(cosines, abs=0.03)
    assert np.array_equal(dense(quick, make_review(texts[:2])), vectors[:2])
