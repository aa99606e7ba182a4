"""The paper's 11 metrics for one fold. Scores at or above the cut count as relevant."""

import numpy as np

from screensim.arrays import Flags, Floats, Floats32, Signs
from screensim.simulator.replay.curves import utility
from screensim.strategies.jit import kernel
from screensim.strategies.solvers.sorting import sort_records

METRICS = (
    *("recall", "precision", "f1", "accuracy", "auc", "auprc"),
    *("am_error", "quadmean_error", "burden", "yield", "utility"),
)


def measure(scores: Floats32, relevant: Flags, signs: Signs, cut: float = 0.0) -> Floats:
    """The values of `METRICS`. Records whose sign is 0 are the test half; the rest were read."""
    values = np.empty(len(METRICS))
    _measure(scores, relevant, signs, cut, values)
    values[10] = utility(values[9], values[8])
    return values


@kernel
def _measure(scores: Floats32, relevant: Flags, signs: Signs, cut: float, values: Floats) -> None:
    test = np.empty(len(signs), np.int32)
    n_test = n_relevant = n_known = hits = alarms = 0
    for record in range(len(signs)):
        if signs[record] != 0:
            n_known += relevant[record]
            continue
        test[n_test] = record
        n_test += 1
        n_relevant += relevant[record]
        hits += relevant[record] and scores[record] >= cut
        alarms += not relevant[record] and scores[record] >= cut
    n_irrelevant, misses = n_test - n_relevant, n_relevant - hits

    sort_records(test[:n_test], scores)
    found = found_above = passed_above = 0
    ordered_pairs = precision_sum = 0.0
    for k in range(n_test - 1, -1, -1):
        found += relevant[test[k]]
        if k == 0 or scores[test[k - 1]] != scores[test[k]]:  # Tied records enter together.
            passed = n_test - k - found
            ordered_pairs += (passed - passed_above) * (found + found_above) / 2
            precision_sum += (found - found_above) * found / (n_test - k)
            found_above, passed_above = found, passed

    miss_rate, alarm_rate = misses / n_relevant, alarms / n_irrelevant
    values[0] = hits / n_relevant
    values[1] = hits / max(hits + alarms, 1)
    values[2] = 2 * hits / (2 * hits + alarms + misses)
    values[3] = 1 - (misses + alarms) / n_test
    values[4] = ordered_pairs / (n_relevant * n_irrelevant)
    values[5] = precision_sum / n_relevant
    values[6] = (miss_rate + alarm_rate) / 2
    values[7] = np.sqrt((miss_rate * miss_rate + alarm_rate * alarm_rate) / 2)
    values[8] = (len(signs) - n_test + hits + alarms) / len(signs)
    values[9] = (n_known + hits) / (n_known + n_relevant)
