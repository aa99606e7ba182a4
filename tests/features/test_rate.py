import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from screensim import rate
from screensim.errors import ScreensimError
from screensim.simulator import rating, spreadsheet
from screensim.simulator.cli.main import main
from screensim.simulator.features import Tfidf
from screensim.simulator.features.build import build_views
from screensim.simulator.reading.load import load_review
from screensim.simulator.review import Review


def partly_screened(source):
    """A third screened, with the true labels kept in a column that is not read."""
    review = load_review(source)
    table = pd.DataFrame({"title": review.titles, "abstract": review.abstracts})
    table["truth"] = review.labels
    table["label"] = np.where(table.index % 3 == 0, review.labels.astype(str), "")
    return table


@pytest.fixture
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = partly_screened("demo:synthetic_high_3")
    table.to_csv("my review.csv", index=False)
    return table


def test_the_command_rates_the_unscreened_best_first(table, capsys):
    table.assign(code="007", note="=1+1", score="mine").to_csv("my review.csv", index=False)
    assert main(["rate", "review=my review.csv", "out=here"]) == 0
    rated = pd.read_csv("here/ratings.csv", dtype={"code": str})
    assert list(rated) == [*table, "code", "note", "input_score", "score", "stars"]
    assert sorted(rated.title) == sorted(table.title[table.label == ""])
    assert rated.loc[0, ["code", "note", "input_score"]].tolist() == ["007", "'=1+1", "mine"]
    assert rated.score.is_monotonic_decreasing
    assert roc_auc_score(rated.truth, rated.score) > 0.7
    printed = capsys.readouterr().out
    assert "LSA" in printed
    assert "no licence to exclude" in printed


@pytest.mark.parametrize("method", ["elas_u4", "elas_u3", "m7"])
def test_any_method_ranks_and_the_stars_stay_relranks(table, method):
    rated, relrank = rate(table, method=method).table, rate(table, method="relrank").table
    assert relrank.stars.is_monotonic_decreasing
    assert rated.stars.sort_index().equals(relrank.stars.sort_index())
    assert not rated.index.equals(relrank.index)
    assert roc_auc_score(rated.truth.astype(int), rated.score) > 0.7


def test_the_scores_are_those_of_the_learner_fitted_to_the_screened(table):
    rated = rate(table, features="tfidf", learner=LogisticRegression()).table.sort_index()
    review = load_review(table)
    matrix, known = build_views(Tfidf(), review).matrices[0], review.labels >= 0
    model = LogisticRegression().fit(matrix[known], review.labels[known])
    assert rated.score.to_numpy() == pytest.approx(model.decision_function(matrix[~known]), 1e-4)


def test_one_real_review_is_enough(shared):
    review = load_review(partly_screened(shared / "reviews/Cohen_2006_Estrogens.csv.gz"))
    rated = rate(review).table
    relevant = rated.truth.astype(int) == 1
    assert roc_auc_score(relevant, rated.score) > 0.8
    assert (rated.stars[relevant] >= 3).mean() > 0.9


def test_given_vectors_are_used(table, tmp_path, capsys):
    words = sorted(set(" ".join(table.abstract).lower().split()))
    rows = [f"{word} {len(word)} {n % 7} {n % 3}" for n, word in enumerate(words)]
    (tmp_path / "v.txt").write_text("\n".join([f"{len(rows)} 3", *rows]))
    assert main(["rate", "review=my review.csv", "features.vectors=v.txt"]) == 0
    assert "word vectors from v.txt" in capsys.readouterr().out
    assert len(list(tmp_path.glob("runs/*/ratings.csv"))) == 1


@pytest.mark.parametrize("out", [".", "ratings.csv"])
def test_nothing_is_overwritten(table, tmp_path, capsys, out):
    path = (tmp_path / "my review.csv").rename(tmp_path / "ratings.csv")
    before = path.read_bytes()
    assert main(["rate", "review=ratings.csv", f"out={out}"]) == 1
    assert "ratings.csv" in capsys.readouterr().err
    assert path.read_bytes() == before


def test_results_that_appear_meanwhile_are_kept(table, tmp_path, monkeypatch):
    path, real = tmp_path / "ratings.csv", rating.rate_records
    monkeypatch.setattr(rating, "rate_records", lambda *a: path.write_text("theirs") and real(*a))
    assert main(["rate", "review=my review.csv", "out=."]) == 1
    assert path.read_text() == "theirs"


def test_a_failed_write_leaves_no_file(table, tmp_path, monkeypatch):
    def fail(frame, path):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(spreadsheet, "write_csv", fail)
    assert main(["rate", "review=my review.csv", "out=here"]) == 1
    assert not list((tmp_path / "here").iterdir())


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        ([1, 0, 0, 1], "none is left to rate"),
        ([0, 0, -1, -1], "no record is labelled relevant"),
        ([1, 1, -1, -1], "no record is labelled irrelevant"),
        ([1, 0, -1, -1], "do not tell any records apart"),
    ],
)
def test_a_review_that_cannot_be_rated(make_review, labels, cause):
    with pytest.raises(ScreensimError, match=f"mine: .*{cause}"):
        rate(make_review(["?"] * 4, labels=labels))


def test_restricted_abstracts_are_left_out(review):
    labels = np.array([1, 0, -1, -1, -1], np.int8)
    review = Review("mine", review.titles, review.abstracts, labels, abstracts_restricted=True)
    assert list(rate(review).table) == ["title", "score", "stars"]
