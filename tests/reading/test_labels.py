import pandas as pd
import pytest

from screensim.errors import ScreensimError, UnsuitableReview
from screensim.simulator.reading.load import load_review

LONG = "A title that is long enough to tell, "


def labels(options=None, **columns):
    n = len(next(iter(columns.values())))
    frame = pd.DataFrame({"title": [f"Title {i}" for i in range(n)], **columns})
    return load_review(frame, **options or {}).labels.tolist()


def ris(*notes):
    return "".join(
        f"TY  - JOUR\nTI  - T{i}\nN1  - x\nN1  - {n}\nER  - \n" for i, n in enumerate(notes)
    )


@pytest.mark.parametrize(
    "pair",
    ["1/0", "1.0/0.0", "1,0/0,0", "YES/No", "Include/exclude", " included /Excluded", "TRUE/false",
     "relevant/Irrelevant", "I/E"],
)  # fmt: skip
def test_labels_as_people_write_them(pair):
    assert labels(included=[*pair.split("/"), "", "NA", "-1"]) == [1, 0, -1, -1, -1]


@pytest.mark.parametrize("value", ["2", "maybe", "0.5", "inf", "#REF!", "yes?"])
def test_a_value_that_is_not_understood_names_its_row(write, value):
    with pytest.raises(ScreensimError, match=r"review\.csv: row 5 has .* 'label'"):
        load_review(write(f'title,label\n"A\nB",1\n\nC,0\nD,{value}\n'))


def test_plus_and_minus_one_is_ambiguous():
    with pytest.raises(ScreensimError, match="has no 0"):
        labels(label=[1, -1])
    assert labels(asreview_label=[1, -1]) == [1, -1]


def test_the_final_stage_by_default_and_the_other_by_option(write):
    path = write("title,Include (abstract),Include (full text)\nA,1,1\nB,1,0\nC,0,\nD,1,\n")
    final, abstract = load_review(path), load_review(path, stage="abstract")
    assert (final.labels.tolist(), final.label_source) == ([1, 0, 0, -1], "Include (full text)")
    assert (abstract.labels.tolist(), abstract.label_source) == ([1, 1, 0, 1], "Include (abstract)")
    with pytest.raises(UnsuitableReview, match="abstract stage"):
        labels({"stage": "abstract"}, label_included=[1, 0])


def test_label_columns_that_disagree_need_a_choice():
    with pytest.raises(ScreensimError, match="disagree, first in position 1"):
        labels(included=[1, 0], label=[1, 1])
    assert labels({"label": "label"}, included=[1, 0], label=[1, 1]) == [1, 1]
    assert labels(included=[1, 0], label=["red", "blue"]) == [1, 0]
    assert labels({"label": "none"}, label=["red", "blue"]) == [-1, -1]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, [1, 0, 1, 1, 1, -1]),
        ({"disagreement": "exclude"}, [1, 0, 0, 1, 0, -1]),
        ({"disagreement": "unscreened", "maybe": "exclude"}, [1, 0, -1, 0, 0, -1]),
    ],
)
def test_rayyan_policies(write, options, expected):
    text = ris(
        'RAYYAN-INCLUSION: {"A} Excluded"=>"Included"} | RAYYAN-LABELS: Excluded',
        "<p>RAYYAN-INCLUSION: {&quot;A&quot;=&gt;&quot;Excluded&quot;}</p>",
        'RAYYAN-INCLUSION: {"A"=>"Excluded",\n"B" => "Included"}',
        'RAYYAN-INCLUSION: {"A"=>"Maybe"}',
        'RAYYAN-INCLUSION: {"A"=>"Maybe", "B"=>"Excluded"}',
        "RAYYAN-LABELS: to do",
    )
    review = load_review(write(text), **options)
    assert review.labels.tolist() == expected
    assert any("Maybe: 2" in note for note in review.notes)
    assert any(f"disagree: {1 if 'maybe' in options else 2}" in note for note in review.notes)


