"""The common models as a study runs them: presets, `balance`, and what is refused beforehand."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from screensim import check_strategy, crossval, load_review, simulate, synthetic_review
from screensim.errors import ScreensimError
from screensim.simulator.features import Combined, Lsa, Words
from screensim.simulator.study.run import features
from screensim.strategies import Balanced

REVIEW = synthetic_review(80, prevalence=0.2)
# ASReview 3.0.8's loss from the same start records, with its logistic regression at tol=1e-7.
ASREVIEW = [
    ("Antihistamines", [13, 203], 0.24209, 0.23413),
    ("Triptans", [20, 436], 0.14679, 0.16449),
    ("CalciumChannelBlockers", [85, 812], 0.15308, 0.14510),
    ("ACEInhibitors", [34, 1635], 0.05549, 0.05135),
]


@pytest.mark.parametrize(("name", "start", "bayes", "logistic"), ASREVIEW)
def test_the_loss_is_asreviews(shared, name, start, bayes, logistic):
    review = load_review(shared / "reviews" / f"Cohen_2006_{name}.csv.gz")
    runs = simulate(review, method=["elas_u3", "logistic"], start={"records": start}).runs
    losses = dict(zip(runs["method"], runs["loss"], strict=True))
    assert losses == pytest.approx({"elas_u3": bayes, "logistic": logistic}, abs=0.001)


@pytest.mark.parametrize("wrap", [lambda x: x, lambda x: make_pipeline(FunctionTransformer(), x)])
def test_balance_gives_a_classifier_the_presets_weights(wrap):
    expected = list(simulate(REVIEW, method="elas_u3", batch=8).orders["order"].iloc[0])
    bayes = wrap(MultinomialNB(alpha=3.822))
    results = simulate(REVIEW, method="elas_u3", learner=bayes, balance=[1.2, None], batch=8)
    balanced, plain = map(list, results.orders["order"])
    assert balanced == expected != plain
    assert results.runs["setup"].iloc[0].endswith("balance=1.2")


def test_balance_reaches_the_folds():
    keys = {"method": "logistic", "repeats": 1}
    ours = crossval(REVIEW, **keys).crossval
    theirs = crossval(REVIEW, learner=LogisticRegression(), balance=[1, None], **keys).crossval
    (expected,), (balanced, plain) = (
        table.loc[table["metric"] == "recall", "mean"] for table in (ours, theirs)
    )
    assert balanced == expected > plain


def test_a_balanced_classifier_does_not_peek():
    learner = Balanced(MultinomialNB(), 2)
    assert check_strategy(REVIEW, features=Words(), learner=learner, batch=10) is None


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"learner": "naive_bayes"}, "NaiveBayes needs features that are never negative"),
        ({"method": "elas_u3", "features": "w2v_row"}, "never negative"),
        ({"learner": MultinomialNB(), "features": Combined([Words(), Lsa()], [1, 1])}, "negative"),
        ({"learner": GaussianNB(), "balance": 1}, "GaussianNB needs dense"),
        ({"learner": KNeighborsClassifier(), "balance": 1}, "takes no sample_weight"),
        ({"learner": MultinomialNB(), "features": "words", "balance": 0}, "above 0"),
        ({"method": "forest", "balance": 2}, "Set learner.ratio"),
        ({"method": "forest", "learner": {"n_estimators": 0}}, "n_estimators"),
    ],
)
def test_refused_before_any_features_are_made(monkeypatch, keys, cause):
    monkeypatch.setattr(features, "informed_views", pytest.fail)
    with pytest.raises(ScreensimError, match=cause):
        simulate(REVIEW, **keys)


def test_naive_bayes_takes_the_default_features_without_their_topics():
    assert len(simulate(REVIEW, learner="naive_bayes", features={"topics": 0}).runs) == 1


def test_autotar_brings_its_batches():
    results = simulate(REVIEW, method=["logistic", "autotar"])
    assert list(results.runs["setup"]) == ["logistic", "autotar"]
    stated = simulate(REVIEW, features="words_sublinear", learner="autotar", batch_growth=0.1)
    steady = simulate(REVIEW, method="autotar", batch_growth=0)
    orders = [one.orders["order"].iloc[-1] for one in (results, stated, steady)]
    assert np.array_equal(orders[0], orders[1])
    assert not np.array_equal(orders[0], orders[2])
    assert list(steady.runs["setup"]) == ["autotar, batch_growth=0.0"]
    assert set(crossval(REVIEW, method="autotar", repeats=1).crossval["setup"]) == {"autotar"}
