"""`screensim report` beside release 0.2.0's, on a sweep of 100 setups and on the demo.

python benchmarks/report.py OLD [--values 10] [--repeats 1]

OLD is a checkout of 0.2.0 with a .venv. Each release redraws a study that it ran itself, so this
one draws all that it can. The time is the whole command's, from the store to the page.
"""

import argparse
import os
import struct
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

SIX = [f"demo:synthetic_{group}_{n}" for group in ("low", "mid", "high") for n in (2, 3)]


def seconds(python: Path, folder: Path, *arguments: str) -> float:
    began = time.perf_counter()
    done = subprocess.run(
        [python, "-P", "-m", "screensim", *arguments], cwd=folder, capture_output=True, text=True
    )
    if done.returncode:
        sys.exit(done.stderr)
    return time.perf_counter() - began


def measure(python: Path, study: list[str], repeats: int) -> tuple[float, str]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        seconds(python, folder, "simulate", *study, "report=false", "out=study")
        best = min(seconds(python, folder, "report", "study") for _ in range(repeats))
        heights = [
            struct.unpack(">I", path.read_bytes()[20:24])[0]
            for path in folder.glob("study/figures/*.png")
        ]
        size = (folder / "study/report.html").stat().st_size / 1e6
    return best, f"{best:.1f} s | {size:.2f} MB | {len(heights)} | {max(heights):,} px"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("old", type=Path)
    parser.add_argument("--values", type=int, default=10, help="of each of the two swept keys")
    parser.add_argument("--repeats", type=int, default=1, help="the best of so many is given")
    given = parser.parse_args()
    costs = ",".join(f"{value:.2g}" for value in np.geomspace(0.001, 30, given.values))
    batches = ",".join(str(5 * (i + 1)) for i in range(given.values))
    sweep = ["-m", f"review=[{','.join(SIX)}]", f"learner.C={costs}", f"batch={batches}"]
    studies = {
        f"{given.values**2} setups on 6 reviews": [*sweep, "method=elas_u4"],
        "The demo: 1 setup on 9 reviews": ["method=elas_u4"],
        "1 setup on 1 review": [f"review={SIX[-1]}", "method=elas_u4"],
    }
    old = given.old.absolute() / (
        ".venv/Scripts/python.exe" if os.name == "nt" else ".venv/bin/python"
    )
    print(
        "| Study | Release | Time | Page | Figures | Tallest | Times quicker |\n" + "|---" * 7 + "|"
    )
    for name, study in studies.items():
        before, row = measure(old, study, given.repeats)
        print(f"| {name} | 0.2.0 | {row} | |", flush=True)
        now, row = measure(Path(sys.executable), study, given.repeats)
        print(f"| | This | {row} | {before / now:.1f} |", flush=True)


if __name__ == "__main__":
    main()
