"""Recall, yield, burden and utility against the number of records screened."""

import numpy as np

from screensim.arrays import Ints, Ints32
from screensim.simulator.replay.loop import Desk

YIELD_WEIGHT = 19  # The paper's β.
_POINTS = 200


def sample_curve(desk: Desk, order: Ints32) -> dict[str, np.ndarray]:
    """Yield and burden count the screened records and those that the current model accepts."""
    n_records, n_screened = len(desk.truth), len(order)
    n_relevant = np.count_nonzero(desk.truth)
    found = np.concatenate(([0], np.cumsum(desk.truth[order])))
    # After a hindsight shortcut recall is known to stay at 1, but the model is not known.
    end = n_records if found[-1] >= desk.until_found else n_screened
    points = _points(n_records, n_screened, end)
    seen = np.minimum(points, n_screened)
    # No model exists while the start records are being read.
    known = (points >= np.argmax(desk.refitted)) & (points <= n_screened)
    yield_ = np.where(known, (found[seen] + desk.accepted_relevant[seen]) / n_relevant, np.nan)
    burden = np.where(known, (seen + desk.accepted[seen]) / n_records, np.nan)
    return {
        "n_screened": points,
        "recall": found[seen] / n_relevant,
        "yield": yield_,
        "burden": burden,
        "utility": (YIELD_WEIGHT * yield_ + 1 - burden) / (YIELD_WEIGHT + 1),
    }


def _points(n_records: int, n_screened: int, end: int) -> Ints:
    """Each half per cent of the review, where group curves are read, and of the replay."""
    steps = np.arange(_POINTS + 1)
    wanted = np.zeros(n_records + 1, np.bool_)
    wanted[steps * n_records // _POINTS] = wanted[steps * n_screened // _POINTS] = True
    return np.flatnonzero(wanted[: end + 1])
