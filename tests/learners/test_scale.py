"""Dense features with values near 1,000, against scikit-learn and SciPy on a kinder scale."""

import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import linprog, nnls
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC, LinearSVC

from screensim import crossval, simulate, synthetic_review
from screensim.simulator.features import MatrixFile
from screensim.strategies import (
    AutoTar,
    BalancedSVM,
    CostSVM,
    Logistic,
    PerfSVM,
    RelRank,
    TransductiveSVM,
)
from screensim.strategies.space import FeatureViews

pytestmark = pytest.mark.filterwarnings("error::sklearn.exceptions.ConvergenceWarning")
SCALES = {
    "wide": lambda Z: 1000 * Z,
    "far": lambda Z: 1000 + Z,
    "both": lambda Z: 1000 + 30 * Z,
    "one column": lambda Z: np.c_[2000 + 10 * Z[:, 0], Z[:, 1:]],
}
layouts = pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])


def records(n=120, n_columns=4):
    """Synthetic classes that overlap, unless there are more columns than records."""
    signs = np.where(np.arange(n) % 4, -1, 1).astype(np.int8)
    noise = np.random.default_rng(0).normal(size=(n, n_columns))
    return noise + signs[:, None] / n_columns**0.5, signs


def assert_close(scores, expected, share=1e-3):
    assert scores == pytest.approx(expected, abs=share * float(expected.std()))


def least_hinge_loss(rows):
    """The minimum of Σ max(0, 1 − rows·w), which is all that counts once the cost is huge."""
    return -linprog(-np.ones(len(rows)), A_eq=rows.T, b_eq=0 * rows[0], bounds=(0, 1)).fun


@layouts
@pytest.mark.parametrize("n_columns", [4, 150])
@pytest.mark.parametrize("scale", SCALES)
def test_logistic(scale, n_columns, layout):
    Z, y = records(n_columns=n_columns)
    X = SCALES[scale](Z)
    peer = LogisticRegression(class_weight="balanced", solver="newton-cg", tol=1e-14, max_iter=999)
    expected = peer.fit(X - X.mean(0), y).decision_function(X - X.mean(0))
    assert_close(Logistic().fit(layout(X), y).decision_function(X), expected)


@layouts
@pytest.mark.parametrize("n_columns", [4, 150])
@pytest.mark.parametrize("scale", SCALES)
def test_squared_hinge(scale, n_columns, layout):
    """Its dual is a problem of non-negative least squares, which SciPy solves exactly."""
    Z, y = records(n_columns=n_columns)
    X = SCALES[scale](Z)
    rows = y[:, None] * np.c_[X, np.ones(len(y))]
    roots = np.sqrt(2 * 0.11 * np.where(y > 0, 2, 2 / 3))  # The classes' weights at a ratio of 1.
    dual = nnls(np.r_[rows.T, np.diag(1 / roots)], np.r_[np.zeros(rows.shape[1]), roots])[0]
    ours = BalancedSVM(ratio=1).fit(layout(X), y)
    assert_close(ours.decision_function(X), y * (rows @ (rows.T @ dual)), share=0.01)


@layouts
@pytest.mark.parametrize("n_columns", [4, 150])
@pytest.mark.parametrize("C", [None, 1])
def test_hinge_far_from_the_origin(C, n_columns, layout):
    Z, y = records(n_columns=n_columns)
    cost = C or 1 / np.linalg.norm(1000 + Z, axis=1).mean() ** 2
    peer = SVC(kernel="linear", C=cost, class_weight={1: 2}, tol=1e-12).fit(Z, y)
    ours = CostSVM(C=C, J=2).fit(layout(1000 + Z), y)
    assert_close(ours.decision_function(1000 + Z), peer.decision_function(Z))


@pytest.mark.parametrize("fit_intercept", [True, False])
def test_hinge_with_a_huge_cost(fit_intercept):
    Z, y = records()
    scores = CostSVM(1, 1, fit_intercept).fit(1000 * Z, y).decision_function(1000 * Z)
    least = least_hinge_loss(y[:, None] * np.c_[Z, np.full(len(y), fit_intercept)])
    assert np.maximum(0, 1 - y * scores).sum() == pytest.approx(least, rel=1e-5)


