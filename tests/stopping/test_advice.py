import html
import re
from importlib.metadata import version

import buscarpy
import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

from screensim import ScreensimError, forecast, load_review, stop
from screensim.simulator.cli.main import main
from screensim.strategies import AnyOf, Consecutive, Knee

COMPARE = {"under": np.less, "at most": np.less_equal, "at least": np.greater_equal}


@pytest.fixture
def screened(known_order, tmp_path, monkeypatch):
    """The known order, screened as far as record n."""
    monkeypatch.chdir(tmp_path)

    def table(n):
        labels = [*known_order().labels[:n].astype(str), *[""] * (1000 - n)]
        return pd.DataFrame({"title": [f"Record {k}" for k in range(1000)], "label": labels})

    return table


def test_it_leads_with_one_rule_and_leaves_out_those_not_to_use(screened):
    advice = stop(screened(240 - 1), order="rows")  # Over 50 irrelevant in a row.
    assert advice.table["rule"].tolist() == ["calibrated", "hypergeometric", "run_length", "qbcb"]
    assert advice.table["says"].tolist() == ["go on", "go on", "go on", "no answer"]
    assert advice.table["leading"].tolist() == [True, False, False, False]
    assert 'By the rule "calibrated", at a recall target of 95%: go on.' in repr(advice)
    assert "was NOT yet met" in advice.methods


def test_a_rule_that_is_not_recommended_never_says_that_one_may_stop(screened):
    advice = stop(screened(239), order="rows", rules=["consecutive"])
    assert advice.leading.says == "stop"
    assert "do not stop on it" in " ".join(repr(advice).split())
    assert "does not bound the chance" in advice.methods


@pytest.mark.parametrize("target", [0.8, 0.925, 0.99, 1])
def test_the_default_rules_take_any_target(screened, target):
    leading = stop(screened(400), order="rows", target=target).leading
    assert (leading.rule.label, leading.rule.target) == ("calibrated", target)


def test_five_known_papers_and_batches_of_25_get_an_answer(screened, known_order):
    keys = {"order": "rows", "n_start": 5, "batch": 25, "method": "elas_u4", "target": 0.9}
    advice = stop(screened(200), **keys)
    due = 200 + advice.leading.more
    assert "calibrated for elas_u4" in advice.leading.settings
    assert advice.forecast == forecast(known_order().labels[:200], 1000, n_start=5)
    for n, says in [(due - 1, "go on"), (due, "stop")]:
        table = screened(200)
        table.loc[200 : n - 1, "label"] = "0"
        assert stop(table, **keys).leading.says == says


@pytest.mark.parametrize("method", [None, "m7", "Rayyan"])
def test_another_method_or_none_takes_the_threshold_for_all(screened, method):
    advice = stop(screened(400), order="rows", **({"method": method} if method else {}))
    assert "calibrated for any method" in advice.leading.settings
    assert (method or "We screened") in advice.methods


@pytest.mark.parametrize("keys", [{"batch": 500}, {"n_start": 200}, {"query": "uncertainty"}])
def test_outside_the_family_the_next_rule_leads_and_nothing_is_forecast(screened, keys):
    advice = stop(screened(400), order="rows", out="out", **keys)
    assert (advice.leading.rule.label, advice.forecast) == ("hypergeometric", None)
    assert "No forecast of the relevant records left: not calibrated for" in repr(advice)
    assert advice.curve["upper"].isna().all()


@pytest.mark.parametrize("n", [100, 400, 699, 900])
def test_each_statistic_agrees_with_its_answer(screened, known_order, n):
    names = (
        "calibrated hypergeometric biased_urn run_length consecutive batch_precision review_half"
    )
    rules = [*names.split(), Knee(min_screened=0), AnyOf([Consecutive()])]
    table = stop(screened(n), order="rows", n_start=0, rules=rules).table.set_index("rule")
    p = buscarpy.calculate_h0(known_order().labels[:n], 1000)
    assert table.loc["hypergeometric", "statistic"] == pytest.approx(p)
    assert table.loc["biased_urn", "settings"] == "alpha=0.05, odds=2"
    assert table["statistic"].isna().sum() == 1 + (n < 200)
    for row in table.dropna(subset="statistic").itertuples():
        assert COMPARE[row.needs](row.statistic, row.threshold) == (row.says == "stop"), row


