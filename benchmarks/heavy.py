"""How much `heavy` reads beside other methods, with its weight chosen on other reviews.

python benchmarks/heavy.py [--shared FOLDER] [--repeats 20]

The first run embeds 4,800 records, for about an hour on one core. Later runs use the cache.

Ratios are geometric means over reviews. Each review is replayed at the weight that read least on
the other 13, of 0.15, 0.3, 0.5 and 0.7. That was 0.3 for all but one, and the weights from 0.15 to
0.5 are within about 1% of each other.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats

from screensim import simulate

REVIEWS = (
    "Cohen_2006_Antihistamines",
    "Cohen_2006_UrinaryIncontinence",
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
METHODS = ("semantic", "default", "elas_h3", "elas_u4")
WEIGHTS = (0.15, 0.3, 0.5, 0.7)


def means(options: argparse.Namespace, **keys: object) -> pd.DataFrame:
    """For each review: the log of the share read for 95% recall, and the loss."""
    sources = [str(next(options.shared.glob(f"*reviews/{name}*"))) for name in REVIEWS]
    runs = simulate(sources, repeats=options.repeats, until="last_relevant", rules=[], **keys).runs
    table = runs.groupby("review")[["screened_at_95", "loss"]].mean()
    return table.assign(reading=np.log(table["screened_at_95"]))


def compare(title: str, heavy: pd.DataFrame, others: dict[str, pd.DataFrame]) -> None:
    print(f"\n{title}. Its loss: {heavy['loss'].mean():.4f}")
    print("| Beside | Reading to 95% recall, over its | p | Reads less in | Its loss | p |")
    print("|---|--:|--:|--:|--:|--:|")
    for method, table in others.items():
        other = table.loc[heavy.index]
        logs = heavy["reading"] - other["reading"]
        test = stats.ttest_1samp(logs, 0)
        low, high = np.exp(test.confidence_interval())
        p_loss = stats.ttest_rel(heavy["loss"], other["loss"]).pvalue
        print(
            f"| `{method}` | {np.exp(logs.mean()):.3f} ({low:.2f} to {high:.2f}) "
            f"| {test.pvalue:.2g} | {(logs < 0).sum()} of {len(logs)} "
            f"| {other['loss'].mean():.4f} | {p_loss:.2g} |"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, default=Path("../shared"))
    parser.add_argument("--repeats", type=int, default=20)
    options = parser.parse_args()
    heavy = {w: means(options, method="heavy", features={"weights": [1 - w, w]}) for w in WEIGHTS}
    others = {method: means(options, method=method) for method in METHODS}
    reading = pd.DataFrame({weight: table["reading"] for weight, table in heavy.items()})
    print("Share read at each weight:", np.exp(reading.mean()).round(4).to_dict())

    chosen = (reading.sum() - reading).idxmin(axis=1)
    held_out = pd.DataFrame([heavy[weight].loc[review] for review, weight in chosen.items()])
    compare(
        f"Each review at the others' weight, {chosen.value_counts().to_dict()}", held_out, others
    )

    first = list(REVIEWS[:2])
    weight = reading.loc[first].sum().idxmin()
    compare(
        f"The rest at the first two reviews' weight, {weight}", heavy[weight].drop(first), others
    )


if __name__ == "__main__":
    main()
