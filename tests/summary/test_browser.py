"""report.html in headless Chromium, as a reader uses it."""

import csv
import re
import shutil
import subprocess
from functools import cache
from xml.etree import ElementTree

import pandas as pd
import pytest

from screensim.plots.figures import files
from screensim.plots.glossary import percent, percent_down, with_interval
from screensim.plots.report import page as report_page
from screensim.plots.selecting import filled
from screensim.simulator.summary.tables import summarise

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not installed")
QUIET = """--disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync"""
STUDIES = ["one review", "failed job", "cross-validation", "several targets", "many setups"]
THIRD = "<b>third</b>, with a name that is long"


def tables_of(name, make_tables):
    if name == "one review":
        tables = make_tables(["a"], ["m7"])
    elif name == "many setups":
        setups = pd.DataFrame([(10.0**-c, b) for c in range(6) for b in range(1, 6)])
        setups.columns = ["learner.C", "batch"]
        setups["setup"] = [f"m7, learner.C={c:g}, batch={b:g}" for c, b in setups.to_numpy()]
        tables = make_tables(["a", "b"], setups["setup"], 1) | {"setups": setups}
    else:
        tables = make_tables(list("abcd"), ["m7", "m21", THIRD])
    if name == "cross-validation":
        return {key: tables[key] for key in ("reviews", "crossval")}
    del tables["crossval"]
    if name == "failed job":
        tables = {key: one for key, one in tables.items() if key != "forecasts"}
        for key in tables.keys() - {"reviews"}:
            tables[key] = tables[key].query("not (review == 'd' and setup == 'm21')")
        failure = {"review": ["d"], "setup": "m21", "kind": "failed", "reason": "It ran out."}
        tables["problems"] = pd.DataFrame(failure)
    if name == "several targets":
        lower = tables["stops"].query("setup != 'm21'").assign(target=0.8, on_target=True)
        tables["stops"] = pd.concat([tables["stops"], lower], ignore_index=True)
    return tables


@pytest.fixture(scope="module")
def study(make_tables, tmp_path_factory):
    @cache
    def make(name):
        tables = tables_of(name, make_tables)
        tables = filled(tables | summarise(tables))
        charts = {file: chart() for file, chart in files(tables).items()}
        about = {"title": name, "configs": {"m7": {"learner": {"folded_setting": 7}}}}
        path = tmp_path_factory.mktemp("report") / "report.html"
        path.write_text(report_page(tables, about, charts), encoding="utf-8")
        return path, tables

    return make


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        chromium = shutil.which("chromium")
        with playwright.chromium.launch(executable_path=chromium, args=QUIET.split()) as launched:
            yield launched


@pytest.fixture
def open_report(browser, study):
    context, errors = browser.new_context(permissions=["clipboard-read"]), []

    def opened(name, width=1200):
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda message: errors.append(message.text))
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(study(name)[0].as_uri())
        page.wait_for_selector("body[data-ready]")
        return page

    yield opened
    context.close()
    assert errors == []


def choose(page, within, **values):
    for key, value in values.items():
        page.select_option(f"{within} select[data-key={key}]", value)


def rows(page, within):
    script = "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
    return page.eval_on_selector_all(f"{within} tbody tr:not([hidden])", script)


def drawn(page, within):
    return " ".join(page.locator(f"{within} svg text").all_text_contents())


@pytest.mark.parametrize("name", STUDIES)
def test_a_narrow_window_keeps_figures_legible_and_rows_named(open_report, name):
    page = open_report(name, 390)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    sizes = page.eval_on_selector_all(
        "figure",
        """figures => figures.map(figure => Math.min(...[...figure.querySelectorAll("text")].map(
            text => parseFloat(getComputedStyle(text).fontSize)
                * Math.hypot(text.getScreenCTM().a, text.getScreenCTM().b))))""",
    )
    assert all(10.5 <= size <= 15 for size in sizes)
    offsets = page.eval_on_selector_all(
        "section > .sheet .scroll",
        """boxes => boxes.map(box => {
            box.scrollLeft = 5000;
            const name = box.querySelector("tbody tr:not([hidden]) th").getBoundingClientRect();
            return [box.scrollLeft, name.left - box.getBoundingClientRect().left, name.width];
        })""",
    )
    assert any(scrolled for scrolled, _, _ in offsets)
    assert all(abs(left) < 1 and width < 200 for _, left, width in offsets)


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="poppler-utils is not installed")
@pytest.mark.parametrize("name", STUDIES)
def test_paper_gets_the_whole_study_with_headings_on_every_page(open_report, study, name, tmp_path):
    page, tables = open_report(name), study(name)[1]
    shown = rows(page, "main")
    page.pdf(path=tmp_path / "report.pdf", format="A4")
    command = ["pdftotext", "-layout", tmp_path / "report.pdf", "-"]
    text = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert "folded_setting = 7" in text.partition("Every setup's settings")[2]
    assert rows(page, "main") == shown
    if "stop_summary" in tables:
        # The last column is there too, and so is not cut off at the paper's edge.
        row = r"(?m)^ *(?:ideal|consecutive|hypergeometric|calibrated)\b.*(?: +\d\.\d{4}){3}$"
        n_rows = len(tables["stop_summary"]) // (2 if name == "one review" else 1)
        assert len(re.findall(row, text)) == n_rows
        assert all("Overshoot" in sheet for sheet in text.split("\f") if re.search(row, sheet))
    if name == "several targets":
        assert text.count(f"Stopping rules for {THIRD}") == 3
    if name == "failed job":
        assert "It ran out." in text


