"""The calibrated rule on reviews that it has not seen, holding out one whole source at a time.

python benchmarks/calibrated.py [--reviews FOLDER] [method=elas_u4 and other keys of `calibrate`]
"""

import argparse
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from screensim.simulator.cli.arguments import read_settings
from screensim.simulator.cli.calibrate import CalibrateConfig, replay_reviews
from screensim.simulator.config.overrides import literal
from screensim.simulator.stopping.calibrate import Replayed, calibrate
from screensim.simulator.stopping.score import score_rules
from screensim.simulator.summary.stopping import reliability_interval
from screensim.strategies import Calibrated, Hypergeometric
from screensim.strategies.stopping.base import Rule
from screensim.strategies.stopping.calibrated import Calibration

SOURCES = {
    "Cohen": ("Cohen_",),
    "CLEF": ("CLEF",),
    "Campbell": ("Bog_", "Dalgaard_", "Filges_"),
    "Software engineering": ("SE_", "Kitchenham_"),
    "The rest": ("",),
}


def source_of(review: Replayed) -> str:
    return next(source for source, starts in SOURCES.items() if review.name.startswith(starts))


def score(rule: Rule, reviews: Sequence[Replayed]) -> list[dict]:
    return [
        {"review": review.name, "source": source_of(review), **row}
        for review in reviews
        for one in review.replays
        for row in score_rules(
            [rule], one.progress, one.n_screened, one.all_labels, one.seed, review.provenance
        )
    ]


def as_rule(made: Calibration) -> Rule:
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "made.json")).write_text(made.to_json())
        return Calibrated(calibration=path, target=made.target)


def held_out(reviews: Sequence[Replayed], config: CalibrateConfig) -> pd.DataFrame:
    """Even a single spare review chooses the exponent, since the usual one has seen all sources."""
    rows = []
    for source in dict.fromkeys(map(source_of, reviews)):
        others = [review for review in reviews if source_of(review) != source]
        rule = as_rule(calibrate(others, config.target, config.alpha, fewest_to_choose=1))
        rows += score(rule, [review for review in reviews if source_of(review) == source])
    stops = pd.DataFrame(rows)
    assert not stops["in_sample"].any()
    return stops


def table_row(name: str, stops: pd.DataFrame) -> str:
    n_reviews, reliability = stops["review"].nunique(), stops["on_target"].mean()
    low, high = reliability_interval(np.array(reliability), np.array(n_reviews))
    pooled = stops["stopped_at"].sum() / stops["n_records"].sum()
    return (
        f"| {name} | {n_reviews} | {reliability:.1%} ({low:.0%} to {high:.0%}) "
        f"| {stops['recall'].min():.3f} | {stops['cost'].mean():.3f} | {pooled:.3f} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reviews", default="../shared/reviews")
    parser.add_argument("--splits", type=int, default=20, help="other splits, to show their spread")
    options, keys = parser.parse_known_args()
    keys = [f"review={literal(options.reviews)}", *keys]
    settings = read_settings("calibrate", CalibrateConfig, keys)
    config, reviews = settings.config, replay_reviews(settings).reviews

    stops = held_out(reviews, config)
    print(f"{settings.names['method']}, target {config.target}, {config.repeats} seeds a review\n")
    print("| Held out | Reviews | On target (95% interval) | Worst recall | Cost | Pooled cost |")
    print("|---|--:|--:|--:|--:|--:|")
    print(table_row("All", stops))
    print(table_row("20 or more relevant", stops[stops["n_relevant"] >= 20]))
    for source, part in stops.groupby("source"):
        print(table_row(str(source), part))
    peer = pd.DataFrame(score(Hypergeometric(target=config.target), reviews))
    print(table_row("`hypergeometric`, all", peer))

    if options.splits:
        rng = np.random.default_rng(0)
        shuffles = (rng.permutation(len(reviews)) for _ in range(options.splits))
        others = [held_out([reviews[i] for i in shuffle], config) for shuffle in shuffles]
        costs, hits = ([one[key].mean() for one in others] for key in ("cost", "on_target"))
        print(
            f"\nOver {options.splits} other splits into choosing and threshold reviews: cost "
            f"{np.mean(costs):.3f} ({min(costs):.3f} to {max(costs):.3f}), on target "
            f"{np.mean(hits):.1%} ({min(hits):.1%} to {max(hits):.1%})."
        )


if __name__ == "__main__":
    main()
