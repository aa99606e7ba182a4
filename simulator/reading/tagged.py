"""RIS and its relatives, which have a tagged line for each field.

rispy collects the fields. It passes over a record whose first or last line is missing, so the
records' edges are checked here, which also lets it read the formats that mark them otherwise.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import pandas as pd

from screensim.errors import ScreensimError
from screensim.simulator.reading import limits
from screensim.simulator.reading.columns import SAME_AS_ABSTRACT, SAME_AS_TITLE
from screensim.simulator.reading.grid import table_from_records
from screensim.simulator.reading.text import TextFile

OPEN, CLOSE = "\0open", "\0close"
TEXT_TAGS = {key.upper() for key in SAME_AS_TITLE + SAME_AS_ABSTRACT} | {"%T", "%X"}
ONE_A_LINE = {"KW", "%K", "AU", "AF", "UR", "L1"}  # In these a further line is a further value.


@dataclass(frozen=True)
class Dialect:
    start: re.Pattern[str]
    tag: re.Pattern[str]
    end: re.Pattern[str] | None = None
    names: dict[str, str] = field(default_factory=dict)


RIS_TAG = re.compile(r"([A-Z][A-Z0-9])[ \xa0]{2}[-–]")  # Also as a word processor leaves it.
PLAIN_TAG = re.compile(r"([A-Z][A-Z0-9])(?:\s|$)")
RIS = Dialect(re.compile(r"TY  -"), RIS_TAG, re.compile(r"ER {1,2}-\s*(?=$|TY  -|\ufeff)|ER  -"))
LOOSE_RIS = Dialect(  # As it is left by a text editor or a web page.
    re.compile(r"TY\s*- "), re.compile(r"([A-Z][A-Z0-9])\s*-(?:\s|$)"), re.compile(r"ER\s*-\s*$")
)
MEDLINE = Dialect(re.compile(r"PMID- "), re.compile(r"(?=.{4}-)([A-Z][A-Z0-9]+) *-(?: |$)"))
OVID = Dialect(re.compile(r"<\d+[. ]*>\s*$"), RIS_TAG)
WEB_OF_SCIENCE = Dialect(re.compile(r"PT [A-Z]\s*$"), PLAIN_TAG, re.compile(r"ER\s*$"))
REFWORKS = Dialect(re.compile(r"RT [A-Z][a-z]+[\w ,/]*\s*$"), PLAIN_TAG)
ENDNOTE = Dialect(
    re.compile(r"%0 "),
    re.compile(r"(%\S)(?: |$)"),
    names={"%T": "title", "%X": "abstract", "%Z": "notes", "%R": "doi", "%A": "authors"},
)
DIALECTS = (RIS, LOOSE_RIS, MEDLINE, OVID, WEB_OF_SCIENCE, REFWORKS, ENDNOTE)


def find_dialect(head: list[str]) -> tuple[Dialect | None, int]:
    """The format whose record starts first, with another tagged line just after, and where."""
    for i, line in enumerate(head):
        for dialect in DIALECTS:
            if dialect.start.match(line) and any(map(dialect.tag.match, head[i + 1 : i + 3])):
                is_ris = any(map(RIS.start.match, head[i + 1 : i + 3]))  # Ovid numbers RIS too.
                return (RIS if is_ris else dialect), i
    return None, 0


def read_tagged(file: TextFile, dialect: Dialect) -> pd.DataFrame:
    import rispy

    class Parser(rispy.RisParser):
        START_TAG, END_TAG = OPEN, CLOSE

        def parse_line(self, line: str) -> tuple[str | None, str]:
            if match := dialect.tag.match(line):
                return match[1], line[match.end() :].strip()
            return (line, "") if line in (OPEN, CLOSE) else (None, "\n" + line.strip())

    if file.n_lines > 2 * limits.MAX_RECORDS:  # Count first, keeping nothing.
        for n_records, _ in enumerate(_split_records(file, dialect), 1):
            limits.check_shape(n_records)
    tags = _EveryTag()
    parser = Parser(mapping=tags, list_tags=tags, delimiter_tags_mapping={})
    records = [
        {
            dialect.names.get(tag, tag): _join(tag, values)
            for tag, values in record.items()
            if tag not in (OPEN, None)
        }
        for lines in _split_records(file, dialect)
        for record in parser.parse_lines(iter([OPEN, *lines, CLOSE]))
    ]
    if dialect is MEDLINE and "SO" in records[0] and not records[-1].keys() & {"SO", "BTI"}:
        raise ScreensimError(f"it was cut short: record {len(records)} has no closing SO line.")
    return table_from_records(records)


class _EveryTag(dict):
    """Tells rispy to keep each tag under its own name, with all of its values."""

    def __missing__(self, tag: str) -> str:
        return tag

    def __contains__(self, tag: object) -> bool:
        return True


def _split_records(file: TextFile, dialect: Dialect) -> Iterator[list[str]]:
    record: list[str] = []
    for number, line in enumerate(file.lines(), 1):
        if dialect.end and line.startswith("ER") and (end := dialect.end.match(line)):
            if record:
                yield record
            # Joining two files can put the next record's first line here.
            record, line = [], line[end.end() :].lstrip("\ufeff")
        if dialect.start.match(line):
            if record and dialect.end:
                raise ScreensimError(f"the record before line {number} has no closing ER line.")
            if record:
                yield record
            record = [line]
        elif record:
            record.append(line)
            if len(record) > limits.MAX_RECORD_LINES:
                raise ScreensimError(f"a record is over the limit of {len(record) - 1:,} lines.")
        elif (tag := dialect.tag.match(line)) and tag[1] in TEXT_TAGS:
            raise ScreensimError(f"line {number} belongs to a record whose first line is missing.")
    if record and dialect.end:
        raise ScreensimError("it was cut short: the last record has no closing ER line.")
    if record:
        yield record


def _join(tag: str, values: list[str]) -> str:
    if len(values) == 1:
        return values[0]
    parts = [value for value in values if value.strip()]
    if tag in ONE_A_LINE:
        return "; ".join(map(str.strip, parts))
    if tag in TEXT_TAGS:
        return " ".join(map(str.strip, dict.fromkeys(parts) if len(parts) == 2 else parts))
    return "; ".join(parts).replace("; \n", " ").strip()
