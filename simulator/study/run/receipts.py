"""Knowing that a job is finished without reading its review, which takes longer than a replay.

A receipt covers the bytes of the review's file, all that was asked, and the files that answered it.
"""

from pathlib import Path

from screensim.simulator.config.overrides import PATH_LISTS
from screensim.simulator.describe import digest
from screensim.simulator.features.cache import path_digest
from screensim.simulator.reading.sources import RAYYAN_LOG, split_source
from screensim.simulator.study.plan.plan import Job, Plan
from screensim.simulator.study.plan.setups import versions
from screensim.simulator.study.store.store import FolderStore, Store


def request(plan: Plan, job: Job, store: Store) -> str:
    """Identifies the job, or is "" if it rests on more than one file's bytes as they are now."""
    if (
        not isinstance(store, FolderStore)
        or job.review
        or plan.keep_features
        or plan.kind == "score"
        or split_source(job.source)[0]
        or PATH_LISTS.intersection(job.read)
        or Path(job.source).with_name(RAYYAN_LOG).exists()
        or not Path(job.source).is_file()
    ):
        return ""
    try:
        content = path_digest(Path(job.source))
    except OSError:  # Its reader will say what is wrong.
        return ""
    setups = [[setup.id, setup.seeds, list(setup.rules)] for setup in job.setups]
    return digest([content, job.source, job.path, job.read, setups, plan.stragglers, versions()])


def receipt(request: str, store: Store, review_id: str) -> str:
    return f"{request} {digest(store.sound_files(review_id))}"
