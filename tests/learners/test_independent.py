"""Each SVM in conf/learner, at its own settings, against an answer that needs no shared data."""

from itertools import product
from pathlib import Path

import numpy as np
import pytest
from omegaconf import OmegaConf
from scipy.optimize import LinearConstraint, minimize
from scipy.stats import entropy
from sklearn.svm import SVC, LinearSVC

from screensim import conf
from screensim.simulator.config.build import build

OPTIONS = {
    path.stem: OmegaConf.load(path)
    for path in sorted(Path(conf.__file__).with_name("learner").glob("*.yaml"))
    if path.stem != "custom"
}
# test_probabilistic.py and test_solvers.py hold these to scikit-learn and to RelRank's formula.
ELSEWHERE = {"AutoTar", "Forest", "Logistic", "NaiveBayes", "RelRank"}
HERE = {"BalancedSVM", "CostSVM", "PerfSVM", "TransductiveSVM"}


def class_of(option):
    return OPTIONS[option]._target_.rpartition(".")[2]


def each_option(name):
    return pytest.mark.parametrize("option", [one for one in OPTIONS if class_of(one) == name])


def records(n, seed):
    """Overlapping classes, off the origin, with a third of the records relevant."""
    y = np.where(np.arange(n) % 3 == 0, 1, -1)
    return np.random.default_rng(seed).normal(0.3 + 0.5 * y[:, None], 1, (n, 4)), y


def default_cost(X):
    return 1 / np.linalg.norm(X, axis=1).mean() ** 2


def test_no_learner_lacks_an_answer():
    assert set(map(class_of, OPTIONS)) == HERE | ELSEWHERE


@each_option("BalancedSVM")
def test_balanced_svm_is_liblinears(option):
    (X, y), ours = records(60, 0), build("learner", OPTIONS[option])
    weights = np.where(y > 0, ours.ratio / np.sum(y > 0), 1 / np.sum(y < 0))
    peer = LinearSVC(C=ours.C, dual=False, tol=1e-10).fit(X, y, weights / weights.mean())
    assert ours.fit(X, y).decision_function(X) == pytest.approx(
        peer.decision_function(X), abs=max(1e-3, 3 * (ours.tol or 0))
    )


@each_option("CostSVM")
def test_cost_svm_is_libsvms_or_liblinears(option):
    (X, y), ours = records(60, 0), build("learner", OPTIONS[option])
    J = np.sum(y < 0) / np.sum(y > 0) if ours.J == "balanced" else ours.J
    costs = {"C": default_cost(X), "class_weight": {1: J}, "tol": 1e-8}
    peer = (
        SVC(kernel="linear", **costs)
        if ours.fit_intercept
        else LinearSVC(loss="hinge", fit_intercept=False, max_iter=10**6, **costs)
    )
    expected = peer.fit(X, y).decision_function(X)
    assert ours.fit(X, y).decision_function(X) == pytest.approx(expected, abs=1e-3)


def every_constraint(loss, X, y):
    """Each wrong answer's loss, and the vector whose product with w is the truth's lead over it."""
    if loss == "auc":
        pairs = (X[y > 0, None] - X[y < 0]).reshape(-1, X.shape[1])
        swapped = np.array(list(product([0, 1], repeat=len(pairs))))
        return 100 * swapped.mean(axis=1), 100 * swapped @ pairs / len(pairs)
    wrong = np.array(list(product([False, True], repeat=len(y))))
    if loss == "quadmean":
        rates = wrong[:, y > 0].mean(axis=1), wrong[:, y < 0].mean(axis=1)
        losses = 100 * np.hypot(*rates) / np.sqrt(2)
    else:
        accepted = (wrong != (y > 0)).sum(axis=1)
        smoothed = np.c_[accepted, len(y) - accepted] + 0.5
        losses = entropy(smoothed[0], smoothed, axis=1)  # The first answer is the truth.
        # A wrong answer with the true prevalence has no loss, and is no constraint.
        kept = np.r_[True, accepted[1:] != accepted[0]]
        losses, wrong = losses[kept], wrong[kept]
    return losses, 100 * (wrong * y) @ X / len(y)


@each_option("PerfSVM")
@pytest.mark.parametrize("seed", range(3))
def test_perf_svm_reaches_the_optimum_under_every_constraint(option, seed):
    ours = build("learner", OPTIONS[option])
    X, y = records(6 if ours.loss == "auc" else 9, seed)
    c, tol = default_cost(X) * len(y) / 100, 1e-5 if ours.loss == "kld" else 1e-3
    losses, leads = every_constraint(ours.loss, np.c_[X, np.full(len(y), ours.fit_intercept)], y)

    def objective(w):
        return w @ w / 2 + c * np.max(losses - leads @ w)

    best = minimize(  # The last variable is the slack.
        lambda v: (v[:-1] @ v[:-1] / 2 + c * v[-1], np.r_[v[:-1], c]),
        np.r_[np.zeros(5), losses.max()],
        jac=True,
        method="SLSQP",
        constraints=LinearConstraint(np.c_[leads, np.ones(len(leads))], lb=losses),
        options={"ftol": 1e-12},
    )
    ours.fit(X, y)
    reached = objective(np.r_[ours.coef_[0], ours.intercept_])
    assert reached == pytest.approx(objective(best.x[:-1]), abs=c * tol)
    assert reached < objective(np.zeros(5)) - 100 * c * tol


@each_option("TransductiveSVM")
@pytest.mark.parametrize("seed", range(3))
def test_transductive_svm_is_libsvms_on_the_labels_that_it_predicts(option, seed):
    """A local optimum: the SVM of the guesses ranks those guessed relevant first."""
    (X, y), n, share = records(90, seed), 30, 1 / 3
    ours = build("learner", OPTIONS[option]).fit(X, np.r_[y[:n] > 0, np.full(60, -1)])
    scores = ours.decision_function(X)
    guessed = np.where(scores[n:] >= np.sort(scores[n:])[-20], 1, -1)
    weights = np.r_[np.ones(n), np.where(guessed > 0, (1 - share) / share, 1)]
    peer = SVC(kernel="linear", C=default_cost(X), tol=1e-8)
    expected = peer.fit(X, np.r_[y[:n], guessed], weights).decision_function(X)
    assert scores == pytest.approx(expected, abs=1e-3)
    assert np.abs(scores - peer.fit(X[:n], y[:n]).decision_function(X)).max() > 0.1
