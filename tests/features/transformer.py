"""DINOv2-small as its paper describes it, in NumPy: an oracle that shares no code with ours."""

import numpy as np
from scipy.special import ndtr, softmax


def bicubic(new, old):
    """The (new, old) matrix of Keys' interpolation with a = -0.75, as in PyTorch."""
    matrix = np.zeros((new, old))
    for row, at in enumerate((np.arange(new) + 0.5) * old / new - 0.5):
        for tap in np.arange(-1, 3) + int(np.floor(at)):
            t = abs(at - tap)
            weight = 1.25 * t**3 - 2.25 * t**2 + 1 if t <= 1 else -0.75 * (t - 1) * (t - 2) ** 2
            matrix[row, np.clip(tap, 0, old - 1)] += weight
    return matrix


def layers(weights, pixels):
    """Every layer's normalised tokens, the class token first."""

    def linear(x, name):
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def norm(x, name):
        z = (x - x.mean(axis=1, keepdims=True)) / np.sqrt(x.var(axis=1, keepdims=True) + 1e-6)
        return z * weights[f"{name}.weight"] + weights[f"{name}.bias"]

    rows, columns = (side // 14 for side in pixels.shape[:2])
    image = (pixels / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    filters, bias = (
        weights[f"embeddings.patch_embeddings.projection.{kind}"] for kind in ("weight", "bias")
    )
    x = np.einsum("ryqxc,dcyx->rqd", image.reshape(rows, 14, columns, 14, 3), filters) + bias
    (places,) = weights["embeddings.position_embeddings"]
    grid = places[1:].reshape(37, 37, -1)
    x += np.einsum("ri,qj,ijd->rqd", bicubic(rows, 37), bicubic(columns, 37), grid, optimize=True)
    x = np.vstack([weights["embeddings.cls_token"][0] + places[0], x.reshape(rows * columns, -1)])
    for number in range(12):
        name = f"encoder.layer.{number}"
        q, k, v = (
            np.hsplit(linear(norm(x, f"{name}.norm1"), f"{name}.attention.attention.{role}"), 6)
            for role in ("query", "key", "value")
        )
        heads = np.hstack([softmax(q[n] @ k[n].T / 8, axis=1) @ v[n] for n in range(6)])
        attended = linear(heads, f"{name}.attention.output.dense")
        x = x + weights[f"{name}.layer_scale1.lambda1"] * attended
        hidden = linear(norm(x, f"{name}.norm2"), f"{name}.mlp.fc1")
        hidden = linear(hidden * ndtr(hidden), f"{name}.mlp.fc2")
        x = x + weights[f"{name}.layer_scale2.lambda1"] * hidden
        yield norm(x, "layernorm")
