import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import nbinom

from screensim import ScreensimError, forecast, simulate, synthetic_review
from screensim.strategies.stopping.left import finds_so_far, risk, tail
from screensim.strategies.stopping.shipped import shipped


def ranked(rng, size, n_relevant, signal):
    labels = np.arange(size) < n_relevant
    return labels[np.argsort(rng.normal(size=size) - signal * labels)].astype(int)


@pytest.mark.parametrize("n", [100, 400, 800])
def test_it_follows_the_documented_formula(known_order, documented, n):
    labels = known_order().labels[:n]
    left, made = documented(labels, 1000, n_start=2).left, forecast(labels, 1000, n_start=2)
    assert made.upper == left.ppf(1 - shipped().bound_risk)
    assert made.expected == pytest.approx(left.mean())
    assert made.recall_bound == labels.sum() / (labels.sum() + made.upper)


@pytest.mark.parametrize(("mean", "shape"), [(0.02, 0.3), (4, 0.5), (300, 2), (9000, 2500)])
def test_the_tail_is_scipys(mean, shape):
    left = nbinom(shape, shape / (shape + mean))
    count, chance = tail(float(mean), float(shape), 10**6, 0.05)
    assert (count, chance) == (left.ppf(0.95), pytest.approx(left.sf(count)))


@pytest.mark.parametrize(("signal", "n_relevant"), [(0, 30), (0, 400), (2, 30), (2, 400)])
def test_the_bound_holds_on_random_and_ranked_orders(signal, n_relevant):
    rng = np.random.default_rng(0)
    orders = [ranked(rng, 2000, n_relevant, signal) for _ in range(80)]
    held = [forecast(y[:n], 2000).upper >= y[n:].sum() for y in orders for n in (400, 1000, 1600)]
    assert np.mean(held) >= 0.93


@given(st.lists(st.booleans(), max_size=60), st.integers(0, 300), st.integers(0, 60))
def test_it_stays_within_the_unscreened(labels, unscreened, n_start):
    made = forecast(labels, len(labels) + unscreened, min(n_start, len(labels)))
    assert 0 <= made.expected <= made.upper <= unscreened
    assert made.found == sum(labels)
    assert 0 <= made.recall_bound <= 1


@given(st.lists(st.booleans(), max_size=60), st.integers(0, 20), st.integers(1, 6))
def test_the_risk_only_falls_until_the_next_find(labels, n_start, missing):
    found_at, coefficients = (
        np.append(0, np.flatnonzero(labels) + 1),
        np.array(shipped().coefficients),
    )
    steps = range(max(len(labels), n_start), 201)
    finds = [finds_so_far(found_at, sum(labels), n, n_start, 200) for n in steps]
    risks = [risk(coefficients, one, missing) for one in finds]
    assert risks == sorted(risks, reverse=True)
    assert risks[-1] == 0


@pytest.mark.parametrize(
    ("labels", "n_start"), [([], 0), ([0] * 500, 0), ([1, 0] * 20, 0), ([1] * 5 + [0] * 100, 105)]
)
def test_it_bounds_nothing_too_early(labels, n_start):
    made = forecast(labels, 1000, n_start)
    assert (made.too_early, made.upper) == (True, 1000 - len(labels))


def test_any_list_of_labels_will_do(known_order):
    labels = known_order().labels[:300]
    kinds = [labels.tolist(), labels == 1, pd.Series(labels, dtype="Int64")[::1], labels * 1.0]
    assert {forecast(kind, np.int32(1000)) for kind in kinds} == {forecast(labels, 1000)}


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (([1, 0, -1], 9), "screened records alone"),
        (([1, np.nan], 9), "1 and 0"),
        ((pd.array([1, None], "boolean"), 9), "1 and 0"),
        ((["1", "0"], 9), "1 and 0"),
        (([[1, 0], [1]], 9), "1 and 0"),
        ((None, 9), "1 and 0"),
        (([1, 0, 0], 2), "whole review's size"),
        (([1, 0, 0], 9.5), "whole review's size"),
        (([1, 0, 0], 9, 4), "n_start"),
    ],
)
def test_bad_input_is_refused(given, cause):
    with pytest.raises(ScreensimError, match=cause):
        forecast(*given)


def test_a_study_tabulates_and_draws_it_against_the_truth():
    review = synthetic_review(300, 0.1, seed=1)
    keys = {"method": "elas_u4", "repeats": 2, "rules": [], "workers": 1}
    results = simulate(review, **keys)
    labels, rows = results.orders["labels"][1], results.forecasts.query("seed == 1")
    assert rows["n_screened"].tolist() == list(range(30, 300, 15))
    for row in rows.itertuples():
        made = forecast(labels[: row.n_screened], 300, n_start=2)
        assert (row.expected, row.upper) == (made.expected, made.upper)
        assert row.left == labels[row.n_screened :].sum()
    middle = results.forecasts.query("60 <= n_screened <= 240")
    summary = results.forecast_summary.set_index("group").loc["all"]
    assert summary["bound_held"] == pytest.approx(np.mean(middle["upper"] >= middle["left"]))
    assert summary["median_excess"] == pytest.approx(np.median(middle.eval("upper - left")) / 30)
    truth = results.figure("forecast").axes[0].lines[1].get_ydata()
    assert truth == pytest.approx(results.forecasts.groupby("n_screened")["left"].mean() / 30)

    assert simulate(review, until="last_relevant", **keys).forecasts.equals(results.forecasts)
    assert simulate(review, stop="consecutive", **keys).forecasts.empty
