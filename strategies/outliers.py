"""Outlier filters. Pool filters move atypical records; training filters keep them out of fits."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from screensim.arrays import Flags, Matrix, Signs
from screensim.errors import ScreensimError
from screensim.strategies.detectors import DETECTORS, flag_atypical
from screensim.strategies.jit import lean_kernel
from screensim.strategies.progress import Progress
from screensim.strategies.space import FeatureViews

ACTIONS = ("first", "last", "never")


def _check(key: str, value: object, allowed: tuple[str, ...]) -> None:
    if value not in allowed:
        raise ScreensimError(f"outliers.{key} must be one of {', '.join(allowed)}, not {value!r}.")


def _check_share(share: float) -> None:
    if not 0 <= share < 1:
        raise ScreensimError(f"outliers.share must be at least 0 and below 1, not {share}.")


@dataclass(frozen=True)
class PoolFilter:
    """Screen the records that look oddest, by their features alone, first, last or never.

    Parameters
    ----------
    detector : {"lof", "isolation_forest", "distance", "no_abstract"}, default="lof"
        The local outlier factor with 20 neighbours under cosine distance; an isolation forest on 30
        leading singular vectors; the mean cosine distance from all records; or every record without
        an abstract.
    action : {"first", "last", "never"}, default="last"
        When the flagged records are screened. Within each part, the query picks as usual.
    share : float, default=0.05
        The share of the review to flag, but for "no_abstract". Ties at the cut are not flagged.
    """

    detector: str = "lof"
    action: str = "last"
    share: float = 0.05

    def __post_init__(self) -> None:
        _check("detector", self.detector, DETECTORS)
        _check("action", self.action, ACTIONS)
        _check_share(self.share)

    def flag(self, X: Matrix | FeatureViews, has_abstract: Flags) -> Flags:
        views = X if isinstance(X, FeatureViews) else FeatureViews(X)
        return flag_atypical(views, has_abstract, self.detector, self.share)


class TrainingState(NamedTuple):
    atypical: Flags
    margin: float

    def teach(self, progress: Progress, first: int, n_screened: int, signs: Signs) -> None:
        _teach(self, progress, first, n_screened, signs)


def unfiltered_training(n_records: int) -> TrainingState:
    return TrainingState(np.zeros(n_records, np.bool_), np.inf)


@dataclass(frozen=True)
class TrainingFilter:
    """Leave screened records out of the fit. They still count as screened, and as found.

    Start records, and the first record of each class, are always kept.

    Parameters
    ----------
    detector : str, optional
        One of `PoolFilter`'s. The records that it flags are left out.
    share : float, default=0.05
        The share of the review that it flags.
    margin : float, optional
        Also leave out a record that, when picked, scored this far on the wrong side of 0.
    """

    detector: str | None = None
    share: float = 0.05
    margin: float | None = None

    def __post_init__(self) -> None:
        if self.detector is not None:
            _check("detector", self.detector, DETECTORS)
        _check_share(self.share)
        if self.margin is not None and not self.margin >= 0:
            raise ScreensimError(f"outliers.margin must be at least 0, not {self.margin}.")

    def start(self, views: FeatureViews, has_abstract: Flags) -> TrainingState:
        state = unfiltered_training(views.n_records)
        if self.detector is not None:
            state.atypical[:] = flag_atypical(views, has_abstract, self.detector, self.share)
        return state if self.margin is None else state._replace(margin=float(self.margin))


@dataclass(frozen=True)
class PluginTrainingState:
    """Runs a user's `keep(X, labels)`, which is given the screened records in screening order."""

    plugin: Any
    matrix: Any

    def teach(self, progress: Progress, first: int, n_screened: int, signs: Signs) -> None:
        records, labels = progress.order[:n_screened], progress.labels[:n_screened]
        if n_screened:
            kept = as_flags(self.plugin.keep(self.matrix[records], labels.copy()), n_screened)
            signs[records] = np.where(kept, 2 * labels - 1, 0)


def as_flags(answer: Any, n_records: int) -> Flags:
    flags = np.asarray(answer)
    if flags.dtype != np.bool_ or flags.shape != (n_records,):
        raise ScreensimError("An outlier filter must return True or False for each record given.")
    return flags


@lean_kernel
def _teach(
    state: TrainingState, progress: Progress, first: int, n_screened: int, signs: Signs
) -> None:
    for position in range(first, n_screened):
        record, sign = progress.order[position], 2 * progress.labels[position] - 1
        suspect = state.atypical[record] or sign * progress.pick_scores[position] < -state.margin
        n_relevant = progress.n_found[position]
        first_of_class = n_relevant == (0 if sign > 0 else position)
        if not suspect or first_of_class or position < progress.n_start:
            signs[record] = sign
