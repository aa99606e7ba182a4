import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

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
