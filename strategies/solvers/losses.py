"""The worst-violated constraint of each SVMperf loss.

A constraint is a plane: the loss is at least offset - Σ plane[i]·score[i]. Planes are kept in
whole numbers, free of the program's factor 100/n, so that they stay true when labels are added.
"""

from typing import NamedTuple

import numpy as np

from screensim.arrays import Floats, Floats32, Ints32, Signs
from screensim.strategies.jit import inner_kernel, kernel
from screensim.strategies.solvers.sorting import sort_records

LOSSES = ("auc", "kld", "quadmean", "error")
AUC, KLD, QUADMEAN, ERROR = range(4)


class Training(NamedTuple):
    """The labelled records of one fit."""

    loss: int
    signs: Signs
    records: Ints32  # In any order.
    n_relevant: int
    divergences: Floats  # KLD's offset for each number of records accepted.


@kernel
def training_set(loss: int, signs: Signs) -> Training:
    records = np.empty(len(signs), np.int32)
    n = n_relevant = 0
    for record in range(len(signs)):
        records[n] = record
        n += signs[record] != 0
        n_relevant += signs[record] > 0
    divergences = np.empty(n + 1 if loss == KLD else 0, np.float64)
    true = (n_relevant + 0.5) / (n + 1)
    for n_accepted in range(len(divergences)):
        found = (n_accepted + 0.5) / (n + 1)
        divergence = true * np.log(true / found) + (1 - true) * np.log((1 - true) / (1 - found))
        divergences[n_accepted] = divergence * n / 100  # The only loss that is not in percent.
    return Training(loss, signs, records[:n], n_relevant, divergences)


@inner_kernel
def plane_offset(training: Training, rise: float, fall: float) -> float:
    """The offset of a plane whose entries sum to `rise` on relevant records, `-fall` on others."""
    n, n_relevant = len(training.records), training.n_relevant
    if training.loss == AUC:
        return rise
    if training.loss == KLD:
        return training.divergences[int(n_relevant - rise + fall)]
    if training.loss == QUADMEAN:
        return _quadmean(rise / n_relevant, fall / (n - n_relevant)) * n
    return rise + fall


@kernel
def worst_plane(training: Training, scores: Floats32, plane: Floats32) -> None:
    """Fill `plane` with the constraint that these scores violate most."""
    records, signs, n_relevant = training.records, training.signs, training.n_relevant
    for record in range(len(plane)):
        plane[record] = 0
    if training.loss == ERROR:
        for record in records:
            plane[record] = signs[record] * (signs[record] * scores[record] < 1)
        return
    sort_records(records, scores)
    if training.loss == KLD:
        _worst_count(training, scores, plane)
        return
    # Each class with its worst-scored record first.
    by_class = np.empty(len(records), np.int32)
    low, high = 0, len(records) - 1
    for record in records:
        relevant = signs[record] > 0
        by_class[low if relevant else high] = record
        low, high = low + relevant, high - (not relevant)
    if training.loss == AUC:
        _worst_pairs(by_class[:n_relevant], by_class[n_relevant:], scores, plane)
    else:
        _worst_table(by_class[:n_relevant], by_class[n_relevant:], scores, plane)


@inner_kernel
def _worst_pairs(relevant: Ints32, irrelevant: Ints32, scores: Floats32, plane: Floats32) -> None:
    """Count each record's pairs with a margin under 1."""
    n_close = len(irrelevant)
    for k in range(len(relevant)):
        while n_close and scores[relevant[k]] - scores[irrelevant[n_close - 1]] >= 1:
            n_close -= 1
            plane[irrelevant[n_close]] = -k
        plane[relevant[k]] = n_close
    for k in range(n_close):
        plane[irrelevant[k]] = -len(relevant)


@inner_kernel
def _worst_count(training: Training, scores: Floats32, plane: Floats32) -> None:
    """KLD depends only on how many records are accepted, and the best-scored go first."""
    records, signs, n = training.records, training.signs, len(training.records)
    total, best, n_accepted = 0.0, training.divergences[0], 0
    for k in range(1, n + 1):
        total += scores[records[n - k]]
        if k != training.n_relevant and training.divergences[k] + total > best:
            best, n_accepted = training.divergences[k] + total, k
    for k in range(n):
        plane[records[k]] = (signs[records[k]] > 0) - np.int64(k >= n - n_accepted)


@kernel
def _worst_table(relevant: Ints32, irrelevant: Ints32, scores: Floats32, plane: Floats32) -> None:
    """Find the contingency table that violates QuadMean most, without trying them all.

    The more misses, the less a false alarm adds to the loss, so the worst number of false alarms
    falls as misses rise. Each search therefore lies between two neighbours' answers.
    """
    n_relevant, n_irrelevant = len(relevant), len(irrelevant)
    n = n_relevant + n_irrelevant
    miss_gains, alarm_gains = np.empty(n_relevant + 1), np.empty(n_irrelevant + 1)
    miss_gains[0] = alarm_gains[0] = 0
    for k in range(n_relevant):
        miss_gains[k + 1] = miss_gains[k] - scores[relevant[k]] / n
    for k in range(n_irrelevant):
        alarm_gains[k + 1] = alarm_gains[k] + scores[irrelevant[k]] / n
    alarms_for = np.empty(n_relevant + 1, np.int64)
    stride, best, worst_misses = 1, -np.inf, 0
    while 2 * stride <= n_relevant + 1:
        stride *= 2
    while stride:
        for misses in range(stride - 1, n_relevant + 1, 2 * stride):
            fewest = alarms_for[misses + stride] if misses + stride <= n_relevant else 0
            most = alarms_for[misses - stride] if misses >= stride else n_irrelevant
            top = -np.inf
            for alarms in range(fewest, most + 1):
                value = _quadmean(misses / n_relevant, alarms / n_irrelevant) + alarm_gains[alarms]
                if value > top:
                    top, alarms_for[misses] = value, alarms
            if top + miss_gains[misses] > best:
                best, worst_misses = top + miss_gains[misses], misses
        stride //= 2
    for k in range(worst_misses):
        plane[relevant[k]] = 1
    for k in range(alarms_for[worst_misses]):
        plane[irrelevant[k]] = -1


@inner_kernel
def _quadmean(miss_rate: float, alarm_rate: float) -> float:
    return np.sqrt((miss_rate * miss_rate + alarm_rate * alarm_rate) / 2)
