"""`m11` at batch 10: its CPU time beside `elas_u4`'s, and its loss beside SVMlight's full search.

python benchmarks/transductive.py speed|loss [--shared FOLDER] [--repeats N] [NAME ...]

Text features are left out of the times. The quick search was chosen on Bog_2018_Deployment,
SE_RL4SE and ten reviews of 600 to 1,200 records. `loss` replays other reviews by default.
"""

import argparse
from pathlib import Path
from statistics import geometric_mean

import numpy as np
from replay import our_replays
from scipy import stats
from threadpoolctl import threadpool_limits

from screensim import Review, load_review
from screensim.simulator.features import Tfidf, UniBi

REVIEWS = {
    "speed": ("Filges_2023_FRIENDS", "Bog_2018_Deployment", "SE_GameSE"),
    "loss": ("Manchini", "WFSR_Cereals", "WFSR_Leafy", "Visual", "Ames", "Dimitrov", "Kitchenham"),
}


def speed(reviews: list[Review], repeats: int) -> None:
    print("| Review | Records | elas_u4, s | m11, s | Ratio |\n|---|--:|--:|--:|--:|")
    ratios = []
    for review in reviews:
        seconds = []
        for method, features in (("elas_u4", Tfidf()), ("m11", UniBi())):
            matrix = features.extract(review.titles, review.abstracts)
            keys = {"method": method, "batch": 10, "until": "end"}
            our_replays(review, matrix, 1, **keys | {"batch": 1000})  # Compiles.
            alone = [
                our_replays(review, matrix, 1, seed=seed, **keys)[0] for seed in range(repeats)
            ]
            seconds.append(np.mean(alone))
        ratios.append(seconds[1] / seconds[0])
        cells = f"{len(review):,} | {seconds[0]:.3f} | {seconds[1]:.2f} | {ratios[-1]:.1f}"
        print(f"| {review.name} | {cells} |", flush=True)
    print(f"| Geometric mean | | | | {geometric_mean(ratios):.1f} |")


def loss(reviews: list[Review], repeats: int) -> None:
    print("| Review | Full search's loss | Quick search's gap | Times quicker |\n|---|--:|--:|--:|")
    gaps: list[float] = []
    for review in reviews:
        matrix = UniBi().extract(review.titles, review.abstracts)
        (slow, full), (fast, quick) = (
            our_replays(review, matrix, repeats, method="m11", batch=10, learner=learner)
            for learner in ({"quick_search": False}, {"quick_search": True})
        )
        gap = quick.runs["loss"] - full.runs["loss"]
        gaps += list(gap)
        cells = f"{full.runs['loss'].mean():.4f} | {gap.mean():+.4f} | {slow / fast:.1f}"
        print(f"| {review.name} | {cells} |", flush=True)
    low, high = stats.ttest_1samp(gaps, 0).confidence_interval()
    print(f"Mean gap {np.mean(gaps):+.4f}, with a 95% interval of {low:+.4f} to {high:+.4f}.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=REVIEWS)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--shared", type=Path, default=Path("../shared"))
    parser.add_argument("--repeats", type=int)
    options = parser.parse_args()
    names = options.names or REVIEWS[options.part]
    reviews = [load_review(next(options.shared.glob(f"*reviews/{name}*"))) for name in names]
    part, repeats = (speed, 3) if options.part == "speed" else (loss, 12)
    with threadpool_limits(1):
        part(reviews, options.repeats or repeats)
