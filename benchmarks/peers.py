"""Single fits and the `lof` filter beside scikit-learn's, on the reviews of everything.py.

python benchmarks/peers.py [--reviews FOLDER]

Each side is given the same feature matrix, and all that it makes from that is timed.
"""

import argparse
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from everything import SIZES
from large import joined
from sklearn.neighbors import LocalOutlierFactor
from sklearn.svm import SVC, LinearSVC
from threadpoolctl import threadpool_limits

from screensim import Review, load_review
from screensim.simulator.features import Tfidf, UniBi
from screensim.strategies import BalancedSVM, CostSVM, TransductiveSVM
from screensim.strategies.detectors import oddity
from screensim.strategies.space import FeatureViews

LARGEST_FOR_SVC = 15_000  # Its Gram matrix must fit in memory.


def seconds(work: Callable[[], object]) -> float:
    """The least CPU time of up to five runs, within about a second."""
    times: list[float] = []
    while len(times) < 5 and sum(times) < 1:
        began = time.process_time()
        work()
        times.append(time.process_time() - began)
    return min(times)


def cost_by_svc(X, y) -> SVC:
    costs = {"C": 1 / np.sqrt(X.power(2).sum(axis=1)).mean() ** 2}
    costs["class_weight"] = {1: (y == 0).sum() / (y == 1).sum()}
    if len(y) > LARGEST_FOR_SVC:
        return SVC(kernel="linear", cache_size=600, **costs).fit(X, y)
    return SVC(kernel="precomputed", **costs).fit((X @ X.T).toarray(), y)


def transductive_by_svc(X, y) -> None:
    """The 31 fits that method 11 cannot do without. Each swap of labels would take one more."""
    gram, known = (X @ X.T).toarray().astype(np.float64), y >= 0
    model = SVC(kernel="precomputed", C=1 / np.sqrt(gram.diagonal()).mean() ** 2, tol=1e-2)
    share, pool, y = y[known].mean(), np.flatnonzero(~known), y.copy()
    scores = model.fit(gram[known][:, known], y[known]).decision_function(gram[pool][:, known])
    y[pool] = np.argsort(np.argsort(-scores)) < int(share * len(pool) + 0.5)
    for weight in np.minimum(1e-5 * 1.5 ** np.arange(30), 1):
        model.fit(gram, y, np.where(known, 1, weight * np.where(y, (1 - share) / share, 1)))


def pairs(review: Review) -> Iterator[tuple[str, Callable, Callable]]:
    y, texts = review.labels.astype(int), (review.titles, review.abstracts)
    tfidf, counts = Tfidf().extract(*texts), UniBi().extract(*texts)
    weights = np.where(y, 1, y.sum() / (9.8 * (1 - y).sum()))
    yield (
        "`BalancedSVM.fit`, `LinearSVC`",
        lambda: BalancedSVM().fit(tfidf, y),
        lambda: LinearSVC(C=0.11).fit(tfidf, y, weights / weights.mean()),
    )
    yield "`CostSVM.fit`, `SVC`", lambda: CostSVM().fit(counts, y), lambda: cost_by_svc(counts, y)
    if len(y) <= LARGEST_FOR_SVC:
        half = np.where(np.arange(len(y)) % 2, y, -1)
        yield (
            "`TransductiveSVM.fit`, its fewest fits by `SVC`",
            lambda: TransductiveSVM().fit(counts, half),
            lambda: transductive_by_svc(counts, half),
        )
    yield (
        "`lof`, `LocalOutlierFactor`",
        lambda: oddity(FeatureViews(tfidf), "lof"),
        lambda: LocalOutlierFactor(metric="cosine").fit(tfidf),
    )


def main(folder: Path, sizes: list[int]) -> None:
    for _, ours, _ in pairs(load_review(folder / "CLEF2017_CD008760.csv.gz")):
        ours()  # Compiles.
    print("| Records | Ours, and theirs | Ours, s | Theirs, s | Times faster |")
    print("|--:|---|--:|--:|--:|")
    for size in sizes:
        table = joined(str(folder / SIZES[size][0]), size).sample(frac=1, random_state=0)
        for name, *sides in pairs(load_review(table)):
            ours, theirs = map(seconds, sides)
            print(
                f"| {size:,} | {name} | {ours:.3f} | {theirs:.3f} | {theirs / ours:.1f} |",
                flush=True,
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reviews", type=Path, default=Path("../shared/reviews"))
    parser.add_argument("--sizes", type=int, nargs="+", choices=SIZES, default=list(SIZES))
    options = parser.parse_args()
    with threadpool_limits(1):
        main(options.reviews, options.sizes)
