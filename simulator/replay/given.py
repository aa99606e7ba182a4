"""An order that was made elsewhere, as a replay that has no model."""

import math
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from screensim.errors import ScreensimError, UnsuitableReview
from screensim.simulator.reading.recorded import completed, named_order
from screensim.simulator.reading.scores import column_scores
from screensim.simulator.reading.trec import is_run, run_order
from screensim.simulator.replay.curves import curves_without_model
from screensim.simulator.replay.run import Replay
from screensim.simulator.review import Review, Screening
from screensim.strategies.progress import empty_progress


@dataclass(frozen=True)
class GivenOrder:
    """The keys of `screensim score` that say where the order is."""

    order: str | None = None
    scores: str | None = None
    n_start: int | None = None
    topic: str | None = None
    id: str | None = None

    def screening(self, review: Review) -> Screening:
        """Of every record."""
        review.require_finished("scoring an order", instead="`screensim stop`")
        screening = completed(review, self._read(review))
        if self.n_start is not None:
            if self.n_start < screening.n_start:
                raise ScreensimError(
                    f"{review.origin}: n_start is {self.n_start}, but {screening.source} marks "
                    f"{screening.n_start} start records."
                )
            screening = replace(screening, draws=np.arange(len(review)) >= self.n_start)
        later = review.labels[screening.order[screening.n_start :]]
        if not later.any():
            raise UnsuitableReview(
                f"{review.origin}: no relevant record is left to find after the start "
                f"(the review has {review.n_relevant})."
            )
        return screening

    def _read(self, review: Review) -> Screening:
        name = self.order and self.order.replace("{review}", review.name)
        if name and name not in review.table and is_run(Path(name)):
            return run_order(review, Path(name), self.topic, self.id)
        if self.topic is not None or self.id is not None:
            raise ScreensimError("topic and id are for a TREC run file in order.")
        if self.scores is None:
            return named_order(review, name, ends_early=True)
        turns = np.unique(-column_scores(review, self.scores), return_inverse=True)[1]
        order = np.argsort(turns, kind="stable")
        return Screening(order, turns[order], np.ones(len(review), bool), f"scores {self.scores!r}")


def as_replay(review: Review, screening: Screening, seed: int) -> Replay:
    """The seed orders ties, as the file's own order may follow the labels."""
    n_records, n_start = len(review), screening.n_start
    shuffle = np.random.default_rng(seed).permutation(n_records)[screening.order]
    places = np.lexsort((shuffle, screening.turns, np.arange(n_records) >= n_start))
    progress = empty_progress(n_records, n_start)
    progress.order[:] = screening.order[places]
    progress.labels[:] = review.labels[progress.order]
    return Replay(
        seed,
        progress,
        n_records,
        review.labels,
        batch_ends=np.arange(n_records + 1),
        curve=curves_without_model(progress.labels),
        flagged=np.zeros(n_records, np.bool_),
        unconverged_fits=0,
        seconds=math.nan,
    )
