"""A built-in learner inside a plug-in starts warm, and still fits what it is given."""

import numpy as np
import pytest
from scipy import sparse

from screensim.strategies import BalancedSVM, CostSVM, PerfSVM
from screensim.strategies.space import FeatureViews


class Wrapper:
    def __init__(self, learner, prepare=lambda X, y: (X, y), adjust=lambda model: None):
        self.learner, self.prepare, self.adjust = learner, prepare, adjust

    def fit(self, X, y):
        self.adjust(self.learner.fit(*self.prepare(X, y)))

    def decision_function(self, X):
        return self.learner.decision_function(X)


@pytest.mark.parametrize("learner", [BalancedSVM(), BalancedSVM(C=100), CostSVM(), PerfSVM()])
def test_a_wrapped_learner_screens_as_the_learner_does(run, learner):
    assert list(run(learner=Wrapper(learner)).order) == list(run(learner=learner).order)


def doubled(X, y):
    (X.data if sparse.issparse(X) else X).__imul__(2)
    return X, y


def reversed_in_place(X, y):
    if sparse.issparse(X):
        return X[::-1], y[::-1]
    X[:] = X[::-1].copy()
    return X, y[::-1]


def halve_weights(model):
    model.coef_ *= 0.5


def raise_intercept(model):
    model.intercept_ += 1


@pytest.mark.parametrize("dense", [False, True])
@pytest.mark.parametrize(
    "keys",
    [
        {},
        {"prepare": doubled},
        {"prepare": reversed_in_place},
        {"prepare": lambda X, y: (X, 1 - y)},
        {"prepare": lambda X, y: (X, y == 1)},
        {"prepare": lambda X, y: (X, np.where(y, "yes", "no"))},
        {"adjust": halve_weights},
        {"adjust": raise_intercept},
    ],
)
def test_whatever_a_plug_in_changes_counts(run, views, keys, dense):
    checked = []

    class Compared(Wrapper):
        def fit(self, X, y):
            self.cold = Wrapper(BalancedSVM(tol=1e-5), **keys)
            self.cold.fit(X.copy(), y)
            super().fit(X, y)

        def decision_function(self, X):
            scores = super().decision_function(X)
            assert scores == pytest.approx(self.cold.decision_function(X), abs=1e-3)
            assert list(self.learner.classes_) == list(self.cold.learner.classes_)
            doubled(X, None)
            expected = self.cold.decision_function(X)
            assert super().decision_function(X) == pytest.approx(expected, abs=2e-3)
            (X.data if sparse.issparse(X) else X).__imul__(0.5)
            checked.append(True)
            return scores

    matrix = views.matrices[0][:, :2000]
    own = FeatureViews(matrix.toarray() if dense else matrix)
    run(views=own, learner=Compared(BalancedSVM(tol=1e-5), **keys), batch=60)
    assert len(checked) > 1