@pytest.mark.parametrize("name", STUDIES)
def test_after_back_every_control_agrees_with_what_is_shown(open_report, name, tmp_path):
    page = open_report(name)
    inputs = 'document.querySelectorAll("select, .key label:first-child input")'
    state = f"[...{inputs}].map(one => [one.value, one.checked])"
    at_first = page.inner_text("main")
    page.evaluate(
        inputs
        + """.forEach(one => {
            if (one.options) one.selectedIndex = Math.min(3, one.length - 1);
            else one.checked = false;
            one.dispatchEvent(new Event("change", { bubbles: true }));
        })"""
    )
    chosen, shown = page.evaluate(state), page.inner_text("main")
    assert shown != at_first
    # A link within the page makes an entry of its own, which must be ready to be left at once.
    assert page.eval_on_selector("nav a[href='#methods']", "a => (a.click(), history.state)")
    (tmp_path / "away.html").write_text("Away")
    page.goto((tmp_path / "away.html").as_uri())
    page.go_back()
    page.wait_for_selector("body[data-ready]")
    assert (page.evaluate(state), page.inner_text("main")) == (chosen, shown)


def test_the_stopping_table_and_figures_follow_the_menus(open_report, study):
    page, summary = open_report("several targets"), study("several targets")[1]["stop_summary"]
    choose(page, "#table-stopping", setup=THIRD, target="0.8")
    expected = summary.query("setup == @THIRD and target == 0.8 and group == 'all'")
    costs = [row[9].partition(" ")[0] for row in rows(page, "#table-stopping")]
    assert costs == [percent(cost) for cost in expected["cost"]]
    for figure in ("frontier", "recall", "curves"):
        assert f"{THIRD}, at a recall target of 0.8" in drawn(page, f"#figure-stopping_{figure}")

    choose(page, "#figure-stopping_curves", setup="m21")
    assert page.is_visible("#table-stopping >> text=No row matches")
    assert page.is_visible("#figure-stopping_frontier >> text=No results match")


def test_a_copied_or_saved_table_keeps_what_it_was_filtered_to(open_report, tmp_path):
    page = open_report("several targets")
    choose(page, "#table-paired", metric="Loss", group="low")
    assert "Metric: Loss; Group: low" in page.inner_text("#table-paired caption")
    page.click("#table-paired >> text=Copy")
    copied = [
        line.split("\t") for line in page.evaluate("navigator.clipboard.readText()").splitlines()
    ]
    assert [row[:3] for row in copied[1:]] == [["m21", "Loss", "low"], [THIRD, "Loss", "low"]]
    with page.expect_download() as saved:
        page.click("#table-paired >> text=Save CSV")
    assert list(csv.reader(saved.value.path().read_text("utf-8-sig").splitlines())) == copied

    page.eval_on_selector(
        "#table-paired tbody tr:not([hidden])", "row => getSelection().selectAllChildren(row)"
    )
    page.keyboard.press("Control+C")
    assert page.evaluate("navigator.clipboard.readText()").splitlines()[1:] == [
        "\t".join(copied[1])
    ]


def test_a_heading_sorts_by_number(open_report):
    page = open_report("many setups")
    for falling in (False, True):
        page.click("#table-means th[data-key=wss_95]")
        values = [float(row[4].split()[0]) for row in rows(page, "#table-means")]
        assert len(values) == 30
        assert values == sorted(values, reverse=falling)


def test_a_curve_gives_its_values_on_hover_and_can_be_saved(open_report, study):
    page, curves = open_report("failed job"), study("failed job")[1]["group_curves"]
    panel = page.locator("#figure-recall rect.hover").first
    panel.hover(position={"x": panel.bounding_box()["width"] / 4, "y": 60})
    heading, *lines = page.inner_text("#tip").splitlines()
    share = float(re.fullmatch(r"Share screened: (.*)%", heading)[1]) / 100
    assert share == pytest.approx(0.25, abs=0.01)
    expected = curves[
        (curves["group"] == "low") & ((curves["share_screened"] - share).abs() < 1e-6)
    ]
    expected = expected[["setup", "recall", "recall_min", "recall_max"]].to_numpy()
    assert lines == [f"{setup}: {with_interval(percent_down, *own)}" for setup, *own in expected]

    with page.expect_download() as saved:
        page.click("#figure-recall >> text=Save SVG")
    texts = [text.text for text in ElementTree.parse(saved.value.path()).iterfind(".//{*}text")]
    assert THIRD in texts
    assert "1 job failed." in " ".join(texts)
    with page.expect_download() as saved:
        page.click("#figure-recall >> text=Save PNG")
    assert saved.value.path().read_bytes().startswith(b"\x89PNG")


def test_a_reviews_name_leads_to_its_scores_curves_and_stragglers(open_report):
    page = open_report("several targets")
    page.click("#table-reviews a:text-is('c')")
    page.wait_for_selector(":target .sheet")
    assert page.inner_text(":target h4") == "c"
    own = rows(page, ":target")
    assert [row[:2] for row in own] == [[setup, "c"] for setup in ("m7", "m21", THIRD)] * 2
    assert "A study of c" in own[-1]
    assert "m21" in drawn(page, ":target")
    page.uncheck(".key input[value=m21]")
    assert "m21" not in drawn(page, ":target")


def test_the_last_of_many_setups_has_its_stopping_figures_and_a_sweep_every_metric(open_report):
    page, last = open_report("many setups"), "m7, learner.C=1e-05, batch=5"
    choose(page, "#table-stopping", setup=last)
    assert f"Stopping rules for {last}," in drawn(page, "#figure-stopping_recall")
    assert "Of 30 setups, this shows the baseline" in drawn(page, "#figure-recall")
    choose(page, "#figure-sweep_batch", metric="Cost of consecutive at 0.95")
    assert "Cost of consecutive" in drawn(page, "#figure-sweep_batch")
