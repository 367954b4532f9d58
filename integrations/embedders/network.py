"""The local model's ModernBERT layers, built from its published weights for ONNX Runtime, with 8-bit products.

Its activations have outliers, so each token has a scale of its own. With one scale for a whole text, as in ONNX
Runtime's own quantizer, a vector's cosine with the exact one is .967. This way it is .999.
"""

import os
from collections.abc import Callable

import numpy as np
import simsimd
from numpy.typing import NDArray

MOST_TOKENS = 256
# From the model's config.json.
WIDTH, LAYERS, HEADS, GLOBAL_EVERY, WINDOW = 384, 12, 12, 3, 64
THETAS = {"global": 150_000, "local": 160_000}

Floats = NDArray[np.float32]


class Network:
    def __init__(self, weight: Callable[[str], Floats]) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read as it is imported. Without it, it reports to Microsoft
        import onnxruntime
        from onnx import numpy_helper, parser

        graph = _Graph(weight)
        model = parser.parse_model(graph.text())
        while graph.constants:
            name, values = graph.constants.popitem()
            model.graph.initializer.append(numpy_helper.from_array(values, name))
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # embedding a history must leave a core for the bot
        options.log_severity_level = 3
        if not simsimd.get_capabilities()["ice"]:  # without AVX-512 VNNI, an x86's quickest sums would overflow
            options.add_session_config_entry("session.x64quantprecision", "1")
        self._session = onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])
        positions = np.arange(MOST_TOKENS)
        self._far = np.where(abs(positions[:, None] - positions) > WINDOW, -1e9, 0).astype(np.float32)

    def vector(self, words: Floats) -> Floats:
        """Of one text, from a row of the word table for each token. Alone, it comes out the same every time."""
        far = self._far[None, None, : len(words), : len(words)]
        pooled: Floats = self._session.run(None, {"words": words[None], "far": far})[0].ravel()
        return pooled / np.linalg.norm(pooled)


class _Graph:
    """The steps in ONNX's text syntax. Each method returns the name of its result."""

    def __init__(self, weight: Callable[[str], Floats]) -> None:
        self._weight, self._steps = weight, list[str]()
        self.constants: dict[str, NDArray[np.generic]] = {
            "zero": np.array([0]),
            "one": np.array([1]),
            "last": np.array([-1]),
            "step": np.array(1 / 127, np.float32),
            "middle": np.array(128, np.uint8),
        }
        for reach, theta in THETAS.items():
            angles = np.arange(MOST_TOKENS)[:, None] * theta ** -np.linspace(0, 1, WIDTH // HEADS // 2, endpoint=False)
            self.constants[f"cos_{reach}"] = np.cos(angles, dtype=np.float32)
            self.constants[f"sin_{reach}"] = np.sin(angles, dtype=np.float32)

    def text(self) -> str:
        x = self._norm("words", self._weight("embeddings.norm"))
        for number in range(LAYERS):
            layer, mixed = f"layers.{number}", self._attention(x, number)
            if number == LAYERS - 1:  # only the first token is pooled
                x, mixed = (self._step(f"Slice({each}, zero, one, one)") for each in (x, mixed))
            x = self._step(f"Add({x}, {self._dense(mixed, self._weight(f'{layer}.attn.Wo'))})")
            h, gate = self._split(self._normed_dense(x, f"{layer}.mlp_norm", f"{layer}.mlp.Wi"), 2)
            silu = self._step(f"com.microsoft.QuickGelu<alpha = 1.0>({h})")
            h = self._step(f"Mul({silu}, {gate})")
            x = self._step(f"Add({x}, {self._dense(h, self._weight(f'{layer}.mlp.Wo'))})")
        pooled = self._norm(x, self._weight("final_norm"))
        return f"""<ir_version: 9, opset_import: ["": 18, "com.microsoft": 1]>
        embed (float[1, N, {WIDTH}] words, float[1, 1, N, N] far) => (float[1, 1, {WIDTH}] {pooled})
        {{ {" ".join(self._steps)} }}"""

    def _attention(self, x: str, number: int) -> str:
        norm, dense = f"layers.{number}.attn_norm", f"layers.{number}.attn.Wqkv"
        *turned, value = self._split(
            self._normed_dense(x, norm, dense) if number else self._dense(x, self._weight(dense)), 3
        )
        reach, mask = ("local", ", , , far") if number % GLOBAL_EVERY else ("global", "")
        query, key = (self._step(f"com.microsoft.RotaryEmbedding({t}, zero, cos_{reach}, sin_{reach})") for t in turned)
        return self._step(f"com.microsoft.MultiHeadAttention<num_heads = {HEADS}>({query}, {key}, {value}{mask})")

    def _normed_dense(self, x: str, norm: str, dense: str) -> str:
        """The norm's gains are shared out between both sides of the product, so that neither rounds badly."""
        weights = self._weight(dense) * self._weight(norm)
        gains = np.sqrt(np.linalg.norm(weights, axis=0))
        return self._dense(self._norm(x, gains), weights / gains)

    def _dense(self, x: str, weights: Floats) -> str:
        scales = abs(weights).max(axis=1) / 127
        rounded = self._constant(np.rint(weights.T / scales).astype(np.int8))
        peak = self._step(f"ReduceMax({self._step(f'Abs({x})')}, last)")
        x = self._step(f"QuantizeLinear({self._step(f'Div({x}, {peak})')}, step, middle)")
        x = self._step(f"com.microsoft.MatMulIntegerToFloat({x}, {rounded}, step, {self._constant(scales)}, middle)")
        return self._step(f"Mul({x}, {peak})")

    def _norm(self, x: str, gains: Floats) -> str:
        return self._step(f"LayerNormalization({x}, {self._constant(gains)})")

    def _split(self, x: str, parts: int) -> list[str]:
        names = [f"{x}_{part}" for part in range(parts)]
        self._steps.append(f"{', '.join(names)} = Split<axis = 2, num_outputs = {parts}>({x})")
        return names

    def _step(self, call: str) -> str:
        self._steps.append(f"{(name := f'x{len(self._steps)}')} = {call}")
        return name

    def _constant(self, values: NDArray[np.generic]) -> str:
        self.constants[name := f"c{len(self.constants)}"] = values
        return name
