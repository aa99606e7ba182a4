"""Whole commands and calls, beside ASReview and release 0.2.0.

python benchmarks/study.py ASREVIEW_PYTHON OLD_PYTHON [--reviews FOLDER] [--only PART ...]

The parts are command, sweep, resume, seeds, call, stop and cores. Commands start with no cached
features, and with Numba's and Python's compiled code in place. Times are wall-clock, with CPU time
in brackets. Linux only.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
import pandas as pd

from screensim import Review, load_review, simulate
from screensim.strategies.space import FeatureViews

SIMULATE = ("-m", "screensim", "simulate", "method=elas_u4")
WARM_UP = (*SIMULATE, "review=demo:synthetic_high_3")


class Cost(NamedTuple):
    seconds: float
    cpu: float
    gigabytes: float  # The peak of the largest process.

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s ({self.cpu:.2f})"


def quicker(ours: Cost, theirs: Cost) -> str:
    return f"{theirs.seconds / ours.seconds:.1f} times ({theirs.cpu / ours.cpu:.1f})"


@dataclass
class Bench:
    asreview: str
    old: str
    reviews: list[Review]  # The smallest first.
    folder: Path

    def run(self, python: str, *arguments: str, keep: bool = False) -> Cost:
        """Unless `keep`, the command finds no earlier output and no cached features."""
        scratch = self.folder / "scratch"
        if not keep:
            shutil.rmtree(scratch, ignore_errors=True)
            scratch.mkdir()
        environment = os.environ | {"SCREENSIM_CACHE": f"{scratch}/cache"}
        environment.pop("PYTHONDONTWRITEBYTECODE", None)
        with (log := self.folder / "log").open("w") as output:
            began = time.perf_counter()
            process = subprocess.Popen(
                [python, "-P", *arguments],
                cwd=scratch,
                env=environment,
                stdout=output,
                stderr=output,
            )
            _, process.returncode, used = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - began
        if process.returncode:
            sys.exit(log.read_text())
        return Cost(seconds, used.ru_utime + used.ru_stime, used.ru_maxrss * 1024 / 1e9)

    def best(self, python: str, *arguments: str, keep: bool = False) -> Cost:
        return min(self.run(python, *arguments, keep=keep) for _ in range(2))

    def write(self, name: str, table: pd.DataFrame) -> Path:
        (path := self.folder / f"{name}.csv").parent.mkdir(exist_ok=True)
        table.to_csv(path, index=False)
        return path

    def command(self) -> Iterator[str]:
        """Ours goes on to the last record. ASReview stops at the last relevant one."""
        self.run(self.asreview, "-m", "asreview", "simulate", "--help")
        for review in sorted(self.reviews, key=lambda one: abs(len(one) - 700))[:3]:
            path = self.write(review.name, records(review))
            start = [int(np.argmax(review.labels == label)) for label in (1, 0)]
            peer = ["-m", "asreview", "simulate", str(path), "-o", "out.asreview", "--prior-idx"]
            theirs = self.best(self.asreview, *peer, *map(str, start))
            yield f"{review.name}, {len(review)} records: `asreview simulate` {theirs}"
            study = [*SIMULATE, f"review={path}", f"start.records={start}"]
            for report in ("report=false", "report=true"):
                ours = self.best(sys.executable, *study, report)
                yield f"  {report}: {ours}, {quicker(ours, theirs)}"

    def sweep(self) -> Iterator[str]:
        for review in self.reviews[:6]:
            self.write(f"six/{review.name}", records(review))
        costs = ",".join(f"{value:.2g}" for value in np.geomspace(0.001, 30, 10))
        study = [*SIMULATE, "-m", f"learner.C={costs}", "batch=range(5,55,5)", "report=false"]
        synthetic = [f"demo:synthetic_{g}_{n}" for g in ("low", "mid", "high") for n in (2, 3)]
        self.run(self.old, *WARM_UP, "report=false")
        for name, six in (("smallest", self.folder / "six"), ("synthetic", synthetic)):
            theirs = self.run(self.old, *study, f"review={six}")
            ours = self.run(sys.executable, *study, f"review={six}")
            yield f"100 setups on 6 {name} reviews: {ours}, 0.2.0 {theirs}: {quicker(ours, theirs)}"

    def resume(self) -> Iterator[str]:
        """Each review is 200 records drawn from those of all the reviews."""
        pooled = pd.concat(map(records, self.reviews))
        for seed in range(500):
            self.write(f"many/{seed}", pooled.sample(200, random_state=seed))
        study = [*SIMULATE, f"review={self.folder / 'many'}", "report=false", "out=study"]
        self.run(self.old, *study)
        theirs = self.best(self.old, *study, keep=True)
        self.run(sys.executable, *study)
        ours = self.best(sys.executable, *study, keep=True)
        yield f"Resuming 500 finished reviews: {ours}, 0.2.0 {theirs}: {quicker(ours, theirs)}"

    def seeds(self) -> Iterator[str]:
        review = self.reviews[0]
        path = self.write(review.name, records(review))
        study = [*SIMULATE, f"review={path}", "repeats=20000", "report=false"]
        for name, python in (("this release", sys.executable), ("0.2.0", self.old)):
            cost = self.run(python, *study)
            yield f"20,000 seeds of {len(review)} records, {name}: {cost.gigabytes:.2f} GB, {cost}"

    def call(self) -> Iterator[str]:
        """Outside the loop, and the Gram matrix that `FeatureViews.space` makes."""
        space, inside = FeatureViews.space, [0.0]

        def timed(*arguments: object, **keywords: object) -> object:
            began = time.perf_counter()
            made = space(*arguments, **keywords)
            inside.append(time.perf_counter() - began)
            return made

        for review in self.reviews[:4:3]:
            whole, outside = [], []
            for seed in range(100):
                inside.clear()
                with patch.object(FeatureViews, "space", timed):
                    began = time.perf_counter()
                    results = simulate(review, method="elas_u4", seed=seed)
                    whole.append(time.perf_counter() - began)
                outside.append(whole[-1] - sum(inside) - results.runs["seconds"].sum())
            call, overhead = (1000 * statistics.median(each) for each in (whole, outside))
            yield f"A warm call on {len(review)} records: {call:.1f} ms, overhead {overhead:.1f} ms"

    def stop(self) -> Iterator[str]:
        """The largest reviews' records as one review, screened half way by elas_u4."""
        table = pd.concat(map(records, self.reviews[::-1]), ignore_index=True).head(10_000)
        order = simulate(table, method="elas_u4", batch=20).orders["order"][0][:5000]
        table["position"] = pd.Series(range(len(order)), order)
        table["label"] = table.pop("label_included").where(table["position"].notna())
        asked = [
            "-m",
            "screensim",
            "stop",
            f"review={self.write('begun', table)}",
            "order=position",
        ]
        for more in ([], ["out=advice"]):
            cost = self.best(sys.executable, *asked, "method=elas_u4", *more)
            yield f"`{' '.join(['screensim stop', *more])}` on {len(table):,} records: {cost}"

    def cores(self) -> Iterator[str]:
        for review in self.reviews:
            self.write(f"all/{review.name}", records(review))
        study = [*SIMULATE, f"review={self.folder / 'all'}", "repeats=20", "report=false"]
        one, two = (self.run(sys.executable, *study, f"workers={n}") for n in (1, 2))
        yield f"20 seeds of each review: one worker {one}, two {two}: {quicker(two, one)}"


def records(review: Review) -> pd.DataFrame:
    return pd.DataFrame(
        {"title": review.titles, "abstract": review.abstracts, "label_included": review.labels}
    )


def main() -> None:
    # Seeds first, as Linux counts this process's peak memory so far as its children's too.
    parts = ("seeds", "command", "sweep", "resume", "call", "stop", "cores")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("asreview", type=os.path.abspath, help="a Python that has ASReview")
    parser.add_argument("old", type=os.path.abspath, help="a Python that has screensim 0.2.0")
    parser.add_argument("--reviews", type=Path, default=Path("../shared/more-reviews"))
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    given = parser.parse_args()
    reviews = sorted(map(load_review, given.reviews.iterdir()), key=len)
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(given.asreview, given.old, reviews, Path(folder))
        bench.run(sys.executable, *WARM_UP)
        for part in given.only:
            for line in getattr(bench, part)():
                print(line, flush=True)


if __name__ == "__main__":
    main()
