"""A table's labels, from its columns or from a screening tool's own notes."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import chain

import numpy as np
import pandas as pd

from screensim.arrays import Flags, Labels
from screensim.errors import ScreensimError, UnsuitableReview
from screensim.simulator.reading import columns, hints
from screensim.simulator.reading.options import ReadOptions, listed
from screensim.simulator.reading.stages import holds_labels, label_columns
from screensim.simulator.reading.vocabulary import (
    PLAIN,
    USUAL,
    asks_the_opposite,
    decide,
    meaning_of,
    word_of,
)
from screensim.simulator.reading.votes import ToolVotes, tool_votes
from screensim.simulator.review import NO_LABELS


def read_labels(table: pd.DataFrame, options: ReadOptions, notes: list[str]) -> tuple[Labels, str]:
    """The labels, and the column or convention that they came from ("" if there is none)."""
    if options.without_labels:
        return np.full(len(table), -1, np.int8), ""
    if named := [columns.find_column(table, name) for name in listed(options.label)]:
        if options.stage == "abstract" and columns.name_key(named[0]) in columns.FINAL_LABELS:
            raise ScreensimError(f"read.stage=abstract, but {named[0]!r} is of the final stage.")
        if votes := tool_votes(table, named, options.stage, notes):
            return _from_tool(votes, table, options, notes), votes.source
        return _parse(table, named, options, notes), ", ".join(named)

    if found := _from_usual_columns(table, options, notes):
        return found
    if votes := tool_votes(table, [], options.stage, notes):
        return _from_tool(votes, table, options, notes), votes.source
    if options.maps_values:
        raise ScreensimError(f"no labels found. {hints.suggestion(table)}")
    notes.append(f"{NO_LABELS} {hints.suggestion(table)}")
    return np.full(len(table), -1, np.int8), ""


def _from_usual_columns(
    table: pd.DataFrame, options: ReadOptions, notes: list[str]
) -> tuple[Labels, str] | None:
    own = columns.columns_named(table, columns.ASREVIEW_LABELS)
    final, plain, abstract = label_columns(table)
    if options.stage == "abstract" and abstract:
        return _agreed(table, abstract, options, notes), abstract[0]
    if own:  # Any other column came into ASReview with the records.
        notes += [_passed_over(own[0], other) for other in (final + plain)[:1]]
        return _parse(table, own[:1], options, notes), own[0]
    if options.stage == "abstract" and (found := final + plain):
        raise UnsuitableReview(
            f"no column is known to hold labels of the abstract stage. If {found[0]!r} does, give"
            f" {hints.option('label', found[0])}. {_other_columns(table, found)}".strip()
        )
    if candidates := final + plain:
        labels = _agreed(table, candidates, options, notes)
        if abstract := [column for column in abstract if column != candidates[0]]:
            notes.append(f"Final-stage labels; read.stage=abstract reads {abstract[0]!r}.")
        if abstract and (labels == -1).any():
            # Records that were excluded on their abstract get no full-text decision.
            labels[(labels == -1) & _excluded_early(table, abstract, options)] = 0
        return labels, candidates[0]
    if abstract:
        notes.append(f"Labels are of the abstract stage, from {abstract[0]!r}.")
        return _agreed(table, abstract, options, notes), abstract[0]
    if len(pair := columns.columns_named(table, ("includea", "includeb"))) == 2:  # metagear's
        return _parse(table, pair, options, notes), ", ".join(pair)
    return None


def _excluded_early(table: pd.DataFrame, abstract: list[str], options: ReadOptions) -> Flags:
    """The user's lists of values are about the final labels, so the usual words go first."""
    if usual := [column for column in abstract if holds_labels(table, column)]:
        unmapped = replace(options, relevant=None, irrelevant=None, skip=None, others=None)
        return _parse(table, usual, unmapped, []) == 0
    return _parse(table, abstract[:1], options, []) == 0


def _other_columns(table: pd.DataFrame, found: list[str]) -> str:
    others = [name for name in table if name not in found and holds_labels(table, name)]
    if not others:
        return ""
    return f"The likely column is {others[0]!r}. {hints.how_to_read(table, others[:1])}"


def _passed_over(chosen: str, other: str) -> str:
    return f"Labels are from {chosen!r}, not {other!r}; read.label chooses."


