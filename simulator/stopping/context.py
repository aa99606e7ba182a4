"""How a replay was made, as far as stopping rules care. Plain data, stored beside its order."""

import copy
import dataclasses
import hashlib
from collections.abc import Mapping
from functools import partial
from types import ModuleType
from typing import Any

import numpy as np

from screensim.simulator.replay.protocol import Protocol
from screensim.simulator.replay.start import start_records
from screensim.simulator.review import Review
from screensim.strategies.learners.base import Learner
from screensim.strategies.queries import Certainty


def stopping_context(
    method: str, extractor: Any, protocol: Protocol, review: Review
) -> dict[str, Any]:
    """`settings` holds all that shapes the order, so all that a calibration depends on."""
    growth = protocol.batch_growth
    return {
        "method": method,
        "review_id": review_id(review),
        "settings": {
            "features": describe(extractor),
            "learner": _describe_learner(protocol.learner),
            "query": describe(protocol.query or Certainty()),
            "outliers": describe(protocol.outliers),
            "start": _describe_start(protocol, review),
            "batch": f"{protocol.batch}" + (f" growing by {growth:g}" if growth else ""),
            "mistakes": f"{protocol.miss_rate:g} missed, {protocol.false_alarm_rate:g} false",
        },
        "mistakes": bool(protocol.miss_rate or protocol.false_alarm_rate),
        "false_alarms": bool(protocol.false_alarm_rate),
        "until": protocol.until,
        "live_stop": protocol.stop is not None,
    }


def review_id(review: Review) -> str:
    """From its titles, so that a review is known again when sorted or labelled otherwise."""
    return hashlib.sha256("\0".join(sorted(review.titles)).encode()).hexdigest()[:10]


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


def describe(thing: Any, within: tuple[int, ...] = ()) -> str:
    """An object's class and every setting, defaults included, the same in any process."""
    if id(thing) in within:  # A user's object may refer back to itself.
        return "..."
    part = partial(describe, within=(*within, id(thing)))
    if isinstance(thing, bool | str) or thing is None:
        return repr(thing)
    if isinstance(thing, int | float | np.number):
        return f"{thing:.12g}"
    if isinstance(thing, np.ndarray):
        return f"array({hashlib.sha256(thing.tobytes()).hexdigest()[:10]})"
    if isinstance(thing, Mapping):
        return ", ".join(f"{key}={part(thing[key])}" for key in sorted(thing, key=str))
    if isinstance(thing, list | tuple):
        return f"[{', '.join(map(part, thing))}]"
    if isinstance(thing, set | frozenset):
        return f"[{', '.join(sorted(map(part, thing)))}]"
    if isinstance(thing, ModuleType):
        return thing.__name__
    if hasattr(thing, "__qualname__"):
        return f"{thing.__module__}.{thing.__qualname__}"
    if isinstance(thing, partial):
        return part([thing.func, thing.args, thing.keywords])
    if hasattr(thing, "get_params"):
        settings = thing.get_params(deep=False)
    elif dataclasses.is_dataclass(thing):
        settings = {field.name: getattr(thing, field.name) for field in dataclasses.fields(thing)}
    elif hasattr(thing, "__dict__"):
        settings = {key: value for key, value in vars(thing).items() if not key.startswith("_")}
    else:
        return str(thing)
    kind = type(thing)
    home = "" if kind.__module__.startswith("screensim.") else f"{kind.__module__}."
    return f"{home}{kind.__name__}({part(settings)})"
