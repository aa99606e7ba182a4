"""Set finished studies beside the paper's published results, as Markdown tables.

It prints RelRank's AUC review by review, each metric's first rank group, every method's means, and
the histogram of reading. The published results are in ../shared/paper. In screensim's folder:

screensim crossval +experiment=paper 'review=../shared/reviews/Cohen_*' \\
    features.corpus=../shared/reviews out=runs/cohen
screensim crossval +experiment=paper review=../shared/reviews repeats=10 out=runs/methods
screensim simulate +experiment=paper review=../shared/reviews repeats=10 out=runs/replays
python benchmarks/paper.py --cohen runs/cohen --methods runs/methods --replays runs/replays
"""

import argparse
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from screensim import load_results
from screensim.simulator.review import GROUPS
from screensim.simulator.summary.significance import rank_groups

METRICS = {
    "AUC": "auc",
    "AVGPREC": "auprc",
    "REC": "recall",
    "PREC": "precision",
    "F1": "f1",
    "ACC": "accuracy",
    "AM_ERROR": "am_error",
    "QUADMEAN_ERROR": "quadmean_error",
    "YIELD": "yield",
    "BURDEN": "burden",
    "UTILITY": "utility",
    "AUC_STD": "auc_std",
    "AVGPREC_STD": "auprc_std",
}
PAPER_METHOD = r"m\d+"


def print_table(title: str, header: Iterable[str], rows: Iterable[Iterable[Any]]) -> None:
    header = list(header)
    print(f"\n## {title}\n")
    for row in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(map(str, row)) + " |")


def relrank_tables(crossval: pd.DataFrame, published: pd.DataFrame) -> None:
    ours = crossval[(crossval["learner"] == "relrank") & crossval["review"].str.contains("Cohen")]
    ours = ours.assign(
        review=ours["review"].str.removeprefix("Cohen_2006_").replace("Opiods", "Opioids"),
        min_stars=ours["setup"].str.extract(r"(\d)\+? stars", expand=False).astype(int),
    ).pivot(index=["min_stars", "review"], columns="metric", values="mean")
    theirs = published.set_index(["min_stars", "review"]).rename(columns=METRICS).loc[ours.index]
    auc = pd.DataFrame({"ours": ours.loc[3, "auc"], "paper": theirs.loc[3, "auc"] / 100})
    auc.loc["Mean"] = auc.mean()
    print_table(
        "RelRank's AUC on the Cohen reviews",
        ["Review", "Ours", "Paper", "Difference"],
        ([name, f"{a:.3f}", f"{b:.3f}", f"{a - b:+.3f}"] for name, a, b in auc.itertuples()),
    )
    shown = ["recall", "precision", "burden"]
    print_table(
        "RelRank by stars on those reviews, in percent: ours (paper)",
        ["Stars", *shown],
        (
            [f"{level} or more" if level < 5 else "5"]
            + [
                f"{ours.loc[level, m].mean() * 100:.1f} ({theirs.loc[level, m].mean():.1f})"
                for m in shown
            ]
            for level in (3, 4, 5)
        ),
    )


def best_group(ranks: pd.DataFrame, metric: str, group: str) -> str:
    rows = ranks[(ranks["metric"] == metric) & (ranks["group"] == group)].dropna()
    best = rows.loc[rows["rank_group"] == rows["rank_group"].min(), "method"]
    if len(best) == len(rows):
        return "all" if len(rows) else "–"
    return ", ".join(map(str, sorted(int(method[1:]) for method in best)))


def method_tables(scores: pd.DataFrame, published: pd.DataFrame) -> None:
    """Only the 18 methods are compared: the paper's tables hold an ensemble that is not RelRank."""
    kept = scores[scores["compared"] & scores["method"].str.fullmatch(PAPER_METHOD)]
    ours = rank_groups(kept)
    theirs = published.assign(
        metric=published["metric"].map(METRICS),
        group=published["prevalence_group"],
        method="m" + published["method"],
    )
    theirs = theirs[theirs["method"].str.fullmatch(PAPER_METHOD)]
    sizes = kept.groupby("group")["review"].nunique()
    groups = [group for group in GROUPS if group in sizes]
    print_table(
        "The methods in the first rank group",
        ["Metric"]
        + [name for g in groups for name in (f"Ours, {g} ({sizes[g]} reviews)", f"Paper, {g}")],
        (
            [metric] + [best_group(ranks, metric, g) for g in groups for ranks in (ours, theirs)]
            for metric in METRICS.values()
        ),
    )
    a, b = (t.set_index(["metric", "method", "group"])["mean"] for t in (ours, theirs))
    shown = ["auc", "auprc", "recall", "precision"]
    print_table(
        f"Means in percent, {' / '.join(groups)}: ours (paper)",
        ["Method", *shown],
        (
            [method]
            + [
                " / ".join(f"{100 * a[m, method, g]:.0f} ({b[m, method, g]:.0f})" for g in groups)
                for m in shown
            ]
            for method in sorted(set(ours["method"]), key=lambda name: int(name[1:]))
        ),
    )


def ensemble_table(scores: pd.DataFrame) -> None:
    kept = scores[scores["compared"]]
    means = kept.groupby(["setup", "metric", "group"])["value"].mean()
    groups = [group for group in GROUPS if group in set(kept["group"])]
    setups = [s for s in kept["setup"].unique() if s in ("m7", "m21", "m25") or "relrank" in s]
    shown = ["auc", "auprc", "recall", "precision"]
    print_table(
        f"RelRank and its models, in percent, {' / '.join(groups)}",
        ["Method", *shown],
        (
            [setup] + [" / ".join(f"{100 * means[setup, m, g]:.1f}" for g in groups) for m in shown]
            for setup in setups
        ),
    )


def active_learning_table(runs: pd.DataFrame) -> None:
    shares = (
        (runs["n_screened"] / runs["n_records"]).groupby([runs["group"], runs["review"]]).mean()
    )
    rows = []
    for group in (g for g in GROUPS if g in shares):
        counts, _ = np.histogram(shares[group], bins=10, range=(0, 1))
        rows.append([group, len(shares[group]), *counts, f"{shares[group].mean():.0%}"])
    print_table(
        "Reviews by the share screened to find every relevant record",
        ["Group", "Reviews", *(f"{low}–{low + 10}%" for low in range(0, 100, 10)), "Mean"],
        rows,
    )
    print("\nPaper: 7 of 20 low reviews need 40%; 9 of 20 mid and 11 of 21 high need 80–90%.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cohen", type=Path, help="a crossval study with RelRank on Cohen reviews")
    parser.add_argument("--methods", type=Path, help="a crossval study of the 18 methods")
    parser.add_argument("--replays", type=Path, help="a simulate +experiment=paper study")
    parser.add_argument("--published", type=Path, default=Path("../shared/paper"))
    given = parser.parse_args()
    if not (given.cohen or given.methods or given.replays):
        parser.error("name at least one study")
    if given.cohen:
        published = pd.read_csv(given.published / "relrank-cohen.csv")
        relrank_tables(load_results(given.cohen).crossval, published)
    if given.methods:
        published = pd.read_csv(given.published / "group-means.csv")
        scores = load_results(given.methods).review_scores
        method_tables(scores, published)
        ensemble_table(scores)
    if given.replays:
        active_learning_table(load_results(given.replays).runs)


if __name__ == "__main__":
    main()
