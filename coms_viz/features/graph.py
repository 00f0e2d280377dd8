"""DINOv2-small (Oquab and others, 2023) as an ONNX graph, in float or with 8-bit products."""

from collections.abc import Callable
from typing import Any

import numpy as np

from coms_viz.arrays import Array, Matrix, Vector

type Weights = Callable[[str, tuple[int, ...]], Array]  # by name and expected shape

PATCH, WIDTH = 14, 384
LAYERS = (10, 12)  # the last knows what a patch shows; an earlier one still knows how it looks
_HEADS, _HIDDEN = 6, 1536
_MICROSOFT = "com.microsoft"
# Without VNNI, x86 adds two products of bytes in 16 bits. Up to this weight, that cannot saturate.
_LARGEST_WEIGHT = 64


def build(weights: Weights, *, quantised: bool) -> bytes:
    """From `patches` (1, n, 588) and `offsets` (1, n, 384) to the tokens after each of LAYERS."""
    from onnx import TensorProto, helper

    graph = _Graph(weights)
    embedding = weights("embeddings.patch_embeddings.projection.weight", (WIDTH, 3, PATCH, PATCH))
    tokens = graph.add("MatMul", "patches", embedding.reshape(WIDTH, -1).T)
    tokens, outputs = graph.add("Add", tokens, "offsets"), []
    for layer in range(max(LAYERS)):
        # Rounding in the first layer would do more harm than in all the others together.
        graph.quantised = quantised and layer > 0
        tokens = graph.layer(tokens, f"encoder.layer.{layer}")
        if layer + 1 in LAYERS:
            outputs.append(graph.normalise(tokens, *graph.pair("layernorm", WIDTH)))
    ends = (
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, [1, "n", None]) for name in names]
        for names in (("patches", "offsets"), outputs)
    )
    model = helper.make_model(
        helper.make_graph(graph.nodes, "dinov2", next(ends), next(ends), graph.constants),
        opset_imports=[helper.make_opsetid("", 20), helper.make_opsetid(_MICROSOFT, 1)],
        ir_version=9,
    )
    return model.SerializeToString()


class _Graph:
    def __init__(self, weights: Weights) -> None:
        self.weights, self.quantised = weights, False
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def add(self, operator: str, *inputs: str | Array, **attributes: Any) -> str:
        """The name of the new node's output."""
        from onnx import helper, numpy_helper

        names, output = [], f"node{len(self.nodes)}"
        for value in inputs:
            if not isinstance(value, str):
                self.constants.append(numpy_helper.from_array(value, f"c{len(self.constants)}"))
            names.append(value if isinstance(value, str) else self.constants[-1].name)
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def pair(self, name: str, *shape: int) -> tuple[Array, Vector]:
        return self.weights(f"{name}.weight", shape), self.weights(f"{name}.bias", shape[:1])

    def normalise(self, tokens: str, *gain_and_shift: Vector) -> str:
        return self.add("LayerNormalization", tokens, *gain_and_shift, epsilon=1e-6)

    def linear(self, tokens: str, matrix: Matrix, bias: Vector) -> str:
        if not self.quantised:
            return self.add("Add", self.add("MatMul", tokens, matrix.T), bias)
        steps = np.abs(matrix).max(axis=1) / _LARGEST_WEIGHT + np.finfo(np.float32).tiny
        rounded = np.rint(matrix.T / steps).astype(np.int8)
        return self.add(
            "DynamicQuantizeMatMul", tokens, rounded, steps, "", bias, domain=_MICROSOFT
        )

    def layer(self, tokens: str, name: str) -> str:
        # Gains are folded into the matrices, whose inputs then have one scale and round better.
        def read(norm: str, width: int, *matrices: str) -> list[str]:
            gain, shift = self.pair(f"{name}.{norm}", WIDTH)
            plain = self.normalise(tokens, np.ones_like(gain))
            pairs = (self.pair(f"{name}.{matrix}", width, WIDTH) for matrix in matrices)
            return [self.linear(plain, w * gain, b + (w * shift).sum(axis=1)) for w, b in pairs]

        def write(values: str, width: int, matrix: str, scale: str) -> str:
            w, b = self.pair(f"{name}.{matrix}", WIDTH, width)
            gain = self.weights(f"{name}.{scale}.lambda1", (WIDTH,))
            return self.add("Add", tokens, self.linear(values, gain[:, None] * w, gain * b))

        roles = (f"attention.attention.{role}" for role in ("query", "key", "value"))
        attended = self.add(
            "MultiHeadAttention", *read("norm1", WIDTH, *roles), num_heads=_HEADS, domain=_MICROSOFT
        )
        tokens = write(attended, WIDTH, "attention.output.dense", "layer_scale1")
        hidden = self.add("Gelu", *read("norm2", _HIDDEN, "mlp.fc1"))
        return write(hidden, _HIDDEN, "mlp.fc2", "layer_scale2")
