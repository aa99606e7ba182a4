"""Naive Bayes, logistic regression and the forest beside ASReview 3's: CPU time, and the loss.

python benchmarks/models.py speed|loss --asreview PATH/TO/ITS/python [--reviews FOLDER]
"""

import argparse
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import numpy as np
from replay import SPEED_REVIEWS, asreview_replay, our_replays
from threadpoolctl import threadpool_limits

from screensim import Review, load_review
from screensim.simulator.features import Words
from screensim.strategies import FixedShare

FOREST_STEPS = 20


def read(path: Path, method: str) -> tuple[Review, Any]:
    review = load_review(path)
    return review, Words(method == "elas_u3").extract(review.titles, review.abstracts)


def first_replay(review: Review, matrix: Any, method: str) -> tuple[float, float, list[int]]:
    """Seed 0's CPU seconds, loss and start records."""
    seconds, results = our_replays(review, matrix, 1, method=method)
    return seconds, results.runs["loss"].iloc[0], results.orders["order"].iloc[0][:2].tolist()


def speed(python: str, folder: Path, n_reviews: int) -> None:
    paths = [folder / f"{name}.csv.gz" for name in SPEED_REVIEWS[:n_reviews]]
    print("| Method | Review | Records | ASReview, s | Ours, ms | Ratio, 20 seeds | 1 seed |")
    print("|---|---|--:|--:|--:|--:|--:|")
    for method in ("elas_u3", "logistic"):
        first_replay(*read(paths[0], method), method)  # Compiles.
        ratios = []
        for path in paths:
            review, matrix = read(path, method)
            alone, _, start = first_replay(review, matrix, method)
            theirs = asreview_replay(python, review, matrix, start, model=method)["seconds"]
            shared = our_replays(review, matrix, 20, method=method)[0]
            ratios.append((theirs / shared, theirs / alone))
            cells = f"{theirs:.2f} | {1000 * shared:.1f} | {theirs / shared:.0f}"
            print(
                f"| {method} | {review.name} | {len(review):,} | {cells} | {theirs / alone:.0f} |"
            )
        shared, alone = map(geometric_mean, zip(*ratios, strict=True))
        print(f"| {method} | Geometric mean | | | | {shared:.0f} | {alone:.0f} |", flush=True)
    forest_steps(python, paths[0])  # Compiles.
    for path in (paths[0], paths[-1]):
        review, theirs, ours = forest_steps(python, path)
        cells = f"{theirs:.2f} | {1000 * ours:.0f} | | {theirs / ours:.2f}"
        print(f"| forest, {FOREST_STEPS} steps | {review.name} | {len(review):,} | {cells} |")


def forest_steps(python: str, path: Path) -> tuple[Review, float, float]:
    """Two forests' replays differ by chance, so both take the same steps from half-way."""
    review, matrix = read(path, "forest")
    start = np.random.default_rng(0).permutation(len(review))[: len(review) // 2].tolist()
    end = len(start) + FOREST_STEPS
    theirs = asreview_replay(python, review, matrix, start, end, "forest")
    keys = {"start": {"records": start}, "stop": FixedShare(share=(end - 0.5) / len(review))}
    ours, results = our_replays(review, matrix, 1, method="forest", until="end", **keys)
    assert len(results.orders["order"].iloc[0]) == theirs["n_screened"]
    return review, theirs["seconds"], ours


def loss(python: str, folder: Path, n_reviews: int) -> None:
    """ASReview stops its logistic regression early, so it is also run to convergence."""
    print("| Review | elas_u3 | Gap | logistic | Gap | Gap to ASReview's converged |")
    print("|---|--:|--:|--:|--:|--:|")
    for path in sorted(folder.glob("Cohen_*"), key=lambda path: path.stat().st_size)[:n_reviews]:
        cells = []
        for method, models in (("elas_u3", ["elas_u3"]), ("logistic", ["logistic", "converged"])):
            review, matrix = read(path, method)
            _, ours, start = first_replay(review, matrix, method)
            theirs = [asreview_replay(python, review, matrix, start, model=one) for one in models]
            cells += [f"{ours:.5f}", *(f"{ours - one['loss']:+.5f}" for one in theirs)]
        print(f"| {review.name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    parts = {"speed": speed, "loss": loss}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--asreview", required=True)
    parser.add_argument("--reviews", type=Path, default=Path("../shared/reviews"))
    parser.add_argument("--smallest", type=int, default=5, help="how many reviews: 8 or 14 is all")
    options = parser.parse_args()
    with threadpool_limits(1):
        parts[options.part](options.asreview, options.reviews, options.smallest)
