from concurrent.futures import ThreadPoolExecutor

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
from screensim.strategies import BalancedSVM, FixedShare, space
from screensim.strategies.gram import add_rows, compute_rows
from screensim.strategies.solvers.tolerance import lead_of
from screensim.strategies.space import FeatureViews


def weights(y, ratio=9.8):
    raw = np.where(y > 0, 1, (y > 0).sum() / (ratio * (y < 0).sum()))
    return raw / raw.mean()


def fresh_scores(X, signs, C=0.11, ratio=9.8):
    known = np.flatnonzero(signs)
    model = LinearSVC(C=C, tol=1e-7, max_iter=100_000, random_state=0)
    model.fit(X[known], signs[known], sample_weight=weights(signs[known], ratio))
    return model.decision_function(X)


@pytest.fixture(params=["gram", "no gram"])
def storage(request, monkeypatch):
    if request.param != "gram":
        monkeypatch.setattr(space, "MAX_GRAM_RECORDS", 0)


def test_warm_scores_match_a_fresh_fit(run, views, spy, storage):
    X = views.matrices[0]
    assert run(learner=spy, views=FeatureViews(X)).unconverged_fits == 0
    for signs, scores in spy.fits[:5] + spy.fits[5::20]:
        assert scores == pytest.approx(fresh_scores(X, signs), abs=0.01)


@pytest.mark.parametrize("tol", [1e-3, None])
def test_a_real_replay_keeps_its_kkt_bound_and_matches_a_fresh_fit(shared, run, storage, tol):
    review = load_review(shared / "reviews" / "Cohen_2006_ACEInhibitors.csv.gz")
    views = build_views(Tfidf(), review)
    X, order = views.matrices[0].astype(np.float64), run(review=review, views=views).order
    state = BalancedSVM(tol=tol).start(views)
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
            loosest, n_relevant = 1e-5 * n * max(1, n / 1500), (y > 0).sum()
            relevant_tol = tol or min(loosest * max(1, n_relevant / 50), 0.01)
            other_tol = tol or min(loosest * max(1, n_relevant / 10), 0.03)
            allowed = np.where(y > 0, relevant_tol, other_tol)
            lag = abs(scores - exact).max()
            assert lag < (2e-4 if state.space.is_whole else 2 * relevant_tol)
            assert (violation < allowed + lag + 2e-5).all()  # Single-precision rounding.
            assert scores == pytest.approx(fresh_scores(X, signs), abs=0.01 if tol else 0.02)


def test_the_default_methods_dense_topics_match_a_fresh_fit(shared, run, spy):
    review = load_review(shared / "reviews" / "Cohen_2006_AtypicalAntipsychotics.csv.gz")
    views = build_views(StemsAndTopics(), review)
    run(review=review, views=views, learner=spy)
    for signs, scores in spy.fits[::150]:
        assert scores == pytest.approx(fresh_scores(views.matrices[0], signs), abs=0.01)


@pytest.mark.parametrize("worth_gram", [True, False])
@given(seed=st.integers(0, 10**6), C=st.floats(0.01, 3), ratio=st.floats(0.2, 20))
def test_any_change_of_signs_is_followed(worth_gram, seed, C, ratio):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(40, 15)) * (rng.random((40, 15)) < 0.3) / 2
    state = BalancedSVM(C, ratio, tol=1e-4).start(FeatureViews(X, worth_gram=worth_gram))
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
@pytest.mark.parametrize("n_cached", [1, 10**6])
def test_gram_products_match_scipy(storage, kind, n_cached, monkeypatch):
    monkeypatch.setattr(space, "_CACHED_ENTRIES", n_cached)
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


def test_a_replay_makes_only_the_rows_that_it_needs_and_they_change_no_later_one(run, views):
    fresh, used = (FeatureViews(views.matrices[0]) for _ in range(2))
    short = run(views=used, stop=FixedShare(share=0.1), seed=1)
    assert set(np.flatnonzero(used.space().slots >= 0)) <= set(short.order)
    assert list(run(views=used).order) == list(run(views=fresh).order)


def test_threads_that_make_the_same_rows_get_the_same_products(views):
    X, records = views.matrices[0], np.arange(views.n_records, dtype=np.int32)

    def total(shared):
        out = np.zeros(len(records), np.float32)
        add_rows(shared.space()._replace(pass_cost=np.inf), records, np.ones_like(out), out)
        return out.tobytes()

    alone = total(FeatureViews(X))
    with ThreadPoolExecutor(4) as threads:
        for _ in range(20):
            assert set(threads.map(total, [FeatureViews(X)] * 4)) == {alone}


@pytest.mark.parametrize(
    ("name", "worth_gram"),
    [("Cohen_2006_Estrogens", True), ("SE_TrustSE", True), ("Wallace_2010_COPD", False)],
)
def test_the_mean_loss_is_an_exact_solvers(shared, run, name, worth_gram):
    review = load_review(shared / "reviews" / f"{name}.csv.gz")
    X = build_views(Tfidf(), review).matrices[0]
    own, exact = FeatureViews(X, worth_gram=worth_gram), FeatureViews(X)

    def mean_loss(**keys):
        replays = (run(review=review, seed=seed, until="last_relevant", **keys) for seed in seeds)
        return np.mean([run_metrics(replay)["loss"] for replay in replays])

    seeds = range(20 if len(review) < 1000 else 2)
    reference = mean_loss(views=exact, learner=BalancedSVM(tol=1e-5))
    assert mean_loss(views=own) == pytest.approx(reference, abs=0.001)


@given(st.lists(st.tuples(st.integers(-1, 1), st.integers(-9, 9)), min_size=2, max_size=70))
def test_the_lead_is_that_of_the_unlabelled_records_without_ties(records):
    signs, scores = np.transpose([*records, (0, -20), (0, -21)])
    second, best = np.unique(scores[signs == 0])[-2:]
    assert lead_of(signs.astype(np.int8), scores.astype(np.float32)) == best - second


def test_a_fit_that_does_not_converge_says_so(run, review, views):
    assert run_metrics(run(learner=BalancedSVM(max_steps=1)))["unconverged_fits"] > 0
    with pytest.warns(ConvergenceWarning):
        BalancedSVM(max_steps=1).fit(views.matrices[0], review.labels)
