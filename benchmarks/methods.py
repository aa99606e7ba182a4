"""How much less a method reads than elas_u4, by set of reviews and prevalence group.

python benchmarks/methods.py METHOD [--shared FOLDER] [--repeats 10] [--held-out-only]

Both methods start from the same records and run to the last relevant one. A review's figure is its
mean share read to 95% recall, over elas_u4's. A row has the geometric mean of those ratios, with
the 95% interval and p of the paired t-test of their logarithms.

The settings of `default` and `semantic` were chosen on the Cohen, software engineering and Campbell
reviews of reviews/. Its other reviews are held out, and those of more-reviews/ are from new fields.
Other costs, class ratios, stop words, character n-grams, kernels and a second model for the tail
were tried on the choosing reviews too, and none gained more than about 1%.
"""

import argparse
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats

from screensim import simulate
from screensim.simulator.reading.sources import find_reviews, review_name
from screensim.simulator.review import GROUPS

CHOSE_THE_SETTINGS = ("Cohen", "SE_", "Filges", "Bog", "Dalgaard")


def review_sets(shared: Path) -> dict[str, list[str]]:
    first = find_reviews(shared / "reviews")
    chose = [source for source in first if review_name(source).startswith(CHOSE_THE_SETTINGS)]
    return {
        "Held out": [source for source in first if source not in chose],
        "New fields": find_reviews(shared / "more-reviews"),
        "Chose the settings": chose,
    }


def row(name: str, group: str, means: pd.DataFrame, method: str) -> str:
    ours, theirs = means.xs(method, level="method"), means.xs("elas_u4", level="method")
    logs = np.log(ours["screened_at_95"] / theirs["screened_at_95"])
    ratio, p = f"{np.exp(logs.mean()):.2f}", "–"
    if len(logs) > 1:
        test = stats.ttest_1samp(logs, 0)
        low, high = np.exp(test.confidence_interval())
        ratio, p = f"{ratio} ({low:.2f} to {high:.2f})", f"{test.pvalue:.2g}"
    return (
        f"| {name} | {group} | {ratio} | {p} | {(logs < 0).sum()} of {len(logs)} "
        f"| {ours['loss'].mean():.4f} ({theirs['loss'].mean():.4f}) |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("method")
    parser.add_argument("--shared", type=Path, default="../shared")
    parser.add_argument("--repeats", type=int, default=10)
    parser.add_argument("--held-out-only", action="store_true")
    options = parser.parse_args()
    warnings.filterwarnings("ignore", ".*left out")
    print("| Reviews | Prevalence | Reading over `elas_u4`'s | p | Less in | Loss (`elas_u4`'s) |")
    print("|---|---|--:|--:|--:|--:|")
    for name, sources in review_sets(options.shared).items():
        if not sources or (options.held_out_only and name != "Held out"):
            continue
        methods = ["elas_u4", options.method]
        runs = simulate(
            sources, method=methods, repeats=options.repeats, until="last_relevant", rules=[]
        ).runs
        means = runs.groupby(["group", "review", "method"])[["screened_at_95", "loss"]].mean()
        for group in GROUPS:
            if group in means.index:
                print(row(name, group, means.loc[group], options.method))
        print(row(name, "all", means, options.method), flush=True)


if __name__ == "__main__":
    main()