@pytest.mark.parametrize("note", ['{"A"=>"Perhaps"}', '{"A"=>"Inclu'])
def test_a_rayyan_decision_that_is_not_understood(write, note):
    with pytest.raises(ScreensimError, match=r"record 2 .*not understood"):
        load_review(write(ris("", f"RAYYAN-INCLUSION: {note}")))


def test_asreview_notes(write):
    text = ris("<p>ASReview_relevant</p>", "ASReview_irrelevant", "ASReview_not_seen", "")
    assert load_review(write(text)).labels.tolist() == [1, 0, -1, -1]


def test_abstrackr_writes_minus_one_for_excluded_and_zero_for_maybe(write):
    text = "(internal) id,title,consensus,labeled_at,A,labeled_at\n"
    text += "1,A,o,,-1,x\n2,B,o,,0,x\n3,C,-1,x,1,x\n"
    assert load_review(write(text)).labels.tolist() == [0, 1, 0]


@pytest.fixture
def lists(write):
    def titled(name, letters, notes=""):
        return write("Title,Notes\n" + "".join(f'"{LONG}{c}",{notes}\n' for c in letters), name)

    return {
        "all": titled("all.csv", "abcde"),
        "included": write(f"TY  - JOUR\nTI  - {LONG.upper()}B.\nER  - \n", "included.ris"),
        "irrelevant": titled("irrelevant.csv", "ac"),
        "full text": titled("excluded.csv", "d", "Exclusion reason: Wrong design"),
    }


def test_labels_from_files(lists):
    def read(source=None, **options):
        files = {key: lists.get(value, value) for key, value in options.items()}
        return load_review(lists.get(source), **files).labels.tolist()

    assert read("all", included="included") == [0, 1, 0, 0, 0]
    assert read("all", included="included", excluded="irrelevant") == [0, 1, 0, -1, -1]
    assert read("included", excluded="irrelevant") == [1, 0, 0]
    assert read("irrelevant", included="included") == [0, 0, 1]
    covidence = {
        "included": "included",
        "excluded": "irrelevant",
        "excluded_full_text": "full text",
    }
    assert read(**covidence) == [1, 0, 0, 0]
    assert read(**covidence, stage="abstract") == [1, 0, 0, 1]
    assert read("included", excluded="all") == [1, 0, 0, 0, 0, 0]
    assert read("included", excluded="all", duplicates="merge") == [1, 0, 0, 0, 0]
    with pytest.raises(ScreensimError, match="not the list of included"):
        read("all", excluded="irrelevant")
    with pytest.raises(ScreensimError, match="passed abstract screening"):
        read(included="included", excluded="full text", stage="abstract")
    with pytest.raises(ScreensimError, match="Set review"):
        load_review("demo:synthetic_low_1", included=lists["included"])


def test_duplicates_are_counted_and_merged_on_request():
    words = "one two three four five six seven eight nine ten eleven twelve"
    rows = [
        [LONG + "a", "", "", 0],
        ["Editorial", "", "", 0],
        [LONG.upper() + "A.", words, "", 1],
        ["Editorial", "", "", 0],
        [LONG + "a", "Another study altogether", "", 0],
        [LONG + "a", f"Background: {words}", "", ""],
        ["One talk", "", "10.1000/meeting", 0],
        ["Another talk", "", "10.1000/meeting", 0],
        ["One talk", "", "https://doi.org/10.1000/MEETING", 0],
    ]
    frame = pd.DataFrame(rows, columns=["title", "abstract", "doi", "label"])
    kept, merged = load_review(frame), load_review(frame, duplicates="merge")
    assert (len(kept), kept.n_duplicates, merged.n_duplicates) == (9, 3, 3)
    assert any("conflicting labels: 1" in note for note in kept.notes)
    assert merged.labels.tolist() == [1, 0, 0, 0, 0, 0]
    assert merged.abstracts[0] == f"Background: {words}"
    assert merged.table["title"].tolist() == merged.titles
    assert merged.records_at([7, 2, 0]) == [5, 0]
    assert load_review(frame, duplicates="merge", disagreement="exclude").labels[0] == 0
