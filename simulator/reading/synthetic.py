"""Seeded synthetic reviews, in made-up words, about as hard to screen as real ones.

A record has a topic in each of four slots. Three stand for a review's criteria (population,
intervention, design), and a relevant record has the review's own topic in all three. Irrelevant
records meet some criteria, a few meet all, and a few relevant ones read like any other record.
"""

from functools import cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from screensim.arrays import Ints, Ints32
from screensim.errors import ScreensimError
from screensim.simulator.reading.sources import DEMO_REVIEWS
from screensim.simulator.review import Review

COMMON_WORDS = "the of and in to with for was were on by"
VOCABULARY_SIZE = 30_000
SLOTS, CRITERIA, TOPICS_PER_SLOT, WORDS_PER_TOPIC = 4, 3, 12, 150
NEAR_MISS_SHARE = 0.3  # The chance that an irrelevant record meets any one criterion.
STRAGGLER_SHARE = 0.05
MISSING_ABSTRACT_SHARE = 0.07
CHUNK = 10_000


def demo_review(name: str) -> Review:
    n_records, prevalence = DEMO_REVIEWS[name]
    return synthetic_review(n_records, prevalence, list(DEMO_REVIEWS).index(name), name)


def synthetic_review(
    n_records: int = 1000, prevalence: float = 0.05, seed: int = 0, name: str | None = None
) -> Review:
    """A labelled review in made-up words, the same for the same arguments.

    It has topics, near misses, a few relevant records that are hard to find, and some missing
    abstracts. It serves to try commands, and says nothing of which method suits real reviews.

    Parameters
    ----------
    n_records : int, default=1000
        At least 2.
    prevalence : float, default=0.05
        The share of relevant records. Each class gets at least one record.
    seed : int, default=0
        Another seed gives another review.
    name : str, optional
        What results call it.

    Returns
    -------
    Review
    """
    if n_records < 2 or not 0 < prevalence < 1:
        raise ScreensimError("A synthetic review needs 2 records and a prevalence between 0 and 1.")
    rng = np.random.default_rng([seed, n_records])
    n_relevant = int(np.clip(round(n_records * prevalence), 1, n_records - 1))
    relevant = rng.choice(n_records, n_relevant, replace=False)
    labels = np.zeros(n_records, np.int8)
    labels[relevant] = 1

    topics = _draw_topics(rng, n_records, relevant)
    words = _topic_words(rng)
    title_lengths = rng.integers(9, 18, n_records)
    abstract_lengths = rng.integers(70, 200, n_records)
    abstract_lengths[rng.random(n_records) < MISSING_ABSTRACT_SHARE] = 0
    titles: list[str] = []
    abstracts: list[str] = []
    for start in range(0, n_records, CHUNK):
        rows = slice(start, start + CHUNK)
        titles += _write(rng, words, topics[rows], title_lengths[rows], topical_share=0.5)
        abstracts += _write(rng, words, topics[rows], abstract_lengths[rows], topical_share=0.3)

    name = name or f"synthetic_{n_records}_{seed}"
    table = {"title": titles, "abstract": abstracts, "label_included": labels.astype(str).tolist()}
    return Review(
        name, titles, abstracts, labels, source=name, table=pd.DataFrame(table, dtype=object),
        label_source="synthetic", synthetic=True, text_columns=("title", "abstract"),
    )  # fmt: skip


def _draw_topics(rng: np.random.Generator, n_records: int, relevant: Ints) -> Ints:
    """Each record's topic in each slot. A slot's topic 0 is the one that the review asks for."""
    topics = rng.integers(1, TOPICS_PER_SLOT, (n_records, SLOTS))
    meets = rng.random((n_records, CRITERIA)) < NEAR_MISS_SHARE
    meets[relevant] = True
    stragglers = relevant[: round(STRAGGLER_SHARE * len(relevant))]
    meets[stragglers] = np.arange(CRITERIA) == rng.integers(CRITERIA, size=(len(stragglers), 1))
    topics[:, :CRITERIA][meets] = 0
    return topics + TOPICS_PER_SLOT * np.arange(SLOTS)


def _topic_words(rng: np.random.Generator) -> Ints:
    """A review's topics, from a stock that all reviews share, so that word vectors carry over."""
    stock = np.random.default_rng(0).integers(50, 6000, (200, WORDS_PER_TOPIC))
    return rng.choice(stock, SLOTS * TOPICS_PER_SLOT, replace=False)


def _write(
    rng: np.random.Generator, words: Ints, topics: Ints, lengths: Ints, topical_share: float
) -> list[str]:
    tokens = _zipf(rng, VOCABULARY_SIZE, int(lengths.sum()))
    record = np.repeat(np.arange(len(lengths)), lengths)
    # Records differ in how plainly they state their topics.
    plainness = topical_share * rng.uniform(0.4, 1.6, len(lengths))
    topical = np.flatnonzero(rng.random(len(tokens)) < plainness[record])
    topic = topics[record[topical], rng.integers(SLOTS, size=len(topical))]
    tokens[topical] = words[topic, _zipf(rng, WORDS_PER_TOPIC, len(topical))]
    texts = pa.ListArray.from_arrays(np.append(0, lengths.cumsum()), _vocabulary().take(tokens))
    return pc.ascii_capitalize(pc.binary_join(texts, " ")).to_pylist()


def _zipf(rng: np.random.Generator, n_words: int, size: int) -> Ints32:
    """Ranks from 0, each drawn in proportion to about 1 / (rank + 3)."""
    ranks = 3 * np.exp(rng.random(size) * np.log(n_words / 3 + 1)) - 3
    return np.minimum(ranks.astype(np.int32), n_words - 1)


@cache
def _vocabulary() -> pa.Array:
    syllables = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
    n = len(syllables)
    codes = np.random.default_rng(0).choice(n**3, VOCABULARY_SIZE, replace=False).tolist()
    words = [syllables[c % n] + syllables[c // n % n] + syllables[c // n**2] for c in codes]
    return pa.array(COMMON_WORDS.split() + words)
