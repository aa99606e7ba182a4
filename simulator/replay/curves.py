"""Recall, yield, burden and utility against the number of records screened."""

from typing import TYPE_CHECKING

import numpy as np

from screensim.arrays import Floats, Ints, Ints32

if TYPE_CHECKING:  # Summaries use this module too, and need not load Numba.
    from screensim.simulator.replay.loop import Oracle

STEPS = 200
_YIELD_WEIGHT = 19  # The paper's β.


def utility(yield_: Floats, burden: Floats) -> Floats:
    return (_YIELD_WEIGHT * yield_ + 1 - burden) / (_YIELD_WEIGHT + 1)


def grid(n_records: int) -> Ints:
    """The numbers of records at each half per cent, where curves are kept and averaged."""
    return np.arange(STEPS + 1) * n_records // STEPS


def sample_curve(oracle: "Oracle", order: Ints32) -> dict[str, np.ndarray]:
    """Yield and burden count the screened records and those that the current model accepts."""
    n_records, n_screened = len(oracle.truth), len(order)
    n_relevant = np.count_nonzero(oracle.truth)
    found = np.concatenate(([0], np.cumsum(oracle.truth[order])))
    # After a hindsight shortcut recall is known to stay at 1, but the model is not known.
    end = n_records if found[-1] >= oracle.until_found else n_screened
    points = _points(n_records, n_screened, end)
    seen = np.minimum(points, n_screened)
    # No model exists while the start records are being read.
    known = (points >= np.argmax(oracle.refitted)) & (points <= n_screened)
    yield_ = np.where(known, (found[seen] + oracle.accepted_relevant[seen]) / n_relevant, np.nan)
    burden = np.where(known, (seen + oracle.accepted[seen]) / n_records, np.nan)
    return {
        "n_screened": points,
        "recall": found[seen] / n_relevant,
        "yield": yield_,
        "burden": burden,
        "utility": utility(yield_, burden),
    }


def _points(n_records: int, n_screened: int, end: int) -> Ints:
    wanted = np.zeros(n_records + 1, np.bool_)
    wanted[grid(n_records)] = wanted[grid(n_screened)] = True
    return np.flatnonzero(wanted[: end + 1])
