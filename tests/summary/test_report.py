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
from screensim.plots import fonts, glossary, saving
from screensim.plots.figures import FIGURES, available, figure, files
from screensim.plots.report import write_report
from screensim.plots.saving import FigureSaver
from screensim.plots.terminal import terminal_summary
from screensim.simulator.summary.tables import summarise

SCRIPT, MATH, UNDERSCORE, FOREIGN = "<script>x</script>", r"$x$ $\frac$", "_own", "Обзор 系统综述"
FIGURES_OF_0_2 = """recall yield burden utility effort stragglers metrics ranks paired
    crossval_metrics crossval_ranks stopping_frontier stopping_recall stopping_curves
    stopping_frontier_2 stopping_recall_2 stopping_curves_2"""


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
        "configs": {SCRIPT: {"learner": {"_target_": SCRIPT, SCRIPT: SCRIPT}}},
        "rules": {SCRIPT: {SCRIPT: SCRIPT}},
        "versions": {SCRIPT: ["1"]},
    }
    out = tmp_path_factory.mktemp("study")
    with warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)
        with FigureSaver(2) as saver:
            write_report(summarised(tables), about, out, saver)
    return out


def test_every_figure_is_written_in_every_format(awkward):
    assert {path.name for path in awkward.iterdir()} == {"figures", "report.html"}
    names = {path.stem for path in awkward.glob("figures/*")}
    assert {*FIGURES_OF_0_2.split(), "forecast"} == names
    for name in names:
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
    note = " ".join(svg_texts(awkward / "figures" / "stragglers.svg"))
    assert f"Last found: “{SCRIPT} {MATH}”" in note
    assert "Of this setup's reviews, it is where each straggler costs the largest share" in note


def test_the_report_needs_no_other_file_and_starts_with_its_problems(awkward):
    page = Page(awkward / "report.html")
    assert all(link.startswith(("#", "data:")) for link in page.links)
    drawn = {path.stem.removesuffix("_2") for path in awkward.glob("figures/*.svg")}
    assert page.tags.count("figcaption") == len(drawn)
    top = " ".join(page.texts[: page.texts.index(glossary.term("loss").meaning)])
    for notice in ["1 job failed", "4 fits did not converge", "Synthetic reviews"]:
        assert notice in top


def test_one_replay_that_ended_early_is_drawn(make_tables, tmp_path, caplog):
    tables = make_tables(["a"], ["\U0010fffd"], 1)  # A letter that no font has.
    del tables["crossval"], tables["stragglers"]
    tables["runs"][[*glossary.REPLAY_METRICS, "screened_at_100_batch"]] = np.nan
    tables["stops"][["cost", "recall", "on_target"]] = np.nan
    tables["curves"][["yield", "burden", "utility"]] = np.nan
    with caplog.at_level(logging.WARNING), FigureSaver() as saver:
        write_report(summarised(tables), {}, tmp_path, saver)
    assert caplog.text.count("No font on this machine") == 1
    assert "never" in svg_texts(tmp_path / "figures" / "effort.svg")


@pytest.mark.parametrize("dies", [False, True])
def test_a_figure_is_the_same_whichever_process_saves_it(study, tmp_path, monkeypatch, dies):
    charts = {"effort": files(study)["effort"]()}
    with FigureSaver() as saver:
        saver.begin(charts, "A note.", tmp_path / "here")
    if dies:
        claim = "(pickle.load(sys.stdin.buffer)[2] / 'effort.png').touch()"
        monkeypatch.setattr(saving, "_OTHER_PROCESS", f"import pickle, sys; {claim}; sys.exit(1)")
    with FigureSaver(2) as saver:
        saver.begin(charts, "A note.", tmp_path / "there")
        assert saver._others[0].wait(120) == dies
    for name in ("effort.png", "effort.svg"):
        assert (tmp_path / "there" / name).read_bytes() == (tmp_path / "here" / name).read_bytes()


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
    counts = {round(text.get_position()[0], 2): text.get_text() for text in axes.texts}
    assert counts == {0.25: "2", 1.15: "1"}


def legend_of(drawn):
    return [text.get_text() for text in drawn.legends[0].texts]


def words_of(drawn):
    return " ".join(" ".join(text.get_text() for text in drawn.texts).split())


def test_of_many_setups_curves_show_the_baseline_and_the_best_and_say_so(make_tables):
    setups = [f"m{i}" for i in range(19)]
    tables = summarised(make_tables(["a"], setups, 1))
    best = tables["runs"].iloc[1:].nsmallest(4, "screened_at_95")["setup"]
    drawn = figure(tables, "recall")
    assert [name for name in legend_of(drawn) if name in setups] == ["m0", *best]
    assert "Of 19 setups, this shows the baseline and the 4 best others" in words_of(drawn)
    asked = figure(tables, "recall", setups=setups)
    assert legend_of(asked)[:19] == setups
    assert len(asked.axes) == 4


