"""BibTeX, as databases, reference managers and Rayyan export it."""

import logging
import re
from functools import lru_cache

import bibtexparser
import pandas as pd
from bibtexparser.model import Entry, ParsingFailedBlock
from pylatexenc.latex2text import LatexNodes2Text

from screensim.errors import ScreensimError
from screensim.simulator.reading import limits
from screensim.simulator.reading.grid import table_from_records
from screensim.simulator.reading.text import TextFile

PROSE = ("title", "abstract", "author", "journal", "booktitle")
# Exports leave % and $ bare, and LaTeX would drop the rest of the text, so only commands are read.
COMMAND = re.compile(
    r"""\\(?:[`'^"~=.]|[bcdHkruv](?=[ {]))\s*(?:\{\\?\w\}|\\[ij]\b|\w)|\\[a-zA-Z]+|\\.|[{}]"""
)
ESCAPE = re.compile(r"\\([{}_&%#])")

for _library in ("bibtexparser", "pylatexenc"):  # What matters is raised as an error here.
    logging.getLogger(_library).setLevel(logging.CRITICAL)


def read_bibtex(file: TextFile) -> pd.DataFrame:
    limits.check_shape(sum(line.lstrip().startswith("@") for line in file.lines()))
    records = []
    for block in bibtexparser.parse_string("".join(file.lines()), parse_stack=[]).blocks:
        # Databases repeat keys and fields, which is no reason to lose a record.
        entry = block.ignore_error_block if isinstance(block, ParsingFailedBlock) else block
        if entry is None:
            raise ScreensimError(
                f"the BibTeX entry on line {(block.start_line or 0) + 1} is cut short, or its"
                " braces do not match."
            )
        if isinstance(entry, Entry):
            records.append(_record(entry))
    return table_from_records(records)


def _record(entry: Entry) -> dict[str, str]:
    values: dict[str, list[str]] = {"key": [entry.key]}
    for field in entry.fields:
        name, text = field.key.lower(), " ".join(field.value.split())
        if text[:1] + text[-1:] in ("{}", '""'):
            text = text[1:-1]
        if name in PROSE:
            text = COMMAND.sub(lambda found: _plain(found[0]), text)
        values.setdefault(name, []).append(text if name in PROSE else ESCAPE.sub(r"\1", text))
    return {name: "; ".join(dict.fromkeys(texts)) for name, texts in values.items()}


@lru_cache(maxsize=4096)
def _plain(command: str) -> str:
    try:
        return "" if command in "{}" else LatexNodes2Text().latex_to_text(command)
    except LookupError, TypeError, AttributeError:  # A command such as \href, without arguments.
        return ""