def test_the_files_hold_the_advice(screened, tmp_path, capsys):
    name = "<b>R&D"
    screened(900).to_csv(f"{name}.csv", index=False)
    keys = [f"review={name}.csv", "order=rows", "tool=<script>", "out=advice"]
    assert main(["stop", *keys]) == 0
    assert "you may stop" in capsys.readouterr().out
    advice = stop(f"{name}.csv", order="rows", tool="<script>")
    table = pd.read_csv("advice/advice.csv")
    assert list(table)[:4] == ["rule", "target", "says", "more_in_a_row"]
    assert np.allclose(table["statistic"], advice.table["statistic"], atol=0, equal_nan=True)
    page = (tmp_path / "advice/advice.html").read_text(encoding="utf-8")
    assert not re.search(r"<script>|<b>R&D|https?:|nan", page)
    assert advice.methods in html.unescape(page)
    assert "<polygon" in page
    for fact in ("900 of 1,000", "49 relevant", "target of 95%, was met", "assumes", "upper bound"):
        assert fact in advice.methods
    assert f"screensim {version('screensim')}" in advice.methods


@pytest.mark.parametrize("name", ["advice.csv", "advice.html"])
def test_it_replaces_only_what_it_wrote(screened, tmp_path, name):
    stop(screened(300), order="rows", out="out")
    stop(screened(900), order="rows", out="out")
    assert "900 of" in (tmp_path / "out/advice.html").read_text(encoding="utf-8")
    for folder in (tmp_path / "out", tmp_path):
        (folder / name).write_text("mine")
        with pytest.raises(ScreensimError, match=name):
            stop(screened(300), order="rows", out=folder)
        assert (folder / name).read_text() == "mine"


@pytest.fixture
def sampled(screened, known_order):
    """Half of the records are in the sample."""

    def table(n):
        truth = known_order().labels.astype(str)
        return screened(n).assign(drawn=np.where(np.arange(1000) % 4 < 2, truth, ""))

    return table


def test_qbcb_answers_on_a_sample_in_a_column_or_a_file(sampled, known_order):
    finds = np.flatnonzero(known_order().labels * (np.arange(1000) % 4 < 2)) + 1
    needed = next(j for j in range(1, 99) if binom.cdf(j - 1, len(finds), 0.8) >= 0.95)
    table = sampled(999).query("drawn != ''").sample(frac=1, random_state=0)
    table.assign(label=table.pop("drawn"), title=table.title.str.upper()).to_csv("sample.csv")
    for n, says in [(finds[needed - 1] - 1, "go on"), (finds[needed - 1], "stop")]:
        for sample in ("Drawn", "sample.csv"):
            advice = stop(sampled(n), order="rows", sample=sample, target=0.8)
            assert (advice.leading.rule.label, advice.leading.says) == ("qbcb", says)
            assert advice.leading.statistic.threshold == needed
    assert f"sample of 500 records, of which {len(finds)} were" in advice.methods
    assert "Lewis, Yang and Frieder" in advice.methods
    too_few = stop(sampled(500), order="rows", sample="drawn").table.set_index("rule")
    assert f"59 relevant records in the sample, not {len(finds)}" in too_few.loc["qbcb", "note"]


@pytest.mark.parametrize(
    ("drawn", "cause"),
    [
        (lambda t: t.label.where(t.index < 100, ""), "where chance would give about 30"),
        (lambda t: np.where(t.drawn == "", "", "yes"), "cannot just mark"),
        (lambda t: np.where(t.drawn == "", 0, 1), "cannot just mark"),
        (lambda t: t.title, "not a label"),
    ],
)
def test_a_sample_that_is_none_is_refused(sampled, drawn, cause):
    with pytest.raises(ScreensimError, match=cause):
        stop(sampled(300).assign(drawn=drawn), order="rows", sample="drawn")


@pytest.mark.parametrize(
    ("row", "cause"), [("Other,1", "'Other' is not in"), ("Record 7,", "no decision")]
)
def test_a_sample_file_must_be_of_the_review_and_finished(screened, tmp_path, row, cause):
    (tmp_path / "sample.csv").write_text(f"title,label\nRecord 500,0\nRecord 1,1\n{row}\n")
    with pytest.raises(ScreensimError, match=f"sample.csv.*{cause}"):
        stop(screened(300), order="rows", sample="sample.csv")


def test_an_asreview_project_without_priors_gets_an_answer(shared):
    review = load_review(shared / "cases/orders/asreview3_no_priors.csv.gz")
    advice = stop(review, method="elas_u4")
    assert "calibrated for elas_u4" in advice.leading.settings


def test_imported_decisions_get_no_answer_and_no_forecast(shared, tmp_path):
    advice = stop(shared / "cases/orders/asreview3_reimported.csv.gz", out=tmp_path)
    assert (advice.leading, advice.forecast) == (None, None)
    assert "No stopping rule could be applied" in advice.methods
