import json
from dataclasses import replace
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import screensim
from screensim import simulate
from screensim.errors import ScreensimError
from screensim.simulator.cli.main import main
from screensim.simulator.describe import describe
from screensim.simulator.reading.synthetic import synthetic_review
from screensim.simulator.stopping.calibrate import Order, Replayed, calibrate, early_risk
from screensim.simulator.stopping.conformal import conformal_threshold
from screensim.strategies import BalancedSVM, Calibrated
from screensim.strategies.stopping.shipped import ANY_METHOD, shipped

FORMAT_1 = Path(__file__).with_name("data") / "format_1.json"  # By 0.2.0, of synthetic reviews.
SETTINGS = {"features": "f", "learner": "l", "batch": "1"}


@pytest.fixture(scope="module")
def review():
    return synthetic_review(300, 0.1, seed=99)


@pytest.fixture(scope="module")
def drawn(order_of):
    """A review from a population in which size, prevalence and the ranking's quality all vary."""

    def draw(rng, name):
        size = int(rng.integers(100, 600))
        labels = np.arange(size) < rng.integers(5, 60)
        labels = labels[np.argsort(rng.normal(size=size) - rng.uniform(1.5, 4) * labels)]
        order = order_of(labels, settings=SETTINGS, review_id=name, method="m")
        one = Order(0, order.progress(), order.labels, int(labels.sum()))
        return order, Replayed(name, order.provenance, [one])

    return draw


def saved(made, folder):
    (folder / "made.json").write_text(made.to_json())
    return Calibrated(calibration=folder / "made.json", target=made.target)


@pytest.mark.parametrize(("target", "place"), [(0.8, 0), (0.87, 2), (0.95, 3)])
@pytest.mark.parametrize("method", ["elas_u4", ANY_METHOD])
def test_the_stop_follows_the_documented_formula(known_order, documented, method, target, place):
    order = known_order(n_start=2, settings=shipped().methods.get(method))

    def fires(n):
        model, found = documented(order.labels[:n], 1000, 2), order.labels[:n].sum()
        score = model.left.sf(int(found / target + 1e-9) - found) / model.lead**8
        return score < shipped().thresholds[method][place]

    rule = Calibrated(target=target)
    assert order.stop(rule) == order.live_stop(rule) == next(filter(fires, range(52, 1000)))


@given(st.integers(0, 10**6), st.floats(0.8, 1), st.floats(0.8, 1))
def test_a_higher_target_or_an_unknown_method_never_stops_earlier(drawn, order_of, seed, a, b):
    labels = drawn(np.random.default_rng(seed), "")[0].labels
    low, high = (Calibrated(target=target) for target in sorted([a, b]))
    named, unknown = order_of(labels, settings=shipped().methods["default"]), order_of(labels)
    assert named.stop(low) <= named.stop(high) <= unknown.stop(high)


@pytest.mark.parametrize("target", [0.8, 0.95, 1])
def test_with_no_method_it_holds_on_random_orders(order_of, target):
    rng, rule = np.random.default_rng(0), Calibrated(target=target)
    orders = (rng.permutation(1500) < n_relevant for n_relevant in [10, 25, 60, 150] * 60)
    assert np.mean([order_of(one).score([rule])[0]["on_target"] for one in orders]) >= 0.93


@pytest.mark.parametrize(("n_reviews", "rank"), [(19, 1), (38, 1), (39, 2), (59, 3), (100, 5)])
def test_one_seed_gives_the_usual_conformal_rank(n_reviews, rank):
    risks = np.random.default_rng(0).permutation(n_reviews) + 1.0
    assert conformal_threshold(risks, range(n_reviews), 0.05) == rank
    assert conformal_threshold(np.tile(risks, 5), [*range(n_reviews)] * 5, 0.05) == rank


