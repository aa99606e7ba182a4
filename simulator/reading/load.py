"""Reading one review, from wherever it is."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from screensim.errors import ScreensimError
from screensim.simulator.reading.downloads import cohen_file, synergy_folder
from screensim.simulator.reading.duplicates import handle_duplicates
from screensim.simulator.reading.formats import read_table, table_from_frame
from screensim.simulator.reading.lists import label_by_files
from screensim.simulator.reading.messages import naming
from screensim.simulator.reading.options import ReadOptions
from screensim.simulator.reading.order import with_order
from screensim.simulator.reading.records import review_from_table
from screensim.simulator.reading.sources import (
    Spec,
    find_reviews,
    is_synergy_folder,
    review_name,
    split_source,
)
from screensim.simulator.review import Review


def load_review(source: Spec | pd.DataFrame | None = None, **options: Any) -> Review:
    """Read a file, a SYNERGY folder, a DataFrame, or one of `demo`, `cohen` or `synergy:NAME`.

    The options are the fields of `ReadOptions`. With `included` and `excluded`, which label
    records by the file that they are in, `source` may be left out.
    """
    settings = ReadOptions.from_keywords(options)
    if source is not None and not isinstance(source, pd.DataFrame):
        source = _only_source(source)
        collection, name = split_source(source)
        if collection and settings.labels_by_file:
            raise ScreensimError(
                f"read.included and read.excluded do not apply to {collection}. Set review to your"
                " file of all records, or of the included ones."
            )
        if collection == "demo":
            from screensim.simulator.reading.synthetic import demo_review

            return demo_review(name)
    if source is None or settings.labels_by_file:
        unlabelled = replace(settings, label="none")
        base = None if source is None else _read(source, unlabelled)
        review = label_by_files(base, settings, lambda path: _read(path, unlabelled))
    else:
        review = _read(source, settings)
    return with_order(handle_duplicates(review, settings))


def _only_source(spec: Spec) -> str:
    first, *others = find_reviews(spec)
    if others:
        raise ScreensimError(f"{spec} holds {len(others) + 1} reviews. Name one, such as {first}.")
    return first


def _read(source: str | pd.DataFrame, options: ReadOptions) -> Review:
    notes: list[str] = []
    if isinstance(source, pd.DataFrame):
        with naming("DataFrame"):
            table = table_from_frame(source)
            return review_from_table(table, "dataframe", "DataFrame", options, notes)
    collection, name = split_source(source)
    if collection:
        path = cohen_file(name) if collection == "cohen" else synergy_folder() / name
    else:
        path = Path(source)
    with naming(source):
        table = read_table(path, options, notes)
        review = review_from_table(table, review_name(source), source, options, notes)
    return replace(review, abstracts_restricted=is_synergy_folder(path))
