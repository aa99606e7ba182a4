"""A job's features. While a sweeper searches, a process keeps them from one trial to the next."""

from collections import defaultdict
from typing import Any

import pyarrow as pa

from screensim.simulator.features.build import matrix_digest
from screensim.simulator.machine import memory_a_core
from screensim.simulator.replay.knowledge import informed_views
from screensim.simulator.review import Review
from screensim.simulator.study.plan.plan import Job, Plan
from screensim.simulator.study.plan.setups import Setup
from screensim.simulator.study.run.job_store import JobStore
from screensim.strategies.space import FeatureViews

_SETS_A_REVIEW = 4  # Else a search over the features' parameters would fill the room.

_reviews: dict[str, Review] = {}
_views: dict[str, dict[str, FeatureViews]] = defaultdict(dict)  # By review, then features.


def review_for(plan: Plan, job: Job) -> Review:
    if job.review or not plan.keep_features:
        return job.load()
    if (key := repr([job.path, job.read])) not in _reviews:
        _reviews[key] = job.load()
    return _reviews[key]


def views_for(plan: Plan, store: JobStore, setups: list[Setup]) -> FeatureViews:
    """The matrices that these setups share."""
    views = kept_views(plan, store, setups[0], setups[0].extractor, setups[0].features_key)
    for setup in setups:
        if lacks_digest(store, setup):
            store.save_table("features", setup, pa.table({"digest": [matrix_digest(views)]}))
    return views


def kept_views(plan: Plan, store: JobStore, setup: Setup, extractor: Any, key: str) -> FeatureViews:
    review, kept = (
        setup.review or store.review,
        _views[store.record["id"]] if plan.keep_features else {},
    )
    views = kept.get(key) or informed_views(extractor, review, setup.protocol, plan.corpus)
    used = sum(one.shared_bytes for sets in _views.values() for one in sets.values())
    if len(kept) < _SETS_A_REVIEW and used + views.shared_bytes < memory_a_core() / 2:
        kept[key] = views
    return views


def lacks_digest(store: JobStore, setup: Setup) -> bool:
    return setup.outside_features and not store.stored(setup, "features")


def forget_features() -> None:
    _reviews.clear()
    _views.clear()
