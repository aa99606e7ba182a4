"""`semantic`'s 8-bit embeddings beside sentence-transformers' own: CPU time on one core, and loss.

python benchmarks/embedding.py speed|loss [--reviews FOLDER] [NAME ...]

It needs the extra `semantic`. The first run of `loss` embeds each review twice, at about 8 records
a second in all. Later runs use the cache.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from replay import ONE_THREAD

from screensim import load_review, simulate
from screensim.simulator.features import Combined, SentenceEmbeddings
from screensim.simulator.features.base import join_texts
from screensim.simulator.features.stems import StemsAndTopics

REVIEWS = ("VisualPerspective", "Manchini_2022_SoftSkills", "WFSR_LeafyGreens")


def embed(side: str, path: Path) -> None:
    """Print the number of records, and the CPU seconds to load the model and then to embed."""
    review, began = load_review(path), time.process_time()
    if side == "theirs":
        from sentence_transformers import SentenceTransformer

        model = SentenceTransformer(SentenceEmbeddings.model, device="cpu")

        def encode(titles: list[str], abstracts: list[str]) -> np.ndarray:
            return model.encode(join_texts(titles, abstracts))
    else:
        encode = SentenceEmbeddings(allow_8_bits=True).extract
    encode(["A first text"], [""])
    loaded = time.process_time()
    encode(review.titles, review.abstracts)
    assert side == "theirs" or "torch" not in sys.modules
    print(len(review), loaded - began, time.process_time() - loaded)


def speed(paths: list[Path]) -> None:
    print("| Review | Records | Theirs, records/s | Ours | Ratio | With loading |")
    print("|---|--:|--:|--:|--:|--:|")
    for path in paths:
        printed = []
        for side in ("theirs", "ours"):
            with tempfile.TemporaryDirectory() as empty:
                command = [sys.executable, __file__, side, "--reviews", path.parent, path.name]
                environment = os.environ | ONE_THREAD | {"SCREENSIM_CACHE": empty}
                printed.append(
                    map(float, subprocess.check_output(command, env=environment).split())
                )
        (n, their_load, theirs), (_, our_load, ours) = printed
        print(
            f"| {path.name.split('.')[0]} | {n:,.0f} | {n / theirs:.1f} | {n / ours:.1f} "
            f"| {theirs / ours:.2f} | {(their_load + theirs) / (our_load + ours):.2f} |",
            flush=True,
        )


def loss(paths: list[Path]) -> None:
    print("| Review | Mean cosine | Full model's loss | Gap in 8 bits |\n|---|--:|--:|--:|")
    for review in map(load_review, paths):
        vectors, losses = [], []
        for allowed in (False, True):
            part = SentenceEmbeddings(centre=True, allow_8_bits=allowed)
            features = Combined([StemsAndTopics(), part], [0.85, 0.15])
            runs = simulate(review, features=features, repeats=50, workers=1, rules=[]).runs
            losses.append(runs["loss"].mean())
            plain = SentenceEmbeddings(allow_8_bits=allowed)
            vectors.append(plain.extract(review.titles, review.abstracts))
        cells = f"{np.vecdot(*vectors).mean():.4f} | {losses[0]:.4f} | {losses[1] - losses[0]:+.4f}"
        print(f"| {review.name} | {cells} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["speed", "loss", "theirs", "ours"])
    parser.add_argument("names", nargs="*")
    parser.add_argument("--reviews", type=Path, default=Path("../shared/more-reviews"))
    options = parser.parse_args()
    names = options.names or (REVIEWS if options.part == "loss" else REVIEWS[:2])
    paths = [next(options.reviews.glob(f"{name}*")) for name in names]
    if options.part in ("theirs", "ours"):
        embed(options.part, paths[0])
    else:
        {"speed": speed, "loss": loss}[options.part](paths)
