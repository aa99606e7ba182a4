"""Every method, query, filter, rule and command, on a small, middling or large review.

python benchmarks/everything.py 348|2981|28031 [--reviews FOLDER] [--match TEXT]

Each strategy is timed through the command line with no cached features (cold), and then through
Python with them (warm). One core is used, and nothing is compiled or trained during a timing.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
from large import joined

from screensim import load_review, simulate
from screensim.simulator.config.compose import Composer
from screensim.simulator.config.schema import SimulateConfig
from screensim.simulator.files import cache_folder

# The files, and the batch. The largest review is replayed for its first tenth.
SIZES = {348: ("CLEF2017_CD010542*", 1), 2981: ("Bog_2018_Deployment*", 10), 28031: ("CLEF*", 100)}
SKIPPED = {"custom", "none", "certainty", "any", "all", "elas_u4"}
LIMIT = 900  # Seconds.
COMPOSER = Composer("simulate", SimulateConfig)


def variants(corpus: Path) -> Iterator[tuple[str, dict]]:
    yield "method=elas_u4", {}
    skipped = (
        SKIPPED | {"heavy", "elas_h3", "elas_l2"} | (set() if find_spec("onnx") else {"semantic"})
    )
    for group in ("method", "query", "outliers", "rules"):
        for option in sorted(set(COMPOSER.options(group)) - skipped):
            keys = {group: [option] if group == "rules" else option}
            if group == "method" and "corpus" in COMPOSER.settings(overrides(keys)).config.features:
                keys["features.corpus"] = str(corpus)
            yield f"{group}={option}", keys


def overrides(keys: dict) -> list[str]:
    return [f"{key}={value}".replace("'", "") for key, value in keys.items()]


def timed_command(folder: Path, *arguments: str, limit: float | None = None) -> float:
    began = time.perf_counter()
    command = [sys.executable, "-m", "screensim", *arguments]
    subprocess.run(command, cwd=folder, check=True, capture_output=True, timeout=limit)
    return time.perf_counter() - began


def timed_call(review, keys: dict) -> float:
    began = time.perf_counter()
    results = simulate(review, **keys)
    assert len(results.runs) == 1 and len(results.stops)
    return time.perf_counter() - began


def forget_features() -> None:
    shutil.rmtree(cache_folder("features"), ignore_errors=True)


def strategies(folder: Path, size: int, reviews: Path, match: str) -> None:
    review = load_review(folder / "review.csv")
    warm_up = load_review(reviews / "CLEF2017_CD008760.csv.gz")
    common = {"method": "elas_u4", "batch": SIZES[size][1], "workers": 1}
    if size > 10_000:
        common |= {"stop": "fixed_share", "stop.share": 0.1}
    timed_command(folder, "simulate", "report=false")  # Compiles what stragglers need.
    print("| Setting | Command, cold, s | Python, warm, s | Over elas_u4 |\n|---|--:|--:|--:|")
    baseline = None
    for name, own in variants(reviews):
        if baseline and match not in name:
            continue
        keys = common | own
        timed_call(warm_up, keys)
        forget_features()
        arguments = ["simulate", "review=review.csv", "report=false", *overrides(keys)]
        try:
            cold = timed_command(folder, *arguments, limit=LIMIT)
        except subprocess.TimeoutExpired:
            print(f"| `{name}` | over {LIMIT} | | |")
            continue
        warm = timed_call(review, keys)
        baseline = baseline or warm
        print(f"| `{name}` | {cold:.1f} | {warm:.3f} | {warm / baseline:.1f} |")


def commands(folder: Path, size: int) -> None:
    batch = f"batch={SIZES[size][1]}"
    lines = [
        "inspect review.csv",
        f"simulate review=review.csv {batch} until=last_relevant out=study",
        "report study",
        "crossval review=review.csv method=m7 repeats=5 report=false",
        "rate review=partial.csv",
        "stop review=partial.csv order=rows method=elas_u4",
        f"calibrate review=parts method=elas_u4 {batch} repeats=1 out=. overwrite=true",
    ]
    print("\n| Command | Cold, s | Warm, s |\n|---|--:|--:|")
    for line in lines:
        seconds = []
        forget_features()
        for _ in range(2):
            if line.startswith("simulate"):
                shutil.rmtree(folder / "study", ignore_errors=True)
            seconds.append(timed_command(folder, *line.split()))
        print(f"| `{line.split()[0]}` | {seconds[0]:.1f} | {seconds[1]:.1f} |")


def write_parts(table: pd.DataFrame, folder: Path) -> None:
    """Twenty reviews for `calibrate`, each the same one less some of its records."""
    folder.mkdir()
    for seed in range(20):
        part = table.sample(len(table) - 20, random_state=seed)
        part.to_csv(folder / f"{seed}.csv", index=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("size", type=int, choices=SIZES)
    parser.add_argument("--reviews", type=Path, default=Path("../shared/reviews"))
    parser.add_argument("--match", default="")
    options = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)
    reviews = options.reviews.resolve()
    table = joined(str(reviews / SIZES[options.size][0]), options.size)
    table = table.sample(frac=1, random_state=0)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # Our own cache, so that emptying it harms nobody; trained word vectors are shared.
        words = cache_folder("words")
        words.mkdir(parents=True, exist_ok=True)
        (folder / "words").symlink_to(words)
        os.environ["SCREENSIM_CACHE"] = name
        table.to_csv(folder / "review.csv", index=False)
        screened = np.arange(len(table)) < len(table) // 3
        partial = table.assign(included=table["included"].where(screened))
        partial.to_csv(folder / "partial.csv", index=False)
        write_parts(table, folder / "parts")
        strategies(folder, options.size, reviews, options.match)
        if not options.match:
            commands(folder, options.size)


if __name__ == "__main__":
    main()
