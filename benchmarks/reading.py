"""Time and memory to read up to 100,000 records in each format, beside ASReview's reader.

python benchmarks/reading.py [REVIEWS] [--asreview PATH/TO/ITS/python]
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from html import escape
from itertools import cycle, islice
from pathlib import Path

import pandas as pd

from screensim.simulator.reading.load import load_review
from screensim.simulator.reading.sources import find_reviews

# Each read has a fresh process, so that its peak memory is its own. Imports are left out.
MEASURE = """
import json, sys, time
{imports}
def peak():
    return next(int(x.split()[1]) for x in open("/proc/self/status") if "VmHWM" in x) / 1024
before, start = peak(), time.process_time()
n = len({read}(sys.argv[1]))
print(json.dumps([n, time.process_time() - start, peak() - before]))
"""
OURS = MEASURE.format(
    imports="from screensim.simulator.reading.load import load_review", read="load_review"
)
# The reader alone: load_dataset would also fill a database.
THEIRS = MEASURE.format(
    imports="from asreview.data.loader import load_records", read="load_records"
)


def write_ris(table: pd.DataFrame, path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        for title, abstract, label in table.to_numpy():
            note = "ASReview_relevant" if label else "ASReview_irrelevant"
            file.write(f"TY  - JOUR\nTI  - {title}\n" + "AU  - Author, A.\n" * 4)
            file.write(f"PY  - 2020\nAB  - {abstract}\nN1  - {note}\nER  - \n\n")


def write_bibtex(table: pd.DataFrame, path: Path) -> None:
    plain = str.maketrans("", "", "{}\\@")
    with path.open("w", encoding="utf-8") as file:
        for key, (title, abstract, _) in enumerate(table.to_numpy()):
            file.write(f"@article{{key{key},\n  title = {{{title.translate(plain)}}},\n")
            file.write(f"  abstract = {{{abstract.translate(plain)}}}\n}}\n")


def write_endnote(table: pd.DataFrame, path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.write("<xml><records>")
        for title, abstract, _ in table.to_numpy():
            file.write(f"<record><titles><title>{escape(title)}</title></titles>")
            file.write(f"<abstract><style>{escape(abstract)}</style></abstract></record>")
        file.write("</records></xml>")


WRITERS: dict[str, Callable[[pd.DataFrame, Path], None]] = {
    "csv": lambda table, path: table.to_csv(path, index=False),
    "ris": write_ris,
    "xlsx": lambda table, path: table.to_excel(path, index=False),
    "parquet": lambda table, path: table.to_parquet(path),
    "bib": write_bibtex,
    "xml": write_endnote,
}


def real_records(folder: str, n: int) -> pd.DataFrame:
    def printable(text: str) -> str:
        text = text[:30_000]  # Neither Excel nor ASReview takes the longest abstract whole.
        return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)

    records = (
        (printable(title), printable(abstract), label)
        for review in map(load_review, find_reviews(folder))
        for title, abstract, label in zip(
            review.titles, review.abstracts, review.labels, strict=True
        )
    )
    return pd.DataFrame(islice(cycle(records), n), columns=["title", "abstract", "included"])


def measure(python: str, script: str, path: Path, n: int) -> tuple[float, float]:
    """CPU seconds, and MB added to the peak."""
    output = subprocess.check_output([python, "-c", script, path], cwd=path.parent)
    n_read, seconds, megabytes = json.loads(output)
    if n_read != n:
        raise SystemExit(f"{python} read {n_read} of the {n} records in {path.name}")
    return seconds, megabytes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reviews", nargs="?", default="../shared/reviews")
    parser.add_argument("--asreview", metavar="PYTHON", help="a Python that has ASReview 3")
    parser.add_argument("--records", type=int, default=100_000)
    arguments = parser.parse_args()
    n = arguments.records
    table = real_records(arguments.reviews, n).sample(frac=1, random_state=0)

    print(f"{n:,} records. Growth is from a quarter as many, so 4 is in proportion.\n")
    print("| Format | CPU s | MB | Time growth | Memory growth | ASReview ÷ ours: time | memory |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        for ending, write in WRITERS.items():
            path = Path(folder, f"review.{ending}")
            results = []
            for size in (n // 4, n):
                write(table[:size], path)
                results.append(measure(sys.executable, OURS, path, size))
            (small_seconds, small_mb), (seconds, mb) = results
            peer = "- | -"
            if arguments.asreview and ending in ("csv", "ris", "xlsx"):  # It reads no others.
                their_seconds, their_mb = measure(arguments.asreview, THEIRS, path, n)
                peer = f"{their_seconds / seconds:.1f} | {their_mb / mb:.1f}"
            growth = f"{seconds / small_seconds:.1f} | {mb / small_mb:.1f}"
            print(f"| {ending} | {seconds:.1f} | {mb:.0f} | {growth} | {peer} |", flush=True)


if __name__ == "__main__":
    main()
