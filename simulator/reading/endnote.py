"""EndNote's XML export, which Zotero and Mendeley also write."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

import pandas as pd
from defusedxml import ElementTree

from screensim.errors import ScreensimError
from screensim.simulator.reading import limits
from screensim.simulator.reading.grid import table_from_records
from screensim.simulator.reading.text import open_bytes

NAMES = {"electronic-resource-num": "doi", "label": "LB"}  # Label is free text, LB as in RIS.


def read_endnote(path: Path, encoding: str | None) -> pd.DataFrame:
    """A column for each field. The file is one long line, so it is not read by lines."""
    records = []
    with open_bytes(path) as stream:
        while stream.read(2**20):
            limits.check_size(stream.tell())
        stream.seek(0)
        parser = ElementTree.XMLParser(encoding=encoding)
        try:
            for _, element in ElementTree.iterparse(stream, parser=parser):
                if element.tag == "record":
                    records.append(_record(element))
                    limits.check_shape(len(records))
                    element.clear()
        except (ElementTree.ParseError, ValueError, LookupError, RecursionError) as error:
            raise ScreensimError(f"the XML is cut short or damaged ({error}).") from None
    return table_from_records(records)


def _record(record: Element) -> dict[str, str]:
    values: dict[str, list[str]] = {}
    for field in _fields(record):
        if text := "".join(field.itertext()).strip():
            values.setdefault(NAMES.get(field.tag, field.tag), []).append(text)
    return {name: "; ".join(texts) for name, texts in values.items()}


def _fields(parent: Element) -> Iterator[Element]:
    """The elements that hold text, which EndNote wraps in runs of one style."""
    for child in parent:
        if (child.text or "").strip() or all(inner.tag == "style" for inner in child):
            yield child
        else:
            yield from _fields(child)
