import logging
import re
import warnings
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pandas as pd
import pytest

from screensim.errors import ScreensimError
from screensim.plots import fonts, glossary
from screensim.plots.cards import SIDE, review_cards
from screensim.plots.figures import FIGURES, available, figure
from screensim.plots.report import write_report
from screensim.simulator.summary.tables import summarise

SCRIPT, MATH, UNDERSCORE, FOREIGN = "<script>x</script>", r"$x$ $\frac$", "_own", "Обзор 系统综述"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.texts, self.links = [], [], []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.texts.append(data.strip())


def svg_texts(path):
    return [text.text for text in ElementTree.parse(path).iterfind(".//{*}text")]


def summarised(tables):
    return tables | summarise(tables)


@pytest.fixture(scope="module")
def study(make_tables):
    return summarised(make_tables())


@pytest.fixture(scope="module")
def awkward(make_tables, tmp_path_factory):
    tables = make_tables([SCRIPT, "b", "c", FOREIGN], [UNDERSCORE, MATH, FOREIGN, SCRIPT])
    tables["problems"] = pd.DataFrame(
        {"review": ["e"], "setup": MATH, "kind": "failed", "reason": SCRIPT}
    )
    tables["runs"].loc[0, "unconverged_fits"] = 4
    tables["stragglers"]["title"] = f"{SCRIPT}\x02{MATH}"
    about = {
        "title": SCRIPT,
        "commands": [SCRIPT],
        "configs": {SCRIPT: SCRIPT},
        "versions": {SCRIPT: "1"},
    }
    out = tmp_path_factory.mktemp("study")
    with warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)
        write_report(summarised(tables), about, out)
    return out


def test_every_figure_is_written_in_every_format(awkward):
    assert {path.name for path in awkward.iterdir()} == {"figures", "report.html"}
    for name in FIGURES:
        for ending, start in {"png": b"\x89PNG", "pdf": b"%PDF", "svg": b"<?xml"}.items():
            assert (awkward / "figures" / f"{name}.{ending}").read_bytes().startswith(start)
        assert any("Synthetic" in text for text in svg_texts(awkward / "figures" / f"{name}.svg"))


def test_names_show_as_typed(awkward):
    names = {SCRIPT, MATH, UNDERSCORE, FOREIGN}
    page = Page(awkward / "report.html")
    assert page.tags.count("script") == 1
    assert names | {f"{SCRIPT}\x02{MATH}"} <= set(page.texts)
    for name in ["recall", "effort", "ranks", "crossval_metrics"]:
        assert names <= set(svg_texts(awkward / "figures" / f"{name}.svg"))
    assert f"Last found: {SCRIPT} {MATH}" in svg_texts(awkward / "figures" / "stragglers.svg")


def test_the_report_needs_no_other_file_and_starts_with_its_problems(awkward):
    page = Page(awkward / "report.html")
    assert all(link.startswith(("#", "data:")) for link in page.links)
    assert page.tags.count("img") == len(list(awkward.glob("figures/*.svg")))
    top = " ".join(page.texts[: page.texts.index(glossary.term("loss").meaning)])
    for notice in ["1 job failed", "4 fits did not converge", "Synthetic reviews"]:
        assert notice in top


def test_one_replay_that_ended_early_is_drawn_and_old_figures_go(make_tables, tmp_path, caplog):
    tables = make_tables(["a"], ["\U0010fffd"], 1)  # A letter that no font has.
    del tables["crossval"], tables["stragglers"]
    tables["runs"][[*glossary.REPLAY_METRICS, "screened_at_100_batch"]] = np.nan
    tables["stops"][["cost", "recall", "on_target"]] = np.nan
    tables["curves"][["yield", "burden", "utility"]] = np.nan
    (tmp_path / "figures").mkdir()
    for name in ["stragglers.png", "mine.png"]:
        (tmp_path / "figures" / name).touch()
    with caplog.at_level(logging.WARNING):
        write_report(summarised(tables), {}, tmp_path)
    assert caplog.text.count("No font on this machine") == 1
    assert "never" in svg_texts(tmp_path / "figures" / "effort.svg")
    assert [path.name for path in tmp_path.glob("figures/*.png") if not path.stat().st_size] == [
        "mine.png"
    ]


