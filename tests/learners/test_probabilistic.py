"""Naive Bayes, logistic regression and the forest, against scikit-learn's with weights."""

import numpy as np
import pytest
import sklearn
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.preprocessing import normalize
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.estimator_checks import parametrize_with_checks
from sklearn.utils.fixes import parse_version

from screensim.errors import ScreensimError
from screensim.strategies import AutoTar, Forest, Logistic, NaiveBayes
from screensim.strategies.learners.adapter import as_learner
from screensim.strategies.space import FeatureViews

RATIOS = st.sampled_from([None, 0.3, 1.2, 9.8])
seeded = settings(max_examples=8)


def balanced(y, ratio):
    if ratio is None:
        return None
    weights = compute_sample_weight("balanced", y) * np.where(y > 0, ratio, 1)
    return weights / weights.mean()


def screenings(truth, seed):
    """Signs as a replay may change them: by one, by a batch, and taken back or flipped."""
    rng, signs = np.random.default_rng(seed), np.zeros_like(truth)
    n = 2
    signs[:n] = truth[:n]
    while n < len(truth):
        yield signs
        step = rng.choice([1, 3, 15], p=[0.9, 0.07, 0.03])
        signs[n : n + step] = truth[n : n + step]
        if n > 2 and rng.random() < 0.1:
            signs[rng.integers(2, n)] *= rng.choice([0, -1])
        n += step


def log_odds(model, X):
    return np.diff(model.predict_joint_log_proba(X))[:, 0]


@parametrize_with_checks([NaiveBayes(), AutoTar(), Forest(n_estimators=5)])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@seeded
@given(seed=st.integers(0, 1000), alpha=st.sampled_from([0.01, 1, 3.822]), ratio=RATIOS)
def test_naive_bayes_is_scikit_learns_at_every_step(make_counts, seed, alpha, ratio):
    X, truth = make_counts(seed, n=80)
    used = X[:, np.unique(X.indices)].toarray().astype(float)
    state, scores = NaiveBayes(alpha, ratio).start(FeatureViews(X)), np.empty(80, np.float32)
    for signs in screenings(truth, seed):
        assert state.refit(signs, scores)
        y = signs[signs != 0]
        theirs = MultinomialNB(alpha=alpha).fit(used[signs != 0], y, balanced(y, ratio))
        expected = log_odds(theirs, used)
        assert np.abs(scores - expected).max() < 5e-4 * expected.std()
        assert scores[7] == scores[8] == scores[-1]


@pytest.mark.parametrize("ratio", [None, 1.2])
def test_one_fit_of_naive_bayes(make_counts, ratio):
    X, y = make_counts(0)
    theirs = MultinomialNB(alpha=2).fit(X, y, balanced(y, ratio))
    ours = NaiveBayes(2, ratio).fit(X, y)
    assert ours.decision_function(X) == pytest.approx(log_odds(theirs, X), abs=1e-4)


def test_naive_bayes_without_any_term_gives_the_prior():
    scores = np.empty(3, np.float32)
    NaiveBayes().start(FeatureViews(np.zeros((3, 1)))).refit(np.int8([1, -1, 0]), scores)
    assert scores == pytest.approx(np.log(1.2))


def test_naive_bayes_refuses_negative_features():
    with pytest.raises(ScreensimError, match="never negative"):
        NaiveBayes().start(FeatureViews(-np.eye(2)))


def exact_logistic(X, signs, C=1.0, ratio=1.0):
    X, y = X.astype(float), signs[signs != 0]
    model = LogisticRegression(alpha=1 / C, solver="newton-cg", tol=1e-9)
    return model.fit(X[signs != 0], y, balanced(y, ratio)).decision_function(X)


@seeded
@given(
    seed=st.integers(0, 1000),
    C=st.sampled_from([0.01, 1, 30]),
    ratio=RATIOS,
    features=st.sampled_from(["counts", "unit", "alike"]),
)
def test_logistic_regression_is_scikit_learns_as_labels_come(make_counts, seed, C, ratio, features):
    X, truth = make_counts(seed, n=80)
    X = X.toarray()
    if features != "counts":
        X = normalize(X + (features == "alike"))
    state, scores = Logistic(C, ratio).start(FeatureViews(X)), np.empty(80, np.float32)
    for step, signs in enumerate(screenings(truth, seed)):
        assert state.refit(signs, scores)
        if step % 6 == 0:
            expected = exact_logistic(X, signs, C, ratio)
            assert np.abs(scores - expected).max() < 0.02 * expected.std() + 1e-3


@pytest.mark.parametrize("C", [0.001, 1, 100])
def test_one_fit_of_logistic_regression(make_counts, C):
    X, y = make_counts(0)
    expected = exact_logistic(X, y, C)
    scores = Logistic(C).fit(X, y).decision_function(X)
    assert np.abs(scores - expected).max() < 0.005 * expected.std()


def test_autotar_presumes_a_fresh_sample_of_the_unscreened(make_counts):
    X, truth = make_counts(0)
    X, scores = normalize(X), np.empty(len(truth), np.float32)

    def samples(seed):
        state = as_learner(AutoTar(n_presumed=30), seed).start(FeatureViews(X))
        for n in (10, 11, 100):
            signs = np.where(np.arange(len(truth)) < n, truth, 0).astype(np.int8)
            assert state.refit(signs, scores)
            taught = state.model.signs
            assert (taught[:n] == truth[:n]).all()
            assert taught[n:].sum() == -np.abs(taught[n:]).sum() == -min(30, len(truth) - n)
            assert scores == pytest.approx(exact_logistic(X, taught), abs=0.01)
            yield set(np.flatnonzero(taught != signs))

    first, second, _ = drawn = list(samples(0))
    assert len(first & second) < 18  # Chance gives 8.
    assert list(samples(0)) == drawn != list(samples(1))


@pytest.mark.skipif(
    parse_version(sklearn.__version__) < parse_version("1.9"), reason="It drew without weights."
)
@pytest.mark.parametrize(("ratio", "dense"), [(1, False), (None, False), (3, True)])
def test_the_forest_is_scikit_learns(make_counts, ratio, dense):
    X, y = make_counts(0)
    X = X.toarray() if dense else X
    settings = {"n_estimators": 10, "random_state": 4, "min_samples_leaf": 1 + dense}
    theirs = RandomForestClassifier(**settings).fit(X[:80], y[:80], balanced(y[:80], ratio))
    ours = Forest(ratio=ratio, **settings).fit(X[:80], y[:80])
    assert ours.decision_function(X) + 0.5 == pytest.approx(theirs.predict_proba(X)[:, 1])
