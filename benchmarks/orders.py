"""Screening orders of real reviews under a family of protocols, replayed once and kept on disk."""

import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from screensim.errors import UnsuitableReview
from screensim.simulator.config.build import build
from screensim.simulator.config.compose import Composer
from screensim.simulator.config.schema import SimulateConfig
from screensim.simulator.features.build import build_views
from screensim.simulator.files import atomic_path
from screensim.simulator.reading.load import load_review
from screensim.simulator.reading.sources import find_reviews
from screensim.simulator.replay.protocol import Protocol, Start
from screensim.simulator.replay.run import replay
from screensim.simulator.replay.start import check_review, start_records
from screensim.simulator.review import Review
from screensim.strategies import Mixture

# Rankers that need no model: each record's label, times one of these by seed, plus normal noise.
SYNTHETIC = {"random": (0,), "noisy": (0.5, 1, 1.5)}
PROTOCOLS: dict[str, dict[str, Any]] = {
    "batch 1, start 1 + 1": {},
    "batch 1, lag 5, no start": {"lag": 5, "start": Start(0, 0)},
    "batch 10, start 1 + 1": {"batch": 10},
    "batch 25, start 5 + 5": {"batch": 25, "start": Start(5, 5)},
    "batch 100, start 10 + 100": {"batch": 100, "start": Start(10, 100)},
    "batch 100, start 1 + 1": {"batch": 100},
    "growing batch, start 1 + 100": {"batch_growth": 0.1, "start": Start(1, 100)},
    "mixed queries, batch 5, start 10 + 10": {
        "query": Mixture(uncertainty=0.05, random=0.05),
        "batch": 5,
        "start": Start(10, 10),
    },
    "half the queries mixed, batch 10": {"query": Mixture(0.25, 0.25), "batch": 10},
    "batch 10 growing by half": {"batch": 10, "batch_growth": 0.5},
}


class Order(NamedTuple):
    review: str
    review_id: str
    method: str
    protocol: str
    n_records: int
    n_start: int
    finds: np.ndarray  # The positions of all the relevant records, from 1.


def orders_of(
    folders: Sequence[Path], plan: dict[str, tuple[Sequence[str], int]], cache: Path
) -> Iterator[Order]:
    """`plan` gives each method's protocols, and its number of seeds."""
    cache.mkdir(parents=True, exist_ok=True)
    for source in (source for folder in folders for source in find_reviews(folder)):
        for method, (protocols, n_seeds) in plan.items():
            path = cache / f"{Path(source).name}.{method}.json"
            kept = json.loads(path.read_text()) if path.exists() else {}
            wanted = {f"{name}, seed {s}": (name, s) for name in protocols for s in range(n_seeds)}
            if missing := {key: wanted[key] for key in wanted if key not in kept}:
                made = _replays(load_review(source), method, missing.values())
                kept |= dict(zip(missing, made, strict=True))
                with atomic_path(path) as scratch:
                    scratch.write_text(json.dumps(kept))
            for *fields, finds in filter(None, map(kept.get, wanted)):
                yield Order(*fields, np.array(finds, np.int64))


def parts_of(method: str) -> tuple[Any, Any]:
    """A method's features and learner."""
    config = Composer("simulate", SimulateConfig).settings([f"method={method}"]).config
    return build("features", config.features), build("learner", config.learner)


def _replays(review: Review, method: str, wanted: Iterable[tuple[str, int]]) -> Iterator[list]:
    """An `Order`'s fields for each protocol and seed, or none where the review cannot start so."""
    signals, learner, views = SYNTHETIC.get(method), None, None
    if not signals:
        extractor, learner = parts_of(method)
        views = build_views(extractor, review)
    for name, seed in wanted:
        protocol = Protocol(learner, until="last_relevant", **PROTOCOLS[name])
        try:
            check_review(review, protocol)
        except UnsuitableReview:
            yield []
            continue
        if signals:
            rng = np.random.default_rng([seed, len(review)])
            first = start_records(review, protocol, rng)
            scores = signals[seed % len(signals)] * review.labels + rng.normal(size=len(review))
            scores[first], n_start = np.inf, len(first)
            labels = review.labels[np.argsort(-scores, kind="stable")]
        else:
            one = replay(review, views, protocol, seed)
            labels, n_start = one.labels, one.progress.n_start
        finds = (np.flatnonzero(labels) + 1).tolist()
        yield [review.name, review.titles_hash, method, name, len(review), n_start, finds]
