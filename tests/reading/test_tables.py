import csv
import gzip
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from screensim.errors import ScreensimError
from screensim.simulator.reading.load import load_review

HEADER = ["id", "Title", "Abstract", "label"]
ROWS = [
    ["007", "Müller’s café, revisited", 'We asked "why"; then\nwe stopped.', "1"],
    ["8", "None", "", "0"],
    ["9", '"Quoted" words', "Doses of 5 µg ± 2.", "0"],
]


def as_csv(rows=(HEADER, *ROWS), **dialect):
    text = io.StringIO(newline="")
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def assert_is_the_sample(review):
    assert review.titles == [row[1] for row in ROWS]
    assert review.abstracts == [row[2] for row in ROWS]
    assert review.labels.tolist() == [1, 0, 0]


def save_workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


SAVED_AS = {
    "plain": as_csv(),
    "semicolons": as_csv(delimiter=";"),
    "tabs": as_csv(delimiter="\t"),
    "all quoted": as_csv(quoting=csv.QUOTE_ALL),
    "spaced": as_csv(quoting=csv.QUOTE_ALL).replace('","', '", "'),
    "old Mac": as_csv(lineterminator="\r", quoting=csv.QUOTE_ALL),
    "no final newline": as_csv().rstrip(),
    "separator line": "sep=;\n" + as_csv(delimiter=";"),
    "query above": 'Title,My review\n"heart attack" AND "aspirin\n\n' + as_csv(),
    "blank rows": as_csv([HEADER, [], ROWS[0], [""] * 4, ["  "], *ROWS[1:], []]),
    "joined": as_csv([HEADER, ROWS[0]]) + "\ufeff" + as_csv([HEADER, *ROWS[1:]]),
    "totals": as_csv([HEADER, *ROWS, ["Total", "", "", "1"], ["Exported on Monday"]]),
    "fenced": f"```csv\n{as_csv()}```\n",
    "reversed": as_csv(row[::-1] for row in (HEADER, *ROWS)),
    "trailing separator": as_csv([HEADER, *([*row, ""] for row in ROWS)]),
    "decomposed accents": as_csv().replace("é", "e\u0301"),
    "gzip": gzip.compress(as_csv().encode()),
    **{name: as_csv().encode(name) for name in ("utf-8-sig", "utf-16", "cp1252")},
}


@pytest.mark.parametrize("kind", SAVED_AS)
def test_a_file_as_people_save_it_reads_like_a_clean_one(write, kind):
    assert_is_the_sample(load_review(write(SAVED_AS[kind])))


def test_the_table_keeps_the_files_text(write):
    table = load_review(write(as_csv())).table
    assert [list(table.columns), *table.to_numpy().tolist()] == [HEADER, *ROWS]


# With both tabs and line breaks in a cell, a file can equally be one that has no quoting.
cells = (st.text('ab é,;"\n\r=|', max_size=12) | st.text('a\t"', max_size=5)).map("x{}y".format)


