"""CPU time of a cross-validation fold beside scikit-learn's, and of each of the paper's methods.

Features and Gram matrices are left out on both sides. The first run trains word vectors on the
reviews folder, which takes some minutes; --no-vectors skips the methods that need them.
"""

import argparse
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from sklearn import metrics, model_selection
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from screensim import load_review
from screensim.simulator.config.build import build
from screensim.simulator.config.compose import Composer
from screensim.simulator.config.schema import CrossvalConfig
from screensim.simulator.crossval.folds import training_signs
from screensim.simulator.crossval.run import fold_metrics
from screensim.simulator.features import UniBi
from screensim.simulator.features.build import build_views
from screensim.simulator.reading.sources import find_reviews
from screensim.simulator.replay.protocol import Protocol, Start
from screensim.simulator.replay.run import replay
from screensim.simulator.review import Review
from screensim.strategies import CostSVM
from screensim.strategies.space import FeatureViews

ON_COUNTS = [f"m{number}" for number in (1, 2, 3, 4, 5, 6, 7, 11)]
ON_VECTORS = [*(f"m{tens}{unit}" for tens in (2, 3) for unit in range(1, 6)), "relrank"]
SCORERS = {name: name for name in ("recall", "f1", "accuracy", "roc_auc", "average_precision")}
SCORERS["precision"] = metrics.make_scorer(metrics.precision_score, zero_division=0)


def seconds(work: Callable[[int], Any], repeats: int) -> float:
    """The mean CPU time of work(seed), after one run that compiles and fills caches."""
    work(0)
    began = time.process_time()
    for seed in range(repeats):
        work(seed)
    return (time.process_time() - began) / repeats


def against_scikit_learn(review: Review, repeats: int) -> str:
    views, labels = build_views(UniBi(), review), review.labels
    gram = (views.matrices[0] @ views.matrices[0].T).toarray().astype(np.float64)
    peer = SVC(
        kernel="precomputed",
        C=1 / np.sqrt(gram.diagonal()).mean() ** 2,
        class_weight={1: 1 / review.prevalence - 1},
    )
    halves = [signs for seed in range(repeats) for signs in training_signs(labels, seed)]
    folds = [(np.flatnonzero(signs), np.flatnonzero(signs == 0)) for signs in halves]
    theirs = seconds(
        lambda _: model_selection.cross_validate(peer, gram, labels, cv=folds, scoring=SCORERS), 1
    )
    ours = repeats * seconds(partial(fold_metrics, review, [(views, CostSVM())]), repeats)
    times = f"{1000 * theirs / len(folds):.2f} | {1000 * ours / len(folds):.2f}"
    return f"| {review.name} | {len(review)} | {times} | {theirs / ours:.1f} |"


def presets(
    names: list[str], reviews: list[Review], folder: Path
) -> dict[str, list[tuple[FeatureViews, Any]]]:
    """Each preset's views and learner for each review."""
    composer, views, found = Composer("crossval", CrossvalConfig), {}, {}
    corpus = find_reviews(str(folder))
    for name in names:
        settings = composer.settings([f"method={name}"])
        features = settings.names["features"]
        if features not in views:
            extractor = build("features", settings.config.features)
            views[features] = [build_views(extractor, review, corpus) for review in reviews]
        learner = build("learner", settings.config.learner)
        found[name] = [(one, learner) for one in views[features]]
    return found


def one_repeat(reviews: list[Review], methods: list[list[Any]], seed: int) -> None:
    for review, *on_review in zip(reviews, *methods, strict=True):
        fold_metrics(review, on_review, seed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reviews", nargs="?", type=Path, default=Path("../shared/reviews"))
    parser.add_argument("--repeats", type=int, default=10)
    parser.add_argument("--no-vectors", action="store_true")
    given = parser.parse_args()
    reviews = [load_review(str(path)) for path in sorted(given.reviews.glob("Cohen_*"))]

    print("| Review | Records | scikit-learn, ms a fold | CostSVM, ms a fold | Times faster |")
    print("|---|--:|--:|--:|--:|")
    for review in sorted(reviews, key=len):
        print(against_scikit_learn(review, given.repeats), flush=True)

    methods = presets(ON_COUNTS + ([] if given.no_vectors else ON_VECTORS), reviews, given.reviews)
    studies = {name: [method] for name, method in methods.items()} | {"all": [*methods.values()]}
    times = {
        name: seconds(partial(one_repeat, reviews, study), given.repeats)
        for name, study in studies.items()
    }
    print(f"\n| Method | ms a repeat of {len(reviews)} reviews | Times m7's |\n|---|--:|--:|")
    for name, taken in times.items():
        print(f"| {name} | {1000 * taken:.0f} | {taken / times['m7']:.1f} |")

    if "m21" in methods:
        views, learner = methods["m21"][0]
        protocol = Protocol(learner, start=Start(relevant=5, irrelevant=45), batch=50)
        taken = seconds(partial(replay, reviews[0], views, protocol), given.repeats)
        print(f"\nm21 replays {reviews[0].name} to its end at batch 50 in {taken:.3f} s.")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