def test_a_threshold_over_the_early_risk_misses_and_one_under_it_does_not(drawn, tmp_path):
    rng = np.random.default_rng(1)
    made = calibrate([drawn(rng, str(k))[1] for k in range(19)], 0.95, 0.05)
    orders = [drawn(rng, "new") for _ in range(20)]
    edges = [(order, early_risk(replayed.replays[0], 0.95)) for order, replayed in orders]
    edges = [(order, edge) for order, edge in edges if edge < 1]
    assert len(edges) > 10
    for order, edge in edges:
        rules = [saved(replace(made, threshold=edge * d), tmp_path) for d in (1.000001, 0.999999)]
        assert [row["on_target"] for row in order.score(rules)] == [False, True]


def test_a_relevant_record_that_was_excluded_does_not_meet_the_target(known_order, order_of):
    truth = known_order().labels
    answers = np.where(np.arange(1000) == 4, 0, truth)
    mistaken = Order(0, order_of(answers).progress(), truth, 49)
    # The 47th inclusion is then the 48th relevant record.
    assert early_risk(mistaken, 0.95) == early_risk(Order(0, mistaken.progress, answers, 49), 0.95)
    assert early_risk(mistaken, 1) == 0


def test_new_reviews_miss_no_more_often_than_promised(drawn, tmp_path):
    rng = np.random.default_rng(0)
    population = [drawn(rng, str(k)) for k in range(400)]
    misses = []
    for _ in range(150):
        picked = rng.permutation(400)
        rule = saved(calibrate([population[k][1] for k in picked[:12]], 0.9, 0.2), tmp_path)
        misses += [not population[k][0].score([rule])[0]["on_target"] for k in picked[14:34]]
    assert np.mean(misses) == pytest.approx(2 / 13, abs=0.03)


def test_reviews_that_tuned_the_method_can_only_make_it_stricter(drawn):
    rng = np.random.default_rng(2)
    reviews = [drawn(rng, f"{'old' if k % 8 == 7 else 'new'}_{k}")[1] for k in range(24)]
    made = calibrate(reviews, 0.95, 0.05, tuned_on=["old_*"])
    assert (made.chosen_on, len(made.calibrated_on)) == (["old_7", "old_15", "old_23"], 21)
    alone = calibrate([one for one in reviews if "new" in one.name], 0.95, 0.05)
    assert made.threshold <= alone.threshold
    hardest = min(reviews, key=lambda one: early_risk(one.replays[0], 0.95))
    stricter = calibrate(reviews, 0.95, 0.05, tuned_on=[hardest.name])
    assert stricter.threshold == calibrate(reviews, 0.95, 0.05).threshold
    with pytest.raises(ScreensimError, match="there are 3"):
        calibrate(reviews, 0.95, 0.05, tuned_on=["new_*"])
    with pytest.raises(ScreensimError, match="no review is called 'older"):
        calibrate(reviews, 0.95, 0.05, tuned_on=["older*"])


@pytest.mark.parametrize(
    ("keys", "threshold"),
    [
        *(({"method": method}, method) for method in shipped().methods),
        ({"batch": 25, "start": {"relevant": 5, "irrelevant": 0}}, "elas_u4"),
        ({"batch": 100, "start": {"relevant": 10, "irrelevant": 100}}, "elas_u4"),
        ({"lag": 10, "start": {"relevant": 0, "irrelevant": 0}}, "elas_u4"),
        ({"batch_growth": 0.1, "query": "mixture"}, "elas_u4"),
        ({"batch_growth": 0.3}, ANY_METHOD),
        ({"query": "random"}, ANY_METHOD),
        ({"query": "recorded"}, ANY_METHOD),
        ({"learner": {"C": 1.0}}, ANY_METHOD),
        ({"learner": {"tol": 0.5}}, ANY_METHOD),
        ({"features": "unibi"}, ANY_METHOD),
    ],
)
def test_each_setup_takes_its_threshold(review, keys, threshold):
    """If this fails after a method has changed, run benchmarks/calibrated.py --write again."""
    used = []

    class Telling(Calibrated):
        def made_for(self, context):
            used.append((made := super().made_for(context)).method)
            return made

    row = simulate(review, rules=[Telling()], **{"method": "elas_u4"} | keys).stops.iloc[0]
    assert set(used) == {threshold}
    assert (row["fired"], row["in_sample"], row["note"]) == (True, False, "")