@given(
    st.lists(st.tuples(cells, cells, st.sampled_from([0, 1])), min_size=1, max_size=6),
    st.sampled_from(",;\t"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_what_a_csv_writer_wrote_is_read_back(tmp_path_factory, rows, delimiter, encoding):
    path = tmp_path_factory.mktemp("written") / "review.csv"
    text = as_csv([["title", "abstract", "included"], *rows], delimiter=delimiter)
    path.write_bytes(text.encode(encoding))
    review = load_review(path)
    assert list(zip(review.titles, review.abstracts, review.labels, strict=True)) == rows


@pytest.mark.parametrize(
    "header",
    [
        "Article Title,Abstract",
        "TI,AB",
        "Title,Abstract Note",
        "primary_title,notes_abstract",
        "Document Title ,ABSTRACT (English)",
        "Título,Resumen",
    ],
)
def test_the_tools_names_for_columns(write, header):
    review = load_review(write(f"Source title,{header}\nLancet,A,B\n"))
    assert (review.titles, review.abstracts) == (["A"], ["B"])


def test_a_spare_column_fills_gaps_but_a_reviewers_summary_does_not(write):
    text = "Abstract (Y/N),Title,Original Title,Abstract,Summary\n,,Titel,,Include this\n,A,B,C,D\n"
    review = load_review(write(text))
    assert (review.titles, review.abstracts) == (["Titel", "A"], ["", "C"])


def test_options_name_columns_that_cannot_be_told(write):
    path = write("Name,Text,Stage,Keep\nA,B,Title,yes\nC,D,Abstract,no\n")
    with pytest.raises(ScreensimError, match=r"read\.title.*'Name', 'Text'"):
        load_review(path)
    review = load_review(path, title="name", abstract="Text", label="Keep")
    assert (review.titles, review.abstracts, list(review.labels)) == (
        ["A", "C"],
        ["B", "D"],
        [1, 0],
    )


def test_tabs_without_quoting_keep_their_quotes(write):
    titles = ['"Open quote', 'Closed at 5"', '"Best" practice']
    for n in (2, 3):
        text = "PT\tTI\tAB\n" + "".join(f"J\t{title}\tText\t\n" for title in titles[:n])
        assert load_review(write(text, "savedrecs.txt")).titles == titles[:n]


def test_a_quoted_cell_may_hold_a_tab_and_a_line_break(write):
    review = load_review(write('title\tabstract\tlabel\nA\t"B\n\tC"\t0\n'))
    assert (review.abstracts, review.labels.tolist()) == (["B\n\tC"], [0])


def test_embase_with_a_row_for_each_field(write):
    record = '"TITLE","{}"\n"AUTHOR NAMES","Li A.","Wu B."\n"SOURCE","Lancet"\n{}\n'
    text = (
        '"SEARCH QUERY","x"\n---\n\n'
        + record.format("A", "")
        + record.format("B", '"ABSTRACT","C"')
    )
    review = load_review(write(text))
    assert (review.titles, review.abstracts) == (["A", "B"], ["", "C"])


def test_a_cell_that_quotes_a_medline_record_is_a_cell(write):
    path = write('title,abstract,notes\nA,B,"\nPMID- 1\nTI  - Other\n"\n')
    assert load_review(path).titles == ["A"]


@pytest.mark.parametrize(
    "encoding, title",
    [("cp1251", "Лечение гипертонии у пожилых"), ("gbk", "老年高血压的治疗研究进展")],
)
def test_a_code_page_is_read_and_noted(write, encoding, title):
    review = load_review(write(f"title\n{title}\n", encoding=encoding))
    assert review.titles == [title]
    assert "read.encoding" in review.notes[0]


def test_an_encoding_can_be_named(write):
    path = write("title\nLeczenie nadciśnienia\n", encoding="cp1250")
    assert load_review(path, encoding="cp1250").titles == ["Leczenie nadciśnienia"]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_an_accent_far_down_a_file_decides_its_encoding(write, encoding):
    rows = "".join(f"{n} {'word ' * 200}\n" for n in range(2500))
    assert load_review(write(f"title\n{rows}Müller\n", encoding=encoding)).titles[-1] == "Müller"


def test_parquet_and_frames(tmp_path):
    frame = pd.DataFrame(ROWS, columns=HEADER).replace("", np.nan).astype({"label": float})
    frame.set_index("id").to_parquet(tmp_path / "review.parquet")
    for source in (frame, frame.iloc[:, 1:].set_axis([5, 5, 2]), tmp_path / "review.parquet"):
        assert_is_the_sample(load_review(source))
    assert load_review(tmp_path / "review.parquet").table["id"].tolist() == ["007", "8", "9"]


def test_a_workbook_with_a_notes_sheet_and_an_offset_table(tmp_path):
    rows = [[None, *row[:3], int(row[3])] for row in ROWS]
    table = [[], ["My review"], [None, *HEADER], *rows]
    path = save_workbook(tmp_path / "r.xlsx", About=[["Title", "Mine"]], Blank=[], Data=table)
    assert_is_the_sample(load_review(path))


def test_records_on_two_sheets_need_a_choice(tmp_path):
    path = save_workbook(tmp_path / "r.xlsx", A=[HEADER[:3], ROWS[0][:3]], B=[HEADER, *ROWS])
    with pytest.raises(ScreensimError, match=r"read\.sheet"):
        load_review(path)
    assert_is_the_sample(load_review(path, sheet="B"))


def test_an_error_cell_is_not_taken_for_unscreened(tmp_path):
    path = save_workbook(tmp_path / "r.xlsx", A=[[], HEADER, *ROWS, ["1", "A", "B", "#N/A"]])
    with pytest.raises(ScreensimError, match="row 6 has '#N/A'"):
        load_review(path)


@pytest.mark.parametrize("at", [0, 3, 5])
@pytest.mark.parametrize("title", ["Title", "Paper"])
def test_a_record_that_holds_column_names_is_no_header(write, title, at):
    rows = [[f"Moss on roof {i}", "Scope", "exclude"] for i in range(6)]
    rows[at][1:] = ["Title", "include"]
    path = write(as_csv([[title, "Reason", "Ann"], *rows]))
    assert len(load_review(path, title=title)) == 6
    if title == "Paper":
        with pytest.raises(ScreensimError, match=r"read\.title"):
            load_review(path)


def test_ascii_needs_no_note_and_a_stray_byte_is_found(write):
    assert load_review(write("title,abstract,label\nA,B,1\n")).notes == ()
    text = "\ufeffid,title\n" + "1,Zürich\n" * 5000
    with pytest.raises(ScreensimError, match="a byte on line 5002 is not UTF-8"):
        load_review(write(text.encode() + b"2,didn\x92t\n"))
