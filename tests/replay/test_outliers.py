from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics.pairwise import cosine_distances
from sklearn.neighbors import LocalOutlierFactor

from screensim.simulator.replay.metrics import run_metrics
from screensim.simulator.replay.stragglers import Oddities, straggler_columns
from screensim.strategies import PoolFilter, TrainingFilter
from screensim.strategies.detectors import DETECTORS, flag_atypical, oddity
from screensim.strategies.space import FeatureViews


def test_detectors_match_scikit_learn():
    X = np.random.default_rng(0).random((150, 12))
    views = FeatureViews(X)
    lof = -LocalOutlierFactor(metric="cosine").fit(X).negative_outlier_factor_
    assert oddity(views, "lof") == pytest.approx(lof, rel=1e-3)
    assert oddity(views, "distance") == pytest.approx(cosine_distances(X).mean(axis=1), abs=1e-5)


@pytest.mark.parametrize("detector", DETECTORS)
def test_a_planted_outlier_is_flagged(detector):
    X = 1 + np.random.default_rng(0).random((100, 8))
    X[17] = [9, -9, 9, -9, 9, -9, 9, -9]
    flags = flag_atypical(FeatureViews(X), np.arange(100) != 17, detector, 0.02)
    assert flags[17]
    assert flags.sum() <= 2


@pytest.mark.parametrize("batch", [1, 8])
def test_flagged_records_come_first_last_or_never(run, review, batch):
    first, last, never = (
        run(outliers=PoolFilter("distance", action, 0.3), batch=batch)
        for action in ("first", "last", "never")
    )
    flagged = set(np.flatnonzero(first.flagged)) - set(first.order[:2])
    assert set(first.order[2 : 2 + len(flagged)]) == set(last.order[-len(flagged) :]) == flagged
    assert np.array_equal(never.order, last.order[: -len(flagged)])
    missed = review.labels[list(flagged)].sum()
    assert run_metrics(never)["n_missed"] == missed > 0
    reached = 1 - missed / review.n_relevant
    assert (never.curve["recall"][-1], never.curve["yield"][-1]) == pytest.approx((reached,) * 2)


@pytest.mark.parametrize("idle", [PoolFilter(share=0), TrainingFilter()])
def test_a_filter_that_flags_nothing_changes_nothing(run, idle):
    assert np.array_equal(run(outliers=idle).order, run().order)


def test_training_filters_hide_screened_records_from_the_fit_only(run, review, spy):
    result = run(learner=spy, outliers=TrainingFilter("no_abstract", margin=0.3))
    order, picked_at = result.order[2:-1], result.progress.pick_scores[2:-1]
    bare = np.array([not review.abstracts[record] for record in order])
    surprising = (2 * review.labels[order] - 1) * picked_at < -0.3
    assert bare.any() and surprising.any()
    assert np.array_equal(spy.fits[-1][0][order] == 0, bare | surprising)
    assert result.curve["recall"][-1] == 1


def test_stragglers_are_the_records_that_come_late_in_most_orders(review, views):
    relevant, others = np.flatnonzero(review.labels), np.flatnonzero(review.labels == 0)
    abstracts = ["" if row == relevant[0] else text for row, text in enumerate(review.abstracts)]
    orders = [
        np.concatenate([relevant[1:], others[:wait], relevant[:1], others[wait:]])
        for wait in (100, 140, 0)
    ]
    table = pd.DataFrame(
        straggler_columns(Oddities(replace(review, abstracts=abstracts), views), orders)
    )
    (row,) = table.itertuples()
    assert (row.record, row.title) == (relevant[0], review.titles[relevant[0]])
    assert (row.late_share, row.extra_screened) == pytest.approx((2 / 3, 81))
    assert row.screened_at_100 == pytest.approx((len(relevant) + 80) / 300)
    assert row.screened_at_100_without == pytest.approx((len(relevant) - 1) / 300)
    assert "no abstract" in row.oddity
    assert not straggler_columns(Oddities(review, views), orders[2:])
