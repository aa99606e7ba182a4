"""Method 21's AUC against the size of the corpus: python benchmarks/word_vectors.py [REVIEWS]

The first run also trains on the whole folder, which takes some minutes more.

The figures are means of 10 x 2-fold cross-validation on the Cohen reviews of at most 1,200 records,
at gensim's 5 epochs and at ours. They are why training refuses under 25,000 words.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from screensim.arrays import Matrix
from screensim.simulator.crossval.run import fold_metrics, summarise_repeats
from screensim.simulator.features import Lsa, Word2Vec
from screensim.simulator.features.corpus import Corpus, Sentences
from screensim.simulator.features.tokens import count_words, tokenise
from screensim.simulator.features.word2vec import z_scores
from screensim.simulator.features.word_vectors import WordVectors, train_vectors, training_settings
from screensim.simulator.reading.load import load_review
from screensim.simulator.review import Review
from screensim.strategies.learners.perf import PerfSVM
from screensim.strategies.space import FeatureViews

SIZES = [5_000, 10_000, 25_000, 50_000]
LARGEST_REVIEW = 1_200


def matrices(review: Review, folder: Path) -> Iterator[tuple[str, str, Matrix]]:
    """Corpus, training and features."""
    tokens = tokenise(review.titles, review.abstracts)
    counts = count_words(tokens)

    def embed(vectors: WordVectors) -> Matrix:
        # The z-scores of a sum are those of the mean. Word2Vec itself refuses the smallest corpora.
        columns = {word: column for column, word in enumerate(tokens.words)}
        return z_scores(counts[:, [columns[w] for w in vectors.words]] @ vectors.vectors, "row")

    whole = Corpus([review]).sentences()
    n_words = np.cumsum(np.diff(whole.tokens.starts)[whole.records])
    for size in [*SIZES, n_words[-1]]:
        corpus = f"{size:,} words of the review" if size < n_words[-1] else "The whole review"
        sample = Sentences(whole.tokens, whole.records[n_words <= size])
        settings = training_settings(size)
        yield corpus, "5 epochs", embed(train_vectors(sample, settings | {"epochs": 5}))
        yield corpus, "As shipped", embed(train_vectors(sample, settings))
    texts = review.titles, review.abstracts
    yield "The Cohen reviews", "As shipped", Word2Vec(corpus=folder / "Cohen_*").extract(*texts)
    yield "All the reviews", "As shipped", Word2Vec(corpus=folder).extract(*texts)
    yield "LSA of the review", "As shipped", Lsa().extract(*texts)


def main(folder: Path) -> None:
    reviews = [load_review(path) for path in sorted(folder.glob("Cohen_*"))]
    reviews = [review for review in reviews if len(review) <= LARGEST_REVIEW]
    rows = []
    for review in reviews:
        for corpus, training, matrix in matrices(review, folder):
            methods = [(FeatureViews(matrix), PerfSVM())]
            table = summarise_repeats([fold_metrics(review, methods, s)[0] for s in range(10)])
            rows.append((corpus, training, table.set_index("metric").at["auc", "mean"]))
    results = pd.DataFrame(rows, columns=["corpus", "training", "auc"])
    means = results.pivot_table("auc", "corpus", "training", sort=False)
    sizes = [Corpus([review]).census()[1] for review in reviews]
    print(f"Mean AUC over {len(reviews)} reviews of {min(sizes):,} to {max(sizes):,} words.\n")
    print("| Corpus | 5 epochs | As shipped |\n|---|---|---|")
    for corpus, row in means.iterrows():
        print(f"| {corpus} | {row['5 epochs']:.3f} | {row['As shipped']:.3f} |".replace("nan", ""))


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "../shared/reviews"))
