"""The learners against fits by the original SVMlight and SVMperf."""

import gzip
import json
from functools import cache

import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import load_svmlight_file

from screensim.strategies import CostSVM, PerfSVM, TransductiveSVM
from screensim.strategies.space import FeatureViews

DATASETS = [f"{r}-{m}" for r in ("estrogens", "nsaids") for m in ("counts", "tfidf", "lsa")]
PERF = ["auc_b0", "auc_b1", "auc_b1_small_c", "kld_b1", "quadmean_b1", "error_b1"]


@cache
def load(folder, dataset, name):
    index = json.loads((folder / "index.json").read_text())
    files = index["datasets"][dataset]
    [case] = [c for c in index["cases"] if (c["dataset"], c["name"]) == (dataset, name)]
    expected = json.loads(gzip.decompress((folder / files["expected"]).read_bytes()))[name]
    (X, y), (X_test, _) = (
        load_svmlight_file(folder / files[part], n_features=files["n_features"], zero_based=False)
        for part in ("train", "test")
    )
    return case | expected, X, y, X_test


def score_gap(scores, case):
    return np.abs(scores - case["test_scores"]).max() / np.std(case["test_scores"])


def hinge_objective(model, X, y, costs):
    return np.sum(model.coef_**2) / 2 + costs @ np.maximum(0, 1 - y * model.decision_function(X))


def structural_slack(loss, scores, y):
    """The specification's slack, by trying every pair or every contingency table."""
    relevant, irrelevant = np.sort(scores[y > 0]), -np.sort(-scores[y < 0])
    P, N, n = len(relevant), len(irrelevant), len(y)
    if loss == "auc":
        return 100 * np.maximum(0, 1 - relevant[:, None] + irrelevant).mean()
    FN, FP = np.ogrid[: P + 1, : N + 1]
    u, v = (P + 0.5) / (n + 1), (P - FN + FP + 0.5) / (n + 1)
    delta = {
        "error": 100 * (FN + FP) / n,
        "kld": u * np.log(u / v) + (1 - u) * np.log((1 - u) / (1 - v)),
        "quadmean": 100 * np.sqrt(((FN / P) ** 2 + (FP / N) ** 2) / 2),
    }[loss]
    margins = np.r_[0, relevant.cumsum()][FN] - np.r_[0, irrelevant.cumsum()][FP]
    return max(0, (delta - 100 / n * margins)[delta > 0].max())


def structural_objective(w, b, case, X, y):
    return (w @ w + b**2) / 2 + case["c"] * structural_slack(case["loss"], X @ w + b, y)


@pytest.mark.parametrize("dataset", DATASETS)
@pytest.mark.parametrize("name", ["default", "j_b0", "j_b1"])
def test_cost_svm(shared, dataset, name):
    case, X, y, X_test = load(shared / "golden", dataset, f"light_{name}")
    J = 1 if name == "default" else "balanced"
    model = CostSVM(J=J, fit_intercept=bool(case["bias"])).fit(X, y)
    assert model.converged_
    assert score_gap(model.decision_function(X_test), case) <= 1e-3
    costs = case["C"] * np.where(y > 0, case["J"], 1)
    assert hinge_objective(model, X, y, costs) <= case["primal"] * (1 + 1e-5)


@pytest.mark.parametrize("dataset", DATASETS)
@pytest.mark.parametrize("name", PERF)
def test_perf_svm(shared, dataset, name):
    case, X, y, X_test = load(shared / "golden", dataset, f"perf_{name}")
    c = case["c"] if name.endswith("small_c") else None
    model = PerfSVM(case["loss"], c=c, fit_intercept=bool(case["bias"])).fit(X, y)
    assert model.converged_
    assert score_gap(model.decision_function(X_test), case) <= 2e-2
    objective = structural_objective(model.coef_[0], model.intercept_[0], case, X, y)
    assert objective == pytest.approx(case["primal"], rel=1e-3)


@pytest.mark.parametrize("dataset", DATASETS)
@pytest.mark.parametrize("name", PERF)
def test_perf_svm_keeps_the_programs_bound_in_a_study(shared, dataset, name):
    case, X, y, _ = load(shared / "golden", dataset, f"perf_{name}")
    learner = PerfSVM(case["loss"], c=case["c"], fit_intercept=bool(case["bias"]))
    state = learner.start(FeatureViews(X))
    assert state.refit(y.astype(np.int8), np.empty(len(y), np.float32))
    objective = structural_objective(X.T @ state.coefficients, state.intercept[0], case, X, y)
    assert objective <= case["primal"] + case["c"] * (0.001 if case["loss"] == "kld" else 0.1)


@pytest.mark.parametrize("dataset", DATASETS)
def test_transductive_svm(shared, dataset):
    case, X, y, X_test = load(shared / "golden", dataset, "light_transductive")
    everything, n_test = sparse.vstack([X, X_test], format="csr"), X_test.shape[0]
    model = TransductiveSVM().fit(everything, np.r_[y > 0, np.full(n_test, -1)])
    assert model.converged_

    state = TransductiveSVM().start(FeatureViews(everything), precise=True)
    signs = np.r_[y, np.zeros(n_test)].astype(np.int8)
    state.refit(signs, np.empty(len(signs), np.float32))
    guesses = np.sign(state.limits[len(y) :])
    assert np.sum(guesses > 0) == case["n_assigned_pos"]
    if case["scores_comparable"]:
        assert np.array_equal(guesses, case["test_labels"])
        assert score_gap(model.decision_function(X_test), case) <= 2e-2
    share = np.mean(y > 0)
    costs = case["C"] * np.r_[np.ones(len(y)), np.where(guesses > 0, (1 - share) / share, 1)]
    objective = hinge_objective(model, everything, np.r_[y, guesses], costs)
    assert objective == pytest.approx(case["primal"], rel=0.02)
