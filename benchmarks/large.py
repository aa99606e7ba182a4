"""Reviews too large for a Gram matrix: the time of a step beside ASReview's, and peak memory.

python benchmarks/large.py steps --asreview PATH/TO/ITS/python    (50,000 records, 2,000 steps)
python benchmarks/large.py whole                                  (the same review, to its end)
python benchmarks/large.py huge                                   (500,000 synthetic, batch 100)
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time

import pandas as pd
from replay import Ready, asreview_replay
from threadpoolctl import threadpool_limits

from screensim import load_review, simulate, synthetic_review
from screensim.simulator.features import Tfidf
from screensim.simulator.reading.sources import find_reviews
from screensim.strategies import FixedShare

N_JOINED, N_STEPS = 50_000, 2_000


def as_table(review) -> pd.DataFrame:
    columns = {"title": review.titles, "abstract": review.abstracts, "included": review.labels}
    return pd.DataFrame(columns)


def joined(reviews: str, n_records: int) -> pd.DataFrame:
    tables = [as_table(load_review(source)) for source in find_reviews(reviews)]
    return pd.concat(tables, ignore_index=True).head(n_records)


def steps(python: str, folder: str) -> None:
    review = load_review(joined(folder, N_JOINED))
    matrix = Tfidf().extract(review.titles, review.abstracts)
    simulate(synthetic_review(100), method="elas_u4")
    stop, began = FixedShare(share=N_STEPS / N_JOINED), time.process_time()
    with threadpool_limits(1):
        results = simulate(review, method="elas_u4", features=Ready(matrix), stop=stop, workers=1)
    ours, order = time.process_time() - began, results.orders["order"].iloc[0]
    theirs = asreview_replay(python, review, matrix, order[:2], N_STEPS)
    assert len(order) == theirs["n_screened"] == N_STEPS
    loop = results.runs["seconds"].iloc[0]
    print(f"The loop alone: {1000 * loop / N_STEPS:.1f} ms a step, {theirs['seconds'] / loop:.0f}x")
    print(f"With the set-up: ours {1000 * ours / N_STEPS:.1f} ms, ", end="")
    print(f"ASReview {1000 * theirs['seconds'] / N_STEPS:.0f} ms: {theirs['seconds'] / ours:.0f}x")


def whole_command(table: pd.DataFrame, *keys: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        table.to_csv(f"{folder}/large.csv", index=False)
        del table
        command = [sys.executable, "-m", "screensim", "simulate", "review=large.csv", "out=out"]
        environment = os.environ | {"SCREENSIM_CACHE": folder}
        child = subprocess.Popen([*command, "method=elas_u4", *keys], cwd=folder, env=environment)
        _, status, usage = os.wait4(child.pid, 0)
        assert status == 0
        row = pd.read_csv(f"{folder}/out/runs.csv").iloc[0]
    print(
        f"{row.n_screened:,} of {row.n_records:,} records, {row.unconverged_fits} unconverged: "
        f"{usage.ru_utime + usage.ru_stime:.0f} CPU s, {usage.ru_maxrss * 1024 / 1e9:.2f} GB"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["steps", "whole", "huge"])
    parser.add_argument("--asreview")
    parser.add_argument("--reviews", default="../shared/reviews")
    parser.add_argument("--share", type=float, default=1, help="how much of `huge` to screen")
    options = parser.parse_args()
    if options.part == "steps":
        steps(options.asreview, options.reviews)
    elif options.part == "whole":
        whole_command(joined(options.reviews, N_JOINED))
    else:
        table = as_table(synthetic_review(500_000, prevalence=0.01))
        whole_command(table, "batch=100", "stop=fixed_share", f"stop.share={options.share}")
