"""What `start.scores` saves, with synthetic scores of several strengths on real reviews.

python benchmarks/prior_scores.py [--reviews FOLDER] [--repeats 3] [--method default]

A score is the label times a strength, plus normal noise. The Cohen reviews chose how scores become
features, so they are left out, as are reviews of over 2,000 records or under 10 relevant ones.

A record's score becomes the features x and 1 - x, where x is 0.5 plus a sixth of its normal score,
cut to lie from 0 to 1. That form was chosen among ranks and normal scores at three scales each.
"""

import argparse

import numpy as np
import pandas as pd
from scipy import stats

from screensim import load_review, score, simulate
from screensim.simulator.reading.sources import find_reviews, review_name

STRENGTHS = (0, 1, 2, 3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reviews", default="../shared/reviews")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--method", default="default")
    options = parser.parse_args()
    rng, rows = np.random.default_rng(0), []
    columns = [f"score_{strength}" for strength in STRENGTHS]
    for source in find_reviews(options.reviews):
        if review_name(source).startswith("Cohen"):
            continue
        review = load_review(source)
        if len(review) > 2000 or review.n_relevant < 10:
            continue
        table = pd.DataFrame({"title": review.titles, "abstract": review.abstracts})
        table["label"] = review.labels
        for column, strength in zip(columns, STRENGTHS, strict=True):
            table[column] = strength * review.labels + rng.normal(size=len(review))
        draws = ({"relevant": 1, "irrelevant": 1}, {})
        starts = [{}, *({"scores": column, **draw} for draw in draws for column in columns)]
        keys = {"repeats": options.repeats, "until": "last_relevant", "rules": []}
        runs = simulate(table, method=options.method, start=starts, **keys).runs
        plain, *informed = runs.groupby("setup", sort=False)["screened_at_95"].mean()
        alone = score(table, scores=columns, rules=[]).runs["screened_at_95"]
        rows.append(np.reshape([*informed, *alone], (3, -1)) / plain)
    print(f"Screened to 95% over {options.method}'s without scores, on {len(rows)} reviews\n")
    print("| AUC of the scores | From the same start | With no start records | The scores alone |")
    print("|---|---|---|---|")
    for strength, logs in zip(STRENGTHS, np.log(rows).T, strict=True):
        ends = np.exp(stats.ttest_1samp(logs, 0, axis=1).confidence_interval()).T
        cells = [
            f"{mean:.2f} ({low:.2f} to {high:.2f})"
            for mean, (low, high) in zip(np.exp(logs.mean(axis=1)), ends, strict=True)
        ]
        print(f"| {stats.norm.cdf(strength / np.sqrt(2)):.2f} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
