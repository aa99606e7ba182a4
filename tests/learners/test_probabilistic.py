"""Naive Bayes and logistic regression, against scikit-learn's with ASReview's weights."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.naive_bayes import MultinomialNB
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.estimator_checks import parametrize_with_checks

from screensim.errors import ScreensimError
from screensim.strategies import NaiveBayes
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


@parametrize_with_checks([NaiveBayes()])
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
