"""Setting up one replay, and collecting what it leaves."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numba
import numpy as np

from screensim.arrays import Flags, Floats32, Ints32, Labels, Signs
from screensim.errors import ScreensimError
from screensim.simulator.replay import loop
from screensim.simulator.replay.curves import on_grid, sample_curve
from screensim.simulator.replay.knowledge import own_views, prior_ranks
from screensim.simulator.replay.protocol import Protocol, Switch
from screensim.simulator.replay.rules import start_rule, start_switch
from screensim.simulator.replay.start import keyword_priorities, recorded_order, start_records
from screensim.simulator.review import Review
from screensim.strategies import outliers, queries
from screensim.strategies.learners.adapter import as_learner
from screensim.strategies.plugins import is_built_in, overrides
from screensim.strategies.pool import shuffled_pool
from screensim.strategies.progress import Progress, empty_progress
from screensim.strategies.space import FeatureViews
from screensim.strategies.stopping.base import n_needed

_STAGES = {"first": loop.FIRST, "last": loop.LAST, "never": loop.NEVER}
# A random stream for each purpose, so that changing one setting leaves the other draws alone.
_START, _TIES, _QUERY, _MISTAKES = range(4)
_compiled_for: set[tuple[type, ...]] = set()


@dataclass(frozen=True)
class Replay:
    seed: int
    progress: Progress
    n_screened: int
    all_labels: Labels  # The true labels, by row.
    batch_ends: np.ndarray  # The numbers of records screened at which the model was refitted.
    curve: dict[str, np.ndarray]
    flagged: Flags  # By the pool filter.
    unconverged_fits: int
    seconds: float
    switched_at: int | None = None  # The records that were screened by then.

    @property
    def order(self) -> Ints32:
        return self.progress.order[: self.n_screened]

    @property
    def labels(self) -> Labels:
        """The true labels in screening order."""
        return self.all_labels[self.order]

    @property
    def model_sums(self) -> np.ndarray:
        return self.progress.model_sums


def replay(
    review: Review,
    views: FeatureViews,
    protocol: Protocol,
    seed: int,
    follow: Callable[[Callable[[], float]], object] = lambda share_screened: None,
    second_views: FeatureViews | None = None,
) -> Replay:
    """Replay a review that has passed `check_review`. Threads may share `views`.

    `views` are `informed_views`, as `second_views` are for the features of `protocol.switch`.
    `follow` is given a function that tells any thread what share has been screened so far.
    """
    n_records, truth = len(review), review.labels
    # The replays of one seed's `each_relevant` share their irrelevant start records.
    repeat, turn = divmod(seed, review.n_relevant if protocol.start.each_relevant else 1)
    first = start_records(review, protocol, _stream(repeat, _START), turn)
    progress = empty_progress(n_records, len(first), protocol.watch_model)
    progress.order[: len(first)] = first
    training, stages = _start_filter(review, views, protocol.outliers)
    flagged = stages != loop.ORDINARY
    stages[first] = loop.START
    answers = _answers(truth, protocol, seed)
    answers[first] = truth[first]
    oracle = _oracle(review, protocol, answers, stages)
    stop = start_rule(protocol.stop, truth, len(first), seed, protocol.provenance)
    query = _start_query(review, protocol.query, seed)
    pool = shuffled_pool(n_records, _stream(seed, _TIES))
    signs, scores = np.zeros(views.n_records, np.int8), np.zeros(views.n_records, np.float32)
    if protocol.earlier is not None:
        signs[n_records:] = 2 * protocol.earlier.labels - 1
    shared = (oracle, pool, progress, signs, scores, _hints(review, protocol))
    follow(lambda: np.count_nonzero(progress.labels >= 0) / n_records)

    def screen(
        learner: Any, views: FeatureViews, switch: Switch | None, place: loop.Place
    ) -> tuple[loop.Place, float]:
        pause = start_switch(switch, truth, len(first), seed, protocol.provenance)
        strategies = (as_learner(learner, seed).start(views), query, training, stop, pause)
        ready = _loop_for(strategies, (*strategies, *shared, place))
        began = time.perf_counter()
        *counts, is_over = ready(*strategies, *shared, place)
        return loop.Place._make([*map(int, counts), bool(is_over)]), time.perf_counter() - began

    switch, switched_at = protocol.switch, None
    place, seconds = screen(protocol.learner, views, switch, loop.Place(0, int(protocol.batch)))
    if switch and not place.is_over:
        switched_at = place.n
        place, more = screen(switch.learner, second_views or views, None, place)
        seconds += more
    progress.order[place.n :] = -1  # A stop can come in the middle of a batch.
    return Replay(
        seed,
        progress,
        place.n,
        truth,
        np.flatnonzero(oracle.refitted),
        sample_curve(oracle, progress.order[: place.n]),
        flagged,
        place.n_unconverged,
        seconds,
        switched_at,
    )


def _oracle(review: Review, protocol: Protocol, answers: Labels, stages: Signs) -> loop.Oracle:
    n_records, n_relevant = len(review), review.n_relevant
    return loop.Oracle(
        review.labels,
        answers,
        stages,
        accepted=np.zeros(n_records + 1, np.int32),
        accepted_relevant=np.zeros(n_records + 1, np.int32),
        refitted=np.zeros(n_records + 1, np.bool_),
        on_grid=on_grid(n_records),
        to_read=np.full(n_records + 1, -1, np.int32),
        relevant=np.flatnonzero(review.labels).astype(np.int32),
        lowest=np.empty(n_relevant - n_needed(n_relevant, 0.95) + 1, np.float32),
        batch_growth=float(protocol.batch_growth),
        lag=int(protocol.lag),
        until_found=n_relevant if protocol.until == "last_relevant" else n_records + 1,
    )


def _hints(review: Review, protocol: Protocol) -> Floats32:
    """What ranks the records until there is a model."""
    if protocol.start.keywords is not None:
        return keyword_priorities(review, protocol.start.keywords)
    if protocol.start.scores is not None:
        return prior_ranks(review, protocol.start.scores) - np.float32(0.5)
    return np.zeros(len(review), np.float32)


def _stream(seed: int, purpose: int) -> np.random.Generator:
    return np.random.default_rng([seed, purpose])


def _loop_for(strategies: tuple[Any, ...], arguments: tuple[Any, ...]) -> Any:
    """The loop, compiled by now if it can be, so that a replay's time never includes that."""
    screen: Any = loop.screen
    kinds = tuple(map(type, strategies))
    if not all(issubclass(k, tuple) and is_built_in(k) for k in kinds):
        return screen.py_func
    if kinds not in _compiled_for:
        screen.compile(tuple(map(numba.typeof, arguments)))
        _compiled_for.add(kinds)
    return screen


