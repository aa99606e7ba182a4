import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import rankdata
from sklearn.metrics import roc_auc_score
from sklearn.svm import SVC, LinearSVC

from screensim import simulate
from screensim.simulator.features import UniBi
from screensim.simulator.features.build import build_views
from screensim.simulator.reading.load import load_review
from screensim.strategies import CostSVM, PerfSVM, RelRank, TransductiveSVM
from screensim.strategies.learners.relrank import combine, stars
from screensim.strategies.solvers import cutting_planes, smo
from screensim.strategies.solvers.sorting import sort_records
from screensim.strategies.space import FeatureViews

seeds = st.integers(0, 10_000)


def svc_scores(gram, signs):
    known = np.flatnonzero(signs)
    model = SVC(
        kernel="precomputed",
        C=1 / np.sqrt(gram.diagonal()[known]).mean() ** 2,
        class_weight={1: np.sum(signs < 0) / np.sum(signs > 0)},
        tol=1e-6,
    )
    return model.fit(gram[np.ix_(known, known)], signs[known]).decision_function(gram[:, known])


def worst_gap_in_a_replay(X, truth, every):
    gram = (X @ X.T).toarray().astype(float)
    state, scores = CostSVM().start(FeatureViews(X)), np.empty(len(truth), np.float32)
    signs, gaps = np.zeros_like(truth), []
    signs[[truth.argmax(), truth.argmin()]] = 1, -1
    for step in range(len(truth) - 2):
        assert state.refit(signs, scores)
        if step < 20 or step % every == 0:
            difference = scores - svc_scores(gram, signs)
            if np.array_equal(state.coefficients, state.limits):
                # Any intercept in an interval is optimal, and rounding decides libsvm's choice.
                assert scores[signs > 0].max() == pytest.approx(-scores[signs < 0].min(), abs=1e-5)
                difference -= difference.mean()
            gaps.append(np.abs(difference).max())
        best = np.argmax(np.where(signs == 0, scores, -np.inf))
        signs[best] = truth[best]
    return max(gaps)


@given(seeds)
def test_warm_starts_match_a_fresh_svc(make_counts, seed):
    assert worst_gap_in_a_replay(*make_counts(seed, n=60), every=5) <= 0.01


@pytest.mark.parametrize(("name", "every"), [("Estrogens", 7), ("BetaBlockers", 97)])
def test_warm_starts_match_a_fresh_svc_on_real_reviews(shared, name, every):
    review = load_review(str(next((shared / "reviews").glob(f"Cohen_2006_{name}*"))))
    [X] = build_views(UniBi(), review).matrices
    assert worst_gap_in_a_replay(X, 2 * review.labels - 1, every) <= 0.01


@given(seeds)
def test_cost_svm_without_intercept_matches_liblinear(make_counts, seed):
    X, y = make_counts(seed, n=60)
    ours = CostSVM(C=0.02, J=3, fit_intercept=False).fit(X, y)
    peer = LinearSVC(
        loss="hinge", C=0.02, class_weight={1: 3}, fit_intercept=False, tol=1e-8, max_iter=10**6
    ).fit(X, y)
    assert ours.coef_ == pytest.approx(peer.coef_, abs=1e-4)


@given(seeds)
def test_auc_loss_is_an_svm_on_pairs(make_counts, seed):
    X, y = make_counts(seed, n=30)
    X = X.toarray()
    pairs = (X[y > 0, None] - X[y < 0]).reshape(-1, X.shape[1])
    cost = 100 * 0.01 / len(pairs)
    peer = LinearSVC(loss="hinge", C=cost / 2, fit_intercept=False, tol=1e-8, max_iter=10**6)
    peer.fit(np.r_[pairs, -pairs], np.repeat([1, -1], len(pairs)))
    ours = PerfSVM("auc", c=0.01).fit(X, y)
    assert np.sum((ours.coef_ - peer.coef_) ** 2) / 2 <= 0.01 * 1e-3  # Implied by the tolerance.
    assert ours.intercept_ == 0


def test_more_support_vectors_than_the_working_set_holds(make_counts, monkeypatch):
    X, y = make_counts(0, n=200)
    expected = CostSVM().fit(X, y).decision_function(X)
    monkeypatch.setattr(smo, "MAX_SLOTS", 16)
    assert CostSVM().fit(X, y).decision_function(X) == pytest.approx(expected, abs=1e-3)


def test_more_planes_than_the_bundle_holds(make_counts, monkeypatch):
    X, y = make_counts(0)
    expected = PerfSVM("quadmean").fit(X, y).decision_function(X)
    monkeypatch.setattr(cutting_planes, "MAX_PLANES", 8)
    model = PerfSVM("quadmean").fit(X, y)
    assert model.converged_
    assert model.decision_function(X) == pytest.approx(expected, abs=0.02)


def test_transduction_learns_nothing_from_a_file_sorted_by_label():
    """Each record has one term of its own, so every unlabelled score ties."""
    truth = np.repeat([1, -1], 200).astype(np.int8)
    signs = np.where(np.arange(400) % 4 == 0, truth, 0).astype(np.int8)
    scores = np.empty(400, np.float32)
    assert TransductiveSVM().start(FeatureViews(np.eye(400))).refit(signs, scores)
    assert roc_auc_score(truth[signs == 0], scores[signs == 0]) == pytest.approx(0.5, abs=0.1)


