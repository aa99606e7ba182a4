import csv
import gzip
import re
import unicodedata

import pandas as pd
import pytest

from screensim.simulator.reading import downloads
from screensim.simulator.reading.load import load_review
from screensim.simulator.reading.sources import find_reviews, review_name


def squeezed(text):
    return "".join(unicodedata.normalize("NFC", text).split())


def texts_of_tagged(path):
    """Titles and abstracts by regular expressions alone."""
    text = path.read_text(encoding="utf-8-sig")
    records = re.split(r"^(?:TY  |PMID)- ", text, flags=re.M)[1:]

    def field(record, *tags):
        pattern = r"^{}-(.*?)(?=^[A-Z][A-Z0-9 ]{{3}}-)"
        found = (re.findall(pattern.format(tag.ljust(4)), record, re.M | re.S) for tag in tags)
        return "".join(next(filter(None, found), []))

    return [(field(r, "TI", "T1"), field(r, "AB", "N2", "OAB")) for r in records]


def texts_of_table(path):
    above = {"embase.csv": 3, "excel.csv": 3, "lens.xlsx": 1}.get(path.name, 0)
    if path.suffix == ".xlsx":
        table = pd.read_excel(path, skiprows=above, engine="openpyxl")
    else:
        semicolons = path.name in ("excel.csv", "covidence_included.csv")
        separator = "\t" if path.suffix == ".tsv" else ";" if semicolons else ","
        table = pd.read_csv(path, sep=separator, skiprows=above, index_col=False)
    if path.name == "abstrackr.csv":
        table = table[table["(internal) id"].str.isdigit()]
    table = table.rename(columns=str.lower).rename(columns={"title primary": "title"})
    return table.reindex(columns=["title", "abstract"]).astype(object).fillna("").to_numpy()


def test_every_export_has_its_records_titles_and_abstracts(shared):
    for name, n_records, _ in pd.read_csv(shared / "exports.csv").to_numpy():
        path = shared / "exports" / name
        review = load_review(path)
        reader = texts_of_tagged if path.suffix in (".ris", ".txt", ".nbib") else texts_of_table
        titles, abstracts = zip(*reader(path), strict=True)
        assert len(review) == n_records, name
        assert list(map(squeezed, review.titles)) == list(map(squeezed, titles)), name
        assert list(map(squeezed, review.abstracts)) == list(map(squeezed, abstracts)), name


def test_one_rayyan_project_as_csv_and_as_ris(shared):
    table, tagged = (load_review(shared / f"exports/rayyan.{ending}") for ending in ("csv", "ris"))
    assert table.data_hash == tagged.data_hash
    assert set(table.labels) == {1, 0, -1}


def test_the_same_records_are_recognised_in_other_tools_exports(shared):
    for name in ("zotero.ris", "embase.csv", "eppireviewer.xlsx", "rayyan.csv", "refworks.ris"):
        review = load_review(shared / "exports/endnote.ris", included=shared / "exports" / name)
        assert (len(review), review.n_relevant) == (10, 10), name


@pytest.mark.parametrize("folder", ["reviews", "more-reviews"])
def test_every_review_has_its_published_counts(shared, folder):
    expected = pd.read_csv(shared / f"{folder}.csv", index_col="name")
    sources = find_reviews(shared / folder)
    assert sorted(map(review_name, sources)) == sorted(expected.index)
    for review in map(load_review, sources):
        counts = expected.loc[review.name, ["records", "included", "missing_abstracts"]].tolist()
        assert [len(review), review.n_relevant, review.n_missing_abstracts] == counts, review.name


def test_the_cohen_addresses_and_checksums_are_the_published_ones(shared, tmp_path):
    with (shared / "paper/cohen-downloads.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert downloads.cohen_checksums() == {row["name"]: row["git_blob_sha1"] for row in rows}
    assert {row["url"].rpartition("/")[0] for row in rows} == {downloads.COHEN_URL}
    original = gzip.decompress((shared / "reviews/Cohen_2006_ADHD.csv.gz").read_bytes())
    (tmp_path / "ADHD.csv").write_bytes(original)
    checksum = downloads._git_hash(tmp_path / "ADHD.csv")
    assert checksum == downloads.cohen_checksums()["Cohen_2006_ADHD"]