def test_group_curves_have_a_band_across_reviews_a_target_and_their_cut_offs(study):
    groups = {"group": ["low", "mid", "high"], "prevalence_from": [0, 0.05, 0.15]}
    groups = pd.DataFrame(groups | {"prevalence_to": [0.05, 0.15, 1]})
    drawn = figure(study | {"groups": groups}, "recall", setups=["m21"])
    titles = [axes.get_title("left").split("\n")[0] for axes in drawn.axes]
    assert titles == ["Low prevalence (<5%)", "Mid prevalence (5–15%)", "High prevalence (≥15%)"]
    curve = study["group_curves"].query("group == 'low' and setup == 'm21'")
    band = drawn.axes[0].collections[0].get_paths()[0].vertices[:, 1]
    assert set(band) == {*curve["recall_low"], *curve["recall_high"]}
    assert [0.95, 0.95] in [list(line.get_ydata()) for line in drawn.axes[0].lines]


def test_the_paired_figure_holds_every_interval_whole(study):
    tests = study["paired_tests"].query("metric == 'screened_at_95'")
    drawn = figure(study, "paired", metrics=["screened_at_95"])
    for axes, row in zip(drawn.axes, tests.itertuples(), strict=True):
        left, right = axes.get_xlim()
        assert left < row.ratio_low < row.ratio_high < right


def test_a_rule_that_seldom_fires_says_so_everywhere(make_tables):
    tables = make_tables()
    stops = tables["stops"]
    seldom = (stops["rule"] == "hypergeometric") & (stops["review"] != "a")
    stops.loc[stops["rule"] == "hypergeometric", "fired"] = ~seldom
    tables = summarised(tables)
    (line,) = [row for row in terminal_summary(tables).split("\n") if row.startswith("hypergeo")]
    assert " 16.6% " in line
    for name in ("stopping_frontier", "stopping_curves"):
        assert any(text.endswith("16.6% fired") for text in legend_of(figure(tables, name)))
    spread = figure(tables, "stopping_recall")
    assert "hypergeometric, 16.6% fired" in [t.get_text() for t in spread.axes[0].get_yticklabels()]
    assert "not linear" in words_of(spread)


def test_no_figure_grows_with_the_seeds(make_tables):
    def sizes(seeds):
        tables = make_tables(["a"], ["m7"], 40)
        for name in ("runs", "stops", "curves", "forecasts"):
            copies = [tables[name].assign(seed=tables[name]["seed"] + 40 * i) for i in range(seeds)]
            tables[name] = pd.concat(copies, ignore_index=True)
        charts = {name: make() for name, make in files(summarised(tables)).items()}
        return {
            name: [len(mark.x) for panel in chart.panels for mark in panel.marks]
            for name, chart in charts.items()
        }

    assert sizes(1) == sizes(5)


def test_one_reviews_histogram_leaves_out_the_seeds_that_only_one_setup_has(make_tables):
    runs = make_tables(["a"], seeds=5)["runs"].query("setup == 'm7' or seed < 2")
    (axes,) = figure(summarised({"runs": runs}), "effort").axes
    assert sum(int(text.get_text()) for text in axes.texts) == 2 + 2


def test_discovery_weighs_reviews_alike_and_compares_only_on_shared_seeds(make_tables):
    tables = make_tables(list("abcdefg"))
    tables["runs"] = tables["runs"].query("not (review == 'g' and setup == 'm7' and seed == 1)")
    shares = {"a": [0.1] * 8 + [0.2] * 2, "d": [0.6, np.nan], "g": [0.9] * 5}
    times = [
        {"review": review, "group": "low", "setup": setup, "share_to_discovery": share}
        | {"record": 0, "title": "", "n_replays": 2, "n_never_shown": int(np.isnan(share))}
        for review in shares
        for setup in ("m7", "m21")
        for share in shares[review]
    ]
    tables = summarised({"runs": tables["runs"], "discovery": pd.DataFrame(times)})
    drawn = figure(tables, "discovery")
    *_, median, last = drawn.axes[0].lines
    assert (median.get_xdata()[0], last.get_xdata()[0]) in [(0.2, 1.15), (0.6, 1.15)]
    assert "different seeds: 1 review" in words_of(drawn)
    assert len(figure(tables, "discovery", review="g").axes[0].get_yticklabels()) == 1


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
