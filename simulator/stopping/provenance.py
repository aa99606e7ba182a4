"""How a replay was made, as far as stopping rules care."""

import copy
from typing import Any

import numpy as np

from screensim.simulator.describe import describe
from screensim.simulator.replay.protocol import Protocol
from screensim.simulator.replay.start import start_records
from screensim.simulator.review import Review
from screensim.simulator.stopping.family import follows_method, outside_family
from screensim.strategies.learners.base import Learner
from screensim.strategies.queries import Certainty
from screensim.strategies.stopping.context import Provenance


def provenance_of(method: str, extractor: Any, protocol: Protocol, review: Review) -> Provenance:
    """Records that are named count as a drawn start with as many of each class."""
    rows = start_records(review, protocol, np.random.default_rng(0))
    relevant = int(np.count_nonzero(review.labels[rows] == 1))
    start = f"{relevant} relevant and {len(rows) - relevant} irrelevant"
    if protocol.start.keywords is not None:
        start = f"keywords {protocol.start.keywords!r}"
    growth = f" growing by {protocol.batch_growth:g}" if protocol.batch_growth else ""
    lag = f" with a lag of {protocol.lag}" if protocol.lag else ""
    return Provenance(
        method=method,
        settings={
            **describe_method(extractor, protocol.learner),
            "query": describe(protocol.query or Certainty()),
            "outliers": describe(protocol.outliers),
            "start": start,
            "batch": f"{protocol.batch}{growth}{lag}",
            "mistakes": f"{protocol.miss_rate:g} missed, {protocol.false_alarm_rate:g} false",
            **{key: describe(value) for key, value in protocol.designs.items()},
        },
        outside_family=outside_family(protocol, relevant, len(rows) - relevant),
        follows_method=follows_method(protocol),
        review_id=review.titles_hash,
        merged_rows=review.merged_rows,
        mistakes=bool(protocol.miss_rate or protocol.false_alarm_rate),
        false_alarms=bool(protocol.false_alarm_rate),
        screeners=protocol.screeners,
        until=protocol.until,
        live_stop=protocol.stop is not None,
    )


def describe_method(extractor: Any, learner: Any) -> dict[str, str]:
    """A tolerance that is at least as tight as a study's usual one fits the same model."""
    if isinstance(learner, Learner) and (getattr(learner, "tol", None) or 1) <= 1e-3:
        learner = copy.copy(learner).set_params(tol=None)
    return {"features": describe(extractor), "learner": describe(learner)}
