"""How `screensim rate` rates records whose labels are hidden: python benchmarks/rating.py [REVIEWS]

The first run also trains word vectors on the whole folder, which takes some minutes more.
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from screensim.simulator.features import Tfidf
from screensim.simulator.features.build import build_views
from screensim.simulator.features.lsa import RelRankLsa
from screensim.simulator.features.word2vec import RelRankWord2Vec
from screensim.simulator.rating import relrank_scores
from screensim.simulator.reading.load import load_review
from screensim.simulator.reading.sources import find_reviews
from screensim.simulator.replay.protocol import Protocol
from screensim.simulator.replay.run import replay
from screensim.simulator.review import Review
from screensim.strategies.learners.balanced import BalancedSVM
from screensim.strategies.learners.relrank import stars

SCREENED_SHARE = 0.2
SEEDS = range(3)
FEWEST_RELEVANT = 10
UNTUNED_FROM = 1_500  # The stretch of LSA's first axis was chosen on smaller reviews.


def hidden_labels(review: Review) -> Iterator[tuple[str, np.ndarray]]:
    """The labels known part of the way through, if both classes are known and both are left."""
    views, n_screened = build_views(Tfidf(), review), round(SCREENED_SHARE * len(review))
    for seed in SEEDS:
        orders = {
            "At random": np.random.default_rng(seed).permutation(len(review)),
            "By active learning": replay(review, views, Protocol(BalancedSVM()), seed).order,
        }
        for screening, order in orders.items():
            labels = review.labels.copy()
            labels[order[n_screened:]] = -1
            if len(set(labels)) == 3 and len(set(review.labels[labels == -1])) == 2:
                yield screening, labels


def trials(review: Review, features: dict[str, Any]) -> Iterator[dict[str, Any]]:
    cases = list(hidden_labels(review))
    for vectors, extractor in features.items():
        views = build_views(extractor, review)
        for screening, labels in cases:
            scores = relrank_scores(views, labels)[0][labels == -1]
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


def main(folder: Path) -> None:
    features = {"LSA": RelRankLsa(), "word2vec": RelRankWord2Vec(corpus=folder)}
    reviews = (load_review(source) for source in find_reviews(folder))
    usable = (review for review in reviews if review.n_relevant >= FEWEST_RELEVANT)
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
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "../shared/reviews"))
