import re
import shlex

import pandas as pd
import pytest

from screensim.errors import ScreensimError, UnsuitableReview
from screensim.simulator.cli.inspect import _split_words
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
     "relevant/Irrelevant", "I/E", "Accepted/Rejected", "In/Ex"],
)  # fmt: skip
def test_labels_as_people_write_them(pair):
    assert labels(included=[*pair.split("/"), "", "NA", "not vetted"]) == [1, 0, -1, -1, -1]


@pytest.mark.parametrize("value", ["2", "perhaps", "0.5", "inf", "#REF!", "yes?"])
def test_a_value_that_is_not_understood_names_its_row(write, value):
    with pytest.raises(ScreensimError, match=r"review\.csv: row 5 has .* 'label'"):
        load_review(write(f'title,label\n"A\nB",1\n\nC,0\nD,{value}\n'))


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


def options_in(message):
    """The options that a message prints, as keywords, for each of its suggestions."""
    typed = re.findall(r"give ((?:'read\.[^']*'|read\.[\w=]+)(?: '[^']*'| read\.[\w=]+)*)", message)
    return [_split_words(shlex.split(words))[1] for words in typed]


@pytest.mark.parametrize(
    ("column", "cells", "expected"),
    [
        ("Exclude (Yes/No)", ["No", "Yes", "Yes"], [1, 0, 0]),
        ("excluded", ["", "1", "1"], [1, 0, 0]),
        ("Not relevant?", ["0", "1", "1"], [1, 0, 0]),
        ("Include (0 = yes, 1 = no)", ["0", "1", "1"], [1, 0, 0]),
        ("Incl(0)/Excl(1)", ["0", "1", "1"], [1, 0, 0]),
        ("Selection", ["Selected", "", ""], [1, 0, 0]),
        ("Selection", ["Kept, gladly", "EC1", "EC1", "ec2", "EC2"], [1, 0, 0, 0, 0]),
        ("Selection", ["Selected", "A", "B", "C", "D", "selected"], [1, 0, 0, 0, 0, 1]),
        ("response", ["1", "2", "2"], [1, 0, 0]),
    ],
)
def test_an_error_lists_the_values_and_prints_options_that_read_them(column, cells, expected):
    with pytest.raises(ScreensimError, match=r"Its values are .*\(\d\)") as error:
        labels({"label": column}, **{column: cells})
    (options,) = options_in(str(error.value))
    assert labels(options, **{column: cells}) == expected


def test_minus_one_gets_the_options_for_both_of_its_meanings():
    for cells, readings in [([1, 0, -1], [[1, 0, -1], [1, 1, 0]]), ([1, -1], [[1, -1], [1, 0]])]:
        with pytest.raises(ScreensimError, match="two meanings") as error:
            labels(label=cells)
        assert [labels(one, label=cells) for one in options_in(str(error.value))] == readings
    assert labels(asreview_label=[1, 0, -1]) == [1, 0, -1]


def test_a_file_without_labels_names_the_likely_column():
    frame = pd.DataFrame({"title": list("abc"), "Open": ["yes", "no", "no"], "Ann B": list("IEE")})
    with pytest.raises(ScreensimError, match=r"'Ann B'. Its values are 'E' \(2\), 'I' \(1\)") as e:
        load_review(frame).require_finished("a replay", "stop")
    assert options_in(str(e.value)) == [{"label": "Ann B"}]


@pytest.mark.parametrize(
    "column",
    ["Incl(1)/Excl(0)", "Include (0=exclude, 1=include)", "Include (1 = yes, 0 = no)", "FT result"],
)
def test_a_name_that_explains_its_values(column):
    assert labels(**{column: [1, 0]}) == [1, 0]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"relevant": ["GOOD", 2], "irrelevant": ["bad", "No"], "skip": "copy"},
         [1, 1, 0, 0, 1, -1]),
        ({"relevant": "good", "others": "irrelevant"}, [1, 0, 0, 0, 0, 0, 0]),
        ({"relevant": ["good"], "irrelevant": ["no"], "others": "unscreened"},
         [1, -1, -1, 0, -1, -1, -1]),
        ({"others": "irrelevant", "maybe": "unscreened"}, [0, 0, 0, 0, -1, 0, 0]),
    ],
)  # fmt: skip
def test_values_are_mapped(options, expected):
    assert labels(options, label=["Good ", "2.0", "bad", "no", "Maybe", "", "copy"]) == expected


