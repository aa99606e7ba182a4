"""Labels given by which file a record is in, as Covidence, EndNote and EPPI-Reviewer export."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from screensim.arrays import Flags, Ints
from screensim.errors import ScreensimError
from screensim.simulator.reading.columns import columns_named
from screensim.simulator.reading.duplicates import TELLING_TITLE, first_copies, title_keys
from screensim.simulator.reading.join import join_reviews
from screensim.simulator.reading.options import POLICIES, ReadOptions
from screensim.simulator.review import Review

LISTS = ("included", "excluded", "excluded_full_text")


def label_by_files(
    base: Review | None, parts: dict[str, list[Review]], options: ReadOptions
) -> Review:
    """`base` labelled by the `parts` of each list, with their other records after it.

    Without `options.included`, `base` is that list.
    """
    if not options.included and not (base and options.excluded):
        raise ScreensimError("Name the file of included records, in review or read.included.")
    if not base and not (options.excluded or options.excluded_full_text):
        raise ScreensimError("Name the excluded records in read.excluded, or all in review.")
    if options.stage == "abstract":
        for part in parts["excluded"]:
            _refuse_full_text_list(part)
        if not options.excluded_full_text:
            raise ScreensimError(
                "read.stage=abstract needs read.excluded_full_text, the records that passed that"
                " stage and no other. If the lists are of the abstract stage, leave it out."
            )
    lists = []
    if base and not options.included:
        lists.append(replace(base, labels=np.ones(len(base), np.int8)))
    for key, label in zip(LISTS, (1, 0, int(options.stage == "abstract")), strict=True):
        lists += [replace(part, labels=np.full(len(part), label, np.int8)) for part in parts[key]]

    whole = join_reviews([base, *lists] if base and options.included else lists)
    names = ", ".join(Path(part.source).name for part in lists)
    whole = replace(whole, label_source=f"files, {options.stage} stage: {names}")
    if base and options.included:
        return _match(whole, len(base), options)
    if base and np.mean(first_copies(whole)[len(base) :] < len(base)) > 0.5:
        raise ScreensimError(
            f"{base.source}: it holds most of the excluded records, so it is not the list of"
            " included ones. Name that list in read.included."
        )
    return whole


def _match(whole: Review, n_base: int, options: ReadOptions) -> Review:
    """Move the labels of the listed records onto their copies among the first `n_base`."""
    record = _same_records(whole, n_base)
    added: Flags = record >= n_base
    relevant, irrelevant = (np.isin(record, record[whole.labels == label]) for label in (1, 0))
    unlisted, meaning = (-1, "unscreened") if options.excluded else (0, "irrelevant")
    labels = np.select(
        [relevant & irrelevant, relevant, irrelevant],
        [POLICIES[options.disagreement], 1, 0],
        unlisted,
    )
    labels[added] = whole.labels[added]
    name = Path(whole.source).name
    notes = [
        f"Listed records found in {name}: {len(whole) - n_base - added.sum():,}."
        f" Not found, and added: {added.sum():,}.",
        f"Records of {name} in no list, read as {meaning}: {(~relevant & ~irrelevant).sum():,}.",
    ]
    if n_conflicts := (relevant & irrelevant)[:n_base].sum():
        notes.append(
            f"Records listed as both included and excluded: {n_conflicts:,}, read by"
            f" read.disagreement={options.disagreement}."
        )
    rows = np.flatnonzero(added | (np.arange(len(whole)) < n_base))
    return replace(
        whole,
        titles=[whole.titles[row] for row in rows],
        abstracts=[whole.abstracts[row] for row in rows],
        labels=labels[rows].astype(np.int8),
        table=whole.table.iloc[rows].reset_index(drop=True),
        notes=(*whole.notes, *notes),
    )


def _same_records(whole: Review, n_base: int) -> Ints:
    """Listed records are expected in the base, so a title that is unique there is enough."""
    record, titles = first_copies(whole), title_keys(whole)
    by_title: dict[str, set[int]] = {}
    for row in range(n_base):
        by_title.setdefault(titles[row], set()).add(record[row])
    for row in np.flatnonzero(record >= n_base).tolist():
        matches = by_title.get(titles[row], set())
        unopposed = len(titles[row]) >= TELLING_TITLE or (titles[row] and not whole.abstracts[row])
        if len(matches) == 1 and unopposed:
            record[row] = min(matches)
    return record


def _refuse_full_text_list(part: Review) -> None:
    for column in columns_named(part.table, ("notes", "n1")):
        if part.table[column].str.contains("Exclusion reason:").any():
            raise ScreensimError(
                f"{part.source}: these records have Covidence's exclusion reasons, so they passed"
                " abstract screening. Name the file in read.excluded_full_text."
            )
