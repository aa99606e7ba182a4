from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.naive_bayes import MultinomialNB

import screensim
from screensim import ScreensimError, crossval, load_results, load_review, simulate
from screensim.simulator.features import Tfidf
from screensim.strategies import BalancedSVM, Certainty, Consecutive

REVIEW = screensim.synthetic_review(80, 0.2, 0)


def test_every_export_exists():
    assert all(callable(getattr(screensim, name)) for name in screensim.__all__)


def test_python_gives_the_commands_tables_and_writes_nothing(workspace):
    before = set(Path().rglob("*"))
    results = simulate(load_review("reviews/a.csv"), method="elas_u4", repeats=3, batch=2)
    assert set(Path().rglob("*")) == before
    workspace.simulate("review=reviews/a.csv", "repeats=3", "batch=2")
    for name in ("runs", "stops", "curves", "group_curves"):
        tables = [getattr(one, name) for one in (results, load_results("out"))]
        pd.testing.assert_frame_equal(*(t.drop(columns="seconds", errors="ignore") for t in tables))


def test_tables_agree_with_the_orders():
    results = simulate(REVIEW, method="elas_u4", repeats=3, start={"records": np.array([5, 9])})
    for run, order in zip(results.runs.itertuples(), results.orders["order"], strict=True):
        found = np.cumsum(REVIEW.labels[order])
        curve = results.curves.query(f"seed == {run.seed} and n_screened > 0")
        assert list(order[:2]) == [5, 9]
        assert run.screened_at_100 == (found.argmax() + 1) / 80
        assert list(curve["recall"]) == list(found[curve["n_screened"] - 1] / found[-1])


def test_objects_give_what_their_names_give():
    named = simulate(REVIEW, method="elas_u4", stop="consecutive", rules=[], **{"stop.k": 9})
    given = simulate(
        REVIEW,
        features=Tfidf(),
        learner=BalancedSVM(),
        query=Certainty(),
        outliers=None,
        stop=Consecutive(k=9),
        rules=["ideal", lambda screened: len(screened.labels) >= 4],
    )
    assert list(given.orders["order"][0]) == list(named.orders["order"][0])
    assert list(given.stops["rule"]) == ["ideal", "<lambda>", "consecutive(k=9)"]


def test_lists_sweep_and_look_alike_objects_stay_apart():
    class Columns:
        def __init__(self, seed):
            self._seed = seed

        def extract(self, titles, abstracts):
            return np.random.default_rng(self._seed).random((len(titles), 5))

    runs = simulate(REVIEW, method="elas_u4", features=[Columns(0), Columns(1)]).runs
    assert runs["setup"].nunique() == runs["loss"].nunique() == 2


def test_a_study_of_objects_resumes(workspace, replayed):
    for alpha in (1.0, 1.0, 0.5):
        learner = MultinomialNB(alpha=alpha)
        results = simulate(
            REVIEW, learner=learner, features="tfidf", batch=20, out="out", report=False
        )
    assert (len(results.runs), len(replayed)) == (2, 3)  # One replay checked the plug-in.


def test_errors_are_raised_and_holes_are_warned_of(workspace):
    with pytest.raises(ScreensimError, match="Did you mean 'repeats'"):
        simulate(REVIEW, repeat=2)
    with pytest.raises(ScreensimError, match="record"):
        simulate(REVIEW, start={"record": [1]})
    with pytest.raises(ScreensimError, match="no key 'query'"):
        crossval(REVIEW, query=Certainty())
    failing = {"method": "elas_u4", "learner": {"_target_": "mine.Centroid", "fails_on": 60}}
    with pytest.raises(RuntimeError, match="no good"):
        simulate("reviews/a.csv", **failing)
    with pytest.warns(UserWarning, match="a failed"):
        assert list(crossval("reviews", repeats=1, **failing).problems["review"]) == ["a"]


def test_the_manuals_example_runs():
    page = Path(__file__).parents[2].joinpath("docs/configuration.md").read_text(encoding="utf-8")
    names = {}
    exec(page.split("```python")[1].split("```")[0], names)
    assert len(names["review"]) == 300


def test_a_call_is_not_answered_from_the_last():
    def order(review=REVIEW, **keys):
        return simulate(review, method="elas_u4", **keys).orders["order"][0].tolist()

    learner, other = BalancedSVM(C=0.01), screensim.synthetic_review(80, 0.2, 1)
    orders = [order(), order(seed=1), order(other), order(start={"records": [3, 4]})]
    orders.append(order(learner=learner))
    orders.append(order(learner=learner.set_params(C=100)))
    assert len(set(map(tuple, orders))) == len(orders)
    assert order() == orders[0]
