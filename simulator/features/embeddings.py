"""Sentence embeddings from a pretrained model. They need the extra `semantic` or `minilm`."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache, partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from threadpoolctl import threadpool_info
from tqdm import tqdm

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
from screensim.simulator.machine import n_cores

_ENCODING = threading.Lock()  # A model's tokeniser cannot be used by two threads at once.
_TEXTS_TO_A_CHUNK = 64  # What an interruption can lose: half a minute of a large model on one core.
_TEXTS_TO_A_CPU_BATCH = 4  # More only add padding, and overflow the processor's cache.
_QUIET_SECONDS = 2
_MINILM_LIBRARIES = ("huggingface_hub", "onnx", "onnxruntime", "safetensors", "tokenizers")


@dataclass(frozen=True)
class SentenceEmbeddings(Extractor):
    """Unit vectors. With `centre`, the review's mean is taken off and they are scaled again.

    With `allow_8_bits`, the default model runs in 8 bits on the CPU if the extra `minilm` has
    brought ONNX Runtime. Other models always run in sentence-transformers.
    """

    model: str = "sentence-transformers/all-MiniLM-L6-v2"  # A name, or a folder.
    centre: bool = False
    allow_8_bits: bool = False

    half_precision: ClassVar[bool] = False

    def __post_init__(self) -> None:
        check_switches(centre=self.centre, allow_8_bits=self.allow_8_bits)

    def extract(self, titles: Texts, abstracts: Texts) -> Floats32:
        identity, texts = self.describe(), join_texts(titles, abstracts)
        # Texts of like length need the least padding. Longest first, the time left only falls.
        distinct = sorted(set(texts), key=lambda text: (-len(text), text))
        chunks = []
        with tqdm(
            desc="Embedding", total=len(distinct), unit="record", delay=_QUIET_SECONDS, leave=False
        ) as bar:
            for first in range(0, len(distinct), _TEXTS_TO_A_CHUNK):
                chunk = distinct[first : first + _TEXTS_TO_A_CHUNK]
                # The key leaves out `centre` and this package's code, as encoding can take hours.
                encode = partial(self._encode, identity, chunk)
                chunks.append(cached_matrix([identity, *chunk], encode))
                bar.update(len(chunk))
        places = {text: place for place, text in enumerate(distinct)}
        vectors = np.concatenate(chunks)[[places[text] for text in texts]]
        return unit_vectors(vectors - vectors.mean(0, np.float64)) if self.centre else vectors

    def describe(self) -> str:
        if self._in_8_bits():
            return f"sentence embeddings by {self.model} in 8 bits"
        if not find_spec("sentence_transformers"):
            extra = "minilm" if self._suits_8_bits() else "semantic"
            raise ScreensimError(
                f"These sentence embeddings need the extra `{extra}`. In screensim's folder, run: "
                f"pip install '.[{extra}]'"
            )
        folder = Path(self.model).expanduser()
        content = f" (files {path_digest(folder)[:12]})" if folder.is_dir() else ""
        precision = " in half precision" if self.half_precision else ""
        return f"sentence embeddings by {self.model}{content}{precision}"

    def _suits_8_bits(self) -> bool:
        is_default = self.model == SentenceEmbeddings.model and not Path(self.model).is_dir()
        return self.allow_8_bits and is_default

    def _in_8_bits(self) -> bool:
        return self._suits_8_bits() and all(map(find_spec, _MINILM_LIBRARIES))

    def _encode(self, identity: str, texts: list[str]) -> Floats32:
        with _ENCODING:
            if self._in_8_bits():
                return unit_vectors(_load_minilm(self.model).encode(texts, _n_threads()))
            model = _load_model(self.model, self.half_precision, identity)
            batch = _TEXTS_TO_A_CPU_BATCH if model.device.type == "cpu" else len(texts)
            vectors = model.encode(texts, batch_size=batch, show_progress_bar=False)
            return unit_vectors(vectors.astype(np.float32))


@dataclass(frozen=True)
class LargeEmbeddings(SentenceEmbeddings):
    """For a large model: it runs in half precision wherever the hardware makes that quicker."""

    model: str = "mixedbread-ai/mxbai-embed-large-v1"

    half_precision = True


@lru_cache(maxsize=1)
def _load_minilm(name: str) -> Any:
    from screensim.simulator.features.minilm import MiniLm

    with _loading(name):
        return MiniLm(name)


@lru_cache(maxsize=1)
def _load_model(name: str, half_precision: bool, _identity: str) -> Any:
    """The model, on a GPU if there is one."""
    from sentence_transformers import SentenceTransformer

    folder = Path(name).expanduser()
    with _loading(name):
        model = SentenceTransformer(str(folder) if folder.is_dir() else name)
    if half_precision and model.device.type != "cpu":
        return model.half()
    return model.bfloat16() if half_precision and _cpu_has_bfloat16() else model.float()


@contextmanager
def _loading(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # The hub, torch and transformers each have errors of their own.
        cause = str(error).partition("\n")[0]
        raise ScreensimError(f"features.model: cannot load {name}: {cause}") from error


def _n_threads() -> int:
    """As many as the numerical libraries may use, which in a study's worker processes is 1."""
    return min([n_cores(), *(pool["num_threads"] for pool in threadpool_info())])


def _cpu_has_bfloat16() -> bool:
    """Where it is only emulated, bfloat16 is slower than single precision."""
    from llvmlite.binding import get_host_cpu_features

    return bool(get_host_cpu_features().get("avx512bf16"))
