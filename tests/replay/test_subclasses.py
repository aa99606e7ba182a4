"""A subclass of a built-in strategy gives what the same code gives as a plain plug-in."""

from types import SimpleNamespace

import numpy as np
import pytest

from screensim import simulate, strategies, synthetic_review
from screensim.simulator.replay.rules import rule_context
from screensim.strategies.stopping.context import Provenance

REVIEW = synthetic_review(50, 0.2, 0)
RULES = [
    name
    for name in strategies.__all__
    if hasattr(getattr(strategies, name), "clauses") and not name.endswith("Of")
]


def study(**keys):
    return simulate(REVIEW, **{"method": "elas_u4", "rules": [], "batch": 10} | keys)


def order(**keys):
    return list(study(**keys).orders["order"][0])


@pytest.mark.parametrize(
    "name", ["BalancedSVM", "CostSVM", "PerfSVM", "RelRank", "TransductiveSVM"]
)
def test_a_learners_scores(name):
    class ByRow(getattr(strategies, name)):
        def decision_function(self, X):
            return np.arange(X.shape[0])

    got = order(learner=ByRow(), batch=48)[2:]
    assert got == sorted(got, reverse=True)


def test_a_learners_fit():
    class Contrary(strategies.BalancedSVM):
        def fit(self, X, y):
            return super().fit(X, 1 - y)

    losses = study(learner=[strategies.BalancedSVM(), Contrary()]).runs["loss"]
    assert losses[0] < 0.5 < losses[1]


def test_a_subclass_keeps_what_its_parent_is_given():
    seen = []

    class Watched(strategies.TransductiveSVM):
        def fit(self, X, y):
            seen.append(np.count_nonzero(y == -1))
            return super().fit(X, y)

    class Split(strategies.RelRank):
        def fit(self, X, y):
            seen.append(self.n_vector_columns)
            return super().fit(X, y)

    order(learner=Watched(), batch=48)
    order(learner=Split(), features="relrank_lsa", batch=48, **{"features.dimensions": 7})
    assert seen == [48, 7]


@pytest.mark.parametrize("name", ["Certainty", "Mixture", "Random", "Uncertainty"])
def test_a_querys_priorities(name):
    class Worst(getattr(strategies, name)):
        def priorities(self, scores, rng):
            return -scores

    plain = SimpleNamespace(priorities=lambda scores, rng: -scores)
    assert order(query=Worst()) == order(query=plain) != order()


def test_a_filters_flags_and_choices():
    class Others(strategies.PoolFilter):
        def flag(self, X, has_abstract):
            assert X.shape[0] == 50
            return ~super().flag(X, has_abstract)

    class Early(strategies.TrainingFilter):
        def keep(self, X, labels):
            return np.arange(len(labels)) < 2

    assert study(outliers=Others("distance", share=0.1)).runs["n_flagged"].item() == 45
    assert order(outliers=Early()) == order(batch=48)


@pytest.mark.parametrize("name", RULES)
def test_a_rules_answer_and_label(name):
    class Mine(getattr(strategies, name)):
        def should_stop(self, screened):
            return len(screened.labels) >= 20 * self.target

    stops = study(rules=[Mine()], targets=[0.5, 0.9]).stops
    assert stops[["rule", "stopped_at"]].to_numpy().tolist() == [["Mine", 10], ["Mine", 18]]
    assert len(order(stop=Mine(target=0.6))) == 12


def test_a_rules_own_start():
    class Seventh(strategies.Consecutive):
        def start(self, context):
            return SimpleNamespace(should_stop=lambda progress, n: n >= 7)

    stops = study(rules=[Seventh(), strategies.AnyOf([Seventh()])]).stops
    assert list(stops["stopped_at"]) == [7, 7]


@pytest.mark.parametrize("name", RULES)
def test_only_hindsight_is_given_labels(name):
    rule = getattr(strategies, name)()
    context = rule_context(rule, REVIEW.labels, 2, 0, Provenance())
    arrays = [value for value in vars(context).values() if isinstance(value, np.ndarray)]
    assert len(arrays) == (name == "Ideal") == rule.hindsight
