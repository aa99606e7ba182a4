import pytest

from screensim.errors import ScreensimError
from screensim.simulator.reading.load import load_review

BIBTEX = r"""Scopus
EXPORT DATE: 1 May 2024

@comment{made by hand}
@ARTICLE{Li2020,
  Title = {M{\"u}ller's {DNA} in \textit{E. coli}, caf\'{e}s \& \v{S}koda},
  abstract = "Up 5% for $3,
     or 7\% of $\alpha$ \href{a}{b} \frac{1}{2} \sqrt{x}.",
  note = {Cited by: 1},
  note = {RAYYAN-INCLUSION: {"A"=>"Included"}},
  year = 2020
}
@book{Li2020, title = {Second}, note = {RAYYAN-INCLUSION: {"A"=>"Excluded"}}}
"""
STYLE = '<style face="normal" size="100%">{}</style>'.format
XML = (
    '<?xml version="1.0" encoding="UTF-8" ?><xml><records><record><titles>'
    f"<title>{STYLE('Müller on ')}{STYLE('E. coli')}</title>"
    f"<secondary-title>{STYLE('Lancet')}</secondary-title></titles>"
    f"<abstract>{STYLE('A &amp; B')}</abstract><label>{STYLE('shelf 3')}</label>"
    f"<electronic-resource-num>{STYLE('10.1000/a')}</electronic-resource-num></record>"
    "<record><titles><title>Second</title></titles></record></records></xml>"
)


def test_bibtex_keeps_every_entry_and_all_of_its_text(write):
    review = load_review(write(BIBTEX, "a.bib"))
    assert review.titles == ["Müller's DNA in E. coli, cafés & Škoda", "Second"]
    assert review.abstracts[0].startswith("Up 5% for $3, or 7% of $α$ ")
    assert review.labels.tolist() == [1, 0]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_endnote_xml(write, encoding):
    text = XML.replace("UTF-8", encoding.removesuffix("-sig"))
    review = load_review(write(text, "a.xml", encoding))
    assert (review.titles, review.abstracts) == (["Müller on E. coli", "Second"], ["A & B", ""])
    assert review.table["doi"].tolist() == ["10.1000/a", ""]


def test_xml_entities_are_not_expanded(write):
    with pytest.raises(ScreensimError):
        load_review(write(XML.replace("<xml>", '<!DOCTYPE xml [<!ENTITY a "b">]><xml>'), "a.xml"))