def test_a_calibration_follows_settings_and_not_names(review):
    start = {"records": [*map(int, first_of_each(review))]}
    keys = {"rules": ["calibrated"], "start": start, "features": "tfidf"}
    named = simulate(review, method="elas_u4", **keys).stops
    same = simulate(review, method="m7", learner=BalancedSVM(), **keys).stops
    assert same["stopped_at"].item() == named["stopped_at"].item()


def test_a_users_object_is_described_by_its_settings_whatever_it_holds():
    def mine(weight):
        thing = SimpleNamespace(library=np, scale=partial(round, ndigits=weight))
        thing.owner = [thing]
        return describe(thing)

    assert mine(1) == mine(1) != mine(2)


def first_of_each(review):
    return review.labels.argmax(), review.labels.argmin()


@pytest.mark.parametrize(
    ("keys", "reason"),
    [
        ({"batch": 101}, "batch=101, only up to 100"),
        ({"batch_growth": 1}, "batch_growth=1"),
        ({"lag": 11}, "lag=11"),
        ({"targets": [0.79]}, "target of 0.79"),
        ({"query": "uncertainty"}, "query.uncertainty=1"),
        ({"query": SimpleNamespace(priorities=lambda scores, rng: -scores)}, "the query"),
        ({"outliers": "no_abstract"}, "outlier filter"),
        ({"start": {"relevant": 11}}, "start of 11 relevant"),
        ({"start": {"irrelevant": 101}}, "101 irrelevant"),
        ({"miss_rate": 0.1}, "mistakes"),
    ],
)
def test_outside_its_family_it_says_why_it_gives_no_answer(review, keys, reason):
    row = simulate(review, method="elas_u4", rules=["calibrated"], **keys).stops.iloc[0]
    assert np.isnan(row["cost"])
    assert reason in row["note"]


def test_a_live_stop_without_a_calibration_is_refused(review):
    with pytest.raises(ScreensimError, match="not calibrated for batch=200"):
        simulate(review, method="elas_u4", stop="calibrated", batch=200)


@pytest.mark.parametrize(
    ("keys", "reason"),
    [
        ({"batch": 10}, "batch=10"),
        ({"lag": 1}, "a lag of 1"),
        ({"targets": [0.95]}, "target of 0.95"),
        ({"learner": {"C": 1.0}}, "features and learner"),
        ({"query": "random"}, "query="),
        ({"start": {"relevant": 3}}, "start=3 relevant"),
    ],
)
def test_a_users_calibration_is_never_applied_to_other_settings(review, keys, reason):
    rule = Calibrated(calibration=FORMAT_1, target=0.9)
    row = simulate(review, method="elas_u4", rules=[rule], **{"batch": 5} | keys).stops.iloc[0]
    assert np.isnan(row["cost"])
    assert reason in row["note"]


@pytest.mark.parametrize(("n", "said"), [(200, ["go on", 87, 0]), (750, ["stop", 0, 324])])
def test_a_file_of_format_1_answers_as_release_0_2_0_did(known_order, n, said):
    labels = known_order().labels.astype(str).astype(object)
    labels[1], labels[n:] = "0", ""
    table = pd.DataFrame({"title": [f"Record {k}" for k in range(1000)], "label": labels})
    keys = {"order": "rows", "method": "elas_u4", "batch": 5, "target": 0.9}
    advice = screensim.stop(table, rules=[Calibrated(calibration=FORMAT_1)], **keys)
    row = advice.table[["says", "more_in_a_row", "first_fired"]].fillna(0).iloc[0]
    assert row.tolist() == said


STEMS = "StemsAndTopics(dimensions=30, text=0.65, title=0.15, topics=0.2)"
MINILM = "SentenceEmbeddings(centre=True, model='sentence-transformers/all-MiniLM-L6-v2')"
QUICK = "BalancedSVM(C=0.11, max_steps=10000, ratio=9.8, tol=0.003)"
TRANSDUCTIVE = "TransductiveSVM(C=None, max_steps=10000000, positive_share=None, tol=None)"


