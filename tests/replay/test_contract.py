import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB, MultinomialNB

from screensim.errors import ScreensimError
from screensim.simulator.reading.synthetic import synthetic_review
from screensim.simulator.replay.contract import check_strategy
from screensim.simulator.replay.metrics import run_metrics
from screensim.simulator.replay.protocol import Start


@pytest.mark.parametrize(
    "settings",
    [
        {"batch": 6, "batch_growth": 0.2},
        {"batch": 2, "lag": 3},
        {"start": Start(relevant=0, irrelevant=0)},
        {"miss_rate": 0.2, "false_alarm_rate": 0.05},
        {"learner": MultinomialNB(), "batch": 10},
        {"learner": RandomForestClassifier(3), "batch": 30},
    ],
)
def test_no_peeking(settings):
    assert check_strategy(**settings) is None


def test_features_that_hold_the_labels_are_caught():
    review = synthetic_review(120, 0.2)
    before = review.labels.copy()

    class Leaky:
        def extract(self, titles, abstracts):
            return np.eye(2)[review.labels]

    with pytest.raises(AssertionError, match="peeks"):
        check_strategy(review, features=Leaky())
    assert np.array_equal(review.labels, before)


def test_unseeded_randomness_is_caught():
    class Fickle:
        def priorities(self, scores, rng):
            return np.random.default_rng().random(len(scores))

    with pytest.raises(AssertionError, match="two orders"):
        check_strategy(query=Fickle())


def test_a_scikit_learn_classifier_is_refitted_on_the_screened_records(run, review, views):
    result = run(learner=LogisticRegression(), batch=100)
    X, known, picked = views.matrices[0], result.order[:102], result.order[102:202]
    expected = LogisticRegression().fit(X[known], review.labels[known]).decision_function(X[picked])
    assert result.progress.pick_scores[102:202] == pytest.approx(expected, abs=1e-3)
    assert run_metrics(result)["unconverged_fits"] == 0


def test_a_plug_in_query_cannot_follow_the_file_order(run):
    class Leading:
        def priorities(self, scores, rng):
            return -np.arange(len(scores))

    order = run(query=Leading()).order
    assert abs(np.corrcoef(order, np.arange(300))[0, 1]) < 0.2


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"learner": object()}, "needs fit"),
        ({"learner": GaussianNB()}, "needs dense features"),
        ({"query": object()}, "needs priorities"),
        ({"outliers": object()}, "needs keep"),
    ],
)
def test_an_unusable_plug_in_is_told_what_it_lacks(run, settings, message):
    with pytest.raises(ScreensimError, match=message):
        run(**settings)
