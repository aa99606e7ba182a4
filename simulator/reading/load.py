"""Reading one review, from wherever it is."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from screensim.errors import ScreensimError
from screensim.simulator.reading.columns import has_column
from screensim.simulator.reading.downloads import cohen_file, synergy_folder
from screensim.simulator.reading.duplicates import handle_duplicates
from screensim.simulator.reading.formats import read_tables
from screensim.simulator.reading.grid import table_from_frame
from screensim.simulator.reading.join import join_reviews
from screensim.simulator.reading.lists import LISTS, label_by_files
from screensim.simulator.reading.messages import naming
from screensim.simulator.reading.options import ReadOptions, listed
from screensim.simulator.reading.order import with_order
from screensim.simulator.reading.records import review_from_table
from screensim.simulator.reading.sources import (
    Spec,
    check_one_list,
    find_reviews,
    is_synergy_folder,
    passed_over,
    review_name,
    split_source,
)
from screensim.simulator.review import Review


@dataclass(frozen=True)
class _Part:
    """A file, or one sheet of it."""

    source: str
    table: pd.DataFrame
    notes: list[str]
    path: Path | None = None
    sheet: str = ""
    shown: str = ""  # How messages name it, if not by its source.

    def is_in(self, path: Path | None) -> bool:
        return bool(self.path and path and path.exists() and self.path.samefile(path))

    def repeats(self, other: "_Part") -> bool:
        return self.is_in(other.path) and self.sheet == other.sheet


def load_review(
    source: Spec | Iterable[Spec] | pd.DataFrame | None = None, **options: Any
) -> Review:
    """Read a file, an ASReview project, a folder, a DataFrame, or a review such as `cohen:ADHD`.

    The options are the fields of `ReadOptions`. With `included` and `excluded`, which label
    records by the file that they are in, `source` may be left out. With `join=True`, a list, a
    glob or a folder is read as one review.
    """
    settings = ReadOptions.from_keywords(options)
    sources: list[str] = []
    parts: list[_Part] = []
    if isinstance(source, pd.DataFrame):
        with naming("DataFrame"):
            settings.refuse_sheet()
            parts = [_Part("DataFrame", table_from_frame(source), [])]
    elif source is not None:
        sources = _sources(source, settings)
        collection, name = split_source(sources[0])
        if collection == "demo" and settings == ReadOptions():
            from screensim.simulator.reading.synthetic import demo_review

            return demo_review(name)
        parts = _parts(sources, settings)
    if source is None or settings.labels_by_file:
        review = _labelled_by_lists(parts, settings)
    else:
        review = _joined(parts, settings, parts)
    if len(sources) > 1:
        review = replace(review, name=review_name(sources), source=" + ".join(listed(source)))
    if settings.join and sources and (others := passed_over(source)):  # type: ignore[arg-type]
        note = f"Not read, as their endings are not known: {', '.join(others)}."
        review = replace(review, notes=(*review.notes, note))
    if listed(settings.relevant) and not review.n_relevant:
        raise ScreensimError(
            f"{review.origin}: no record has a value of read.relevant in {review.label_source}."
        )
    return with_order(handle_duplicates(review, settings))


def _sources(spec: Spec | Iterable[Spec], options: ReadOptions) -> list[str]:
    sources = find_reviews(spec)
    if not sources:
        raise ScreensimError("No review was named: give a file, a folder, or demo.")
    if options.labels_by_file and (collection := split_source(sources[0])[0]):
        raise ScreensimError(
            f"read.included and read.excluded do not apply to {collection}. Set review to your"
            " file of all records, or of the included ones."
        )
    check_one_list(sources, options)
    if len(sources) > 1 and not options.join:
        raise ScreensimError(
            f"{spec} holds {len(sources)} reviews. Name one, such as {sources[0]}, or set"
            " read.join=true if they are parts of one."
        )
    return sources


def _parts(sources: list[str], options: ReadOptions) -> list[_Part]:
    parts = []
    for source in sources:
        collection, name = split_source(source)
        notes: list[str] = []
        if collection == "demo":
            from screensim.simulator.reading.synthetic import demo_review

            options.refuse_sheet()
            parts.append(_Part(source, table_from_frame(demo_review(name).table), notes))
            continue
        if collection:
            path = cohen_file(name) if collection == "cohen" else synergy_folder() / name
        else:
            path = Path(source)
        with naming(source):
            tables = read_tables(path, options, notes)
        for sheet, table in tables.items():
            shown = f"{source}, sheet {sheet!r}" if len(tables) > 1 else ""
            parts.append(_Part(source, table, notes, path, sheet, shown))
    return parts


def _joined(parts: list[_Part], options: ReadOptions, among: list[_Part]) -> Review:
    reviews = [_review(part, options, among) for part in parts]
    sources = list(dict.fromkeys(part.source for part in parts))
    review = replace(
        join_reviews(reviews), source=review_name(sources) if sources[1:] else sources[0]
    )
    if len(parts) == 1:
        return review
    sizes = ", ".join(f"{Path(one.source).name} ({len(one):,})" for one in reviews)
    return replace(review, notes=(f"Joined: {sizes}.", *review.notes))


def _review(part: _Part, options: ReadOptions, among: list[_Part]) -> Review:
    # Databases name their columns differently, so a name need fit only one of the parts.
    for key in ("title", "abstract"):
        name = getattr(options, key)
        if name and not has_column(part.table, name):
            fits_another = any(has_column(other.table, name) for other in among)
            options = replace(options, **{key: None if fits_another else name})  # type: ignore[arg-type]
    name = review_name(part.source) if part.source != "DataFrame" else "dataframe"
    with naming(shown := part.shown or part.source):
        review = review_from_table(part.table, name, shown, options, list(part.notes))
    return replace(
        review,
        synthetic=split_source(part.source)[0] == "demo",
        abstracts_restricted=bool(part.path and is_synergy_folder(part.path)),
    )


def _labelled_by_lists(parts: list[_Part], options: ReadOptions) -> Review:
    if options.sheet is not None and not parts:
        raise ScreensimError("read.sheet is review's. For a list, set read.included_sheet.")
    unlabelled = replace(options, label="none")
    sheets = {"included": options.included_sheet, "excluded": options.excluded_sheet}
    lists: dict[str, list[_Part]] = {key: [] for key in LISTS}
    for key in LISTS:
        for source in find_reviews(getattr(options, key) or []):
            is_review = any(part.is_in(Path(source)) for part in parts)
            sheet = sheets.get(key) or (options.sheet if is_review else None)
            lists[key] += _parts([source], replace(unlabelled, sheet=sheet))
    everything = [part for some in (parts, *lists.values()) for part in some]
    # A glob or a workbook of searches may take in the lists too.
    own = [part for part in parts if not any(map(part.repeats, everything[len(parts) :]))]
    if parts and not own and not (options.included and options.excluded):
        raise ScreensimError(
            f"{parts[0].source}: the list is the review itself, so every record would get one"
            " label. Name another file, or its sheet in read.included_sheet or read.excluded_sheet."
        )
    base = _joined(own, unlabelled, everything) if own else None
    reviews = {
        key: [_review(part, unlabelled, everything) for part in some] for key, some in lists.items()
    }
    return label_by_files(base, reviews, options)