@pytest.mark.parametrize(
    ("method", "features", "learner"),
    [
        ("default", STEMS, QUICK),
        ("semantic", f"Combined(parts=[{STEMS}, {MINILM}], weights=[0.85, 0.15])", QUICK),
        ("m11", "UniBi()", TRANSDUCTIVE),
    ],
)
def test_a_file_of_format_1_still_fits_its_method(tmp_path, method, features, learner):
    """The descriptions are those that release 0.2.0 writes."""
    fields = json.loads(FORMAT_1.read_text())
    fields["settings"] |= {"features": features, "learner": learner}
    (path := tmp_path / "old.json").write_text(json.dumps(fields))
    table = pd.DataFrame({"title": [f"Record {k}" for k in range(300)], "label": ""})
    table.loc[:199, "label"] = ["1", "0"] * 10 + ["0"] * 180
    keys = {"order": "rows", "batch": 5, "target": 0.9, "rules": [Calibrated(calibration=path)]}
    assert screensim.stop(table, method=method, **keys).table["says"][0] != "no answer"
    assert screensim.stop(table, method="elas_u5", **keys).table["says"][0] == "no answer"


def test_a_review_that_was_calibrated_on_is_marked(shared):
    path = next((shared / "reviews").glob("CLEF2017_CD008760*"))
    row = simulate(path, method="elas_u4", rules=["calibrated"]).stops.iloc[0]
    assert (row["in_sample"], row["note"]) == (True, "calibrated on this review")


@pytest.mark.parametrize(
    "text",
    [
        *("", "[1]", "{}", "\0\xff", None),
        *({"threshold": "2"}, {"threshold": -1}, {"format": 0}, {"format": 2}, {"exponent": None}),
        {"format": 2, "exponent": None, "threshold": 0.1, "coefficients": [1, 2]},
        {"format": 2, "exponent": None, "threshold": 0.1, "coefficients": list("12345678")},
    ],
)
def test_a_bad_file_is_refused_by_name(tmp_path, text):
    if isinstance(text, dict):
        text = json.dumps(json.loads(FORMAT_1.read_text()) | text)
    if text is not None:
        (tmp_path / "mine.json").write_text(text)
    with pytest.raises(ScreensimError, match=r"mine\.json"):
        Calibrated(calibration=tmp_path / "mine.json")


def test_calibrating_on_ones_own_reviews(tmp_path, capsys, review):
    folder, out = tmp_path / "Müller (1)", tmp_path / "out" / "calibration.json"
    folder.mkdir()
    for seed in range(4):
        synthetic_review(150, 0.15, seed).table.to_csv(folder / f"r{seed}.csv", index=False)
    synthetic_review(150, 0.15, 0).table[::-1].to_csv(folder / "r0_again.csv", index=False)
    command = ["calibrate", f"review={folder}", f"out={out.parent}", "workers=1", "method=elas_u4"]
    command += ["batch=5", "target=0.8", "repeats=2"]

    assert main(command) == 1
    assert "at least 19 different reviews" in capsys.readouterr().err
    assert main([*command, "alpha=0.2"]) == 0
    assert "same records as r0" in capsys.readouterr().out
    written = out.read_text()
    assert main([*command, "alpha=0.2", "seed=7"]) == 1
    assert main([*command, "alpha=0.2", "overwrite=true"]) == 0
    assert out.read_text() == written

    rule = Calibrated(calibration=out, target=0.8)
    keys = {"method": "elas_u4", "batch": 5, "repeats": 2, "rules": [rule], "workers": 1}
    stops = simulate([str(folder / f"r{seed}.csv") for seed in range(4)] + [review], **keys).stops
    own = stops[stops["review"] != review.name]
    assert own["on_target"].sum() == 8
    assert own["in_sample"].all()
    assert stops["in_sample"].sum() == len(own) == 8

    keys = {"method": "elas_u4", "batch": 5, "target": 0.8, "repeats": 2, "alpha": 0.2}
    with pytest.warns(UserWarning, match="same records as r0"):
        assert screensim.calibrate(folder, workers=1, **keys).to_json() == written
