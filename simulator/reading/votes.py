"""The decisions that ASReview, Rayyan and Abstrackr record in their own ways."""

import html
import re
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import pandas as pd

from screensim.simulator.reading.columns import ABSTRACKR_ID, name_key
from screensim.simulator.reading.vocabulary import PLAIN

NOTE_COLUMN = re.compile(r"note|comment|tag|keyword|^(n1|rn|kw|no|extra|[uc]\d)$")
ASREVIEW = re.compile(r"ASReview_(relevant|irrelevant|not_seen)")
ASREVIEW_FIELD = re.compile(r'(asreview_(?:time|group_id|prior|user_name)): *"?([^";|<]*)')
RAYYAN = re.compile(r'RAYYAN-INCLUSION:\s*(\{(?:"(?:[^"\\]|\\.)*"|[^"}])*\})?')
RAYYAN_VOTE = re.compile(r'(?:=>|"\s*:)\s*"?([^",}]*)')
# Rayyan adds its decisions to the notes that it was given, after a bar.
RAYYAN_AFTER_ASREVIEW = re.compile(r"ASReview_.*\|\s*RAYYAN-INCLUSION(?!.*ASReview_)", re.DOTALL)
ASREVIEW_NOTES, RAYYAN_NOTES = "ASReview notes", "RAYYAN-INCLUSION"
ABSTRACKR_WORDS = {"1": "include", "-1": "exclude", "0": "maybe", "": "unscreened"}


class ToolVotes(NamedTuple):
    source: str
    words: Sequence[Sequence[str]]  # For each record, what each screener said.
    usual: Mapping[str, str] = PLAIN


def tool_votes(
    table: pd.DataFrame, named: list[str], stage: str, notes: list[str]
) -> ToolVotes | None:
    """The votes in the `named` columns, or else wherever the tools leave them."""
    if ABSTRACKR_ID in table and "consensus" in table:
        screeners = _abstrackr_screeners(table)
        if named in ([], ["consensus"]):
            rows = table[["consensus", *screeners]].to_numpy().tolist()
            words = [[agreed] if agreed in ("1", "-1", "0") else each for agreed, *each in rows]
            return ToolVotes("Abstrackr", words, ABSTRACKR_WORDS)
        if set(named) <= set(screeners):
            return ToolVotes(", ".join(named), table[named].to_numpy().tolist(), ABSTRACKR_WORDS)
    texts = _note_texts(table, named)
    has_asreview = any("ASReview_" in text and ASREVIEW.search(text) for text in texts)
    rayyans = [text for text in texts if RAYYAN_NOTES in text]
    if has_asreview and rayyans:
        both = [text for text in rayyans if ASREVIEW.search(text)]
        has_asreview = not all(RAYYAN_AFTER_ASREVIEW.search(text) for text in both)
        later, earlier = ("ASReview", "Rayyan") if has_asreview else ("Rayyan", "ASReview")
        notes.append(f"Labels are {later}'s, whose notes were added to {earlier}'s.")
    if has_asreview:
        return ToolVotes(ASREVIEW_NOTES, [ASREVIEW.findall(text) for text in texts])
    if rayyans:
        return ToolVotes(RAYYAN_NOTES, [_rayyan_votes(text, stage) for text in texts])
    return None


def with_asreview_fields(table: pd.DataFrame) -> pd.DataFrame:
    """The table with a column for each field that ASReview writes into a RIS record's notes."""
    fields = [dict(ASREVIEW_FIELD.findall(html.unescape(text))) for text in _note_texts(table, [])]
    names = dict.fromkeys(name for found in fields for name in found if name not in table)
    return table.assign(**{name: [found.get(name, "") for found in fields] for name in names})


def _note_texts(table: pd.DataFrame, named: list[str]) -> list[str]:
    names = named or [name for name in table if NOTE_COLUMN.search(name_key(name))]
    return [" ".join(cells) for cells in zip(*(table[n].to_numpy() for n in names), strict=True)]


def _rayyan_votes(note: str, stage: str) -> list[str]:
    # Zotero escapes the note as HTML. A record taken on to a full-text project has two rounds.
    rounds = RAYYAN.findall(html.unescape(note))
    if not rounds:
        return []
    decisions = rounds[-1 if stage == "final" else 0]
    votes = RAYYAN_VOTE.findall(decisions)
    return votes if votes or decisions == "{}" else [note[note.find("RAYYAN-INCLUSION") :]]


def _abstrackr_screeners(table: pd.DataFrame) -> list[str]:
    return [
        name
        for name, following in pairwise(table.columns)
        if name_key(following) == "labeledat" and name != "consensus"
    ]
