"""How the published encoder's weights are laid out, and its relative positions."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from sallyanne.reader.encoder import Array, Indexes

MATRICES = {
    "query": "attention.self.query_proj",
    "key": "attention.self.key_proj",
    "value": "attention.self.value_proj",
    "mix": "attention.output.dense",
    "widen": "intermediate.dense",
    "narrow": "output.dense",
}
NORMS = {"first": "attention.output.LayerNorm", "second": "output.LayerNorm"}
_HEADS, _BUCKETS, _FARTHEST = 6, 256, 511
Weights = Callable[[str], Array]


def normalised(x: Array, weights: Weights, name: str) -> Array:
    scaled: Array = (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 1e-7)
    return scaled * weights(f"{name}.weight") + weights(f"{name}.bias")


def position_table(weights: Weights, layer: int) -> Array:
    """[2, heads, distances, head width]: each distance as a key and as a query."""
    table = weights("deberta.encoder.rel_embeddings.weight")
    table = normalised(table, weights, "deberta.encoder.LayerNorm")
    names = (f"deberta.encoder.layer.{layer}.{MATRICES[name]}" for name in ("key", "query"))
    both = np.stack([table @ weights(f"{n}.weight").T + weights(f"{n}.bias") for n in names])
    return np.ascontiguousarray(both.reshape(2, len(table), _HEADS, -1).swapaxes(1, 2))


@lru_cache(maxsize=8)
def positions(length: int) -> tuple[Indexes, slice]:
    """[tokens, tokens] indexes into a slice of the position table, and that slice."""
    offsets, half = np.arange(1 - length, length), _BUCKETS // 2
    far = np.log(np.maximum(abs(offsets), half) / half) / np.log(_FARTHEST / half)
    steps = np.where(
        abs(offsets) <= half, offsets, np.sign(offsets) * np.ceil(far * (half - 1) + half)
    )
    rows = (steps.astype(np.int64) + _BUCKETS).clip(0, 2 * _BUCKETS - 1)
    order = np.arange(length)
    return rows[order[:, None] - order + length - 1] - rows[0], slice(rows[0], rows[-1] + 1)
