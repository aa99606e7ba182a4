"""The decisions that ASReview, Rayyan and Abstrackr record in their own ways."""

import html
import re
from itertools import pairwise

import numpy as np
import pandas as pd

from screensim.arrays import Labels
from screensim.errors import ScreensimError
from screensim.simulator.reading.columns import name_key
from screensim.simulator.reading.options import POLICIES, ReadOptions

NOTE_COLUMN = re.compile(r"note|comment|tag|keyword|^(n1|rn|kw|no|extra|[uc]\d)$")
ASREVIEW = re.compile(r"ASReview_(relevant|irrelevant|not_seen)")
ASREVIEW_FIELD = re.compile(r'(asreview_(?:time|group_id|prior|user_name)): *"?([^";|<]*)')
RAYYAN = re.compile(r'RAYYAN-INCLUSION:\s*(\{(?:"(?:[^"\\]|\\.)*"|[^"}])*\})?')
RAYYAN_VOTE = re.compile(r'(?:=>|"\s*:)\s*"?([^",}]*)')
MEANINGS = {
    "included": "include", "excluded": "exclude", "maybe": "maybe", "undecided": "",  # Rayyan
    "relevant": "include", "irrelevant": "exclude", "not_seen": "",  # ASReview
    "1": "include", "-1": "exclude", "0": "maybe", "": "",  # Abstrackr
}  # fmt: skip
Votes = list[list[str]]


def labels_from_tools(
    table: pd.DataFrame, options: ReadOptions, notes: list[str]
) -> tuple[Labels, str] | None:
    if "(internal) id" in table and "consensus" in table:
        return _decide(_abstrackr_votes(table), table.index, options, notes), "Abstrackr"
    names = [name for name in table if options.label or NOTE_COLUMN.search(name_key(name))]
    texts = [" ".join(cells) for cells in zip(*(table[n].to_numpy() for n in names), strict=True)]
    if any("ASReview_" in text and ASREVIEW.search(text) for text in texts):
        votes = [ASREVIEW.findall(text) for text in texts]
        return _decide(votes, table.index, options, notes), "ASReview notes"
    if any("RAYYAN-INCLUSION" in text for text in texts):
        votes = [_rayyan_votes(text, options.stage) for text in texts]
        return _decide(votes, table.index, options, notes), "RAYYAN-INCLUSION"
    return None


def with_asreview_fields(table: pd.DataFrame) -> pd.DataFrame:
    """The table with a column for each field that ASReview writes into a RIS record's notes."""
    texts = _note_texts(table)
    fields = [dict(ASREVIEW_FIELD.findall(html.unescape(text))) for text in texts]
    names = dict.fromkeys(name for found in fields for name in found if name not in table)
    return table.assign(**{name: [found.get(name, "") for found in fields] for name in names})


def _note_texts(table: pd.DataFrame) -> list[str]:
    names = [name for name in table if NOTE_COLUMN.search(name_key(name))]
    return [" ".join(cells) for cells in zip(*(table[n].to_numpy() for n in names), strict=True)]


def _rayyan_votes(note: str, stage: str) -> list[str]:
    # Zotero escapes the note as HTML. A record taken on to a full-text project has two rounds.
    rounds = RAYYAN.findall(html.unescape(note))
    if not rounds:
        return []
    decisions = rounds[-1 if stage == "final" else 0]
    votes = RAYYAN_VOTE.findall(decisions)
    return votes if votes or decisions == "{}" else [note[note.find("RAYYAN-INCLUSION") :]]


def _abstrackr_votes(table: pd.DataFrame) -> Votes:
    screeners = [
        name
        for name, following in pairwise(table.columns)
        if name_key(following) == "labeledat" and name != "consensus"
    ]
    rows = table[["consensus", *screeners]].to_numpy().tolist()
    return [[agreed] if agreed in ("1", "-1", "0") else each for agreed, *each in rows]


def _decide(votes: Votes, index: pd.Index, options: ReadOptions, notes: list[str]) -> Labels:
    labels = np.full(len(votes), -1, np.int8)
    n_maybes = n_disagreements = 0
    for position, words in enumerate(votes):
        try:
            said = {MEANINGS[word.strip().lower()] for word in words}
        except KeyError as error:
            place = f"{index.name} {index[position]}"
            raise ScreensimError(
                f"{place} has the decision {error!s:.80}, which is not understood."
            ) from None
        n_maybes += "maybe" in said
        said = {options.maybe if vote == "maybe" else vote for vote in said} - {"", "unscreened"}
        if len(said) > 1:
            n_disagreements += 1
            said = {options.disagreement}
        if said:
            labels[position] = POLICIES[said.pop()]
    if n_maybes:
        notes.append(f"Records with a Maybe: {n_maybes:,}, read by read.maybe={options.maybe}.")
    if n_disagreements:
        notes.append(
            f"Records on which screeners disagree: {n_disagreements:,}, read by"
            f" read.disagreement={options.disagreement}."
        )
    return labels