@pytest.mark.parametrize("c", [None, 0.01])
def test_cutting_planes_far_from_the_origin(c):
    Z, y = records(40)
    pairs = (Z[y > 0, None] - Z[y < 0]).reshape(-1, 4)
    cost = (100 * c if c else 40 / np.linalg.norm(1000 + Z, axis=1).mean() ** 2) / len(pairs)
    peer = LinearSVC(loss="hinge", C=cost / 2, fit_intercept=False, tol=1e-8, max_iter=10**6)
    peer.fit(np.r_[pairs, -pairs], np.repeat([1, -1], len(pairs)))
    assert_close(Z @ PerfSVM(c=c).fit(1000 + Z, y).coef_[0], Z @ peer.coef_[0], share=0.02)


def test_cutting_planes_with_a_huge_cost():
    Z, y = records(40)
    pairs = (Z[y > 0, None] - Z[y < 0]).reshape(-1, 4)
    margins = 1000 * pairs @ PerfSVM(c=1).fit(1000 * Z, y).coef_[0]
    least = least_hinge_loss(pairs) / len(pairs)
    assert least > 0
    assert np.maximum(0, 1 - margins).mean() == pytest.approx(least, abs=2e-5)


def test_transduction_far_from_the_origin():
    Z, y = records()
    labels = np.r_[y[:40] > 0, np.full(80, -1)]
    scores = TransductiveSVM(C=1).fit(1000 + Z, labels).decision_function(1000 + Z)
    guessed = np.where(scores[40:] >= np.sort(scores[40:])[-20], 1, -1)
    weights = np.r_[np.ones(40), np.where(guessed > 0, 3, 1)]
    peer = SVC(kernel="linear", tol=1e-8).fit(Z, np.r_[y[:40], guessed], weights)
    assert_close(scores, peer.decision_function(Z))


@pytest.mark.parametrize("learner", [CostSVM(C=1), Logistic(), AutoTar(10, random_state=0)])
def test_a_replay_does_not_depend_on_the_origin(learner):
    Z, y = records()
    near, far = (learner.start(FeatureViews(X), precise=True) for X in (Z, 1000 + Z))
    expected, scores = np.empty((2, len(y)), np.float32)
    for n in range(20, len(y), 9):
        signs = y * (np.arange(len(y)) < n)
        assert near.refit(signs, expected) and far.refit(signs, scores)
        assert_close(scores, expected, share=0.01)


@pytest.mark.parametrize("scale", ["wide", "far"])
@pytest.mark.parametrize("learner", [CostSVM(C=1), Logistic(), PerfSVM(), RelRank()])
def test_a_study_of_a_matrix_file(tmp_path, learner, scale):
    review = synthetic_review(200, prevalence=0.2)
    Z = np.random.default_rng(0).normal(size=(200, 4)) + 1.5 * review.labels[:, None]
    np.save(tmp_path / "x.npy", SCALES[scale](Z))
    runs = simulate(review, features=MatrixFile(tmp_path / "x.npy"), learner=learner, batch=5).runs
    assert runs["loss"].item() < 0.04
    assert runs["unconverged_fits"].item() == 0


@pytest.mark.parametrize("scale", ["wide", "one column"])
def test_the_default_learner_ranks_a_large_scale_as_it_does_a_plain_one(tmp_path, scale):
    review = synthetic_review(400, prevalence=0.1)
    Z = np.random.default_rng(0).normal(size=(400, 20)) + 0.9 * review.labels[:, None]
    np.save(tmp_path / "x.npy", SCALES[scale](Z))
    runs = simulate(review, features=MatrixFile(tmp_path / "x.npy"), batch=5).runs
    assert runs["loss"].item() < 0.04
    assert runs["unconverged_fits"].item() == 0


def test_cross_validation_does_not_depend_on_the_origin(tmp_path):
    review = synthetic_review(200, prevalence=0.2)
    Z = np.random.default_rng(0).normal(size=(200, 4)) + 0.7 * review.labels[:, None]
    aucs = []
    for name, X in (("near", Z), ("far", 1000 + Z)):
        np.save(tmp_path / f"{name}.npy", X)
        features = MatrixFile(tmp_path / f"{name}.npy")
        folds = crossval(review, features=features, learner=CostSVM(C=1), repeats=2).crossval
        aucs.append(folds.set_index("metric").at["auc", "mean"])
    assert aucs[1] == pytest.approx(aucs[0], abs=0.002)