def _agreed(
    table: pd.DataFrame, candidates: list[str], options: ReadOptions, notes: list[str]
) -> Labels:
    """The first candidate's labels, unless another says the opposite."""
    first, *others = candidates
    labels = _parse(table, [first], options, notes)
    for other in others:
        try:
            theirs = _parse(table, [other], replace(options, others=None), [])
        except ScreensimError:
            continue  # Not labels after all: EndNote has a free-text field called Label.
        if len(opposed := np.flatnonzero(labels + theirs == 1)):  # Only 1 and 0 do.
            raise ScreensimError(
                f"the columns {first!r} and {other!r} disagree, first in"
                f" {_place(table, opposed[0])}. Choose one, as with {hints.option('label', first)},"
                f" or if they are two screeners' give {hints.option('label', [first, other])}"
            )
        notes.append(_passed_over(first, other))
    return labels


def _parse(table: pd.DataFrame, named: list[str], options: ReadOptions, notes: list[str]) -> Labels:
    each = []
    for column in named:
        codes, cells = pd.factorize(table[column].to_numpy())
        usual = PLAIN if asks_the_opposite(column) else USUAL
        meanings = [meaning_of(cell, options, usual) for cell in cells]
        if None in meanings:
            cell = cells[code := meanings.index(None)]
            problem = "which is not a label"
            if word_of(cell) in USUAL:
                problem = "and the options must say which value is relevant and which is not"
            raise ScreensimError(
                f"{_place(table, np.argmax(codes == code))} has {cell[:60]!r} in the column"
                f" {column!r}, {problem}. {hints.how_to_read(table, named)}"
            )
        _check_minus_one(table, column, set(map(word_of, cells)), options)
        each.append(np.array(meanings, object)[codes])
    _note_unused(chain.from_iterable(table[column].unique() for column in named), options, notes)
    return decide(list(zip(*each, strict=True)), options, notes)


def _check_minus_one(
    table: pd.DataFrame, column: str, words: set[str], options: ReadOptions
) -> None:
    """Among numbers, -1 is unscreened to ASReview and excluded to Abstrackr and Rayyan."""
    from_asreview = column == "asreview_label" or "asreview_ranking" in table
    mapped = map(word_of, listed(options.relevant) + listed(options.skip))
    is_settled = options.others or listed(options.irrelevant) or "-1" in mapped
    if from_asreview or is_settled or "-1" not in words or words.isdisjoint(("1", "0")):
        return
    label = hints.option("label", column)
    relevant = ["1", "0"] if "0" in words else ["1"]
    raise ScreensimError(
        f"-1 in the column {column!r} has two meanings."
        f" {hints.list_values(hints.value_counts(table, [column]))} If it means unscreened, give"
        f" {label} {hints.option('irrelevant', ['0'])}. If it means excluded"
        f"{', and 0 maybe' * ('0' in words)}, give {label} {hints.option('relevant', relevant)}"
        f" {hints.option('irrelevant', ['-1'])}"
    )


def _from_tool(
    votes: ToolVotes, table: pd.DataFrame, options: ReadOptions, notes: list[str]
) -> Labels:
    said = [words or [""] for words in votes.words]
    meanings = {}
    for word in dict.fromkeys(chain.from_iterable(said)):
        if (meaning := meaning_of(word, options, votes.usual)) is None:
            place = _place(table, next(i for i, words in enumerate(said) if word in words))
            raise ScreensimError(
                f"{place} has the decision {word[:80]!r}, which is not understood. List it in"
                " read.relevant or read.irrelevant."
            )
        meanings[word] = meaning
    _note_unused(meanings, options, notes)
    return decide([tuple(map(meanings.__getitem__, words)) for words in said], options, notes)


def _note_unused(cells: Iterable[str], options: ReadOptions, notes: list[str]) -> None:
    words = set(map(word_of, cells))
    for key in ("relevant", "irrelevant", "skip"):
        if unused := [v for v in listed(getattr(options, key)) if word_of(v) not in words]:
            notes.append(f"No record has {' or '.join(map(repr, unused))}, which read.{key} lists.")


def _place(table: pd.DataFrame, position: int | np.integer) -> str:
    return f"{table.index.name} {table.index[position]}"
