import csv
import os
import subprocess
import sys

import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from screensim.simulator.cli.inspect import run
from screensim.simulator.spreadsheet import write_csv


def read_back(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def test_formulas_become_text_and_numbers_stay_numbers(tmp_path):
    texts = ["=1+1", "+A1", "-A1", "@SUM(A1)", " =1"]
    frame = pd.DataFrame({"=name": texts, "kind": pd.Categorical(texts), "x": -1.5, "label": "-1"})
    write_csv(frame, tmp_path / "table.csv")
    assert read_back(tmp_path / "table.csv") == [
        ["'=name", "kind", "x", "label"],
        *([f"'{text}", f"'{text}", "-1.5", "-1"] for text in texts),
    ]
    assert frame["=name"].tolist() == texts


@given(st.lists(st.text('=+-@aé \t\r\n",', max_size=6), min_size=1, max_size=5))
def test_no_text_is_lost_or_starts_a_formula(tmp_path_factory, texts):
    path = tmp_path_factory.mktemp("written") / "table.csv"
    write_csv(pd.DataFrame({"text": texts, "n": 1}), path)
    cells = [row[0] for row in read_back(path)[1:]]
    assert [cell.removeprefix("'") for cell in cells] == texts
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in cells)


def test_inspect_shows_each_file_and_fails_if_one_does(write, capsys):
    good = write("Title,Abstract,Keep\nA\x1b,B,yes\nA,B,no\nC,,no\nD,,no\nE,F,\n")
    status = run([str(write("", "empty.csv")), "read.label=Keep", str(good)])
    out, err = capsys.readouterr()
    assert status == 1
    assert "empty.csv: the file is empty" in err
    assert "\x1b" not in out
    assert (
        "records 5 relevant 1 unscreened 1 prevalence 25.0% (high) missing abstracts 2 duplicates 1"
        " titles from Title abstracts from Abstract labels from Keep"
    ) in " ".join(out.split())
    assert "record 1 repeats 0" in out
    assert run([str(good)]) == 0
    assert "No labels found" in capsys.readouterr().out


def test_a_closed_pipe_is_no_error(write):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-P", "-m", "screensim", "inspect", write("title\nA\n")]
    assert subprocess.run(command, stdout=writer, stderr=subprocess.PIPE).stderr == b""
    os.close(writer)
