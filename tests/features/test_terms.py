import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

from screensim.errors import ScreensimError
from screensim.simulator.features import Lsa, Tfidf, UniBi, tokens
from screensim.simulator.features.build import build_views
from screensim.simulator.reading.load import load_review

AWKWARD = "ab Z_1-.\t\n\0\x1c\u00a0\u200b\u0301éİßΣσ²½β–肝臓がんдаक्षि٣😀𝒜\ud800"
TEXTS = st.text(st.sampled_from(AWKWARD), max_size=30) | st.text(max_size=30)
RECORDS = st.lists(st.tuples(TEXTS, TEXTS), max_size=8).map(
    lambda records: [*records, ("Some words", "some words here"), ("", "")]
)


def gram(matrix):
    return (matrix @ matrix.T).toarray()


def joined(records):
    return [f"{title} {abstract}" for title, abstract in records]


def word_lists(split):
    words = [split.words[word] for word in split.ids]
    return [words[split.starts[i] : split.starts[i + 1]] for i in range(len(split))]


@given(RECORDS)
@example([("ΟΔΟΣ ΟΔΟΣ.", "İstanbul naïve nai\u0308ve"), ("肝臓がんの治療、肝臓", "Рак печени")])
def test_words_and_features_are_scikit_learns(records):
    columns, texts = list(zip(*records, strict=True)), joined(records)
    assert word_lists(tokens.tokenise(*columns)) == [
        *map(CountVectorizer().build_analyzer(), texts)
    ]
    counts = CountVectorizer(ngram_range=(1, 2)).fit_transform(texts)
    assert np.array_equal(gram(UniBi().extract(*columns)), gram(counts))
    tfidf = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, max_df=0.95)
    assert np.allclose(gram(Tfidf().extract(*columns)), gram(tfidf.fit_transform(texts)), atol=1e-6)


@pytest.mark.parametrize(
    ("pairs", "sublinear", "min_df", "max_df"), [(True, True, 1, 0.95), (False, False, 3, 0.5)]
)
def test_a_real_review_in_many_chunks(shared, monkeypatch, pairs, sublinear, min_df, max_df):
    monkeypatch.setattr(tokens, "_TEXTS_TO_A_CHUNK", 51)
    review = load_review(shared / "reviews/Cohen_2006_Antihistamines.csv.gz")
    ours = build_views(Tfidf(pairs, sublinear, min_df, max_df), review).matrices[0]
    theirs = TfidfVectorizer(
        ngram_range=(1, 1 + pairs), sublinear_tf=sublinear, min_df=min_df, max_df=max_df
    ).fit_transform(joined(zip(review.titles, review.abstracts, strict=True)))
    assert ours.nnz == theirs.nnz
    assert ours.indices.dtype == np.int32  # scikit-learn's SVMs refuse wider indices.
    assert np.allclose(gram(ours), gram(theirs), atol=1e-5)


def test_pairs_whose_keys_would_overflow(review, monkeypatch):
    expected = UniBi().extract(review.titles, review.abstracts)
    monkeypatch.setattr(tokens, "_LARGEST_KEY", 0)
    assert (UniBi().extract(review.titles, review.abstracts) != expected).nnz == 0


def test_titles_and_stems():
    split = tokens.tokenise(["Trials of a drug", "", "Trial"], ["drugs", "no title", ""])
    assert word_lists(split.titles()) == [["trials", "of", "drug"], [], ["trial"]]
    stems = split.titles().mapped(lambda word: word.removesuffix("s"))
    counts = tokens.count_words(stems).toarray()
    assert counts[:, stems.words.index("trial")].tolist() == [1, 0, 1]
    assert counts.sum() == 4


@pytest.mark.parametrize("extractor", [Tfidf(), UniBi(), Lsa()])
@pytest.mark.parametrize("titles", [["", ""], ["a ?", "7"]])
def test_no_usable_terms_gives_zeros(make_review, extractor, titles):
    assert not build_views(extractor, make_review(titles)).space().diagonal.any()


def test_lsa_at_full_rank_keeps_the_cosines(review):
    texts = joined(zip(review.titles, review.abstracts, strict=True))
    expected = gram(TfidfVectorizer(sublinear_tf=True, min_df=2).fit_transform(texts))
    vectors = build_views(Lsa(), review).matrices[0]
    assert np.allclose(vectors @ vectors.T, expected, atol=1e-5)
    assert build_views(Lsa(2), review).matrices[0].shape == (5, 2)


@pytest.mark.parametrize(
    ("kind", "key", "value"),
    [(Tfidf, "min_df", 0), (Tfidf, "max_df", 2), (Tfidf, "pairs", "no"), (Lsa, "dimensions", 0)],
)
def test_impossible_settings(kind, key, value):
    with pytest.raises(ScreensimError, match=f"features.{key}"):
        kind(**{key: value})
