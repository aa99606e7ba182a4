"""Whole commands, from files to tables: start-up, two cores against one, and a full study.

python benchmarks/study.py [REVIEWS] [--only start cores whole] [--repeats 20]

Studies start with no cached features. Numba's cache is filled first. Linux only, as it pins cores.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

PARTS = ("start", "cores", "whole")
SMALL = ("simulate", "review=demo:synthetic_high_3", "method=elas_u4", "report=false")

# As the command does, it spares the garbage collector's searches.
IMPORTS = "import gc; gc.disable(); import hydra, numba, pandas, sklearn.base; gc.freeze()"


def seconds(*arguments: str, cores: int = 2, cache: str | None = None) -> float:
    """The wall-clock time of one screensim command in an empty folder."""
    return python_seconds("-m", "screensim", *arguments, cores=cores, cache=cache)


def python_seconds(*arguments: str, cores: int = 2, cache: str | None = None) -> float:
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    with tempfile.TemporaryDirectory() as folder:
        began = time.perf_counter()
        done = subprocess.run(
            [sys.executable, *arguments],
            cwd=folder,
            env=os.environ | {"SCREENSIM_CACHE": cache or f"{folder}/cache"},
            preexec_fn=lambda: os.sched_setaffinity(0, allowed),
            capture_output=True,
            text=True,
        )
        if done.returncode:
            sys.exit(done.stderr)
        return time.perf_counter() - began


def measure(parts: list[str], reviews: Path, repeats: int) -> Iterator[tuple[str, str]]:
    study = ("simulate", "-m", f"review={reviews}", "method=elas_u4", f"repeats={repeats}")
    seconds("simulate", "method=elas_u4")
    if "start" in parts:
        yield "`screensim --help`, best of 5", f"{min(seconds('--help') for _ in range(5)):.2f} s"
        with tempfile.TemporaryDirectory() as cache:
            rounds = [
                (
                    python_seconds("-c", IMPORTS),
                    seconds(*SMALL, cache=cache),
                    seconds(*SMALL, "report=true", cache=cache),
                )
                for _ in range(5)
            ]
        imports, best, drawn = map(min, zip(*rounds, strict=True))
        yield "Importing Hydra, Numba, pandas and scikit-learn, best of 5", f"{imports:.2f} s"
        yield "One replay of 350 records, `report=false`, best of 5", f"{best:.2f} s"
        yield "The same with its figures and report", f"{drawn:.2f} s"
    if "cores" in parts:
        one, two = (seconds(*study, "report=false", cores=cores) for cores in (1, 2))
        yield f"{repeats} seeds of each review, `report=false`, one core", f"{one:.1f} s"
        yield "The same on two cores", f"{two:.1f} s, {one / two:.2f} times as fast"
    if "whole" in parts:
        yield (
            f"{repeats} seeds of each review, to the report, two cores",
            f"{seconds(*study):.1f} s",
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reviews", nargs="?", type=Path, default=Path("../shared/reviews"))
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--repeats", type=int, default=20)
    given = parser.parse_args()
    print("| Command | Time |\n|---|---|")
    for row in measure(given.only, given.reviews.resolve(), given.repeats):
        print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