def test_positive_share_sets_how_many_are_guessed_relevant(make_counts):
    X, truth = make_counts(0)
    signs = np.r_[truth[:40], np.zeros(80, np.int8)]
    state = TransductiveSVM(positive_share=0.4).start(FeatureViews(X))
    assert state.refit(signs, np.empty(120, np.float32))
    assert np.sum(state.limits[40:] > 0) == 32


@pytest.mark.parametrize("seed", range(3))
def test_a_quick_search_ends_on_the_svm_of_guesses_that_it_ranks_first(make_counts, seed):
    X, truth = make_counts(seed)
    state, scores = TransductiveSVM(C=0.02).start(FeatureViews(X)), np.empty(120, np.float32)
    for n in (20, 30, 40):
        assert state.refit(np.r_[truth[:n], np.zeros(120 - n, np.int8)], scores)
    guesses, share = np.sign(state.limits[40:]), np.mean(truth[:40] > 0)
    assert np.sum(guesses > 0) == round(80 * share)
    assert scores[40:][guesses > 0].min() >= scores[40:][guesses < 0].max() - 1e-4
    weights = np.r_[np.ones(40), np.where(guesses > 0, (1 - share) / share, 1)]
    peer = SVC(kernel="linear", C=0.02).fit(X.toarray(), np.r_[truth[:40], guesses], weights)
    assert scores == pytest.approx(peer.decision_function(X.toarray()), abs=0.1)


def test_a_quick_search_has_the_loss_of_a_full_one(shared):
    """Here the guesses settle late. The full search's mean over 12 seeds is 0.241."""
    review = load_review(next((shared / "more-reviews").glob("SE_RL4SE*")))
    runs = simulate(review, method="m11", batch=10, repeats=4, workers=1).runs
    assert runs["loss"].mean() == pytest.approx(0.241, abs=0.015)


def test_a_fold_is_searched_as_svmlight_does(make_counts):
    X, truth = make_counts(0)
    signs, scores = np.r_[truth[:40], np.zeros(80, np.int8)], np.empty((2, 120), np.float32)
    for quick, row in zip((False, True), scores, strict=True):
        assert TransductiveSVM(quick_search=quick).start(FeatureViews(X)).refit(signs, row)
    assert np.array_equal(*scores)


def relrank_formula(member_scores):
    U, ranks = member_scores.shape[1], rankdata(member_scores, axis=1)
    z = 800 * (ranks.mean(axis=0) - 1) / (U - 1) if U > 1 else 0
    accepted = 1000 * np.exp(-(U - ranks) / U).sum(axis=0)
    return np.where(member_scores[0] >= 0, accepted, -1000 * (member_scores < 0).sum(axis=0)) + z


@given(seeds, st.integers(1, 40))
def test_relrank_ranks_among_the_unlabelled(seed, n):
    rng = np.random.default_rng(seed)
    member_scores = rng.integers(-4, 5, (3, n)).astype(np.float32)
    signs, scores = rng.integers(-1, 2, n).astype(np.int8), np.empty(n, np.float32)
    signs[0] = 0
    combine(member_scores, signs, scores)
    assert scores[signs == 0] == pytest.approx(relrank_formula(member_scores[:, signs == 0]))
    assert np.array_equal(stars(scores) == 1, (member_scores < 0).all(axis=0))
    assert np.array_equal(stars(scores) >= 3, member_scores[0] >= 0)


def test_star_cuts():
    assert stars([-2200, -2000, -200, 0, 1999, 2000, 2499, 2500]).tolist() == [
        1,
        2,
        2,
        3,
        3,
        4,
        4,
        5,
    ]


def test_relrank_gives_each_model_its_own_features(make_counts):
    counts, y = make_counts(0)
    counts = counts.toarray()
    vectors = counts @ np.random.default_rng(0).normal(size=(counts.shape[1], 20))
    vectors[4:7] = np.random.default_rng(1).normal(size=(3, 20))
    members = [(PerfSVM(), vectors), (CostSVM(), vectors), (CostSVM(), counts)]
    expected = relrank_formula(
        np.array([m.fit(X[:70], y[:70]).decision_function(X[70:]) for m, X in members])
    )
    both = np.hstack([vectors, counts])
    model = RelRank(n_vector_columns=20).fit(both[:70], y[:70])
    assert model.decision_function(both[70:]) == pytest.approx(expected)

    scores = np.empty(120, np.float32)
    state = RelRank().start(FeatureViews(vectors, counts), precise=True)
    assert state.refit(np.r_[y[:70], np.zeros(50, np.int8)], scores)
    assert np.median(np.abs(scores[70:] - expected)) < 0.01  # Near ties may change places.


@given(st.lists(st.floats(width=32, allow_nan=False) | st.sampled_from([0.0, -0.0, 1.0])))
def test_sorting_is_stable(values):
    scores, records = np.array(values, np.float32), np.arange(len(values), dtype=np.int32)
    sort_records(records, scores)
    assert np.array_equal(records, np.argsort(scores, kind="stable"))
