import pandas as pd
import pytest

from screensim.errors import ScreensimError
from screensim.simulator.reading.load import load_review
from screensim.simulator.reading.sources import review_name

LONG = "A title that is long enough to tell, "


def ris(letters):
    return "".join(f"TY  - JOUR\nTI  - {LONG}{letter}\nER  - \n" for letter in letters)


def workbook(path, **sheets):
    with pd.ExcelWriter(path) as writer:
        for name, columns in sheets.items():
            pd.DataFrame(columns).to_excel(writer, sheet_name=name, index=False)
    return path


def titles(letters):
    return [LONG + letter for letter in letters]


def test_a_list_a_glob_or_a_folder_is_one_review(write):
    files = [
        write(ris("ab"), "moss/search_1.ris"),
        write(f"Name\n{LONG[:-2]} c\n", "moss/search_2.csv"),
    ]
    kept, folder = write(ris("c"), "moss/kept.ris"), files[0].parent
    write("{}", "moss/search_3.json")
    for source, name in [(files, "search"), (folder / "search*", "search"), (folder, "moss")]:
        review = load_review(source, join=True, included=kept, title="Name")
        assert (review.name, review.labels.tolist()) == (name, [0, 0, 1])
        assert ("search_3.json" in str(review.notes)) == (source is not files)
    with pytest.raises(ScreensimError, match=r"cannot label several reviews.*read\.join"):
        load_review(files, included=kept)


def test_the_name_of_joined_files():
    assert review_name(["a/scopus.ris", "a/springer.ris"]) == "a"
    assert review_name(["savedrecs.txt", "savedrecs (1).txt"]) == "savedrecs"
    assert review_name(["a/one.csv.gz"]) == "one"


def test_no_sheet_of_records_is_dropped(tmp_path):
    path = workbook(
        tmp_path / "r.xlsx",
        About={"Title": ["Author", "Date"], "My review": ["A", "B"]},
        One={"Title": ["A", "B"], "Pick": ["x", ""]},
        Two={"Title": ["C"], "Abstract": ["D"], "Pick": ["X"]},
    )
    with pytest.raises(ScreensimError, match=r"several sheets hold records: \['One', 'Two'\]"):
        load_review(path)
    review = load_review(path, join=True, label="Pick", relevant="x", others="irrelevant")
    assert (review.titles, review.labels.tolist()) == (["A", "B", "C"], [1, 0, 1])
    assert "not the sheets ['About']" in str(review.notes)
    assert load_review(path, join=True, sheet=["two", "one"]).titles == ["C", "A", "B"]


def test_lists_on_the_sheets_of_the_same_workbook(tmp_path):
    sheets = {"All": titles("abc"), "Kept": titles("b"), "Out": titles("c")}
    path = workbook(tmp_path / "r.xlsx", **{name: {"title": t} for name, t in sheets.items()})
    with pytest.raises(ScreensimError, match="the list is the review itself"):
        load_review(path, sheet="All", included=path)
    kept = {"included": path, "included_sheet": "Kept"}
    assert load_review(path, sheet="All", **kept).labels.tolist() == [0, 1, 0]
    both = load_review(path, join=True, excluded=path, excluded_sheet="Out", **kept)
    assert both.labels.tolist() == [-1, 1, 0]
