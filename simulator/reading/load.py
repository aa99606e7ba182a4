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

    def repeats(self, other: _Part) -> bool:
        return self.is_in(other.path) and self.sheet == other.sheet


def load_review(
    source: Spec | Iterable[Spec] | pd.DataFrame | None = None, **options: Any
) -> Review:
    """Read a review. The options are also every command's `read.*` keys.

    An option that cannot apply, such as `sheet` on a CSV file, is an error.

    Parameters
    ----------
    source : path, list of paths or DataFrame, optional
        A file, an ASReview project, a folder, or a review such as "cohen:ADHD". It may be left out
        if `included` and `excluded` hold every record.
    title, abstract : str, optional
        A column or RIS tag. By default they are found by name.
    label : str or list of str, optional
        A column, or several screeners' columns. "none" reads no labels. By default it is
        `asreview_label`, or else `label_included`, `included`, `label`, `decision` or the like,
        Parsifal's `status`, or metagear's `INCLUDE_A` with `INCLUDE_B`. Without one, the notes of
        ASReview or Rayyan are read, whichever were added last, or Abstrackr's consensus.
    relevant, irrelevant : list, optional
        The label's values, in any case. A list is whole: with `relevant=["No"]`, "Yes" is not
        relevant too.
    skip : list, optional
        The values of rows that are no records, such as duplicates.
    others : {"irrelevant", "unscreened"}, optional
        What blanks and all other values mean. Without `relevant`, the usual words keep their
        meaning. By default an unknown value is an error.
    stage : {"final", "abstract"}, default="final"
        Which stage's labels to take. A record that was excluded on its abstract and has no final
        label is irrelevant.
    disagreement : {"include", "exclude", "unscreened"}, default="include"
        Settles a conflict between screeners, duplicates or lists.
    maybe : {"include", "exclude", "unscreened"}, default="include"
        What a screener's Maybe counts as. "unscreened" is no vote.
    duplicates : {"keep", "merge"}, default="keep"
        "merge" keeps the first row with the longest abstract, under the number of the first copy.
        `review.rows` then gives each record's row in the file.
    join : bool, default=False
        Read all the files and their sheets as one review, in any mix of formats. It takes the first
        words that the files' names share, or else their folder's name. Hidden sheets, those without
        a title column, and any that is named as a list are not joined.
    included, excluded, excluded_full_text : path, glob or list, optional
        Files that label the records that they list. The last holds those that passed abstract
        screening. With `included`, a listed record is matched to `source` as a duplicate is, or by
        a title that is unique there, and is added at the end if it is not found.
    sheet : str or list of str, optional
        The sheet of `source`, or with `join` its sheets. By default it is the one with records.
    included_sheet, excluded_sheet : str, optional
        The sheet of each list.
    encoding : str, optional
        Needed only for others than UTF-8, UTF-16 and the Windows code pages of Western Europe,
        Cyrillic, Greek, Arabic, simplified Chinese, Japanese and Korean.

    Returns
    -------
    Review
        The records in the file's order, their texts trimmed and their accents composed (NFC).

    Notes
    -----
    The header is found by its column names, below any title or search query. Blank rows, a
    repeated header, and totals or remarks below the table are no records. Any other row is one,
    even without text. A cell that holds only NA is empty. Errors give the row as a spreadsheet
    shows it.

    Case, accents, punctuation, markup and a closing copyright line aside, two records are copies
    if they have the same DOI and similar titles or abstracts (over 80% of their words shared);
    or the same title and similar abstracts; or the same title and no two abstracts to compare,
    unless their DOIs differ or the title has under 25 letters.

    A file is measured in a stream first, and refused if it has over 1,000,000 records, 2 GiB
    decompressed, 100,000,000 cells or lines, 5,000,000 rows of CSV, 16 MiB in a line or 100,000
    lines in a tagged record. An archive's members are never written to the paths that it names.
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