def test_a_notebooks_settings_neither_change_nor_leak_in(study, tmp_path):
    mine = {"text.usetex": True, "font.size": 30.0, "pdf.fonttype": 3}
    with matplotlib.rc_context(mine):
        drawn = figure(study, "recall")
        drawn.savefig(tmp_path / "recall.pdf")
        assert {key: matplotlib.rcParams[key] for key in mine} == mine
    assert drawn.axes[0].xaxis.label.get_fontsize() < 12
    assert b"/Type3" not in (tmp_path / "recall.pdf").read_bytes()


def test_letters_beyond_the_main_font_get_another_font():
    assert fonts._font_with("Ж") == fonts.MAIN_FONT
    assert fonts._font_with("\U0001d49c") not in (None, fonts.MAIN_FONT)  # In Matplotlib's STIX.


def test_a_curve_figure_draws_the_tables_numbers(study):
    (axes,) = figure(study, "burden", review="b", setups=["m21"]).axes
    expected = study["review_curves"].query("review == 'b' and setup == 'm21'")
    np.testing.assert_array_equal(
        axes.lines[0].get_xydata(), expected[["share_screened", "burden"]]
    )


def test_the_histogram_counts_each_review_once_at_the_end_of_its_last_batch(make_tables):
    runs = make_tables(list("abcdefghi"), ["m7"])["runs"].query("group == 'low'")
    runs = runs.assign(screened_at_100_batch=[0.1, 0.5, 0.21, 0.29, 0.9, np.nan])
    (axes,) = figure(summarised({"runs": runs}), "effort").axes
    assert {text.get_position()[0]: text.get_text() for text in axes.texts} == {2.5: "2", 11.5: "1"}


def test_a_cards_path_follows_the_curve_and_never_rises_above_it(study):
    card = next(review_cards(study, ["m7", "m21"]))
    x, y = np.array(card.paths["recall"][1][1][1:].split(), float).reshape(-1, 2).T / SIDE
    curve = study["review_curves"].query("review == 'a' and setup == 'm21'")
    shortfall = curve["recall"] - np.interp(curve["share_screened"], x, 1 - y)
    assert shortfall.between(-1e-5, 1 / SIDE).all()


def test_nineteen_setups_are_split_into_rows_that_can_be_told_apart(make_tables):
    setups = [f"m{i}" for i in range(19)]
    rows = figure(summarised(make_tables(["a"], setups, 1)), "recall").axes
    named = [
        [t.get_text() for t in axes.get_legend().texts if t.get_text() in setups] for axes in rows
    ]
    assert [name for row in named for name in row] == setups
    assert max(map(len, named)) == 5


def test_a_wrong_name_lists_the_right_ones(study):
    with pytest.raises(ScreensimError, match="Choose: recall, yield"):
        figure(study, "recal")
    with pytest.raises(ScreensimError, match="They have: m7; m21"):
        figure(study, "stopping_frontier", setup="m8")
    assert available({"runs": study["runs"].query("setup == 'm7'")}) == ["effort"]


def test_the_manual_covers_every_figure_and_derived_column(study, make_tables):
    pages = [Path(__file__).parents[2] / "docs" / name for name in ("metrics.md", "report.md")]
    manual = "".join(page.read_text(encoding="utf-8") for page in pages)
    documented = set(re.findall(r"`(\w+)(?:\.csv|\.parquet)?`", manual))
    derived = summarise(make_tables(["a", "b"]))
    names = {*FIGURES, *derived, *glossary.REPLAY_METRICS, *glossary.CROSSVAL_METRICS}
    names |= {re.sub("_(low|high)$", "", column) for table in derived.values() for column in table}
    assert names - documented == set()
