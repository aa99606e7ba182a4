from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from screensim import ScreensimError, check_strategy, synthetic_review
from screensim.simulator.features.build import build_views
from screensim.simulator.features.terms import Tfidf
from screensim.simulator.replay.knowledge import informed_views, new_records
from screensim.simulator.replay.metrics import run_metrics
from screensim.simulator.replay.protocol import Protocol, Start, Switch
from screensim.simulator.replay.run import replay
from screensim.simulator.review import Review
from screensim.strategies import BalancedSVM, PoolFilter
from screensim.strategies.stopping.rules import Consecutive, Ideal
from screensim.strategies.stopping.sampling import TargetSet


def part(review, rows, **columns):
    texts = [[one[i] for i in rows] for one in (review.titles, review.abstracts)]
    return Review("part", *texts, review.labels[rows], table=pd.DataFrame(columns).astype(str))


def with_scores(review, strength):
    noise = np.random.default_rng(1).normal(size=len(review))
    return part(review, range(len(review)), llm=strength * review.labels + noise)


def informed(review, **settings):
    protocol = Protocol(BalancedSVM(), **settings)
    review = new_records(review, protocol.earlier)
    return replay(review, informed_views(Tfidf(), review, protocol), protocol, 0)


WHOLE = synthetic_review(160, 0.2, 5)
DESIGNS = {
    "each relevant": {"start": Start(each_relevant=True)},
    "an update that repeats old records": {
        "start": Start(review="old"),
        "earlier": part(WHOLE, range(60)),
        "outliers": PoolFilter("distance"),
    },
    "prior scores": {"start": Start(scores="llm")},
    "a switch": {"switch": Switch(Tfidf(), BalancedSVM(C=5), after=20), "batch": 3},
    "a switch by rule": {"switch": Switch(Tfidf(), BalancedSVM(C=5), rule=Consecutive(k=3))},
    "two screeners": {"screeners": 2, "miss_rate": 0.3, "false_alarm_rate": 0.1},
}


@pytest.mark.parametrize("name", DESIGNS)
def test_no_design_peeks(name):
    assert check_strategy(with_scores(WHOLE, 1), **DESIGNS[name]) is None


def test_each_relevant_record_starts_once_beside_the_same_irrelevant_ones(run, review):
    start, width = Start(each_relevant=True, irrelevant=3), review.n_relevant
    firsts = np.array([run(s, start=start, batch=300).order[:4] for s in range(2 * width)])
    for repeat in firsts[:width], firsts[width:]:
        assert repeat[:, 0].tolist() == np.flatnonzero(review.labels).tolist()
        assert (repeat[:, 1:] == repeat[0, 1:]).all()
    assert set(firsts[0, 1:]) != set(firsts[width, 1:])


def test_an_update_follows_the_old_way_of_marking_the_old_records_and_counts_none(review):
    old, new = np.arange(200, 300), np.arange(200)
    marked = informed(review, start=Start(records=old.tolist()))
    for update in part(review, new), review:  # The second search found the old records again.
        result = informed(update, start=Start(review="old"), earlier=part(review, old))
        assert result.order[:40].tolist() == marked.order[100:140].tolist()
        row = run_metrics(result)
        assert (row["n_records"], row["n_relevant"]) == (200, review.labels[new].sum())
        assert row["loss"] == pytest.approx(run_metrics(marked)["loss"], abs=1e-3)


def test_prior_scores_rank_until_there_is_a_model_and_then_inform_it(review):
    good = with_scores(review, 2.5)
    result = informed(good, start=Start(scores="llm"))
    n = np.argmax(result.labels != result.labels[0]) + 1
    assert result.order[:n].tolist() == np.argsort(-good.table["llm"].astype(float))[:n].tolist()
    assert np.isnan(result.progress.pick_scores[:n]).all()
    same_start = result.order[:n].tolist()
    without = informed(good, start=Start(records=same_start))
    assert run_metrics(result)["screened_at_95"] < run_metrics(without)["screened_at_95"]


@pytest.mark.parametrize(("after", "batch", "at"), [(40, 1, 40), (40, 7, 44), (0.1, 1, 30)])
def test_after_a_switch_the_second_method_picks(run, review, views, after, batch, at):
    other = build_views(Tfidf(), replace(review, abstracts=[""] * len(review)))
    second = BalancedSVM(C=3, tol=1e-6)
    protocol = Protocol(BalancedSVM(), batch=batch, switch=Switch(None, second, after=after))
    result = replay(review, views, protocol, 0, second_views=other)
    assert result.switched_at == at
    assert result.order[:at].tolist() == run(batch=batch).order[:at].tolist()
    start = Start(records=result.order[:at].tolist())
    assert (
        result.order.tolist()
        == run(0, review, other, second, start=start, batch=batch).order.tolist()
    )


def test_a_rule_switches_where_it_would_have_stopped_and_a_stop_comes_first(run):
    switch = Switch(None, BalancedSVM(C=3), rule=Consecutive(k=10))
    assert run(switch=switch).switched_at == run(stop=Consecutive(k=10)).n_screened
    assert run(switch=switch, stop=Consecutive(k=5)).switched_at is None


@pytest.mark.parametrize("rule", [Ideal(), TargetSet()])
def test_a_switch_cannot_rest_on_unscreened_labels(run, rule):
    with pytest.raises(ScreensimError, match="have not been screened"):
        run(switch=Switch(None, BalancedSVM(), rule=rule))


def test_two_screeners_err_independently_and_cost_double(run):
    rates = {"miss_rate": 0.4, "false_alarm_rate": 0.1, "batch": 300}
    results = [run(seed, screeners=2, **rates) for seed in range(60)]
    truth = np.concatenate([one.labels[2:] for one in results])
    said = np.concatenate([one.progress.labels[2:] for one in results])
    assert 1 - said[truth == 1].mean() == pytest.approx(0.4**2, abs=0.025)
    assert said[truth == 0].mean() == pytest.approx(1 - 0.9**2, abs=0.01)
    assert run_metrics(results[0], 2)["cost"] == 2


def test_recall_counts_only_what_is_included(run):
    result = run(miss_rate=0.3)
    row, curve = run_metrics(result), result.curve
    included = np.cumsum(result.labels & result.progress.labels) / result.labels.sum()
    assert row["recall_at_end"] == curve["recall"][-1] == curve["yield"][-1] == included[-1] < 0.9
    assert row["recall_at_25"] == included[74]
    assert row["recall_shown"] == curve["recall_shown"][-1] == 1
    assert np.isnan([row[name] for name in ("wss_95", "screened_at_100_batch", "tnr_95")]).all()
    assert row["screened_at_95_shown"] < 1


@pytest.mark.parametrize("settings", [{}, {"batch": 9}, {"miss_rate": 0.05}])
def test_burden_at_95_is_the_shortest_reading_of_the_models_ranking(run, review, spy, settings):
    result = run(2, learner=spy, **settings)
    included = result.labels & result.progress.labels
    needed = np.ceil(0.95 * review.n_relevant)
    curve = pd.DataFrame(result.curve).set_index("n_screened")["burden_at_95"]
    assert np.isnan(curve[1])
    for n, burden in curve.loc[2:290].items():
        rest = result.order[n:]
        scores = spy.scores_after(result.batch_ends[result.batch_ends <= n][-1])[rest]
        yields = included[:n].sum() + np.cumsum([0, *review.labels[rest[np.argsort(-scores)]]])
        expected = (n + np.argmax(yields >= needed)) / 300 if yields[-1] >= needed else np.nan
        assert burden == pytest.approx(expected, nan_ok=True)
