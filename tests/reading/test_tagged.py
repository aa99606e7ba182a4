import pytest

from screensim.simulator.reading.load import load_review

RECORDS = {
    "RIS": "TY  - JOUR\nTI  - {}\nAB  - One\nTYPE two.\nKW  - cancer\nER\nER  - \n\n",
    "RIS, old tags": "TY  - JOUR\r\nT1  - {}\r\nAB  - \r\nN2  - One TYPE two.\r\nER  -\r\n",
    "RIS, abstract in parts": "TY  - JOUR\nAB  - One\nAB  - TYPE two.\nTI  - {}\nER  - \n",
    "RIS, files joined": "\ufeffTY  - JOUR\nTI  - {}\nAB  - One TYPE two.\nER  - ",
    "RIS, numbered by Ovid": "<1>\nTY  - JOUR\nT1  - {}\nN2  - One TYPE two.\nER  - \nLink: x\n",
    "RIS, a book": "TY  - BOOK\nBT  - {}\nT2  - Series\nAB  - One TYPE two.\nER  - \n",
    "RIS, single spaces": "TY - JOUR\nTI - {}\nAB - One TYPE two.\nER -\n",
    "MEDLINE": "\nPMID- 1\nOWN - NLM\nTI  - {}\nAB  - One\n      TYPE two.\nSO  - Lancet\n",
    "Ovid": "<1>\nUI  - 1\nTI  - {}\nAB  - One\n  TYPE two.\n\n",
    "Web of Science": "FN Clarivate\nVR 1.0\nPT J\nAU Li\nTI {}\nAB One\n   TYPE two.\nER\n\nEF\n",
    "RefWorks": "RT Journal Article\nT1 {}\nAB One TYPE two.\n\n",
    "EndNote": "%0 Journal Article\n%T {}\n%X One\nTYPE two.\n\n",
}


@pytest.mark.parametrize("kind", RECORDS)
def test_each_tagged_format_whatever_the_ending(write, kind):
    review = load_review(write("".join(map(RECORDS[kind].format, "AÉC")), "export.txt"))
    assert review.titles == ["A", "É", "C"]
    assert review.abstracts == ["One TYPE two."] * 3
    assert review.n_unscreened == 3


def test_a_line_of_an_abstract_that_resembles_a_tag_stays(write):
    path = write("TY  - JOUR\nTI  - A\nAB  - Groups:\nCT - scanned\nER - positive\nER  - \n")
    assert load_review(path).abstracts == ["Groups: CT - scanned ER - positive"]


def test_other_fields_are_columns_and_can_hold_labels(write):
    path = write("TY  - JOUR\nTI  - A\nAU  - Li\nAU  - Wu\nAD  - Far\n away\nC1  - yes\nER  - \n")
    review = load_review(path, label="C1")
    assert review.table.loc[0, ["AU", "AD"]].tolist() == ["Li; Wu", "Far away"]
    assert review.labels.tolist() == [1]


def test_a_tag_that_a_word_processor_has_touched(write):
    review = load_review(write("TY  - JOUR\nTI\xa0\xa0-\xa0A\nAB  – B\nER  - \n"))
    assert (review.titles, review.abstracts) == (["A"], ["B"])
