"""The check that every strategy must pass, built-in or a user's own."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from screensim.arrays import Ints
from screensim.simulator.features.terms import Tfidf
from screensim.simulator.reading.synthetic import synthetic_review
from screensim.simulator.replay.knowledge import informed_views, new_records
from screensim.simulator.replay.protocol import Protocol
from screensim.simulator.replay.rules import rule_context
from screensim.simulator.replay.run import replay
from screensim.simulator.replay.start import check_review, start_records
from screensim.simulator.review import Review
from screensim.strategies.learners.balanced import BalancedSVM
from screensim.strategies.stopping.plugin import as_rule


def check_strategy(
    review: Review | None = None, *, features: Any = None, learner: Any = None, **settings: Any
) -> None:
    """Check that replays with these strategies are repeatable and never peek.

    The check cannot see labels that a plug-in copied earlier or reads from a file, nor settings
    that were tuned on the review. A rule's random sample counts as screened.

    Parameters
    ----------
    review : Review, optional
        A small synthetic one by default. Give your own if a strategy was made from it: its labels
        are changed in place for a moment, so that a strategy that holds on to them is caught too.
    features, learner : object, optional
        By default `Tfidf()` and `BalancedSVM()`.
    query, outliers, stop : object, optional
        By default certainty sampling, with no filter and no rule.
    batch : int, default=1
        The records screened between refits.

    Raises
    ------
    AssertionError
        If one seed gives two orders, or the labels of unscreened records change an earlier choice.
    """
    review = synthetic_review(120, prevalence=0.2) if review is None else review
    features = Tfidf() if features is None else features
    protocol = Protocol(BalancedSVM() if learner is None else learner, **settings)
    own = new_records(review, protocol.earlier)
    check_review(own, protocol)
    first = start_records(own, protocol, np.random.default_rng(0))
    if len(first):  # Fixed rows, since a drawn start would move with the labels.
        rows = own.rows[first].tolist()
        start = replace(protocol.start, records=rows, column=None, each_relevant=False)
        protocol = replace(protocol, start=start)
    switch = protocol.switch
    watch = any(as_rule(r).reads_model for r in (protocol.stop, switch and switch.rule) if r)
    protocol = replace(protocol, watch_model=watch)

    def screen() -> Ints:
        own = new_records(review, protocol.earlier)
        views = informed_views(features, own, protocol)
        second = informed_views(switch.features, own, protocol) if switch else None
        return review.row_records[
            own.rows[replay(own, views, protocol, 0, second_views=second).order]
        ]

    order, sampled = screen(), review.row_records[own.rows[_sampled(own, protocol)]]
    if not np.array_equal(order, screen()):
        raise AssertionError(
            "The same seed gave two orders. Seed all randomness, and keep no state between replays."
        )
    n = len(order)
    for n_known in sorted({max(len(first), known) for known in (0, n // 5, n // 2, n - 1, n)}):
        with _labels_flipped(review, known=np.union1d(order[:n_known], sampled)):
            other = screen()
        # The next pick, or the choice to stop instead, rests on the same known labels.
        if not np.array_equal(order[: n_known + 1], other[: n_known + 1]):
            raise AssertionError(
                f"A strategy peeks: the labels of the records still unscreened after {n_known} "
                "changed what happened up to that point."
            )


def _sampled(review: Review, protocol: Protocol) -> Ints:
    """The records that the rule screens at random beforehand, and is charged for."""
    if protocol.stop is not None:
        rule = as_rule(protocol.stop)
        rule.start(context := rule_context(rule, review.labels, 0, 0, protocol.provenance))
        if context.sample is not None:
            return context.sample.records
    return np.empty(0, np.int64)


@contextmanager
def _labels_flipped(review: Review, known: Ints) -> Iterator[None]:
    unknown = np.setdiff1d(np.arange(len(review)), known)
    review.labels[unknown] ^= 1
    try:
        yield
    finally:
        review.labels[unknown] ^= 1
