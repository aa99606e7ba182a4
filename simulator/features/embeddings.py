"""Sentence embeddings from a pretrained model. They need the extra `semantic`."""

import threading
from dataclasses import dataclass
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from screensim.arrays import Floats32
from screensim.errors import ScreensimError
from screensim.simulator.features.base import (
    Extractor,
    Texts,
    check_switches,
    join_texts,
    unit_vectors,
)
from screensim.simulator.features.cache import cached_matrix, path_digest

_ENCODING = threading.Lock()  # A model's tokeniser cannot be used by two threads at once.


@dataclass(frozen=True)
class SentenceEmbeddings(Extractor):
    """Unit vectors. With `centre`, the review's mean is taken off and they are scaled again."""

    model: str = "sentence-transformers/all-MiniLM-L6-v2"  # A name, or a folder.
    centre: bool = False

    def __post_init__(self) -> None:
        check_switches(centre=self.centre)

    def extract(self, titles: Texts, abstracts: Texts) -> Floats32:
        identity, texts = self.describe(), join_texts(titles, abstracts)

        def encode() -> Floats32:
            with _ENCODING:
                return unit_vectors(_load_model(self.model, identity).encode(texts))

        # The key leaves out `centre` and this package's code, as encoding can take minutes.
        vectors = cached_matrix([identity, *texts], encode)
        return unit_vectors(vectors - vectors.mean(0, np.float64)) if self.centre else vectors

    def describe(self) -> str:
        if not find_spec("sentence_transformers"):
            raise ScreensimError(
                "Sentence embeddings need the extra `semantic`. In screensim's folder, run: "
                "pip install '.[semantic]'"
            )
        folder = Path(self.model)
        content = f" (files {path_digest(folder)[:12]})" if folder.is_dir() else ""
        return f"sentence embeddings by {self.model}{content}"


@lru_cache(maxsize=1)
def _load_model(name: str, _identity: str) -> Any:
    from sentence_transformers import SentenceTransformer

    try:
        return SentenceTransformer(name)
    except Exception as error:  # The hub, torch and transformers each have errors of their own.
        cause = str(error).partition("\n")[0]
        raise ScreensimError(f"features.model: cannot load {name}: {cause}") from error
