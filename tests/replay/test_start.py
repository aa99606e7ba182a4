from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from screensim.errors import ScreensimError, UnsuitableReview
from screensim.simulator.replay.protocol import Start
from screensim.strategies import Recorded


def with_column(review, values):
    return replace(review, table=pd.DataFrame({"extra": list(map(str, values))}))


def test_start_counts_and_rows(run):
    assert run(start=Start(relevant=5, irrelevant=45)).labels[:50].sum() == 5
    assert run(start=Start(records=[12, 40, 7])).order[:3].tolist() == [12, 40, 7]


def test_start_from_a_column(run, review):
    marked = with_column(review, ["Yes" if row in (4, 9) else "" for row in range(300)])
    result = run(review=marked, start=Start(column="extra"))
    assert (result.progress.n_start, *result.order[:2]) == (2, 4, 9)


def test_keywords_rank_the_first_records_and_give_no_label_for_free(run, review):
    titles = list(review.titles)
    titles[77] += " Statins in Müller's trial"
    result = run(review=replace(review, titles=titles), start=Start(keywords="statin MÜLLER"))
    assert (result.progress.n_start, result.order[0]) == (0, 77)


def test_a_recorded_order_is_followed(run, review):
    assert run(query=Recorded()).order.tolist() == list(range(300))
    ranks = np.random.default_rng(0).permutation(300)
    times = pd.Timestamp("2024-01-01") + pd.to_timedelta(ranks, "min")
    for column in (ranks, times):
        result = run(review=with_column(review, column), query=Recorded("extra"), batch=7)
        assert np.array_equal(result.order, ranks.argsort())


@pytest.mark.parametrize(
    ("labels", "settings", "error", "message"),
    [
        ([0] * 300, {}, ScreensimError, "no relevant record"),
        ([1] * 300, {}, ScreensimError, "no irrelevant record"),
        ([1, 1, 0] + [-1] * 297, {}, ScreensimError, "297 of 300 records are unscreened"),
        ([1] + [0] * 299, {}, UnsuitableReview, "no relevant record is left"),
        ([1] * 3 + [0] * 297, {"start": Start(relevant=5)}, UnsuitableReview, "needs 5 relevant"),
        ([1, 0] * 150, {"start": Start(records=[300])}, ScreensimError, "names row 300"),
        ([1, 0] * 150, {"start": Start(column="absent")}, ScreensimError, "absent"),
        ([1, 0] * 150, {"start": Start(keywords="zzzzqq")}, UnsuitableReview, "zzzzqq"),
        ([1] * 9 + [0] * 291, {"query": Recorded()}, ScreensimError, "sorted by label"),
    ],
)
def test_what_cannot_be_replayed_is_named(run, review, labels, settings, error, message):
    broken = replace(review, labels=np.array(labels, np.int8), source="mine.csv")
    with pytest.raises(error, match=f"mine.csv: .*{message}"):
        run(review=broken, **settings)


def test_a_gap_in_a_recorded_order_is_refused(run, review):
    with pytest.raises(ScreensimError, match="row 299 has ''"):
        run(review=with_column(review, [*range(299), ""]), query=Recorded("extra"))
