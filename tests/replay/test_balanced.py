import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC

from screensim.simulator.features.build import build_views
from screensim.simulator.features.stems import StemsAndTopics
from screensim.simulator.features.terms import Tfidf
from screensim.simulator.reading.load import load_review
from screensim.simulator.replay.metrics import run_metrics
from screensim.strategies import BalancedSVM, space
from screensim.strategies.gram import add_rows, compute_rows
from screensim.strategies.space import FeatureViews


def weights(y, ratio=9.8):
    raw = np.where(y > 0, 1, (y > 0).sum() / (ratio * (y < 0).sum()))
    return raw / raw.mean()


def fresh_scores(X, signs, C=0.11, ratio=9.8):
    known = np.flatnonzero(signs)
    model = LinearSVC(C=C, tol=1e-7, max_iter=100_000, random_state=0)
    model.fit(X[known], signs[known], sample_weight=weights(signs[known], ratio))
    return model.decision_function(X)


@pytest.fixture(params=["gram", "cached rows", "few cached rows"])
def storage(request, monkeypatch):
    if request.param != "gram":
        monkeypatch.setattr(space, "MAX_GRAM_RECORDS", 0)
    if request.param == "few cached rows":
        monkeypatch.setattr(space, "_CACHED_ENTRIES", 1)


def test_warm_scores_match_a_fresh_fit(run, views, spy, storage):
    X = views.matrices[0]
    assert run(learner=spy, views=FeatureViews(X)).unconverged_fits == 0
    for signs, scores in spy.fits[:5] + spy.fits[5::20]:
        assert scores == pytest.approx(fresh_scores(X, signs), abs=0.01)


def test_a_real_replay_keeps_its_kkt_bound_and_matches_a_fresh_fit(shared, run, storage):
    review = load_review(shared / "reviews" / "Cohen_2006_ACEInhibitors.csv.gz")
    views = build_views(Tfidf(), review)
    X, order = views.matrices[0].astype(np.float64), run(review=review, views=views).order
    state = BalancedSVM().start(views)
    signs, scores = np.zeros(len(review), np.int8), np.zeros(len(review), np.float32)
    signs[order[0]] = 1
    for n in range(2, len(order)):
        signs[order[n - 1]] = 2 * review.labels[order[n - 1]] - 1
        assert state.refit(signs, scores)
        if n % 250 == 3:
            beta, known = state.coefficients, order[:n]
            exact = X @ (X.T @ beta) + beta.sum()
            y = signs[known]
            slope = y * exact[known] - 1 + y * beta[known] / (2 * 0.11 * weights(y))
            violation = np.where(beta[known] == 0, np.maximum(-slope, 0), abs(slope))
            assert violation.max() < 1e-3 + 2e-5  # Single-precision rounding.
            assert scores == pytest.approx(fresh_scores(X, signs), abs=0.01)


def test_the_default_methods_looser_tolerance_still_matches_a_fresh_fit(shared, run, spy):
    review = load_review(shared / "reviews" / "Cohen_2006_AtypicalAntipsychotics.csv.gz")
    views = build_views(StemsAndTopics(), review)
    spy.learner = BalancedSVM(tol=3e-3)
    run(review=review, views=views, learner=spy)
    for signs, scores in spy.fits[::150]:
        assert scores == pytest.approx(fresh_scores(views.matrices[0], signs), abs=0.01)


@given(seed=st.integers(0, 10**6), C=st.floats(0.01, 3), ratio=st.floats(0.2, 20))
def test_any_change_of_signs_is_followed(seed, C, ratio):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(40, 15)) * (rng.random((40, 15)) < 0.3) / 2
    state = BalancedSVM(C, ratio, tol=1e-4).start(FeatureViews(X))
    scores = np.zeros(40, np.float32)
    for _ in range(4):
        signs = rng.permutation([1, -1, *rng.integers(-1, 2, 38)]).astype(np.int8)
        assert state.refit(signs, scores)
        assert scores == pytest.approx(fresh_scores(X, signs, C, ratio), abs=0.01)


def matrices(rng):
    terms = sparse.random_array((90, 400), density=0.01, rng=rng)
    dense = sparse.csr_array(rng.normal(size=(90, 5)))
    # As SciPy's manual builds a term matrix: a word that comes twice is listed twice.
    words = (np.full(90 * 150, 0.1), rng.integers(0, 300, 90 * 150), 150 * np.arange(91))
    return {
        "mixed": sparse.hstack([terms, dense]),
        "dense": dense,
        "repeats": sparse.csr_array(words),
    }


@pytest.mark.parametrize("kind", ["mixed", "dense", "repeats"])
def test_gram_products_match_scipy(storage, kind):
    rng = np.random.default_rng(0)
    X = matrices(rng)[kind]
    K, held = X.toarray() @ X.toarray().T, FeatureViews(X).space()
    rows = np.empty((80, 90), np.float32)
    compute_rows(held, 10, rows)
    assert rows == pytest.approx(K[10:], abs=1e-5)
    assert held.diagonal == pytest.approx(K.diagonal(), abs=1e-5)
    for count in (1, 3, 6, 90, *[7] * 20):
        records, out = rng.permutation(90)[:count].astype(np.int32), np.ones(90, np.float32)
        amounts = rng.normal(size=count).astype(np.float32)
        add_rows(held, records, amounts, out)
        assert out == pytest.approx(1 + amounts @ K[records], abs=1e-4)


def test_a_fit_that_does_not_converge_says_so(run, review, views):
    assert run_metrics(run(learner=BalancedSVM(max_steps=1)))["unconverged_fits"] > 0
    with pytest.warns(ConvergenceWarning):
        BalancedSVM(max_steps=1).fit(views.matrices[0], review.labels)
