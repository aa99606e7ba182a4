import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from screensim.metrics import REPLAY
from screensim.simulator.replay import metrics

FOUND_AT = np.array([*range(1, 21), *range(22, 61, 2), 70, 80, 95, 110, 140, 180, 240, 330, 700])


def test_values_known_from_asreview_and_clef():
    assert metrics.wss(FOUND_AT, 1000, 49, 0.95) == pytest.approx(0.71)
    assert metrics.wss(FOUND_AT, 1000, 49, 1) == pytest.approx(0.3)
    assert metrics.tnr(FOUND_AT, FOUND_AT, 1000, 49, 0.95) == pytest.approx(0.797056, abs=1e-6)
    assert metrics.average_time_to_discovery(FOUND_AT, 49) == pytest.approx(60.714286)
    assert metrics.loss(FOUND_AT, 1000, 49) == pytest.approx(0.037554454)


def test_the_recall_target_is_not_rounded_in_floating_point():
    assert metrics.n_needed(100, 0.55) == 55  # 0.55 * 100 is 55.00000000000001.
    assert metrics.n_needed(21, 0.95) == 20


@given(st.lists(st.booleans(), min_size=2).filter(lambda y: 0 < sum(y) < len(y)))
def test_loss_is_one_minus_auc(y):
    auc = roc_auc_score(y, -np.arange(len(y)))
    assert metrics.loss(np.flatnonzero(y) + 1, len(y), sum(y)) == pytest.approx(1 - auc)


def test_shares_include_the_start_and_loss_leaves_it_out(run):
    result = run()
    row, y = metrics.run_metrics(result), result.labels
    assert row["loss"] == pytest.approx(1 - roc_auc_score(y[2:], -np.arange(298)))
    assert row["screened_at_95"] == (np.argmax(y.cumsum() >= 0.95 * y.sum()) + 1) / 300
    assert row["recall_at_10"] == y[:30].sum() / y.sum()
    assert row["atd"] == pytest.approx(np.flatnonzero(y[2:]).mean() + 1)


# From ASReview Insights 1.6.1: WSS at 95% and 100%, ERF, and recall at 10% to 90%.
INSIGHTS = [
    (1000, FOUND_AT, [0.749, 0.29, 38 / 49, 43 / 49, 47 / 49, 48 / 49, 1, 1]),
    (7, np.array([3]), [2 / 7, 2 / 7, 0, 0, 0, 1, 1, 1]),
    (37, np.array([1, 2, 4, 6, 8, 9]), [21 / 37, 25 / 37, 1 / 3, 1 / 3, 1, 1, 1, 1]),
]


@pytest.mark.parametrize(("n_records", "found_at", "expected"), INSIGHTS)
def test_insights_columns_are_insights_values(n_records, found_at, expected):
    labels = np.array([1, 0, *np.isin(np.arange(1, n_records + 1), found_at)], np.int8)
    row = metrics.order_metrics(labels, labels, 2, n_records + 2, len(found_at) + 1)
    names = ["insights_wss_95", "insights_wss_100", "erf_10"]
    names += [f"insights_recall_at_{share}" for share in (10, 25, 50, 75, 90)]
    assert [row[name] for name in names] == pytest.approx(expected)


@given(st.lists(st.tuples(st.booleans(), st.booleans()), min_size=2), st.integers(0))
def test_neither_a_mistake_nor_an_early_end_improves_a_metric(records, end):
    labels, answers = np.array([(1, 1), (0, 0), *records, (1, 1), (0, 0)], np.int8).T
    n, sizes = 2 + end % (len(labels) - 1), (2, len(labels), int(labels.sum()))
    best = metrics.order_metrics(labels, labels, *sizes)
    for name, value in metrics.order_metrics(labels[:n], answers[:n], *sizes).items():
        if name in REPLAY.keys() - {"n_screened", "share_screened", "cost"}:
            gain = value - best[name] if REPLAY[name].better == "higher" else best[name] - value
            assert not gain > 1e-12, name


def test_every_metric_of_a_run_is_defined(run):
    assert metrics.run_metrics(run()).keys() - {"n_records", "n_relevant", "seconds"} == set(REPLAY)
