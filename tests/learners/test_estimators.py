"""The contract that every built-in learner keeps."""

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.estimator_checks import parametrize_with_checks

from screensim.strategies import (
    BalancedSVM,
    CostSVM,
    Logistic,
    PerfSVM,
    RelRank,
    TransductiveSVM,
    space,
)
from screensim.strategies.space import FeatureViews

LINEAR = [
    BalancedSVM(),
    CostSVM(),
    CostSVM(fit_intercept=False),
    Logistic(),
    PerfSVM("auc"),
    PerfSVM("kld"),
    PerfSVM("quadmean"),
    TransductiveSVM(),
]
LEARNERS = [*LINEAR, RelRank()]


def checks_that_do_not_apply(learner):
    if not isinstance(learner, RelRank):
        return {}
    return {"check_methods_subset_invariance": "A score is a rank among the rows scored together."}


@parametrize_with_checks(LEARNERS, expected_failed_checks=checks_that_do_not_apply)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def refitted(learner, X, *sign_sets):
    state, scores = learner.start(FeatureViews(X), precise=True), np.empty(X.shape[0], np.float32)
    for signs in sign_sets:
        assert state.refit(signs, scores)
    return scores


def first(signs, n):
    return np.where(np.arange(len(signs)) < n, signs, 0).astype(np.int8)


def assert_close(scores, expected):
    assert np.abs(scores - expected).max() <= 0.03 * np.std(expected)


@pytest.mark.parametrize("learner", LINEAR, ids=repr)
def test_any_sign_may_change_between_fits(learner, make_counts):
    X, truth = make_counts(0)
    last = first(truth, 80)
    last[20:30] *= -1
    last[30:45] = 0
    warm = refitted(learner, X, first(truth, 2), first(truth, 60), first(truth, 61), last)
    assert_close(warm, refitted(learner, X, last))


@pytest.mark.parametrize("learner", LINEAR, ids=repr)
@pytest.mark.parametrize("dense", [False, True])
@pytest.mark.parametrize("cached", [1, 10**6])
def test_scores_do_not_depend_on_a_stored_gram_matrix(
    learner, dense, cached, make_counts, monkeypatch
):
    X, truth = make_counts(1)
    X = X @ np.random.default_rng(0).normal(size=(X.shape[1], 12)) / 30 if dense else X
    expected = refitted(learner, X, first(truth, 70))
    monkeypatch.setattr(space, "MAX_GRAM_RECORDS", 0)
    monkeypatch.setattr(space, "_CACHED_ENTRIES", cached)
    assert_close(refitted(learner, X, first(truth, 30), first(truth, 70)), expected)


@pytest.mark.parametrize("learner", LEARNERS, ids=repr)
def test_sparse_and_dense_input_agree(learner, make_counts):
    X, y = make_counts(2)
    dense = clone(learner).fit(X.toarray(), y).decision_function(X.toarray())
    assert_close(dense, clone(learner).fit(X, y).decision_function(X))


@pytest.mark.parametrize("learner", LEARNERS, ids=repr)
@pytest.mark.parametrize("stored", [True, False])
def test_equal_records_score_equally(learner, stored, make_counts, monkeypatch):
    monkeypatch.setattr(space, "MAX_GRAM_RECORDS", 1000 * stored)
    X, truth = make_counts(3)
    scores = refitted(learner, X, first(truth, 3), first(truth, 4))
    assert scores[4] == scores[5] == scores[6]
    assert scores[7] == scores[8] == scores[-1]


@pytest.mark.parametrize("learner", LEARNERS, ids=repr)
@pytest.mark.parametrize("value", [0, 1])
def test_records_that_are_all_alike(learner, value):
    signs = np.array([1, -1, -1, -1, 0, 0, 0], np.int8)
    scores = refitted(learner, np.full((7, 3), value, np.float32), signs)
    assert np.isfinite(scores).all()
    assert np.ptp(scores[4:]) == 0


@pytest.mark.parametrize("learner", LEARNERS, ids=repr)
def test_a_fit_that_runs_out_of_steps_says_so(learner, make_counts):
    with pytest.warns(ConvergenceWarning):
        model = clone(learner).set_params(max_steps=1).fit(*make_counts(4))
    assert not model.converged_


@pytest.mark.parametrize("learner", LEARNERS, ids=repr)
def test_an_impossible_parameter_is_named(learner):
    with pytest.raises(ValueError, match="tol"):
        clone(learner).set_params(tol=-1).start(FeatureViews(np.eye(2)))
