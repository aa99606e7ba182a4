"""The loss at a study's tolerance, beside that of the same solver held to 1e-5 throughout.

python benchmarks/tolerance.py [--method NAME] [--shared FOLDER] [--largest RECORDS]

One different pick can change a replay's course, so a review's figure is the mean over seeds: 20 up
to 1,200 records, 10 up to 3,000, and 2 above. The schedule was chosen among about 40 on the
reviews of reviews/ with up to 3,500 records, with `elas_u4`. Those of more-reviews/ took no
part, but showed that an earlier choice was too slow.
"""

import argparse
from pathlib import Path

import pandas as pd

from screensim import load_review, simulate
from screensim.simulator.reading.sources import find_reviews


def gaps(source: str, method: str, largest: int) -> pd.Series:
    review = load_review(source)
    if len(review) > largest or review.n_relevant < 2:
        return pd.Series(dtype=float)
    repeats = 20 if len(review) <= 1200 else 10 if len(review) <= 3000 else 2
    keys = {"method": method, "repeats": repeats, "until": "last_relevant", "workers": 1}
    ours = simulate(review, **keys).runs
    exact = simulate(review, **keys, **{"learner.tol": 1e-5}).runs
    found = ours["loss"] - exact["loss"]
    print(f"{review.name}: {found.mean():+.5f}, at most {found.abs().max():.5f}", flush=True)
    return found


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--method", default="elas_u4")
    parser.add_argument("--shared", type=Path, default=Path("../shared"))
    parser.add_argument("--largest", type=int, default=10**6)
    options = parser.parse_args()
    for name in ("more-reviews", "reviews"):
        sources = find_reviews(options.shared / name)
        found = pd.concat({one: gaps(one, options.method, options.largest) for one in sources})
        means = found.groupby(level=0).mean()
        print(
            f"{name}: {len(means)} reviews, worst {means.abs().max():.5f}, "
            f"mean {means.mean():+.6f} ± {means.sem():.6f}; "
            f"single replays: {(found.abs() > 0.001).mean():.1%} over 0.001, "
            f"worst {found.abs().max():.4f}\n"
        )
