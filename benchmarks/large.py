"""Reviews too large for a Gram matrix: CPU time and peak memory, beside ASReview and release 0.2.0.

python benchmarks/large.py steps --peer ASREVIEW_PYTHON    (45,000 records, the first 2,000 steps)
python benchmarks/large.py whole [--peer OLD_PYTHON]       (the same, to the last relevant record)
python benchmarks/large.py huge [--peer OLD_PYTHON] [--share 0.1]   (500,000 synthetic, batch 100)

The 45,000 are the last records of the public reviews joined. The solver was profiled on the first.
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

N_JOINED, N_STEPS = 45_000, 2_000


def as_table(review) -> pd.DataFrame:
    columns = {"title": review.titles, "abstract": review.abstracts, "included": review.labels}
    return pd.DataFrame(columns)


def joined(reviews: str, n_records: int | None = None) -> pd.DataFrame:
    tables = [as_table(load_review(source)) for source in find_reviews(reviews)]
    return pd.concat(tables, ignore_index=True)[:n_records]


def steps(python: str, table: pd.DataFrame) -> None:
    review = load_review(table)
    matrix = Tfidf().extract(review.titles, review.abstracts)
    simulate(synthetic_review(100), method="elas_u4")
    stop, began = FixedShare(share=(N_STEPS - 0.5) / N_JOINED), time.process_time()
    with threadpool_limits(1):
        results = simulate(review, method="elas_u4", features=Ready(matrix), stop=stop, workers=1)
    ours, order = time.process_time() - began, results.orders["order"].iloc[0]
    theirs = asreview_replay(python, review, matrix, order[:2], N_STEPS)
    assert len(order) == theirs["n_screened"] == N_STEPS
    print(f"With the set-up: ours {1000 * ours / N_STEPS:.2f} ms a step, ", end="")
    print(f"ASReview {1000 * theirs['seconds'] / N_STEPS:.0f} ms: {theirs['seconds'] / ours:.0f}x")


def whole_command(python: str, review: str, *keys: str) -> float:
    """CPU seconds from the file to the tables, with no cached features."""
    command = [python, "-P", "-m", "screensim", "simulate", "method=elas_u4", "report=false"]
    with tempfile.TemporaryDirectory() as folder:
        quietly = {"cwd": folder, "stdout": subprocess.DEVNULL}
        quietly["env"] = os.environ | {"SCREENSIM_CACHE": folder}
        subprocess.run([*command, "review=demo:synthetic_high_3"], check=True, **quietly)
        child = subprocess.Popen([*command, f"review={review}", "out=out", *keys], **quietly)
        _, child.returncode, usage = os.wait4(child.pid, 0)
        assert child.returncode == 0
        row = pd.read_csv(f"{folder}/out/runs.csv").iloc[0]
    seconds = usage.ru_utime + usage.ru_stime
    print(
        f"{row.n_screened:,} of {row.n_records:,} records, loss {row.loss:.4f}, "
        f"{row.unconverged_fits} unconverged: {seconds:.0f} CPU s, {row.seconds:.0f} s in the "
        f"loop, {usage.ru_maxrss * 1024 / 1e9:.2f} GB",
        flush=True,
    )
    return seconds


def both_commands(old: str | None, table: pd.DataFrame, *keys: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        table.to_csv(review := f"{folder}/large.csv", index=False)
        ours = whole_command(sys.executable, review, *keys)
        if old:
            print(f"{whole_command(old, review, *keys) / ours:.1f} times as fast as 0.2.0")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["steps", "whole", "huge"])
    parser.add_argument("--peer")
    parser.add_argument("--reviews", default="../shared/reviews")
    parser.add_argument("--share", type=float, default=1, help="how much of `huge` to screen")
    options = parser.parse_args()
    if options.part == "huge":
        table = as_table(synthetic_review(500_000, prevalence=0.01))
        keys = ["batch=100", "stop=fixed_share", f"stop.share={options.share}"]
        both_commands(options.peer, table, *keys)
    else:
        table = joined(options.reviews).tail(N_JOINED).reset_index(drop=True)
        if options.part == "steps":
            steps(options.peer, table)
        else:
            both_commands(options.peer, table, "until=last_relevant")