def _answers(truth: Labels, protocol: Protocol, seed: int) -> Labels:
    if not (protocol.miss_rate or protocol.false_alarm_rate):
        return truth.copy()
    chance = np.where(truth, protocol.miss_rate, protocol.false_alarm_rate)
    mistakes = _stream(seed, _MISTAKES).random((protocol.screeners, len(truth))) < chance
    return (truth ^ mistakes).max(axis=0)


def _start_query(review: Review, query: Any, seed: int) -> Any:
    query = queries.Certainty() if query is None else query
    if hasattr(query, "priorities"):
        return queries.PluginQueryState(query, _stream(seed, _QUERY))
    if isinstance(query, queries.Recorded):
        return query.follow(recorded_order(review, query.column))
    if isinstance(query, queries.Mixture):
        return query.start(len(review), _stream(seed, _QUERY))
    raise ScreensimError(f"The query {type(query).__name__} needs priorities(scores, rng).")


def _start_filter(review: Review, views: FeatureViews, filter_: Any) -> tuple[Any, Signs]:
    """The state that tells the learner of labels, and each record's stage."""
    training: Any = outliers.unfiltered_training(len(review))
    stages = np.full(len(review), loop.ORDINARY, np.int8)
    if filter_ is None:
        return training, stages
    views = own_views(views, review)
    has_abstract = np.fromiter(map(bool, review.abstracts), np.bool_, len(review))
    if hasattr(filter_, "keep"):
        training = outliers.PluginTrainingState(filter_, views.matrices[0])
    elif isinstance(filter_, outliers.TrainingFilter):
        training = filter_.start(views, has_abstract)
    elif hasattr(filter_, "flag") and getattr(filter_, "action", None) in _STAGES:
        features = views.matrices[0] if overrides(filter_, "flag") else views
        flags = outliers.as_flags(filter_.flag(features, has_abstract), len(review))
        stages[flags] = _STAGES[filter_.action]
    else:
        raise ScreensimError(
            f"The outlier filter {type(filter_).__name__} needs keep(X, labels), or else "
            "flag(X, has_abstract) and an action of first, last or never."
        )
    return training, stages
