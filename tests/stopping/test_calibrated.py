import json
from dataclasses import replace
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest

from screensim import simulate
from screensim.errors import ScreensimError
from screensim.simulator.cli.main import main
from screensim.simulator.describe import describe
from screensim.simulator.reading.synthetic import synthetic_review
from screensim.simulator.stopping.calibrate import (
    Replayed,
    calibrate,
    conformal_threshold,
    early_lead,
)
from screensim.strategies import BalancedSVM, Calibrated
from screensim.strategies.stopping.calibrated import SHIPPED, shipped_calibrations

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
        one = SimpleNamespace(
            seed=0,
            progress=order.progress(),
            n_relevant=int(order.labels.sum()),
            labels=order.labels,
        )
        return order, Replayed(name, order.provenance, [one])

    return draw


def saved(made, folder):
    (folder / "made.json").write_text(made.to_json())
    return Calibrated(calibration=folder / "made.json", target=made.target)


def test_the_stop_follows_the_documented_formula(known_order):
    made = next(made for made in shipped_calibrations() if made.method == "elas_u4")
    order = known_order(settings=made.settings)
    n = np.arange(1, 1001)
    spread = np.sqrt((np.cumsum(order.labels * n**2) + 0.1 * n**2) / np.cumsum(order.labels))
    fires = n / 1000 > made.threshold * (spread / 1000) ** made.exponent
    assert order.stop(Calibrated()) == order.live_stop(Calibrated()) == n[fires][0]


@pytest.mark.parametrize(("n_reviews", "rank"), [(19, 1), (38, 1), (39, 2), (59, 3), (100, 5)])
def test_one_seed_gives_the_usual_conformal_rank(n_reviews, rank):
    leads = np.random.default_rng(0).permutation(n_reviews)[:, None]
    assert conformal_threshold(leads, 0.05) == n_reviews - rank
    if n_reviews in (19, 39, 59):
        assert conformal_threshold(np.tile(leads, 5), 0.05) == n_reviews - rank


def test_a_threshold_under_the_early_lead_misses_and_one_over_it_does_not(drawn, tmp_path):
    rng = np.random.default_rng(1)
    made = calibrate([drawn(rng, str(k))[1] for k in range(19)], 0.95, 0.05)
    for _ in range(20):
        order, replayed = drawn(rng, "new")
        edge = early_lead(replayed.replays[0], 0.95, made.exponent)
        rules = [saved(replace(made, threshold=edge + d), tmp_path) for d in (-1e-9, 1e-9)]
        assert [row["on_target"] for row in order.score(rules)] == [False, True]


def test_new_reviews_miss_no_more_often_than_promised(drawn, tmp_path):
    rng = np.random.default_rng(0)
    population = [drawn(rng, str(k)) for k in range(400)]
    misses = []
    for _ in range(150):
        picked = rng.permutation(400)
        made = calibrate([population[k][1] for k in picked[:14]], 0.9, 0.2, fewest_to_choose=1)
        assert (len(made.chosen_on), len(made.calibrated_on)) == (5, 9)
        assert not {*made.chosen_on} & {*made.calibrated_on}
        rule = saved(made, tmp_path)
        misses += [not population[k][0].score([rule])[0]["on_target"] for k in picked[14:34]]
    assert 0.1 < np.mean(misses) < 0.2


def test_reviews_that_tuned_the_method_can_only_raise_the_threshold(drawn):
    rng = np.random.default_rng(2)
    reviews = [drawn(rng, f"{'old' if k % 8 == 7 else 'new'}_{k}")[1] for k in range(24)]
    made = calibrate(reviews, 0.95, 0.05, tuned_on=["old_*"])
    assert (made.chosen_on, len(made.calibrated_on)) == (["old_7", "old_15", "old_23"], 21)
    alone = calibrate([one for one in reviews if "new" in one.name], 0.95, 0.05)
    assert made.threshold >= alone.threshold
    hardest = max(reviews, key=lambda one: early_lead(one.replays[0], 0.95, made.exponent))
    raised = calibrate(reviews, 0.95, 0.05, tuned_on=[hardest.name])
    assert raised.threshold == calibrate(reviews, 0.95, 0.05).threshold
    with pytest.raises(ScreensimError, match="there are 3"):
        calibrate(reviews, 0.95, 0.05, tuned_on=["new_*"])
    with pytest.raises(ScreensimError, match="no review is called 'older"):
        calibrate(reviews, 0.95, 0.05, tuned_on=["older*"])


@pytest.mark.parametrize("method", ["default", "elas_u4"])
def test_the_shipped_calibrations_fit_their_methods(review, method):
    """If this fails after a method has changed, run `screensim calibrate` for it again."""
    row = simulate(review, method=method, rules=["calibrated"]).stops.iloc[0]
    assert row["note"] == ""
    assert not row["in_sample"]
    live = simulate(review, method=method, stop="calibrated", rules=[]).runs.iloc[0]
    assert live["n_screened"] == row["stopped_at"]


def test_a_calibration_follows_settings_and_not_names(review):
    same = {"learner": BalancedSVM(), "start": {"records": [*map(int, first_of_each(review))]}}
    stops = simulate(review, method="elas_u4", rules=["calibrated"], **same).stops
    assert (stops["note"].item(), stops["fired"].item()) == ("", True)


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
        ({"batch": 10}, "batch=10"),
        ({"batch_growth": 0.1}, "growing"),
        ({"targets": [0.9]}, "target of 0.9"),
        ({"learner": {"C": 1.0}}, "features and learner"),
        ({"learner": {"tol": 0.5}}, "features and learner"),
        ({"features": "unibi"}, "features and learner"),
        ({"query": "random"}, "query="),
        ({"outliers": "no_abstract"}, "outliers="),
        ({"start": {"relevant": 3}}, "start=3 relevant"),
        ({"miss_rate": 0.1}, "mistakes="),
    ],
)
def test_a_calibration_is_never_applied_to_other_settings(review, keys, reason):
    row = simulate(review, method="elas_u4", rules=["calibrated"], **keys).stops.iloc[0]
    assert np.isnan(row["cost"])
    assert reason in row["note"]


def test_a_live_stop_without_a_calibration_is_refused(review):
    with pytest.raises(ScreensimError, match="not calibrated for batch=10"):
        simulate(review, method="elas_u4", stop="calibrated", batch=10)


def test_a_review_that_was_calibrated_on_is_marked(shared):
    path = next((shared / "reviews").glob("CLEF2017_CD008760*"))
    row = simulate(path, method="elas_u4", rules=["calibrated"]).stops.iloc[0]
    assert (row["in_sample"], row["note"]) == (True, "calibrated on this review")


@pytest.mark.parametrize(
    "text",
    ["", "[1]", "{}", "\0\xff", {"threshold": "2"}, {"threshold": -1}, {"format": 0}, None],
)
def test_a_bad_file_is_refused_by_name(tmp_path, text):
    if isinstance(text, dict):
        text = json.dumps(json.loads((SHIPPED / "elas_u4.json").read_text()) | text)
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
