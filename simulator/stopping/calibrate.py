"""Split-conformal calibration of the `calibrated` rule on fully labelled reviews."""

import fnmatch
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from screensim.arrays import Labels
from screensim.errors import ScreensimError
from screensim.simulator.stopping.score import first_stop
from screensim.strategies.progress import Progress
from screensim.strategies.stopping.base import n_needed
from screensim.strategies.stopping.calibrated import Calibration, lead_clauses
from screensim.strategies.stopping.checks import build_checks
from screensim.strategies.stopping.conditions import lead
from screensim.strategies.stopping.context import Provenance

EXPONENTS = (0.5, 0.6, 0.7, 0.8)
USUAL_EXPONENT = 0.7
# An exponent is judged by its mean cost with these shares of the replays allowed to miss.
_CHOICE_MISSES = (0, 0.05, 0.1, 0.15, 0.2)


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
    reviews: Sequence[Replayed],
    target: float,
    alpha: float,
    tuned_on: Sequence[str] = (),
    fewest_to_choose: int = 10,
) -> Calibration:
    """Some reviews choose the exponent, and the others set the threshold.

    The threshold comes first: it gets the last two thirds of the reviews, and at least enough
    that no single one decides it. If under `fewest_to_choose` remain, it gets those too.
    Reviews that tuned the method or chose the exponent may raise it, but never lower it.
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
    spare = len(fresh) - max(fewest_reviews(alpha, rank=2), 2 * len(reviews) // 3)
    split = spare if spare >= fewest_to_choose else 0
    choosing, setting = tuned + fresh[:split], fresh[split:]
    enough = len(choosing) >= fewest_to_choose
    exponent = _choose_exponent(choosing, target) if enough else USUAL_EXPONENT
    threshold = conformal_threshold(_early_leads(setting, target, exponent), alpha)
    if choosing:
        # The split may have left the easier reviews here. A higher threshold keeps the guarantee.
        pooled = conformal_threshold(_early_leads(reviews, target, exponent), alpha)
        threshold = max(threshold, pooled)
    if not 0 < threshold < math.inf:
        cause = "never reach it" if threshold else "meet it with their start records"
        raise ScreensimError(f"Cannot calibrate for a target of {target:g}: the replays {cause}.")
    return Calibration(
        method=first.provenance.method,
        target=target,
        alpha=alpha,
        exponent=exponent,
        threshold=math.ceil(threshold * 1e4) / 1e4,
        settings=dict(first.provenance.settings or {}),
        seeds=[one.seed for one in first.replays],
        smallest_review=min(review.n_records for review in reviews),
        largest_review=max(review.n_records for review in reviews),
        chosen_on=[review.provenance.review_id for review in choosing],
        calibrated_on=[review.provenance.review_id for review in setting],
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


def conformal_threshold(leads: np.ndarray, alpha: float) -> float:
    """The lowest value for which (reviews above it + 1) / (reviews + 1) ≤ alpha.

    `leads` has a row for each review and a column for each seed. A review counts as the share of
    its seeds that are above, as seeds of one review are no stand-in for new reviews.
    """
    n_reviews, n_seeds = leads.shape
    allowed = int((alpha * (n_reviews + 1) - 1) * n_seeds + 1e-9)
    return float(np.sort(leads, axis=None)[-1 - allowed])


def early_lead(one: Order, target: float, exponent: float) -> float:
    """The largest lead while recall is under target: any lower threshold stops too early."""
    progress, n_records = one.progress, len(one.progress.order)
    needed = n_needed(one.n_relevant, target)
    true_finds = np.flatnonzero(one.labels) + 1
    if len(true_finds) < needed:
        return math.inf
    # The lead grows between finds, so it peaks just before one.
    met_at = int(true_finds[needed - 1])
    finds = progress.found_at[1 : progress.n_found[met_at] + 1].tolist()
    peaks = [n - 1 for n in [*finds, met_at] if n > max(progress.n_start, 1)]
    leads = (lead(progress.found_at, progress.n_found[n], n, n_records, exponent) for n in peaks)
    return max(leads, default=0.0)


def _early_leads(reviews: Sequence[Replayed], target: float, exponent: float) -> np.ndarray:
    return np.array([[early_lead(one, target, exponent) for one in r.replays] for r in reviews])


def _choose_exponent(reviews: Sequence[Replayed], target: float) -> float:
    def mean_cost(exponent: float) -> float:
        leads = np.sort(_early_leads(reviews, target, exponent), axis=None)[::-1]
        costs = []
        for misses in _CHOICE_MISSES:
            clauses = lead_clauses(exponent, leads[int(misses * len(leads))])
            for review in reviews:
                size = review.n_records
                checks = build_checks([clauses], size)
                stops = [first_stop(checks, one.progress, 0, size) for one in review.replays]
                costs += [min(stop / size, 1) for stop in stops]
        return float(np.mean(costs))

    return min(EXPONENTS, key=mean_cost)
