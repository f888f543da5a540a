"""Run the trained tagger with NumPy and ONNX Runtime. `teaching/network.py` is its twin."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sallyanne.errors import SallyanneError
from sallyanne.files import replacing
from sallyanne.prose import encoder
from sallyanne.prose.encoder import Array

SHIPPED = Path(__file__).with_name("reader.npz")
VERSION = 1
FARTHEST = 12
"""Words further apart than this are just far apart."""


def save(path: Path, arrays: Mapping[str, Any]) -> None:
    with replacing(path) as scratch, scratch.open("wb") as file:
        np.savez(file, version=VERSION, **arrays)


class Scores(NamedTuple):
    """Probabilities for each word, and the states that pairs of words are scored from."""

    kind: Array
    flags: Array
    sort: Array
    length: Array
    states: Array


class Head:
    def __init__(self, path: Path = SHIPPED) -> None:
        with np.load(path, allow_pickle=False) as stored:
            if stored["version"] != VERSION:
                raise SallyanneError(f"{path} is from a newer sallyanne. Upgrade sallyanne.")
            offsets = stored["offsets"]
            self._weights = {name: stored[name].astype(np.float32) for name in stored.files}
        model = encoder.model_bytes()
        for index, (matrix, scales) in enumerate(offsets):
            down, up = (self._weights.pop(f"matrices.{index}.{part}") for part in ("down", "up"))
            _adapt(model, matrix, scales, down @ up)
        self._encoder = encoder.Encoder(model)

    def words(self, ids: Sequence[int], starts: Sequence[int]) -> Scores:
        states = self._encoder(ids)[starts]
        hidden = np.maximum(self._linear("hidden", states), 0)
        kind, sort, length = (_softmax(self._linear(n, hidden)) for n in ("kind", "sort", "length"))
        return Scores(kind, _sigmoid(self._linear("flags", hidden)), sort, length, states)

    def roles(self, states: Array, triggers: Sequence[int]) -> Array:
        """[triggers, words, roles]"""
        return _softmax(self._pairs("role", states, triggers))

    def links(self, states: Array, heads: Sequence[int]) -> Array:
        """[heads, words]: whether the two are one person or thing."""
        return _sigmoid(self._pairs("same", states, heads)[..., 0])

    def _pairs(self, name: str, states: Array, some: Sequence[int]) -> Array:
        left = self._linear(f"{name}.left", states[some])[:, None]
        right = self._linear(f"{name}.right", states)[None]
        gaps = np.arange(len(states)) - np.array(some)[:, None]
        distance = self._weights[f"{name}.distance"][gaps.clip(-FARTHEST, FARTHEST) + FARTHEST]
        return self._linear(f"{name}.out", np.maximum(left + right + left * right + distance, 0))

    def _linear(self, name: str, x: Array) -> Array:
        y: Array = x @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]
        return y


def _adapt(model: bytearray, matrix: int, scales: int, change: Array) -> None:
    """Add a change to one 8-bit matrix of the encoder, where it lies in the file's bytes."""
    steps = np.frombuffer(model, np.int8, change.size, matrix).reshape(change.shape)
    scale = np.frombuffer(model, np.float32, change.shape[1], scales)
    change += steps * scale
    # Seven bits, as the encoder has: with eight, sums overflow on processors without VNNI.
    scale[:] = np.abs(change).max(0) / 64
    change /= scale
    steps[:] = np.rint(change, out=change)


def _softmax(x: Array) -> Array:
    powers = np.exp(x - x.max(-1, keepdims=True))
    shares: Array = powers / powers.sum(-1, keepdims=True)
    return shares


def _sigmoid(x: Array) -> Array:
    shares: Array = (1 + np.tanh(x / 2)) / 2
    return shares
