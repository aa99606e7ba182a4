"""How much `heavy` reads beside the other methods, and its weight on the reviews that chose it.

python benchmarks/heavy.py [--shared FOLDER] [--repeats 20]

The first run embeds 4,800 records, for about an hour on one core. Later runs use the cache.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats

from screensim import simulate

CHOSE_THE_WEIGHT = ("Cohen_2006_Antihistamines", "Cohen_2006_UrinaryIncontinence")
OTHERS = (
    "CLEF2017_CD008760",
    "CLEF2017_CD010705",
    "Donners_2021",
    "Sep_2021",
    "WFSR_LeafyGreens",
    "Manchini_2022_SoftSkills",
    "SE_DTCPS",
    "VisualPerspective",
    "SE_TrustSE",
    "SE_Behave",
    "CLEF2017_CD010542",
    "Cohen_2006_NSAIDS",
)
METHODS = ("heavy", "semantic", "default", "elas_h3", "elas_u4")
WEIGHTS = (0, 0.15, 0.3, 0.5, 0.7, 1)


def means(names: tuple[str, ...], options: argparse.Namespace, **keys: object) -> pd.DataFrame:
    sources = [str(next(options.shared.glob(f"*reviews/{name}*"))) for name in names]
    runs = simulate(sources, repeats=options.repeats, until="last_relevant", rules=[], **keys).runs
    return runs.groupby("review")[["screened_at_95", "loss"]].mean()


def comparison(heavy: pd.DataFrame, other: pd.DataFrame) -> str:
    logs = np.log(heavy["screened_at_95"] / other["screened_at_95"])
    test = stats.ttest_1samp(logs, 0)
    low, high = np.exp(test.confidence_interval())
    p_loss = stats.ttest_rel(heavy["loss"], other["loss"]).pvalue
    return (
        f"{np.exp(logs.mean()):.3f} ({low:.2f} to {high:.2f}) | {test.pvalue:.2g} "
        f"| {(logs < 0).sum()} of {len(logs)} | {other['loss'].mean():.4f} | {p_loss:.2g}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, default=Path("../shared"))
    parser.add_argument("--repeats", type=int, default=20)
    options = parser.parse_args()
    print("| Weight | Reading to 95% | Loss |\n|--:|--:|--:|")
    for weight in WEIGHTS:
        features = {"weights": [1 - weight, weight]}
        table = means(CHOSE_THE_WEIGHT, options, method="heavy", features=features)
        reading = stats.gmean(table["screened_at_95"])
        print(f"| {weight} | {reading:.3f} | {table['loss'].mean():.4f} |")
    heavy, *others = (means(OTHERS, options, method=method) for method in METHODS)
    print(
        "\n| Beside | heavy's reading to 95%, over its | p | heavy reads less in | Its loss | p |"
    )
    print("|---|--:|--:|--:|--:|--:|")
    for method, other in zip(METHODS[1:], others, strict=True):
        print(f"| `{method}` | {comparison(heavy, other)} |")
    print(f"heavy's loss: {heavy['loss'].mean():.4f}")


if __name__ == "__main__":
    main()
