import io
import zipfile

import numpy as np
import pandas as pd
import pytest

from screensim.errors import ScreensimError
from screensim.simulator.cli.main import main
from screensim.simulator.reading.load import load_review
from screensim.simulator.reading.recorded import (
    completed,
    decisions_so_far,
    named_order,
    whole_order,
)
from screensim.simulator.reading.sources import find_reviews
from screensim.simulator.replay.protocol import Protocol, Start
from screensim.simulator.replay.start import start_records
from screensim.strategies import Recorded

MIXED = [1, 0, 1, 1, 0, 1, 0, 0, 1, 0, 0, 0]
LONG = "A title that is long enough to tell, "


def frame(labels, unscreened=0, **columns):
    n = len(labels) + unscreened
    cells = {"label": labels, **columns}
    padded = {name: [*values, *[""] * (n - len(values))] for name, values in cells.items()}
    return pd.DataFrame({"title": [f"{LONG}{i}" for i in range(n)], **padded})


def times(seconds, unit="s"):
    return (
        (pd.Timestamp("2024-05-01 09:00") + pd.to_timedelta(seconds, "s")).floor(unit).astype(str)
    )


def timed(labels, seconds, unit="s", **columns):
    return load_review(frame(labels, 5, asreview_time=times(seconds, unit), **columns))


def test_a_file_that_does_not_say_has_no_order():
    assert load_review(frame(MIXED)).order is None


@pytest.mark.parametrize("unit", ["ms", "s", "min"])
@pytest.mark.parametrize("seed", range(5))
def test_a_burst_is_no_draws_and_a_quick_reader_is_believed(unit, seed):
    rng = np.random.default_rng(seed)
    gaps = np.r_[
        rng.uniform(1.2, 9, 100), 200, rng.uniform(0, 0.2, 149), 200, rng.uniform(2, 9, 49)
    ]
    review = timed(rng.integers(0, 2, 300), np.cumsum(gaps), unit)
    assert sorted(review.order[~review.draws]) == list(range(100, 250))


def test_screeners_who_work_at_once_are_not_hasty():
    seconds = np.repeat([10, 20, 31, 47], 3)
    assert not timed(MIXED, seconds).draws.any()
    assert timed(MIXED, seconds, asreview_user_name=["a", "b", "c"] * 4).draws.all()


def test_a_bulk_exclusion_never_lengthens_the_run_and_a_bulk_inclusion_ends_it():
    seconds = [*range(0, 240, 20), *[500] * 30]
    _, order, n_start, _ = decisions_so_far(timed(MIXED + [0] * 30, seconds), None)
    assert (n_start, order[n_start:].tolist()) == (32, list(range(2, 12)))
    review, order, n_start, _ = decisions_so_far(timed(MIXED + [1] * 30, seconds), None)
    assert (n_start, review.labels[order[-1]]) == (2, 1)


def test_an_import_is_the_start_of_a_replay():
    table = frame([1] * 4 + [0] * 4 + MIXED, asreview_time=times([7] * 8 + [*range(60, 300, 20)]))
    first = start_records(load_review(table), Protocol(None, query=Recorded()), None)
    assert sorted(first) == list(range(8))
    with pytest.raises(ScreensimError, match="no record was screened on its own"):
        whole_order(load_review(table[:8]), None)


@pytest.mark.parametrize("grouped", [True, False])
@pytest.mark.parametrize("duplicates", ["keep", "merge"])
def test_copies_that_one_click_labelled_count_once(grouped, duplicates):
    table = frame(MIXED, 5, asreview_time=times(range(7, 247, 20)), asreview_group_id=range(17))
    table = pd.concat([table] * 3).drop(columns=[] if grouped else "asreview_group_id")
    review, order, n_start, _ = decisions_so_far(load_review(table, duplicates=duplicates), None)
    assert review.labels[order[n_start:]].tolist() == MIXED[2:]
    assert len(review) == (17 if grouped or duplicates == "merge" else 12 + 3 * 5)


def test_any_copy_of_a_merged_record_may_hold_its_place_or_its_start_mark():
    table = frame(MIXED, turn=["", *range(1, 12)], start=[""] * 12)
    copy = table[:1].assign(turn=5.0, start="x")
    review = load_review(pd.concat([table[:2], table[1:2], table[2:], copy]), duplicates="merge")
    assert 0 in named_order(review, "turn").order[4:6]
    assert start_records(review, Protocol(None, start=Start(column="start")), None).tolist() == [0]
    table.loc[11, "turn"] = "late"
    review = load_review(pd.concat([copy, table]), duplicates="merge")
    with pytest.raises(ScreensimError, match="row 12 has 'late'"):
        named_order(review, "turn")


@pytest.mark.parametrize(
    "column",
    [
        np.arange(12),
        1_700_000_000 + 17.5 * np.arange(12),
        1_700_000_000_000 + 17_500 * np.arange(12),
        45_000.25 + np.arange(12) / 1000,
        times(17 * np.arange(12)),
        pd.date_range("2024-01-08", periods=12).strftime("%d/%m/%Y %H:%M"),
        pd.date_range("2024-01-08", periods=12).strftime("%m/%d/%Y %H:%M"),
        pd.date_range("2024-01-28", periods=12).strftime("%d %b %Y %H:%M:%S"),
    ],
)
def test_every_kind_of_stamp_is_read_and_checked_for_sorting(column):
    screening = named_order(load_review(frame(MIXED, when=column[::-1])), "When")
    assert (screening.order.tolist(), screening.draws.all()) == (list(range(11, -1, -1)), True)
    for labels in (sorted(MIXED), sorted(MIXED)[::-1]):
        with pytest.raises(ScreensimError, match="sorted by label"):
            named_order(load_review(frame(labels, when=column)), "when")


