"""What the Quant rules need to know of the current model: four sums of its probabilities."""

import math

from screensim.arrays import Floats, Floats32, Signs
from screensim.strategies.jit import inner_kernel, lean_kernel

N_MODEL_SUMS = 4
"""Σq over the screened records, Σq over all, and the same two sums of q(1 - q)."""


@lean_kernel
def summarise_model(signs: Signs, scores: Floats32, out: Floats) -> None:
    """Fill `out` from the scores, made probabilities by Platt's method on the screened records."""
    slope, offset = _fit_sigmoid(signs, scores)
    for column in range(N_MODEL_SUMS):
        out[column] = 0
    for record in range(len(scores)):
        chance = 1 / (1 + math.exp(-slope * scores[record] - offset))
        out[1] += chance
        out[3] += chance * (1 - chance)
        if signs[record]:
            out[0] += chance
            out[2] += chance * (1 - chance)


@lean_kernel
def estimated_recall(sums: Floats, deviations: float) -> float:
    """Yang, Lewis and Frieder's estimate of recall, less so many standard deviations."""
    screened, total = sums[0], sums[1]
    if not total > 0:
        return 0.0
    variance = screened * screened * sums[3] / total**4 + sums[2] / (total * total)
    return screened / total - deviations * math.sqrt(variance)


@inner_kernel
def _fit_sigmoid(signs: Signs, scores: Floats32) -> tuple[float, float]:
    """Newton's method, halving any step that raises the loss. Platt's targets keep it finite."""
    relevant, irrelevant = 0, 0
    for sign in signs:
        relevant += sign > 0
        irrelevant += sign < 0
    high, low = (relevant + 1) / (relevant + 2), 1 / (irrelevant + 2)
    slope, offset = 0.0, math.log((relevant + 1) / (irrelevant + 1))
    slope_step, offset_step, best = 0.0, 0.0, math.inf
    for _ in range(100):
        loss, g_slope, g_offset, h_slope, h_both, h_offset = 0.0, 0.0, 0.0, 1e-9, 0.0, 1e-9
        for record in range(len(signs)):
            if signs[record]:
                score, wanted = float(scores[record]), high if signs[record] > 0 else low
                logit = (slope + slope_step) * score + offset + offset_step
                small = math.exp(-abs(logit))
                chance = (1 if logit > 0 else small) / (1 + small)
                loss += max(logit, 0.0) + math.log1p(small) - wanted * logit
                g_slope += (chance - wanted) * score
                g_offset += chance - wanted
                h_slope += chance * (1 - chance) * score * score
                h_both += chance * (1 - chance) * score
                h_offset += chance * (1 - chance)
        if not loss <= best:
            slope_step, offset_step = slope_step / 2, offset_step / 2
            continue
        slope, offset, best = slope + slope_step, offset + offset_step, loss
        determinant = h_slope * h_offset - h_both * h_both
        slope_step = (h_both * g_offset - h_offset * g_slope) / determinant
        offset_step = (h_both * g_slope - h_slope * g_offset) / determinant
        if -(slope_step * g_slope + offset_step * g_offset) < 1e-8:
            break
    return slope, offset
