"""Replays beside ASReview 3's: CPU time, and agreement of the loss.

python benchmarks/replay.py speed|loss --asreview ITS_PYTHON [--method NAME] [--shared FOLDER]

`speed` takes the reviews of more-reviews/, on which no solver was tuned, and `loss` the Cohen ones.
ASReview is given seed 0's start records, and both sides run to the last relevant record.
Our single replay takes milliseconds, so its time is the median of seven.
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import geometric_mean, median
from typing import Any

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from screensim import Review, load_review, simulate, synthetic_review
from screensim.simulator.features import Tfidf, Words
from screensim.simulator.reading.sources import find_reviews

FEATURES = {"elas_u4": Tfidf(), "elas_u3": Words(True), "logistic": Words(False)}
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


class Ready:
    """Features made beforehand, so that neither side is timed on text."""

    def __init__(self, matrix: Any) -> None:
        self._matrix = matrix

    def extract(self, titles: list[str], abstracts: list[str]) -> Any:
        return self._matrix


def asreview_replay(
    python: str, review: Review, matrix: Any, start: Any, limit: int = 0, model: str = "elas_u4"
) -> dict:
    with tempfile.TemporaryDirectory() as folder:
        sparse.save_npz(f"{folder}/X.npz", matrix, compressed=False)
        np.save(f"{folder}/labels.npy", review.labels)
        np.save(f"{folder}/start.npy", start)
        peer = Path(__file__).resolve().with_name("asreview_peer.py")
        command = [python, peer, ".", str(limit), model]
        return json.loads(subprocess.check_output(command, cwd=folder, env=os.environ | ONE_THREAD))


def our_replays(review: Review, matrix: Any, repeats: int, **keys: Any) -> tuple[float, Any]:
    """CPU seconds a replay through the public API, with the Gram matrix, rules and tables."""
    began = time.process_time()
    keys = {"method": "elas_u4", "until": "last_relevant"} | keys
    results = simulate(review, features=Ready(matrix), repeats=repeats, workers=1, **keys)
    assert len(results.runs) and len(results.stops) and len(results.curves)
    return (time.process_time() - began) / repeats, results


def with_features(sources: list[str], method: str) -> list[tuple[Review, Any]]:
    reviews = sorted(map(load_review, sources), key=len)
    return [(one, FEATURES[method].extract(one.titles, one.abstracts)) for one in reviews]


def start_of(results: Any) -> list[int]:
    return results.orders["order"].iloc[0][:2].tolist()


def speed(python: str, shared: Path, method: str) -> None:
    print("| Review | Records | ASReview, s | One replay, ms | Ratio | Ratio with 20 seeds |")
    print("|---|--:|--:|--:|--:|--:|")
    ratios = []
    for review, matrix in with_features(find_reviews(shared / "more-reviews"), method):
        tries = [our_replays(review, matrix, 1, method=method) for _ in range(7)]
        alone = median(seconds for seconds, _ in tries)
        among_many = our_replays(review, matrix, 20, method=method)[0]
        start = start_of(tries[0][1])
        theirs = asreview_replay(python, review, matrix, start, model=method)["seconds"]
        ratios.append((theirs / alone, theirs / among_many))
        cells = f"{theirs:.2f} | {1000 * alone:.1f} | {ratios[-1][0]:.0f} | {ratios[-1][1]:.0f}"
        print(f"| {review.name} | {len(review):,} | {cells} |", flush=True)
    alone, among_many = map(geometric_mean, zip(*ratios, strict=True))
    print(f"| Geometric mean | | | | {alone:.0f} | {among_many:.0f} |")


def loss(python: str, shared: Path, method: str) -> None:
    """ASReview stops its logistic regression early, so that is also run to convergence."""
    models = [method, "converged"] if method == "logistic" else [method]
    print(f"Review, start, our loss, and the gap to ASReview's {' and '.join(models)}")
    for review, matrix in with_features(find_reviews(f"{shared}/reviews/Cohen_*"), method):
        results = our_replays(review, matrix, 1, method=method)[1]
        ours, start = results.runs["loss"].iloc[0], start_of(results)
        theirs = [asreview_replay(python, review, matrix, start, model=one) for one in models]
        gaps = (f"{ours - one['loss']:+.5f}" for one in theirs)
        print(review.name, start, f"{ours:.5f}", *gaps, flush=True)


if __name__ == "__main__":
    parts = {"speed": speed, "loss": loss}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--asreview", required=True)
    parser.add_argument("--method", choices=FEATURES, default="elas_u4")
    parser.add_argument("--shared", type=Path, default=Path("../shared"))
    options = parser.parse_args()
    simulate(synthetic_review(100), method=options.method)  # Compiles.
    with threadpool_limits(1):
        parts[options.part](options.asreview, options.shared, options.method)
