import re
import shutil
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from screensim.errors import ScreensimError
from screensim.plots.glossary import CROSSVAL_METRICS
from screensim.plots.latex import escaped
from screensim.plots.paper import TABLES, paper_tables, table
from screensim.simulator.summary.tables import summarise

AWKWARD = r"[a_b] 5% & $x^2$ <i> \input{x} #1"


@pytest.fixture(scope="module")
def study(make_tables):
    tables = make_tables(setups=["m7", AWKWARD])
    return tables | summarise(tables)


def test_means_come_with_their_intervals_in_every_form(study):
    values = study["runs"].query("setup == 'm7'").groupby("review")["screened_at_95"].mean()
    mean, (low, high) = values.mean(), stats.ttest_1samp(values, 0).confidence_interval()
    chosen = {"metrics": ["screened_at_95"], "setups": ["m7"], "group": "all"}
    text = f"{mean:.1%} ({low:.1%} to {high:.1%})"
    assert table(study, "means", **chosen).to_numpy().tolist() == [["all", "m7", "6", text]]
    numbers = table(study, "means", "numbers", **chosen).iloc[0, 3:]
    assert numbers.tolist() == pytest.approx([mean, low, high])
    assert text in table(study, "means", "html", **chosen)
    assert rf"({100 * low:.1f}\% to {100 * high:.1f}\%)" in table(study, "means", "latex", **chosen)


def test_differences_of_shares_are_in_percentage_points(study):
    rows = table(study, "paired", group="all").set_index("Metric")["Difference"]
    assert re.fullmatch(r"\S+ pp \(\S+ pp to \S+ pp\)", rows["Screened to 95%"])
    assert re.fullmatch(r"[-\d.]+ \([-\d.]+ to [-\d.]+\)", rows["Loss"])


def test_a_table_keeps_what_its_rows_are_of_and_names_stay_text(study):
    page = table(study, "stopping", "html")
    assert "m7; target 0.95; All reviews; 6 reviews" in page
    assert "Synthetic reviews." in page
    assert "&lt;i&gt;" in page
    assert r"\input" not in table(study, "stopping", "latex")


@given(st.text())
def test_no_sign_of_a_name_acts_in_latex(name):
    ours = r"\\[&%$#_{}]|\\[a-z]+\{\}|\{[\[*]\}|\$\\geq\$"
    assert not re.search(r"[\\&%$#_{}~^\n]", re.sub(ours, "", escaped(name)))


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="LaTeX is not installed")
def test_latex_sets_every_table_within_the_page(study, tmp_path):
    tables = dict(paper_tables(study))
    assert tables.keys() == TABLES.keys()
    start = r"\documentclass{article}\usepackage{array,booktabs,longtable}\textwidth16cm"
    body = "\n".join(one.latex() + r"\clearpage" for one in tables.values())
    body += table(study, "crossval_means", "latex", metrics=CROSSVAL_METRICS)
    assert "Continued." in body
    (tmp_path / "paper.tex").write_text(rf"{start}\begin{{document}}{body}\end{{document}}")
    command = ["pdflatex", "-halt-on-error", "paper.tex"]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    assert "Overfull \\hbox" not in log


def test_a_wrong_choice_lists_the_right_ones(study):
    with pytest.raises(ScreensimError, match="Choose: means, paired"):
        table(study, "mean")
    with pytest.raises(ScreensimError, match="text, numbers, latex, html"):
        table(study, "means", "word")
    with pytest.raises(ScreensimError, match=r"no target 0\.9\. They have: 0\.95"):
        table(study, "stopping", target=0.9)
    with pytest.raises(ScreensimError, match="no rows for each target"):
        table(study, "means", target=0.9)
