"""How atypical each record is, judged without labels."""

import threading
from weakref import WeakKeyDictionary

import numpy as np
from scipy import sparse

from screensim.arrays import Flags, Floats
from screensim.strategies.gram import Space, add_rows, compute_rows
from screensim.strategies.space import FeatureViews

DETECTORS = ("lof", "isolation_forest", "distance", "no_abstract")
_NEIGHBOURS = 20
_DIMENSIONS = 30
_BLOCK = 16  # Rows of the Gram matrix at a time.

# A review's seeds and filters share these.
_known: WeakKeyDictionary[FeatureViews, dict[str, Floats]] = WeakKeyDictionary()
_lock = threading.Lock()


def flag_atypical(views: FeatureViews, has_abstract: Flags, detector: str, share: float) -> Flags:
    """At most `share` of the records; a tie at the cut is not flagged, lest file order decide."""
    if detector == "no_abstract":
        return ~has_abstract
    scores = oddity(views, detector)
    return scores > np.sort(scores)[-1 - int(share * len(scores))]


def oddity(views: FeatureViews, detector: str) -> Floats:
    """A score for each record, higher where it is odder."""
    with _lock:
        known = _known.setdefault(views, {})
        if detector not in known:
            measure = {"lof": _local, "isolation_forest": _isolation, "distance": _distance}
            known[detector] = measure[detector](views)
        return known[detector]


def inverse_norms(space: Space) -> np.ndarray:
    return 1 / np.sqrt(np.where(space.diagonal > 0, space.diagonal, 1))


def _distance(views: FeatureViews) -> Floats:
    """The mean cosine distance from all records."""
    space, n_records = views.space(), views.n_records
    scale, total = inverse_norms(space), np.zeros(n_records, np.float32)
    add_rows(space, np.arange(n_records, dtype=np.int32), scale, total)
    return 1 - (total * scale).astype(np.float64) / n_records


def _local(views: FeatureViews) -> Floats:
    """The local outlier factor under cosine distance, with neighbours from the Gram matrix."""
    from sklearn.neighbors import LocalOutlierFactor

    space, n_records = views.space(), views.n_records
    width = min(_NEIGHBOURS + 1, n_records)  # A record is its own nearest neighbour.
    scale = inverse_norms(space)
    neighbours, distances = np.empty((n_records, width), np.int32), np.empty((n_records, width))
    for first in range(0, n_records, _BLOCK):
        block = np.arange(first, min(first + _BLOCK, n_records))
        rows = np.empty((len(block), n_records), np.float32)
        compute_rows(space, first, rows)
        rows *= scale
        rows *= -scale[block, np.newaxis]
        rows += 1
        rows[block - first, block] = -1
        nearest = np.argpartition(rows, width - 1)[:, :width]
        nearest = np.take_along_axis(nearest, np.take_along_axis(rows, nearest, 1).argsort(), 1)
        neighbours[block], distances[block] = nearest, np.take_along_axis(rows, nearest, 1)
    # The floor keeps a cluster of duplicates from having infinite density.
    entries = np.maximum(distances, 1e-3).ravel()
    starts = np.arange(0, entries.size + 1, width)
    graph = sparse.csr_matrix((entries, neighbours.ravel(), starts), (n_records, n_records))
    model = LocalOutlierFactor(n_neighbors=width - 1, metric="precomputed").fit(graph)
    return -model.negative_outlier_factor_


def _isolation(views: FeatureViews) -> Floats:
    """An isolation forest on the main directions: splits on single rare terms say nothing."""
    from sklearn.ensemble import IsolationForest
    from sklearn.preprocessing import normalize
    from sklearn.utils.extmath import randomized_svd

    matrix = normalize(views.matrices[0])
    if sparse.issparse(matrix):
        shared = np.bincount(matrix.indices, minlength=matrix.shape[1]) > 1
        matrix = matrix[:, shared] if shared.any() else matrix
    directions = randomized_svd(matrix, _DIMENSIONS, n_iter=3, random_state=0)[2]
    points = matrix @ directions.T
    return -IsolationForest(random_state=0).fit(points).score_samples(points)
