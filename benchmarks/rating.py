"""How `screensim rate` ranks and rates records whose labels are hidden.

python benchmarks/rating.py [REVIEWS]            each method's AUC
python benchmarks/rating.py [REVIEWS] --stars    RelRank's stars. The first run also trains word
                                                 vectors on the folder, which takes some minutes.

A fifth of each review is taken as screened, at random or in a method's order. Figures are means of
3 seeds over the reviews that have 10 or more relevant records and still have one to find. The
threefold stretch of LSA's first axis was chosen on the 28 reviews of under 1,500 records.
"""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from orders import parts_of
from sklearn.metrics import roc_auc_score

from screensim.simulator.features.build import build_views
from screensim.simulator.features.lsa import RelRankLsa
from screensim.simulator.features.word2vec import RelRankWord2Vec
from screensim.simulator.rating import fitted_scores
from screensim.simulator.reading.load import load_review
from screensim.simulator.reading.sources import find_reviews
from screensim.simulator.replay.protocol import Protocol
from screensim.simulator.replay.run import replay
from screensim.simulator.review import Review
from screensim.strategies import FixedShare
from screensim.strategies.learners.relrank import RelRank, stars

SCREENED_SHARE = 0.2
METHODS = ["default", "elas_u4", "elas_u3", "m7", "relrank"]
SEEDS = range(3)
FEWEST_RELEVANT = 10
UNTUNED_FROM = 1_500  # The stretch of LSA's first axis was chosen on smaller reviews.


def hidden_labels(review: Review, screeners: Sequence[str]) -> Iterator[tuple[str, np.ndarray]]:
    """The labels known part of the way through, if both classes are known and both are left."""
    n_screened, methods = round(SCREENED_SHARE * len(review)), {}
    for name in screeners:
        extractor, learner = parts_of(name)
        protocol = Protocol(learner, stop=FixedShare(share=SCREENED_SHARE))
        methods[f"By `{name}`"] = build_views(extractor, review), protocol
    for seed in SEEDS:
        orders = {"At random": np.random.default_rng(seed).permutation(len(review))}
        orders |= {name: replay(review, *parts, seed).order for name, parts in methods.items()}
        for screening, order in orders.items():
            labels = np.full_like(review.labels, -1)
            labels[order[:n_screened]] = review.labels[order[:n_screened]]
            if len(set(labels)) == 3 and len(set(review.labels[labels == -1])) == 2:
                yield screening, labels


def trials(review: Review, features: dict[str, Any]) -> Iterator[dict[str, Any]]:
    cases = list(hidden_labels(review, ["elas_u4"]))
    for vectors, extractor in features.items():
        views = build_views(extractor, review)
        for screening, labels in cases:
            scores = fitted_scores(RelRank(), views, labels)[0][labels == -1]
            relevant, ratings = review.labels[labels == -1] == 1, stars(scores)
            yield {
                "Screened": screening,
                "Vectors": vectors,
                "review": review.name,
                "size": len(review),
                "AUC": roc_auc_score(relevant, scores),
                "Records with 5 stars": np.mean(ratings == 5),
                "Relevant with 5 stars": np.mean(ratings[relevant] == 5),
                "Records with 1 or 2": np.mean(ratings < 3),
                "Relevant with 1 or 2": np.mean(ratings[relevant] < 3),
            }


def usable_reviews(folder: Path) -> Iterator[Review]:
    reviews = (load_review(source) for source in find_reviews(folder))
    return (review for review in reviews if review.n_relevant >= FEWEST_RELEVANT)


def compare_methods(folder: Path) -> None:
    """Two methods do the screening, as what one leaves is what it ranks badly."""
    rows = []
    for review in usable_reviews(folder):
        cases = list(hidden_labels(review, ["elas_u4", "default"]))
        for method in METHODS:
            extractor, learner = parts_of(method)
            views = build_views(RelRankLsa() if method == "relrank" else extractor, review)
            for screening, labels in cases:
                scores = fitted_scores(learner, views, labels)[0][labels == -1]
                auc = roc_auc_score(review.labels[labels == -1], scores)
                rows.append((screening, review.name, method, auc))
    results = pd.DataFrame(rows, columns=["screened", "review", "method", "auc"])
    by_review = results.pivot_table("auc", ["screened", "review"], "method")[METHODS]
    print("| Screened | Reviews |", " | ".join(f"`{method}`" for method in METHODS), "|")
    print("|---" + "|--:" * (len(METHODS) + 1) + "|")
    for screening, part in by_review.groupby("screened"):
        print(f"| {screening} | {len(part)} |", " | ".join(f"{x:.3f}" for x in part.mean()), "|")


def judge_stars(folder: Path) -> None:
    features = {"LSA": RelRankLsa(), "word2vec": RelRankWord2Vec(corpus=folder)}
    usable = usable_reviews(folder)
    results = pd.DataFrame([row for review in usable for row in trials(review, features)])
    print_table(results)
    print(f"\nReviews of {UNTUNED_FROM:,} records or more:\n")
    print_table(results[results["size"] >= UNTUNED_FROM])


def print_table(results: pd.DataFrame) -> None:
    by_review = results.drop(columns="size").groupby(["Screened", "Vectors", "review"]).mean()
    columns = ["Screened", "Vectors", "Reviews", *by_review, "In the worst review"]
    print("|", " | ".join(columns), "|\n" + "|---" * len(columns) + "|")
    for keys, group in by_review.groupby(["Screened", "Vectors"]):
        auc, *shares = *group.mean(), group["Relevant with 1 or 2"].max()
        cells = [*keys, str(len(group)), f"{auc:.3f}", *(f"{share:.1%}" for share in shares)]
        print("|", " | ".join(cells), "|")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", default=Path("../shared/reviews"))
    parser.add_argument("--stars", action="store_true")
    options = parser.parse_args()
    (judge_stars if options.stars else compare_methods)(options.folder)
