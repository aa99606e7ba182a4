"""The speed of the stopping rules: beside buscarpy, and beside the replay that they score, and
as the command `stop`.

python benchmarks/stopping.py [--reviews FOLDER]    (and beside TARexp, if that is installed)
"""

import argparse
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import buscarpy
import numpy as np
import pandas as pd

from screensim import load_review
from screensim.simulator.config.build import build
from screensim.simulator.config.compose import Composer
from screensim.simulator.config.schema import SimulateConfig
from screensim.simulator.features.build import build_views
from screensim.simulator.replay.protocol import Protocol
from screensim.simulator.replay.run import replay
from screensim.simulator.stopping.provenance import provenance_of
from screensim.simulator.stopping.score import score_rules, stored_progress
from screensim.strategies import Budget, Hypergeometric, Knee
from screensim.strategies.stopping.context import Provenance

REVIEWS = (
    "Cohen_2006_Antihistamines",
    "CLEF2017_CD010023",
    "Cohen_2006_ACEInhibitors",
    "Filges_2019_ProfDevelopment",
)


def cpu_seconds(work: Callable[[], Any]) -> float:
    """The mean of half a second's calls, after one that compiles and fills caches."""
    work()
    began, calls = time.process_time(), 0
    while (spent := time.process_time() - began) < 0.5:
        work()
        calls += 1
    return spent / calls


def synthetic_order() -> np.ndarray:
    size, rng = 2000, np.random.default_rng(0)
    odds = np.exp(-np.arange(size) / 250)
    labels = np.zeros(size, np.int8)
    labels[rng.choice(size, 100, replace=False, p=odds / odds.sum())] = 1
    return labels


def our_stop(rule: Any, labels: np.ndarray) -> int:
    size = len(labels)
    progress = stored_progress(np.arange(size, dtype=np.int32), labels, None, size, 0)
    return score_rules([rule], progress, size, labels, 0, Provenance())[0]["stopped_at"]


def beside_buscarpy() -> None:
    labels = synthetic_order()
    size, ours = len(labels), partial(our_stop, Hypergeometric(), labels)
    began = time.process_time()
    theirs = next(n for n in range(1, size) if not buscarpy.calculate_h0(labels[:n], size) >= 0.05)
    ratio = (time.process_time() - began) / cpu_seconds(ours)
    assert theirs == ours()
    print("| Synthetic order | Stop, by both | Times faster than buscarpy at each step |")
    print(f"|---|--:|--:|\n| {size:,} records, 100 relevant | {theirs:,} | {ratio:,.0f} |\n")


def beside_tarexp() -> None:
    """TARexp is asked once in 20 records, and its rules differ a little, so stops may too."""
    from tarexp.component import stopping
    from tarexp.ledger import Ledger

    labels = synthetic_order()
    size = len(labels)

    def theirs(rule: Any) -> None:
        ledger = Ledger(size)
        for first in range(0, size, 20):
            ledger.annotate({row: bool(labels[row]) for row in range(first, first + 20)})
            if rule().checkStopping(ledger, None):
                return

    print("| Rule, on the same order | Times faster than TARexp |\n|---|--:|")
    for ours, rule in (
        (Knee(), stopping.KneeStoppingRule),
        (Budget(), stopping.BudgetStoppingRule),
    ):
        ratio = cpu_seconds(partial(theirs, rule)) / cpu_seconds(partial(our_stop, ours, labels))
        print(f"| {ours.label} | {ratio:,.0f} |")
    print()


def beside_replays(folder: Path) -> None:
    config = Composer("simulate", SimulateConfig).settings(["method=elas_u4"]).config
    extractor, protocol = build("features", config.features), Protocol(build("l", config.learner))
    rules = [build(name, node) for name, node in config.rules.items()]
    print("| Review | Records | Default rules / replay | The same, until=last_relevant |")
    print("|---|--:|--:|--:|")
    for name in REVIEWS:
        review = load_review(str(next(folder.glob(f"{name}.*"))))
        views, shares = build_views(extractor, review), []
        for until in ("end", "last_relevant"):
            ending = replace(protocol, until=until)
            provenance = provenance_of("elas_u4", extractor, ending, review)
            one = replay(review, views, ending, 0)
            scoring = partial(
                score_rules, rules, one.progress, one.n_screened, review.labels, 0, provenance
            )
            shares.append(
                cpu_seconds(scoring) / cpu_seconds(partial(replay, review, views, ending, 0))
            )
        print(f"| {name} | {len(review):,} | {shares[0]:.3f} | {shares[1]:.3f} |")


def stop_command(folder: Path) -> None:
    """The whole command, start-up included, half way through the largest review."""
    review = load_review(str(next(folder.glob("Filges_2015_Asylum.*"))))
    order = np.argsort(np.random.default_rng(0).normal(size=len(review)) - 2 * review.labels)
    labels = np.where(np.arange(len(review)) < len(review) // 2, review.labels[order], np.nan)
    table = pd.DataFrame({"title": review.titles, "abstract": review.abstracts}).iloc[order]
    with tempfile.TemporaryDirectory() as scratch:
        table.assign(label=labels).to_csv(Path(scratch, "half.csv"), index=False)
        command = [sys.executable, "-m", "screensim", "stop", "review=half.csv", "order=rows"]
        command += ["method=elas_u4", "out=advice"]
        run = partial(subprocess.run, command, cwd=scratch, check=True, capture_output=True)
        seconds = np.median(timeit.repeat(run, number=1, repeat=4)[1:])  # The first may compile.
    print(f"\n`stop` on {len(review):,} records, with its page: {seconds:.1f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reviews", type=Path, default=Path("../shared/reviews"))
    folder = parser.parse_args().reviews
    beside_buscarpy()
    if find_spec("tarexp"):
        beside_tarexp()
    beside_replays(folder)
    stop_command(folder)
