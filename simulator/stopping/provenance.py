"""How a replay was made, as far as stopping rules care."""

import copy
from typing import Any

import numpy as np

from screensim.simulator.describe import describe
from screensim.simulator.replay.protocol import Protocol
from screensim.simulator.replay.start import start_records
from screensim.simulator.review import Review
from screensim.strategies.learners.base import Learner
from screensim.strategies.queries import Certainty
from screensim.strategies.stopping.context import Provenance


def provenance_of(method: str, extractor: Any, protocol: Protocol, review: Review) -> Provenance:
    growth = f" growing by {protocol.batch_growth:g}" if protocol.batch_growth else ""
    lag = f" with a lag of {protocol.lag}" if protocol.lag else ""
    return Provenance(
        method=method,
        settings={
            "features": describe(extractor),
            "learner": _describe_learner(protocol.learner),
            "query": describe(protocol.query or Certainty()),
            "outliers": describe(protocol.outliers),
            "start": _describe_start(protocol, review),
            "batch": f"{protocol.batch}{growth}{lag}",
            "mistakes": f"{protocol.miss_rate:g} missed, {protocol.false_alarm_rate:g} false",
        },
        review_id=review.titles_hash,
        merged_rows=review.merged_rows,
        mistakes=bool(protocol.miss_rate or protocol.false_alarm_rate),
        false_alarms=bool(protocol.false_alarm_rate),
        until=protocol.until,
        live_stop=protocol.stop is not None,
    )


def _describe_learner(learner: Any) -> str:
    """A tolerance that is at least as tight as a study's usual one fits the same model."""
    if isinstance(learner, Learner) and (getattr(learner, "tol", None) or 1) <= 1e-3:
        learner = copy.copy(learner).set_params(tol=None)
    return describe(learner)


def _describe_start(protocol: Protocol, review: Review) -> str:
    """Records that are named count as a drawn start with as many of each class."""
    start = protocol.start
    if start.keywords is not None:
        return f"keywords {start.keywords!r}"
    rows = start_records(review, protocol, np.random.default_rng(0))
    relevant = int(np.count_nonzero(review.labels[rows] == 1))
    return f"{relevant} relevant and {len(rows) - relevant} irrelevant"
