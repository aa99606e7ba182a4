"""The check that every strategy must pass, built-in or a user's own."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from screensim.arrays import Ints32
from screensim.simulator.features.build import build_views
from screensim.simulator.features.terms import Tfidf
from screensim.simulator.reading.synthetic import synthetic_review
from screensim.simulator.replay.protocol import Protocol, Start
from screensim.simulator.replay.run import replay
from screensim.simulator.replay.start import check_review, start_records
from screensim.simulator.review import Review
from screensim.strategies.learners.balanced import BalancedSVM


def check_strategy(
    review: Review | None = None, *, features: Any = None, learner: Any = None, **settings: Any
) -> None:
    """Raise AssertionError unless replays with these strategies are repeatable and never peek.

    `settings` may hold `query`, `outliers`, `stop` and `batch`. The review is a small synthetic
    one by default. Give your own if a strategy was made from it: its labels are changed in place
    for a moment, so that a strategy that holds on to them is caught too.
    """
    review = synthetic_review(120, prevalence=0.2) if review is None else review
    features = Tfidf() if features is None else features
    learner = BalancedSVM() if learner is None else learner
    if "start" not in settings:
        # Fixed rows, since a drawn start would move with the labels.
        drawn = start_records(review, Protocol(learner), np.random.default_rng(0))
        settings["start"] = Start(records=drawn.tolist())
    protocol = Protocol(learner, **settings)
    check_review(review, protocol)

    def screen() -> Ints32:
        return replay(review, build_views(features, review), protocol, seed=0).order

    order = screen()
    if not np.array_equal(order, screen()):
        raise AssertionError(
            "The same seed gave two orders. Seed all randomness, and keep no state between replays."
        )
    n_start = len(protocol.start.records or ())
    for n_known in sorted({n_start, max(n_start, len(order) // 5), max(n_start, len(order) // 2)}):
        with _labels_flipped(review, known=order[:n_known]):
            other = screen()
        # The next pick, or the choice to stop instead, rests on the same known labels.
        if not np.array_equal(order[: n_known + 1], other[: n_known + 1]):
            raise AssertionError(
                f"A strategy peeks: the labels of the records still unscreened after {n_known} "
                "changed what happened up to that point."
            )


@contextmanager
def _labels_flipped(review: Review, known: Ints32) -> Iterator[None]:
    unknown = np.setdiff1d(np.arange(len(review)), known)
    review.labels[unknown] ^= 1
    try:
        yield
    finally:
        review.labels[unknown] ^= 1
