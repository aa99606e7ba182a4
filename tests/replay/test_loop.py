from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from screensim.simulator.replay.metrics import run_metrics
from screensim.simulator.replay.protocol import Start
from screensim.strategies import Mixture, Random, Uncertainty
from screensim.strategies.pool import shuffled_pool, take_best
from screensim.strategies.space import FeatureViews
from screensim.strategies.stopping.rules import Consecutive


@pytest.mark.parametrize("batch", [1, 7, 1000])
def test_every_record_is_screened_once(run, review, batch):
    assert sorted(run(batch=batch).order) == list(range(len(review)))


def test_python_runs_the_same_loop(run, spy):
    assert np.array_equal(run(learner=spy).order, run().order)


@pytest.mark.parametrize(
    ("query", "merit"), [(None, lambda s: s), (Uncertainty(), lambda s: -abs(s))]
)
def test_each_batch_is_the_best_of_the_pool(run, spy, query, merit):
    result = run(learner=spy, batch=5, query=query)
    for n in range(2, 290, 5):
        merits = merit(spy.scores_after(n))
        best = np.sort(merits[result.order[n:]])[::-1][:5]
        assert np.array_equal(merits[result.order[n : n + 5]], best)


@pytest.mark.parametrize("batch", [1, 9])
def test_curves_match_a_plain_recomputation(run, review, spy, batch):
    result = run(learner=spy, batch=batch)
    y = review.labels == 1
    assert len(result.curve["n_screened"]) >= 200
    for point, n in enumerate(result.curve["n_screened"]):
        screened = np.isin(np.arange(len(y)), result.order[:n])
        assert result.curve["recall"][point] == pytest.approx((screened & y).sum() / y.sum())
        if n < 2:
            assert np.isnan(result.curve["yield"][point])
            continue
        last_fit = min(n, len(y) - 1) - (min(n, len(y) - 1) - 2) % batch
        read = screened | (spy.scores_after(last_fit) >= 0)
        yield_, burden = (read & y).sum() / y.sum(), read.mean()
        got = [result.curve[name][point] for name in ("yield", "burden", "utility")]
        assert got == pytest.approx([yield_, burden, (19 * yield_ + 1 - burden) / 20])


def test_last_relevant_ends_with_its_batch_and_leaves_the_model_blank(run):
    whole, short = run(batch=10), run(batch=10, until="last_relevant")
    last = np.flatnonzero(whole.labels)[-1] + 1
    assert last <= short.n_screened < last + 10
    assert (short.n_screened - 2) % 10 == 0
    assert np.array_equal(short.order, whole.order[: short.n_screened])
    later = short.curve["n_screened"] > short.n_screened
    assert later.any()
    assert (short.curve["recall"][later] == 1).all()
    assert np.isnan(short.curve["burden"][later]).all()
    assert run_metrics(short)["loss"] == run_metrics(whole)["loss"]
    assert run_metrics(whole)["screened_at_100_batch"] == short.n_screened / 300


def test_a_rule_ends_the_replay_inside_a_batch_and_recall_counts_what_it_missed(run, review):
    result = run(batch=50, stop=Consecutive(k=3))
    assert result.n_screened < 52
    assert not result.labels[-3:].any()
    metrics = run_metrics(result)
    assert metrics["n_missed"] == review.n_relevant - result.labels.sum() > 0
    assert result.curve["recall"][-1] == result.labels.sum() / review.n_relevant
    assert np.isnan([metrics["loss"], metrics["screened_at_100"], metrics["wss_100"]]).all()


@pytest.mark.parametrize("batch", [1, 4])
def test_a_lagging_model_picks_without_the_latest_labels(run, spy, batch):
    order = run(learner=spy, batch=batch, lag=3).order
    for n, (signs, scores) in zip(range(2, 290, batch), spy.fits, strict=False):
        assert set(np.flatnonzero(signs)) == set(order[: max(n - 3, 2)])
        assert scores[order[n]] == scores[order[n:]].max()
    assert np.array_equal(run(batch=batch, lag=3).order, order)


def test_batches_grow_by_a_tenth_rounded_up(run):
    sizes = np.diff(run(batch_growth=0.1).batch_ends)
    assert sizes[:13].tolist() == [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 13, 15]


@pytest.mark.parametrize(
    "columns", [np.zeros((300, 1)), np.tile(np.linspace(0.1, 1, 37), (300, 1))]
)
def test_a_file_sorted_by_label_gains_nothing_from_ties(run, review, columns):
    sorted_review = replace(review, labels=np.sort(review.labels)[::-1].copy())
    views = FeatureViews(columns)
    losses = [run_metrics(run(seed, sorted_review, views))["loss"] for seed in range(20)]
    assert np.mean(losses) == pytest.approx(0.5, abs=0.04)


def test_threads_give_the_same_orders(run):
    with ThreadPoolExecutor(4) as threads:
        orders = list(threads.map(lambda seed: run(seed).order, range(8)))
    assert all(np.array_equal(order, run(seed).order) for seed, order in enumerate(orders))
    assert not np.array_equal(orders[0], orders[1])


def test_a_seed_gives_every_query_the_same_start(run):
    assert np.array_equal(run(5).order[:2], run(5, query=Random()).order[:2])


def test_random_picks_come_at_their_rate(run, spy):
    order = run(learner=spy, query=Mixture(random=0.3)).order
    best = [order[n] == order[n:][spy.scores_after(n)[order[n:]].argmax()] for n in range(2, 250)]
    assert np.mean(best) == pytest.approx(0.7, abs=0.08)


def test_mistakes_reach_the_learner_but_not_the_recall_shown(run, review, spy):
    result = run(learner=spy, miss_rate=0.4, false_alarm_rate=0.1)
    said, truth = result.progress.labels, result.labels
    assert np.array_equal(said[:2], truth[:2])
    assert 1 - said[truth == 1].mean() == pytest.approx(0.4, abs=0.2)
    assert said[truth == 0].mean() == pytest.approx(0.1, abs=0.05)
    assert np.array_equal(spy.fits[-1][0][result.order[:-1]], 2 * said[:-1] - 1)
    points = result.curve["n_screened"][1:]
    shown = truth.cumsum()[points - 1] / review.n_relevant
    assert np.allclose(result.curve["recall_shown"][1:], shown)
    assert run_metrics(result)["n_wrongly_excluded"] == (truth > said).sum()


def test_with_no_start_it_picks_at_random_until_both_classes_are_seen(run):
    result = run(start=Start(relevant=0, irrelevant=0))
    both = max(np.argmax(result.labels == 1), np.argmax(result.labels == 0)) + 1
    assert np.isnan(result.progress.pick_scores[:both]).all()
    assert np.isfinite(result.progress.pick_scores[both:]).all()


@given(
    priorities=arrays(
        np.float32, st.integers(1, 400), elements=st.floats(allow_nan=False, width=32)
    ),
    share=st.floats(0, 1),
)
def test_take_best_sorts_by_priority_and_then_ticket(priorities, share):
    pool = shuffled_pool(len(priorities), np.random.default_rng(0))
    expected = np.lexsort((pool.tickets, priorities))[::-1]
    picks = np.empty(len(priorities), np.int32)
    cut = max(int(share * len(picks)), 1)
    for part in filter(len, (picks[:cut], picks[cut:])):
        take_best(pool, priorities, part)
    assert np.array_equal(picks, expected)
