"""all-MiniLM-L6-v2 with 8-bit products, in ONNX Runtime and without PyTorch.

The graph is built from the model's own weights, with fused operators that exported graphs lack.
"""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from screensim.arrays import Floats32

_REVISION = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
_N_LAYERS = 6
_N_HEADS = 12
_MAX_TOKENS = 256
_LARGEST_WEIGHT = 64  # AVX2 adds two products in 16 bits, which larger weights would saturate.
_FUSED = "com.microsoft"


class MiniLm:
    def __init__(self, name: str) -> None:
        weights = load_file(hf_hub_download(name, "model.safetensors", revision=_REVISION))
        self._tokeniser = _tokeniser(hf_hub_download(name, "tokenizer.json", revision=_REVISION))
        self._words = weights["embeddings.word_embeddings.weight"]
        self._places = (
            weights["embeddings.position_embeddings.weight"]
            + weights["embeddings.token_type_embeddings.weight"][0]
        )
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        # The next level fuses sums with normalisation, in a kernel that is six times slower.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        self._session = onnxruntime.InferenceSession(
            _Graph(weights).serialise(), options, ["CPUExecutionProvider"]
        )

    def encode(self, texts: list[str], n_threads: int) -> Floats32:
        """Each text's mean token vector. Texts run alone, as a batch would share its rounding."""
        tokens = [self._tokeniser.encode(text).ids for text in texts]
        with ThreadPoolExecutor(n_threads) as threads:
            return np.array(list(threads.map(self._mean_vector, tokens)))

    def _mean_vector(self, tokens: list[int]) -> Floats32:
        inputs = self._words[tokens] + self._places[: len(tokens)]
        return self._session.run(None, {"tokens": inputs[np.newaxis]})[0][0].mean(axis=0)


def _tokeniser(path: str) -> Any:
    """Written for tokenizers 1.0 and for 0.23, to which sentence-transformers holds it."""
    settings = json.loads(Path(path).read_bytes())
    settings["padding"], settings["truncation"]["max_length"] = None, _MAX_TOKENS
    tokeniser = Tokenizer.from_str(json.dumps(settings))
    return tokeniser.compile() if hasattr(tokeniser, "compile") else tokeniser


class _Graph:
    """BERT's encoder. Methods add nodes, and take and return the names of values."""

    def __init__(self, weights: dict[str, Floats32]) -> None:
        self._weights = weights
        self._nodes: list[Any] = []
        self._constants: list[Any] = []
        self._output = self._normalise("tokens", "embeddings")
        for layer in range(_N_LAYERS):
            self._output = self._layer(self._output, f"encoder.layer.{layer}")

    def serialise(self) -> bytes:
        inputs, outputs = (
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, [1, "length", None])]
            for name in ("tokens", self._output)
        )
        graph = helper.make_graph(self._nodes, "encoder", inputs, outputs, self._constants)
        opsets = [helper.make_opsetid("", 21), helper.make_opsetid(_FUSED, 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=10).SerializeToString()

    def _layer(self, x: str, name: str) -> str:
        roles = [self._linear(x, f"{name}.attention.self.{r}") for r in ("query", "key", "value")]
        attended = self._node("MultiHeadAttention", *roles, domain=_FUSED, num_heads=_N_HEADS)
        x = self._residual(x, attended, f"{name}.attention.output")
        hidden = self._linear(x, f"{name}.intermediate.dense")
        return self._residual(x, self._node("FastGelu", hidden, domain=_FUSED), f"{name}.output")

    def _residual(self, x: str, branch: str, name: str) -> str:
        return self._normalise(self._node("Add", x, self._linear(branch, f"{name}.dense")), name)

    def _normalise(self, x: str, name: str) -> str:
        scale, shift = (self._weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return self._node("LayerNormalization", x, scale, shift, epsilon=1e-12)

    def _linear(self, x: str, name: str) -> str:
        matrix, bias = self._weights[f"{name}.weight"].T, self._weights[f"{name}.bias"]
        scales = np.abs(matrix).max(axis=0) / _LARGEST_WEIGHT
        rounded = np.rint(matrix / scales).astype(np.int8)
        return self._node("DynamicQuantizeMatMul", x, rounded, scales, "", bias, domain=_FUSED)

    def _node(self, operator: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        names = [one if isinstance(one, str) else self._constant(one) for one in inputs]
        output = f"value{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def _constant(self, array: np.ndarray) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(array, name))
        return name
