"""What the words in a column of labels mean, and how several screeners' words make one label."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache

import numpy as np

from screensim.arrays import Labels
from screensim.simulator.reading.options import POLICIES, ReadOptions, listed

SKIPPED = -2  # The label of a row that is no record.
# These answer a column's question, so "yes" under "Exclude?" does not mean relevant.
ANSWERS = {
    "include": "1|yes|y|true|t|ja|oui|si|sí|sim|wahr|vrai",
    "exclude": "0|no|n|false|f|nein|nee|non|não|falsch|faux",
}
VERDICTS = {
    "include": "include|included|incl|inc|in|i|relevant|accept|accepted|eligible|asreview relevant",
    "exclude": "exclude|excluded|excl|exc|ex|out|e|irrelevant|not relevant|not included|reject|"
    "rejected|ineligible|not eligible|asreview irrelevant",
    "maybe": "maybe|unsure|not sure|uncertain|unclear|?",
    "unscreened": "|-1|na|nan|<na>|null|unscreened|not screened|not seen|asreview not seen|"
    "unlabeled|unlabelled|undecided|unclassified|not vetted",
    "skip": "duplicated",  # Parsifal's
}
PLAIN = {word: meaning for meaning, words in VERDICTS.items() for word in words.split("|")}
USUAL = PLAIN | {word: meaning for meaning, words in ANSWERS.items() for word in words.split("|")}
FOR = re.compile(r"incl|accept|relev|keep|elig")
AGAINST = re.compile(r"excl|reject|irrelev|inelig|remov|discard|drop|omit|no[nt]\W?(rel|incl|elig)")
REVERSED_KEY = re.compile(  # As in "Include (0 = yes)" and "Incl(0)/Excl(1)".
    r"\b0\s*[=:]\s*(yes|incl|relev)|(?<![-\d])1\s*[=:]\s*(no\b|excl|irrel)"
    r"|\b(yes|incl\w*)\s*([=:]\s*0(?!\s*[=:])|\(0\))|\b(no|excl\w*)\s*([=:]\s*1(?!\s*[=:])|\(1\))"
)
Votes = list[tuple[str, ...]]  # For each record, a meaning from each screener.


@lru_cache(maxsize=4096)
def word_of(cell: str) -> str:
    """A value without its case and spacing. 1.0 and 1,0 are 1."""
    word = " ".join(unicodedata.normalize("NFKC", cell).casefold().replace("_", " ").split())
    word = word.removesuffix(".") or word
    whole = re.fullmatch(r"\+?(-?\d{1,18})(?:[.,]0*)?", word.replace("−", "-"))
    return str(int(whole[1])) if whole else word


def asks_the_opposite(column: str) -> bool:
    """Whether a yes or a 1 in a column of this name may mean that the record is out."""
    name = word_of(column)
    against = AGAINST.search(name) and not FOR.search(AGAINST.sub("", name))
    return bool(against or REVERSED_KEY.search(name))


def meaning_of(cell: str, options: ReadOptions, usual: Mapping[str, str] = USUAL) -> str | None:
    """include, exclude, maybe, unscreened or skip, by the user's lists first. None if unknown."""
    word = word_of(cell)
    lists = {"skip": options.skip, "include": options.relevant, "exclude": options.irrelevant}
    for meaning, values in lists.items():
        if word in map(word_of, listed(values)):
            return meaning
    others = {"irrelevant": "exclude", "unscreened": "unscreened", None: None}[options.others]
    known = usual.get(word)
    if others and (listed(options.relevant) or known == "unscreened"):
        return others
    # A list is whole: with read.relevant=[No], "Yes" is not relevant too.
    return others if known is None or listed(lists.get(known)) else known


def decide(votes: Votes, options: ReadOptions, notes: list[str]) -> Labels:
    """Each record's label, with the doubts settled as the options say."""
    labels = {}
    n_maybes = n_disagreements = 0
    for meanings, count in Counter(votes).items():
        if "skip" in meanings:
            labels[meanings] = SKIPPED
            continue
        n_maybes += count * ("maybe" in meanings)
        said = {options.maybe if vote == "maybe" else vote for vote in meanings} - {"unscreened"}
        if len(said) > 1:
            n_disagreements += count
            said = {options.disagreement}
        labels[meanings] = POLICIES[said.pop()] if said else -1
    if n_maybes:
        notes.append(f"Records with a Maybe: {n_maybes:,}, read by read.maybe={options.maybe}.")
    if n_disagreements:
        notes.append(
            f"Records on which screeners disagree: {n_disagreements:,}, read by"
            f" read.disagreement={options.disagreement}."
        )
    return np.fromiter(map(labels.__getitem__, votes), np.int8, len(votes))
