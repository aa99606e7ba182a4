"""Replays beside ASReview 3's: CPU time, agreement of the loss, and the whole command.

python benchmarks/replay.py speed|loss|command --asreview PATH/TO/ITS/python [--reviews FOLDER]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from screensim import Review, load_review, simulate
from screensim.simulator.features import Tfidf

SPEED_REVIEWS = (
    "Cohen_2006_Antihistamines",
    "SE_TrustSE",
    "CLEF2017_CD010023",
    "Wallace_2010_COPD",
    "Cohen_2006_ACEInhibitors",
    "Bog_2017_TwelveStep",
    "Filges_2019_ProfDevelopment",
    "Filges_2015_Asylum",
)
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
        command = [
            python,
            Path(__file__).resolve().with_name("asreview_peer.py"),
            ".",
            str(limit),
            model,
        ]
        return json.loads(subprocess.check_output(command, cwd=folder, env=os.environ | ONE_THREAD))


def our_replays(review: Review, matrix: Any, repeats: int, **keys: Any) -> tuple[float, Any]:
    """CPU seconds a replay through the public API, with the Gram matrix, rules and tables."""
    began = time.process_time()
    keys = {"method": "elas_u4", "until": "last_relevant"} | keys
    results = simulate(review, features=Ready(matrix), repeats=repeats, workers=1, **keys)
    assert len(results.runs) and len(results.stops) and len(results.curves)
    return (time.process_time() - began) / repeats, results


def compare(python: str, path: Path, repeats: int) -> tuple[Review, Any, float, dict]:
    """Seed 0's start records are given to ASReview."""
    review = load_review(path)
    matrix = Tfidf().extract(review.titles, review.abstracts)
    alone, results = our_replays(review, matrix, 1)
    start = results.orders["order"].iloc[0][:2].tolist()
    theirs = asreview_replay(python, review, matrix, start) | {"start": start}
    theirs["our_loss"], theirs["ours_alone"] = results.runs["loss"].iloc[0], alone
    return review, matrix, our_replays(review, matrix, repeats)[0], theirs


def speed(python: str, folder: Path) -> None:
    print("| Review | Records | ASReview, s | Ours, ms | Ratio, 20 seeds | Ratio, 1 seed |")
    print("|---|--:|--:|--:|--:|--:|")
    ratios = []
    for name in SPEED_REVIEWS:
        review, _, shared, theirs = compare(python, folder / f"{name}.csv.gz", 20)
        ratios.append((theirs["seconds"] / shared, theirs["seconds"] / theirs["ours_alone"]))
        print(
            f"| {name} | {len(review):,} | {theirs['seconds']:.2f} | {1000 * shared:.1f} "
            f"| {ratios[-1][0]:.0f} | {ratios[-1][1]:.0f} |",
            flush=True,
        )
    shared, alone = map(geometric_mean, zip(*ratios, strict=True))
    print(f"| Geometric mean | | | | {shared:.0f} | {alone:.0f} |")


def loss(python: str, folder: Path) -> None:
    print("| Review | Start | ASReview's loss | Ours | Gap |\n|---|---|--:|--:|--:|")
    for path in sorted(folder.glob("Cohen_*")):
        review, _, _, row = compare(python, path, 1)
        gap = abs(row["loss"] - row["our_loss"])
        losses = f"{row['loss']:.5f} | {row['our_loss']:.5f} | {gap:.5f}"
        print(f"| {review.name} | {row['start']} | {losses} |", flush=True)


def command(python: str, folder: Path) -> None:
    review = load_review(folder / "Cohen_2006_ACEInhibitors.csv.gz")
    start = [int(np.argmax(review.labels == label)) for label in (1, 0)]
    ours = [sys.executable, "-m", "screensim", "simulate", "review=review.csv", "method=elas_u4"]
    ours += ["until=last_relevant", "report=false", f"start.records={start}"]
    theirs = [python, "-m", "asreview", "simulate", "review.csv", "-o", "out.asreview"]
    theirs += ["--prior-idx", *map(str, start)]
    seconds = []
    for arguments in (ours, theirs):
        with tempfile.TemporaryDirectory() as empty:
            review.table.to_csv(f"{empty}/review.csv", index=False)
            environment, began = os.environ | {"SCREENSIM_CACHE": empty}, time.perf_counter()
            subprocess.run(arguments, cwd=empty, env=environment, check=True, capture_output=True)
            seconds.append(time.perf_counter() - began)
    print(f"screensim {seconds[0]:.2f} s, asreview {seconds[1]:.1f} s: ", end="")
    print(f"{seconds[1] / seconds[0]:.1f} times")


if __name__ == "__main__":
    parts = {"speed": speed, "loss": loss, "command": command}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--asreview", required=True)
    parser.add_argument("--reviews", type=Path, default=Path("../shared/reviews"))
    options = parser.parse_args()
    warm_up = load_review(options.reviews / "CLEF2017_CD008760.csv.gz")
    our_replays(warm_up, Tfidf().extract(warm_up.titles, warm_up.abstracts), 1)
    with threadpool_limits(1):
        parts[options.part](options.asreview, options.reviews)
