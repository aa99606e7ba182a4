"""How much less a method reads than elas_u4, on the sources that chose its settings and the rest.

python benchmarks/methods.py METHOD [--reviews FOLDER] [--repeats 10] [--held-out-only]
"""

import argparse
import warnings

import numpy as np
import pandas as pd
from scipy import stats

from screensim import simulate
from screensim.simulator.reading.sources import find_reviews, review_name

CHOSE_THE_SETTINGS = ("Cohen", "SE_", "Filges", "Bog", "Dalgaard")


def row(name: str, means: pd.DataFrame, method: str) -> str:
    ours, theirs = means.xs(method, level="method"), means.xs("elas_u4", level="method")
    ratios = ours["screened_at_95"] / theirs["screened_at_95"]
    times = ours["seconds"] / theirs["seconds"]
    low, high = stats.ttest_1samp(ratios, 1).confidence_interval()
    p_read = stats.ttest_1samp(np.log(ratios), 0).pvalue
    p_loss = stats.ttest_rel(ours["loss"], theirs["loss"]).pvalue
    return (
        f"| {name} | {len(ratios)} | {ratios.mean():.3f} ({low:.2f} to {high:.2f}) | {p_read:.2g} "
        f"| {(ratios < 1).sum()} | {ours['loss'].mean():.4f} / {theirs['loss'].mean():.4f} "
        f"| {p_loss:.2g} | {times.mean():.2f}, at most {times.max():.2f} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("method")
    parser.add_argument("--reviews", default="../shared/reviews")
    parser.add_argument("--repeats", type=int, default=10)
    parser.add_argument("--held-out-only", action="store_true")
    options = parser.parse_args()
    sources = [
        source
        for source in find_reviews(options.reviews)
        if not (options.held_out_only and review_name(source).startswith(CHOSE_THE_SETTINGS))
    ]
    warnings.filterwarnings("ignore", ".*left out")
    methods = ["elas_u4", options.method]
    runs = simulate(
        sources, method=methods, repeats=options.repeats, until="last_relevant", rules=[]
    ).runs
    means = runs.groupby(["review", "method"])[["screened_at_95", "loss", "seconds"]].mean()
    chose = means.index.get_level_values("review").str.startswith(CHOSE_THE_SETTINGS)
    print("| Reviews | n | Reading to 95% | p | Reads less in | Loss / elas_u4's | p | Time |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    print(row("Held out", means[~chose], options.method))
    if chose.any():
        print(row("Chose the settings", means[chose], options.method))


if __name__ == "__main__":
    main()
