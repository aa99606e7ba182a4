"""Split-conformal calibration of the `calibrated` rule on fully labelled reviews."""

import fnmatch
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from screensim.arrays import Labels
from screensim.errors import ScreensimError
from screensim.simulator.stopping.conformal import conformal_threshold, lowest_early_risk
from screensim.strategies.progress import Progress
from screensim.strategies.stopping.base import n_needed
from screensim.strategies.stopping.calibrated import Calibration
from screensim.strategies.stopping.context import Provenance
from screensim.strategies.stopping.shipped import shipped


class Order(NamedTuple):
    """What calibrating needs of a replay."""

    seed: int
    progress: Progress  # With the screener's labels.
    labels: Labels  # The true ones, in screening order.
    n_relevant: int


@dataclass(frozen=True)
class Replayed:
    """One review's replays, a seed each."""

    name: str
    provenance: Provenance
    replays: list[Order]

    @property
    def n_records(self) -> int:
        return len(self.replays[0].progress.order)


def fewest_reviews(alpha: float, rank: int = 1) -> int:
    """How many reviews it takes for the rank-th worst of them to set the threshold."""
    return math.ceil(rank / alpha - 1e-9) - 1


def require_enough(n_reviews: int, alpha: float) -> None:
    if n_reviews < fewest_reviews(alpha):
        raise ScreensimError(
            f"Calibrating at alpha={alpha:g} needs at least {fewest_reviews(alpha)} different "
            f"reviews to set the threshold on, and there are {n_reviews}."
        )


def calibrate(
    reviews: Sequence[Replayed], target: float, alpha: float, tuned_on: Sequence[str] = ()
) -> Calibration:
    """The threshold for the shipped forecast's risk score.

    Reviews that tuned the method may make it stricter, but never laxer.
    """
    tuned, fresh = split_by_name(reviews, tuned_on)
    require_enough(len(fresh), alpha)
    first = reviews[0]
    for other in reviews:
        if other.provenance.settings != first.provenance.settings:
            raise ScreensimError(
                f"{first.name} and {other.name} start from different numbers of relevant and "
                "irrelevant records, and a calibration holds for one kind of start."
            )
    threshold = _threshold(fresh, target, alpha)
    if tuned:
        threshold = min(threshold, _threshold(reviews, target, alpha))
    if not threshold:
        raise ScreensimError(
            f"Cannot calibrate for a target of {target:g}: the replays never reach it."
        )
    return Calibration(
        method=first.provenance.method,
        target=target,
        alpha=alpha,
        threshold=threshold,
        coefficients=shipped().coefficients,
        settings=dict(first.provenance.settings or {}),
        seeds=[one.seed for one in first.replays],
        smallest_review=min(review.n_records for review in reviews),
        largest_review=max(review.n_records for review in reviews),
        chosen_on=[review.provenance.review_id for review in tuned],
        calibrated_on=[review.provenance.review_id for review in fresh],
    )


def split_by_name(
    reviews: Sequence[Replayed], patterns: Sequence[str]
) -> tuple[list[Replayed], list[Replayed]]:
    """The reviews whose names match one of the patterns, and the others."""
    names, matched = [review.name for review in reviews], set()
    for pattern in patterns:
        if not (found := [pattern] if pattern in names else fnmatch.filter(names, pattern)):
            raise ScreensimError(f"tuned_on: no review is called {pattern!r}.")
        matched.update(found)
    return [r for r in reviews if r.name in matched], [r for r in reviews if r.name not in matched]


def early_risk(one: Order, target: float) -> float:
    """The lowest risk score while recall is under target: any higher threshold stops too early."""
    progress, needed = one.progress, n_needed(one.n_relevant, target)
    true_finds = np.flatnonzero(one.labels & progress.labels[: len(one.labels)]) + 1
    if len(true_finds) < needed:
        return 0.0
    finds, met_at = np.flatnonzero(progress.labels == 1) + 1, int(true_finds[needed - 1])
    coefficients, size = np.array(shipped().coefficients), len(progress.order)
    return lowest_early_risk(coefficients, finds, met_at, progress.n_start, size, target)


def _threshold(reviews: Sequence[Replayed], target: float, alpha: float) -> float:
    risks = [early_risk(one, target) for review in reviews for one in review.replays]
    owners = [k for k, review in enumerate(reviews) for _ in review.replays]
    return conformal_threshold(np.array(risks), owners, alpha)