def test_a_list_is_whole_so_that_no_usual_word_joins_it():
    with pytest.raises(ScreensimError, match="has 'Yes'"):
        labels({"relevant": ["No"]}, label=["No", "Yes"])


def test_several_screeners():
    votes = {"Vote (A)": ["y", "y", "n", "", "maybe"], "Vote (B)": ["y", "n", "n", "n", "n"]}
    assert labels({"label": list(votes)}, **votes) == [1, 1, 0, 0, 1]
    assert labels({"label": list(votes), "disagreement": "unscreened"}, **votes)[1::3] == [-1, -1]
    assert labels(INCLUDE_A=["YES", "NO", "not vetted"], INCLUDE_B=["NO"] * 3) == [1, 0, 0]
    with pytest.raises(ScreensimError, match="no column is called"):
        labels({"label": "Vote (C)"}, **{"Vote (A)": ["y"]})


def test_parsifal():
    status = ["Accepted", "Duplicated", "Rejected", "Unclassified"]
    assert labels(bibtex_key=[""] * 4, status=status) == [1, 0, -1]
    assert labels(status=["Accepted", "In press"]) == [-1, -1]


@pytest.mark.parametrize(
    ("first", "last"),
    [
        ("included_after_abstract", "included"),
        ("screened_decision", "final_decision"),
        ("Screening decision", "Included at full text"),
        ("T/A decision", "label"),
    ],
)
def test_the_stages_under_other_names(first, last):
    columns = {first: [1, 1, 0], last: [1, 0, None]}
    assert (labels(**columns), labels({"stage": "abstract"}, **columns)) == ([1, 0, 0], [1, 1, 0])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"stage": "abstract"}, "abstract stage"),
        ({"relevant": "typo", "others": "irrelevant"}, "no record has a value of read.relevant"),
        ({"relevant": [1], "irrelevant": ["1"]}, "in two of"),
        ({"label": "none", "others": "irrelevant"}, "no values"),
        ({"label": "label", "included": "a.ris"}, "not from both"),
        ({"included_sheet": "Kept"}, "needs its workbook"),
        ({"sheet": "All"}, "no workbook"),
    ],
)
def test_no_option_is_ignored(options, cause):
    with pytest.raises(ScreensimError, match=cause):
        labels(options, label=[1, 0])


def test_only_a_record_that_no_screener_kept_needs_no_final_label():
    stage = {"Abstract decision A": [1, 0, 0], "Abstract decision B": [1, 1, 0]}
    assert labels({"relevant": "good"}, included=["good", "", ""], **stage) == [1, -1, 0]


def test_options_apply_to_the_demo_reviews_too():
    review = load_review("demo:synthetic_high_3", label="none")
    assert (review.n_unscreened, review.synthetic, review.name) == (350, True, "synthetic_high_3")


def test_the_later_tools_decisions_stand(write):
    rayyan = 'RAYYAN-INCLUSION: {"A"=>"Excluded"}'
    assert load_review(write(ris(f"ASReview_relevant | {rayyan}"))).labels.tolist() == [0]
    for notes in (f"ASReview_relevant\nN1  - {rayyan}", f"{rayyan}\nN1  - ASReview_relevant"):
        assert load_review(write(ris(notes))).labels.tolist() == [1]
    assert labels(label_included=[0, 1], asreview_label=[1, None]) == [1, -1]


def test_abstrackr_means_the_same_when_named_or_finished(write):
    text = "(internal) id,title,consensus,A,labeled_at\n1,A,0,0,x\n2,B,-1,-1,x\n"
    path = write(text + "citations that are not yet labeled by anyone")
    for label in (None, "consensus", "A"):
        assert load_review(path, label=label).labels.tolist() == [1, 0]
    assert load_review(write(text.upper())).labels.tolist() == [1, 0]


def test_markup_or_a_copyright_line_hides_no_copy():
    text = "We counted wrens along four canals."
    rows = [[LONG, text], [f"<i>{LONG}</i>", text], [LONG, f"{text} © 2020 A Press. No copying."]]
    assert (
        len(load_review(pd.DataFrame(rows, columns=["title", "abstract"]), duplicates="merge")) == 1
    )
