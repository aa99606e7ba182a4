"""Text features against scikit-learn's vectorisers: python benchmarks/features.py [REVIEWS]"""

import os
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

from screensim.simulator.features import Tfidf, UniBi
from screensim.simulator.features.base import extract_matrix, join_texts
from screensim.simulator.reading.load import load_review

REVIEWS = ["Cohen_2006_Estrogens", "Cohen_2006_ACEInhibitors", "Filges_2015_Asylum"]
PEERS = [
    (Tfidf(), TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, max_df=0.95)),
    (UniBi(), CountVectorizer(ngram_range=(1, 2))),
]


def best_of_three(work: Callable[[], Any]) -> float:
    seconds = []
    for _ in range(3):
        began = time.process_time()
        work()
        seconds.append(time.process_time() - began)
    return min(seconds)


def main(folder: Path) -> None:
    print("| Review | Records | Features | Times faster than scikit-learn | From the cache |")
    print("|---|---|---|---|---|")
    for name in REVIEWS:
        review = load_review(folder / f"{name}.csv.gz")
        texts = review.titles, review.abstracts
        for ours, theirs in PEERS:
            peer = best_of_three(partial(theirs.fit_transform, join_texts(*texts)))
            fresh = best_of_three(partial(ours.extract, *texts))
            cached = best_of_three(partial(extract_matrix, ours, *texts))
            ratios = f"{peer / fresh:.0f} | {peer / cached:.0f}"
            print(f"| {name} | {len(review):,} | {type(ours).__name__} | {ratios} |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["SCREENSIM_CACHE"]:
        main(Path(sys.argv[1] if len(sys.argv) > 1 else "../shared/reviews"))
