"""The random forest's steps beside ASReview 3's, in CPU time.

python benchmarks/forest.py --asreview PATH/TO/ITS/python REVIEW ...
"""

import argparse

import numpy as np
from replay import asreview_replay, our_replays
from threadpoolctl import threadpool_limits

from screensim import Review, load_review, simulate, synthetic_review
from screensim.simulator.features import Words
from screensim.strategies import FixedShare

FOREST_STEPS = 20


def forest_steps(python: str, review: Review) -> tuple[float, float]:
    """Two forests' replays differ by chance, so both take the same steps from half-way."""
    matrix = Words(False).extract(review.titles, review.abstracts)
    start = np.random.default_rng(0).permutation(len(review))[: len(review) // 2].tolist()
    end = len(start) + FOREST_STEPS
    theirs = asreview_replay(python, review, matrix, start, end, "forest")
    keys = {"start": {"records": start}, "stop": FixedShare(share=(end - 0.5) / len(review))}
    ours, results = our_replays(review, matrix, 1, method="forest", until="end", **keys)
    assert len(results.orders["order"].iloc[0]) == theirs["n_screened"]
    return theirs["seconds"], ours


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reviews", nargs="+")
    parser.add_argument("--asreview", required=True)
    options = parser.parse_args()
    simulate(synthetic_review(100), method="forest", batch=50)  # Compiles.
    with threadpool_limits(1):
        for review in map(load_review, options.reviews):
            theirs, ours = forest_steps(options.asreview, review)
            print(f"{review.name}, {len(review):,} records: {theirs / ours:.1f} times as fast")
