"""The work of `crossval` on one review. Each fold's metrics are kept, so repeats can be added."""

from functools import partial

from screensim.simulator.crossval.folds import check_crossval
from screensim.simulator.crossval.metrics import METRICS
from screensim.simulator.crossval.run import fold_metrics
from screensim.simulator.review import Review
from screensim.simulator.study.plan.plan import Plan
from screensim.simulator.study.plan.setups import Setup, by_features
from screensim.simulator.study.run.features import lacks_digest, views_for
from screensim.simulator.study.run.job_store import JobStore
from screensim.simulator.study.run.threads import Threads
from screensim.simulator.study.store.store import StoreError
from screensim.strategies.space import FeatureViews


def check(review: Review, setup: Setup) -> Setup:
    check_crossval(review)
    return setup


def work(plan: Plan, store: JobStore, setups: list[Setup], threads: Threads) -> None:
    missing = {setup.id: set(setup.seeds) for setup in setups}
    for setup in setups:
        for part in store.stored(setup, "folds"):
            missing[setup.id] -= set(part.table["seed"].to_pylist())
        threads.advance(len(setup.seeds) - len(missing[setup.id]))
    ready: list[tuple[Setup, FeatureViews]] = []
    for sharing in by_features(
        [one for one in setups if missing[one.id] or lacks_digest(store, one)]
    ):
        with store.attempt(*sharing):
            views = views_for(plan, store, sharing)
            ready += [(setup, views) for setup in sharing]

    def repeat(seed: int, plugins: bool) -> None:
        due = [
            (one, v) for one, v in ready if one.interpreted == plugins and seed in missing[one.id]
        ]
        _repeat(store, [(one, v) for one, v in due if one.id not in store.problems], seed)
        threads.advance(len(due))

    seeds = sorted(set().union(*missing.values()))
    held = {views for _, views in ready}
    threads.share_out((partial(repeat, seed, plugins=False) for seed in seeds), held)
    for seed in seeds:  # One at a time, as a user's object may not be thread-safe.
        repeat(seed, plugins=True)


def _repeat(store: JobStore, due: list[tuple[Setup, FeatureViews]], seed: int) -> None:
    """Methods go together, to share their fits, and apart only to find which of them fails."""
    if len(due) > 1:
        try:
            _measure(store, due, seed)
            return
        except StoreError:
            raise
        except Exception:
            pass
    for setup, views in due:
        with store.attempt(setup):
            _measure(store, [(setup, views)], seed)


def _measure(store: JobStore, due: list[tuple[Setup, FeatureViews]], seed: int) -> None:
    repeats = fold_metrics(store.review, [(v, setup.protocol.learner) for setup, v in due], seed)
    for (setup, _), (values, unconverged) in zip(due, repeats, strict=True):
        rows = [
            {"seed": seed, "variant": variant, "unconverged_fits": unconverged}
            | dict(zip(METRICS, folds.T.tolist(), strict=True))
            for variant, folds in values.items()
        ]
        store.add(setup, folds=rows)