@pytest.mark.parametrize(
    ("name", "values", "cause"),
    [
        ("asreview_ranking", range(240), "ASReview 1 lists"),
        ("llm", np.linspace(0, 1, 240), "scores, not positions: it has fractions"),
        ("LLM score", range(240), "scores, not positions: its name"),
        ("llm", 3 * np.array(MIXED * 20) + np.arange(240) % 5, "the highest numbers"),
    ],
)
def test_what_is_no_order_is_refused(name, values, cause):
    with pytest.raises(ScreensimError, match=cause):
        whole_order(load_review(frame(MIXED * 20, **{name: values})), name)


def test_an_order_may_end_at_the_last_relevant_record_and_no_earlier():
    review = load_review(frame(MIXED, enough=range(9), short=range(8)))
    assert completed(review, named_order(review, "enough", ends_early=True)).order.tolist() == list(
        range(12)
    )
    with pytest.raises(ScreensimError, match="1 relevant not yet found"):
        completed(review, named_order(review, "short", ends_early=True))


def test_an_order_that_cannot_be_used_does_not_stop_a_file_from_being_read():
    review = load_review(frame(MIXED, asreview_time=["01/02/2024 10:00", "02/01/2024 10:00"] * 6))
    assert review.order is None
    assert "ISO time" in review.notes[-1]
    with pytest.raises(ScreensimError, match="ISO time"):
        whole_order(review, None)


ARTICLES = """key,title,notes
rayyan-0,A,RAYYAN-INCLUSION: {"A"=>"Included"}
rayyan-1,B,RAYYAN-INCLUSION: {"A"=>"Excluded"}
rayyan-2,C,
rayyan-3,D,RAYYAN-INCLUSION: {"A"=>"Excluded"}
rayyan-4,E,RAYYAN-INCLUSION: {"A"=>"Excluded"}
rayyan-5,F,RAYYAN-INCLUSION: {"A"=>"Included"}
"""
LOG = "created_at,user_id,user_email,article_id,key,value\n" + "".join(
    f"2022-01-01T10:{time}Z,1,a@example.org,{row}\n"
    for time, row in [
        ("09:00.000", "5,included,1"),
        ("01:00.100", "5,included,-1"),
        ("00:00.000", "2,note-1,ask"),
        ("02:00.000", "0,included,1"),
        ("03:00.000", "1,included,-1"),
        ("03:00.010", "3,included,-1"),
    ]
)


def test_rayyans_log_in_a_folder_beside_a_file_or_in_a_zip(write):
    folder = write(LOG, "export/customizations_log.csv").parent
    articles, stream = write(ARTICLES, "export/articles.csv"), io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("../../articles.csv", ARTICLES)
        archive.writestr("customizations_log.csv", LOG)
    for source in (folder, articles, write(stream.getvalue(), "export.zip")):
        review = load_review(source)
        assert review.order.tolist() == [4, 5, 0, 1, 3]
        assert review.draws.tolist() == [False, True, True, False, False]
        assert "@" not in review.table.to_csv() + str(review.notes)
    write("My log\n" + LOG.upper().replace(",", ";"), "export/customizations_log.csv")
    assert load_review(folder).order.tolist() == [4, 5, 0, 1, 3]
    write(ARTICLES.replace("RAYYAN-INCLUSION", ""), "export/articles.csv")
    assert load_review(folder).labels.tolist() == [1, 0, -1, 0, -1, 1]
    other = write("title\nA\n", "export/other.csv")
    assert find_reviews(folder) == [str(articles), str(other)]
    assert load_review(other).order is None


@pytest.fixture
def stop(shared, capsys):
    def run(name, *keys):
        main(["stop", f"review={shared / 'cases/orders' / name}", *keys])
        printed = capsys.readouterr()
        heading, _, advice = printed.out.partition("\n\n")
        return heading + printed.err, advice

    return run


def test_asreviews_own_exports(stop, shared):
    heading, _ = stop("asreview3_before_reimport.csv.gz")
    assert "522 of 1,120 records screened (47%), 129 relevant, the last 0" in heading
    assert not load_review(shared / "cases/orders/asreview3_reimported.csv.gz").draws.any()
    assert "  stop  " not in stop("asreview3_reimported.csv.gz")[1]
    heading, advice = stop("asreview3_with_copies.csv.gz")
    assert "192 of 327 records screened (59%), 38 relevant, the last 6" in heading
    assert advice == stop("asreview3_without_copies.csv.gz")[1]
    orders = set()
    for name in ("asreview3.csv.gz", "asreview3.ris.gz", "asreview3.asreview"):
        assert "82 of 327 records screened (25%), 30 relevant, the last 10" in stop(name)[0]
        review = load_review(shared / "cases/orders" / name)
        orders.add(tuple(review.titles[record] for record in review.order))
    assert len(orders) == 1
    assert "is no order" in stop("asreview1_ranking.csv", "order=asreview_ranking")[0]
    with pytest.raises(ScreensimError, match="is no order"):
        whole_order(
            load_review(shared / "cases/orders/asreview1_ranking_done.csv"), "asreview_ranking"
        )


def test_rayyans_own_log(shared):
    review = load_review(shared / "cases/orders/rayyan")
    assert (len(review), review.n_relevant, review.n_unscreened) == (10, 3, 2)
    assert review.order.tolist() == [6, 1, 4, 8, 0, 3, 9, 2]
