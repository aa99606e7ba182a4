"""A whole study's report, as someone who is sent it reads it."""

import base64
import gzip
import html
import re
import zipfile
from datetime import UTC, datetime
from pathlib import Path

import pandas as pd
import pytest

from screensim import crossval, load_results, simulate
from screensim.plots.about import WORDS, rules
from screensim.simulator.reading.synthetic import synthetic_review
from screensim.simulator.study.tables.about import _Shortener, for_sharing
from screensim.strategies import Consecutive, Hypergeometric

CONF = Path(__file__).parents[2] / "conf"


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    home = tmp_path_factory.mktemp("home") / "Ada Private"
    home.mkdir()
    synthetic_review(150, 0.2).table.to_csv(home / "mine.csv", index=False)
    (home / "broken.csv").write_text("no,review\n1,2\n")
    own = [Consecutive(), Hypergeometric(alpha=0.01, name="strict")]
    with pytest.warns(UserWarning, match="broken"):
        simulate(str(home), method="elas_u4", rules=own, lag=2, out=str(home / "study"))
    return home / "study"


def test_the_page_says_what_was_run_and_nothing_of_where(out):
    page = html.unescape((out / "report.html").read_text(encoding="utf-8"))
    for words in [
        "ASReview 3's default model.",
        "A linear support vector machine",
        "Each fit leaves out the latest",
        "k = 50",
        "alpha = 0.01",
        f"run on {datetime.now(UTC):%Y}-",
        load_results(out).reviews["data_hash"][0][:16],
        "pip install . numpy==",
        "broken.csv",
    ]:
        assert words in page
    packed = re.search(r'PACKED = "(.*)"', page)[1]
    page += gzip.decompress(base64.b64decode(packed)).decode()
    assert str(out.parents[1]) not in page
    assert out.parents[1].name not in page


def test_tables_for_a_paper_are_written_in_three_forms(out):
    names = {path.name for path in (out / "tables").iterdir()}
    endings = ("csv", "tex", "html")
    assert names == {
        f"{n}.{ending}" for n in ("means", "stopping", "reviews") for ending in endings
    }
    results = load_results(out)
    assert pd.read_csv(out / "tables/means.csv")["loss"][0] == pytest.approx(
        results.runs["loss"][0]
    )
    assert results.table("stopping", "latex") == (out / "tables/stopping.tex").read_text()


def test_cross_validation_in_the_same_study_keeps_the_replays_settings(tmp_path):
    keys = {"method": "elas_u4", "out": str(tmp_path), "report": False}
    simulate("demo:synthetic_high_3", **keys)
    assert crossval("demo:synthetic_high_3", repeats=1, **keys).configs["elas_u4"]["batch"] == 1


def test_paths_keep_only_what_tells_them_apart():
    shorten = _Shortener(["/home/a b/one/x.npy", "/home/a b/two/x.npy", "/home/a b/my.csv", "/out"])
    for text, short in {
        "m7, features.path=/home/a b/one/x.npy": "m7, features.path=one/x.npy",
        "'review=/home/a b/my.csv' out=/out": "'review=my.csv' out=out",
        'File "/usr/lib/own.py", line 3': 'File "own.py", line 3',
        r"C:\Users\ada\own.py failed": "own.py failed",
        "storage=sqlite:////home/ada/trials.db": "storage=sqlite:///trials.db",
    }.items():
        assert shorten(text) == short
    for text in ["https://example.org/a/b.csv", "hydra/sweeper=optuna", "a/out/b", "(r + TP) / R"]:
        assert shorten(text) == text


def test_a_study_of_0_2_gives_its_rules_settings_too(tmp_path):
    zipfile.ZipFile(Path(__file__).parents[1] / "study" / "study_0.2.0.zip").extractall(tmp_path)
    folder = next(tmp_path.rglob("store")).parent
    described = {one.name: one for one in rules(for_sharing(load_results(folder), folder)[1])}
    assert described["consecutive(k=5)"].settings == "min_found = 0"
    assert described["quant"].words == WORDS["Quant"]


def test_every_built_in_option_is_put_in_words():
    text = "".join(path.read_text(encoding="utf-8") for path in CONF.rglob("*.yaml"))
    assert set(re.findall(r"_target_: screensim\.\S+\.(\w+)", text)) - WORDS.keys() == set()
