"""Recall, yield, burden and utility against the number of records screened."""

from typing import TYPE_CHECKING

import numpy as np

from screensim.arrays import Flags, Floats, Ints, Ints32, Labels
from screensim.metrics import CURVES

if TYPE_CHECKING:  # Summaries use this module too, and need not load Numba.
    from screensim.simulator.replay.loop import Oracle

STEPS = 200
_YIELD_WEIGHT = 19  # The paper's β.


def utility(yield_: Floats, burden: Floats) -> Floats:
    return (_YIELD_WEIGHT * yield_ + 1 - burden) / (_YIELD_WEIGHT + 1)


def grid(n_records: int) -> Ints:
    """The numbers of records at each half per cent, where curves are kept and averaged."""
    return np.arange(STEPS + 1) * n_records // STEPS


def recall_curves(
    labels: Labels, answers: Labels, n_relevant: int, points: Ints
) -> dict[str, np.ndarray]:
    """From the true labels and the screeners' answers, both in screening order."""
    counted = {"recall": labels & answers, "recall_shown": labels}
    return {"n_screened": points} | {
        name: np.flatnonzero(one).searchsorted(points) / n_relevant for name, one in counted.items()
    }


def curves_without_model(labels: Labels) -> dict[str, np.ndarray]:
    """Of an order of the whole review."""
    points = np.unique(grid(len(labels)))
    curves = recall_curves(labels, labels, int(np.count_nonzero(labels)), points)
    return curves | {name: np.full(len(points), np.nan) for name in CURVES if name not in curves}


def sample_curve(oracle: Oracle, order: Ints32) -> dict[str, np.ndarray]:
    """Yield and burden count the screened records and those that the current model accepts."""
    n_records, n_screened, n_relevant = len(oracle.truth), len(order), len(oracle.relevant)
    labels, answers = oracle.truth[order], oracle.answers[order]
    # After a hindsight shortcut recall is known to stay as it is, but the model is not known.
    end = n_records if np.count_nonzero(labels) >= oracle.until_found else n_screened
    points = _points(n_records, n_screened, end)
    seen = np.minimum(points, n_screened)
    found = np.flatnonzero(labels & answers).searchsorted(points)
    # No model exists while the start records are being read.
    known = (points >= np.argmax(oracle.refitted)) & (points <= n_screened)
    yield_ = np.where(known, (found + oracle.accepted_relevant[seen]) / n_relevant, np.nan)
    burden = np.where(known, (seen + oracle.accepted[seen]) / n_records, np.nan)
    to_read = np.where(found > n_relevant - len(oracle.lowest), 0, oracle.to_read[points])
    return recall_curves(labels, answers, n_relevant, points) | {
        "yield": yield_,
        "burden": burden,
        "utility": utility(yield_, burden),
        "burden_at_95": np.where(to_read >= 0, (points + to_read) / n_records, np.nan),
    }


def on_grid(n_records: int) -> Flags:
    wanted = np.zeros(n_records + 1, np.bool_)
    wanted[grid(n_records)] = True
    return wanted


def _points(n_records: int, n_screened: int, end: int) -> Ints:
    wanted = on_grid(n_records)
    wanted[grid(n_screened)] = True
    return np.flatnonzero(wanted[: end + 1])
