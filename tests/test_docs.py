"""The manual's `sh` and `python` blocks run, in order, on synthetic files of the names they use.

`console` blocks do not: they install, or need a cluster or the real reviews.
"""

import inspect
import re
import shlex
import shutil
import sys
from dataclasses import fields
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import screensim
from screensim import synthetic_review
from screensim.simulator.cli.calibrate import CalibrateConfig
from screensim.simulator.cli.main import main
from screensim.simulator.cli.rate import RateConfig
from screensim.simulator.cli.stop import StopConfig
from screensim.simulator.reading.options import ReadOptions

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r'^```(\w*)(?: title="(.+?)")?\n(.*?)^```', re.MULTILINE | re.DOTALL)
RULE = """
class After:
    def __init__(self, n):
        self.n = n

    def should_stop(self, screened):
        return len(screened.labels) >= self.n
"""


def table(n_records, seed):
    review = synthetic_review(n_records, 0.15, seed)
    abstracts = [text and f"{text} liver" for text in review.abstracts]
    return pd.DataFrame({"title": review.titles, "abstract": abstracts, "included": review.labels})


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder, mine = tmp_path_factory.mktemp("manual"), table(220, 0)
    for name in ("reviews", "my_reviews"):
        (folder / name).mkdir()
    for seed in range(2):
        table(130, seed).to_csv(folder / f"reviews/Cohen_{seed}.csv", index=False)
    for seed in range(19):
        table(80, seed).to_csv(folder / f"my_reviews/{seed}.csv", index=False)
    mine.to_csv(folder / "my.csv", index=False)
    table(90, 1).to_csv(folder / "original.csv", index=False)
    scores = mine["included"] + np.random.default_rng(0).normal(size=len(mine))
    mine.assign(llm=scores).to_csv(folder / "scored.csv", index=False)
    mine.rename(columns={"included": "Decision"}).to_excel(folder / "screened.xlsx", index=False)
    ordered = mine.loc[mine.groupby("included").cumcount().sort_values(kind="stable").index]
    screened = np.arange(len(mine)) < 60
    partial = ordered.assign(included=ordered["included"].where(screened))
    partial["asreview_time"] = pd.Series(np.arange(len(mine)), partial.index).where(screened)
    for name in ("in_progress.csv", "partly_screened.csv"):
        partial.to_csv(folder / name, index=False)
    texts, excluded = mine[["title", "abstract"]], mine.index[mine["included"] == 0]
    texts.drop(excluded).to_csv(folder / "included.csv", index=False)
    texts.loc[excluded[:9]].to_csv(folder / "excluded.csv", index=False)
    texts.loc[excluded[9:]].to_csv(folder / "irrelevant.csv", index=False)
    for name in ("export", "search_1", "search_2", "kept"):
        (folder / f"{name}.ris").write_text("TY  - JOUR\nTI  - A title\nER  - \n")
    (folder / "sheet.csv").write_text("Title,Selection\nA,Selected\nB,\n")
    (folder / "my_rules.py").write_text(RULE)
    return folder


def run_command(line):
    # Fewer repeats, since what is tested is that the command is right.
    program, *arguments = shlex.split(re.sub(r"repeats=\d+", "repeats=2", line), comments=True)
    assert program == "screensim"
    if arguments[0] in ("simulate", "crossval") and "out=runs/mine" not in arguments:
        arguments += ["report=false"] * ("report=false" not in arguments)
    assert main(arguments) == 0, line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page, files, tmp_path, monkeypatch):
    shutil.copytree(files, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    for language, file_name, text in BLOCK.findall(page.read_text(encoding="utf-8")):
        assert language in ("sh", "python", "console", "text", "yaml")
        if file_name:
            Path(file_name).parent.mkdir(exist_ok=True)
            Path(file_name).write_text(text)
            monkeypatch.delitem(sys.modules, Path(file_name).stem, raising=False)
        elif language == "python":
            exec(text, {"__name__": "__main__"})
        elif language == "sh":
            for line in text.splitlines():
                run_command(line)


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!http)([^)]+)\)", page.read_text(encoding="utf-8")):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def listed_parameters(thing):
    section = re.search(
        r"^Parameters\n-+\n(.*?)(^[\w ]+\n-+$|\Z)", inspect.getdoc(thing), re.M | re.S
    )
    assert section, "It has no Parameters section."
    return set(re.findall(r"\w+", " ".join(re.findall(r"^\S[^:\n]*", section[1], re.M))))


@pytest.mark.parametrize(
    ("name", "keys"),
    [
        ("calibrate", CalibrateConfig),
        ("load_review", ReadOptions),
        ("rate", RateConfig),
        ("stop", StopConfig),
    ],
)
def test_help_lists_every_key(name, keys):
    assert {key.name for key in fields(keys)} <= listed_parameters(getattr(screensim, name))
