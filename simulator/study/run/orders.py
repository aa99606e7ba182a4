"""The work of `score` on one review: an order that was made elsewhere, measured as a replay is."""

from dataclasses import replace

from screensim.simulator.replay.given import as_replay
from screensim.simulator.review import Review
from screensim.simulator.stopping.family import outside_family
from screensim.simulator.study.plan.plan import Plan
from screensim.simulator.study.plan.setups import Setup
from screensim.simulator.study.run.job_store import JobStore
from screensim.simulator.study.run.replays import add_replay, keep_titles, rescore
from screensim.simulator.study.run.threads import Threads
from screensim.strategies.stopping.context import Provenance


def check(review: Review, setup: Setup) -> Setup:
    """The setup with its order of this review. Raises if it has none."""
    assert setup.given is not None
    screening = setup.given.screening(review)
    relevant = int(review.labels[screening.order[: screening.n_start]].sum())
    outside = outside_family(setup.protocol, relevant, screening.n_start - relevant)
    provenance = Provenance(
        method=setup.record["names"]["method"],
        outside_family="not calibrated for a column of scores" if setup.given.scores else outside,
        follows_method=False,
        review_id=review.titles_hash,
        merged_rows=review.merged_rows,
        until="end",
    )
    protocol = replace(setup.protocol, provenance=provenance)
    return replace(setup, protocol=protocol, screening=screening)


def work(plan: Plan, store: JobStore, setups: list[Setup], threads: Threads) -> None:
    for setup in setups:
        assert setup.screening is not None
        with store.attempt(setup):
            for seed in rescore(store, setup):
                result = as_replay(store.review, setup.screening, seed)
                add_replay(store, setup, result, {"order_from": setup.screening.source})
        store.save()
        keep_titles(store, setup)
        threads.advance(len(setup.seeds))
