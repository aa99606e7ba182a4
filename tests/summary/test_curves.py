import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from screensim.simulator.summary.curves import group_curves, review_curves
from screensim.simulator.summary.tables import summarise


def curve(review, seed, screened, recall, model=0.5, setup="m"):
    keys = {"review": review, "group": "low", "method": setup, "setup": setup, "seed": seed}
    values = {"recall": recall, "yield": model, "burden": model, "utility": model}
    return pd.DataFrame(keys | {"n_screened": screened} | values)


def averaged(*replays, n_records=100):
    curves = pd.concat(replays, ignore_index=True)
    runs = curves.drop_duplicates(["review", "setup", "seed"]).assign(n_records=n_records)
    return group_curves(review_curves([curves], runs)).set_index("share_screened")


def test_a_review_with_many_seeds_counts_once():
    many = [curve("a", seed, [1, 100], [recall, 1]) for seed, recall in enumerate([0.1, 0.2, 0.3])]
    half_way = averaged(*many, curve("b", 0, [1, 100], [0.8, 1])).loc[0.5]
    assert half_way["recall"] == pytest.approx(0.5)
    assert (half_way["recall_min"], half_way["recall_max"]) == pytest.approx((0.45, 0.55))
    assert half_way["n_reviews"] == 2


def test_a_blank_in_one_seed_blanks_the_group():
    table = averaged(
        curve("a", 0, [1, 50, 100], 1.0, [0.5, np.nan, np.nan]),
        curve("a", 1, [1, 50, 100], 1.0),
        curve("b", 0, [1, 50, 100], 1.0),
    )
    assert table.loc[0.01:0.495, "yield"].eq(0.5).all()
    assert table.loc[0.5:, ["yield", "burden", "utility"]].isna().all(axis=None)


def test_a_replay_that_ended_keeps_its_recall_and_has_no_model():
    table = averaged(curve("a", 0, [2, 40], [0.1, 0.6]), curve("b", 0, [2, 100], [0.1, 1]))
    assert table.loc[1.0, "recall"] == pytest.approx(0.8)
    assert table.loc[0.4, "burden"] == 0.5
    assert table.loc[0.41:, "burden"].isna().all()
    assert table.loc[0.01, "recall"] == 0
    assert np.isnan(table.loc[0.01, "yield"])


@given(st.lists(st.booleans(), min_size=2, max_size=500).filter(any), st.integers(1, 30))
def test_recall_is_never_flattered_and_is_exact_where_it_was_recorded(labels, spacing):
    n = len(labels)
    true = np.cumsum([0, *labels]) / sum(labels)
    points = np.arange(1, n + 1, spacing)
    table = averaged(curve("a", 0, points, true[points]), n_records=n)
    read = np.arange(201) * n // 200
    assert (table["recall"].to_numpy() <= true[read]).all()
    recorded = np.isin(read, points)
    np.testing.assert_array_equal(table["recall"].to_numpy()[recorded], true[read][recorded])


def test_the_order_of_rows_does_not_matter(make_tables):
    tables = make_tables()
    shuffled = tables | {"curves": tables["curves"].sample(frac=1, random_state=0)}
    expected = summarise(tables)["group_curves"]
    pd.testing.assert_frame_equal(summarise(shuffled)["group_curves"], expected)
    assert list(expected["group"].unique()) == ["low", "mid", "high"]
