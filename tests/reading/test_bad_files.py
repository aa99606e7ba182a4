import gzip
import io
import random
import zipfile

import openpyxl
import pandas as pd
import pytest

from screensim.errors import ScreensimError
from screensim.simulator.reading import limits
from screensim.simulator.reading.load import load_review

FRAME = pd.DataFrame({"title": ["A, a", "B, é"] * 10, "abstract": "C, c", "label": [1, 0] * 10})
CSV = FRAME.to_csv(index=False).encode()
RIS = "TY  - JOUR\nTI  - A\nAB  - B\nER  - \n"


def saved(writer):
    stream = io.BytesIO()
    writer(stream, index=False)
    return stream.getvalue()


def zipped(name):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr(name, CSV)
    return stream.getvalue()


WHOLE = {
    "csv": CSV,
    "tsv": FRAME.to_csv(index=False, sep="\t", quoting=1).encode(),
    "gzip": gzip.compress(CSV, mtime=0),
    "xlsx": saved(FRAME.to_excel),
    "parquet": saved(FRAME.to_parquet),
    "ris": RIS.encode() * 20,
}
BAD = [
    (b"", "empty"),
    ("\ufeff\n \n", "empty"),
    ("title,abstract\n", "no records"),
    (random.Random(0).randbytes(5000), "binary"),
    (CSV + bytes(4096), "not copied whole"),
    (b"%PDF-1.7\n\xe2\xe3", "PDF"),
    ("<!DOCTYPE html>\n<title>Sign in</title>", "web page"),
    ("@article{a,\ntitle = {A}}\n@article{b,\ntitle = {B", "entry on line 3 is cut short"),
    ("<xml><records><record><title>A", "XML is cut short"),
    ('<?xml version="1.0"?><PubmedArticleSet/>', "not EndNote's"),
    ("Dear colleague,\nhere it is.", "nor a table"),
    (zipped("[Content_Types].xml"), "a document"),
    (zipped("articles.csv")[:-9], "zip archive is cut short"),
    (zipped("project.json"), "ASReview project is damaged"),
    (CSV[:-6], "ends inside quotes"),
    (CSV[:-3], "cut short: row 21"),
    (CSV[: CSV.rindex("é".encode()) + 1], "cut short"),
    (WHOLE["tsv"][:-2], "ends inside quotes"),
    (WHOLE["gzip"][:-9], "cut short"),
    (WHOLE["xlsx"][:-99], "cut short"),
    (WHOLE["parquet"][:-99], "cut short"),
    (RIS + RIS[:-7], "cut short"),
    (RIS[:-7] + RIS, "before line 4 has no closing"),
    (RIS + RIS[11:], "line 5 belongs"),
    ("PMID- 1\nTI  - A\nSO  - B\n\nPMID- 2\nTI  - C", "cut short"),
    ("title,abstract,label\nA,b, c,1\n", "row 2 has 4 cells"),
    ("title,abstract,label\nA,b\nc,1\nD,e,0\n", "rows 2 to 3 look like one record"),
    ('title,abstract,label\n"A,b,1\n"C",d,0\n', "row 2, a quote"),
]


@pytest.mark.parametrize(("content", "cause"), BAD, ids=[cause for _, cause in BAD])
def test_a_bad_file_gets_a_message_with_its_name_and_the_cause(write, content, cause):
    path = write(content)
    with pytest.raises(ScreensimError) as error:
        load_review(path)
    name, _, message = str(error.value).partition(": ")
    assert name == str(path)
    assert cause in message


@pytest.mark.parametrize("kind", WHOLE)
def test_random_damage_never_crashes_and_a_cut_never_alters_a_record(write, kind):
    rng, whole = random.Random(0), WHOLE[kind]
    reference = load_review(write(whole))
    for _ in range(40):
        at = rng.randrange(len(whole))
        for content in (whole[:at] + rng.randbytes(3) + whole[at + 3 :], whole[:at]):
            try:
                review = load_review(write(content))
            except ScreensimError:
                continue
            if len(content) == at:
                assert review.titles == reference.titles[: len(review)]
                assert review.abstracts == reference.abstracts[: len(review)]


@pytest.mark.parametrize("kind", WHOLE)
@pytest.mark.parametrize(("limit", "value"), [("MAX_RECORDS", 19), ("MAX_BYTES", 200)])
def test_limits(write, monkeypatch, kind, limit, value):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(ScreensimError, match="over the limit"):
        load_review(write(WHOLE[kind]))


def test_a_stray_cell_far_out_in_a_sheet_is_refused_before_room_is_made_for_it(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD900000"] = "title", "x"
    book.save(tmp_path / "far.xlsx")
    with pytest.raises(ScreensimError, match="cells"):
        load_review(tmp_path / "far.xlsx")


@pytest.mark.parametrize("option", [{"stage": "first"}, {"lable": "x"}, {"encoding": "morse"}])
def test_a_wrong_option_is_named(write, option):
    with pytest.raises(ScreensimError, match=f"read.{min(option)}"):
        load_review(write(CSV), **option)
