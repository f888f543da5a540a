"""Run the network without torch. `training/` defines it, and exports the graphs in `weights/`."""

import os
import threading
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from sallyanne.errors import ReaderUnavailableError
from sallyanne.reader import encoder
from sallyanne.reader.encoder import Array
from sallyanne.reader.layers import MATRICES, NORMS, normalised, position_table, positions
from sallyanne.reader.windows import Query, Tokens, Window, joined

FOLDER = Path(__file__).with_name("weights")
Arrays = dict[str, Array]


class Graph:
    """One module. Its weights are inputs like any other, so one graph serves all the layers."""

    def __init__(self, name: str, threads: int = 1) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 3
        options.enable_mem_pattern = False  # It would keep a plan for each length of text.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        self._session: Any = onnxruntime.InferenceSession(
            FOLDER / f"{name}.onnx", options, providers=["CPUExecutionProvider"]
        )
        self._inputs = [each.name for each in self._session.get_inputs()]
        self._outputs = [each.name.removeprefix("out.") for each in self._session.get_outputs()]

    def __call__(self, weights: Arrays, **inputs: Any) -> Arrays:
        given = weights | inputs
        found = self._session.run(None, {name: given[name] for name in self._inputs})
        return dict(zip(self._outputs, found, strict=True))


class Network:
    def __init__(self) -> None:
        from safetensors import SafetensorError, safe_open
        from safetensors.numpy import load_file

        self._ours = load_file(FOLDER / "reader.safetensors")
        path = encoder.path(encoder.MODEL)
        try:
            with safe_open(path, "np") as file:
                self._layers = [self._layer(file.get_tensor, n) for n in range(encoder.LAYERS)]
                self._tables = [position_table(file.get_tensor, n) for n in range(encoder.LAYERS)]
            self._published: Any = safe_open(path, "np")  # Anew, to let go of the pages just read.
            self._words = self._published.get_slice("deberta.embeddings.word_embeddings.weight")
        except (SafetensorError, ValueError):
            raise ReaderUnavailableError(
                f"{path} is damaged, or is not {encoder.REPOSITORY}. Delete it to fetch it again."
            ) from None
        names = ("words", "witnesses", "bearings")
        self._heads = {name: (Graph(name), self._own(f"{name}.")) for name in names}
        threads = os.environ.get("OMP_NUM_THREADS", "")
        self._graph = Graph("layer", int(threads) if threads.isdigit() else 0)
        self._lower = lru_cache(maxsize=32)(self._lower_layers)

    def words(self, text: Tokens) -> Arrays:
        lower = self._lower(tuple(text.ids))
        return self.head("words", lower=lower, upper=self._upper(lower))

    def bearings(self, window: Window, query: Query, people: list[str]) -> Arrays:
        inputs = joined(window, query, people)
        lower = np.concatenate([self._lower(tuple(each.ids)) for each in (window, query)])
        lower += self._heads["bearings"][1]["sides"][inputs.pop("sides")]
        return self.head("bearings", lower=lower, upper=self._upper(lower), **inputs)

    def head(self, name: str, **inputs: Any) -> Arrays:
        graph, weights = self._heads[name]
        return graph(weights, **inputs)

    def _lower_layers(self, ids: tuple[int, ...]) -> Array:
        rows = np.concatenate([self._words[int(id) : int(id) + 1] for id in ids])
        words = normalised(rows, self._published.get_tensor, "deberta.embeddings.LayerNorm")
        return self._through(words, range(encoder.APART))

    def _upper(self, states: Array) -> Array:
        return self._through(states, range(encoder.APART, encoder.LAYERS))

    def _through(self, states: Array, layers: range) -> Array:
        (near, rows), mask = positions(len(states)), np.zeros((1, 1, 1, 1), np.float32)
        for index in layers:
            keys, queries = self._tables[index][:, :, rows]
            inputs = {"mask": mask, "near": near, "near_keys": keys, "near_queries": queries}
            states = self._graph(self._layers[index], x=states[None], **inputs)["x"][0]
        return states

    def _own(self, prefix: str) -> Arrays:
        found = ((name, each) for name, each in self._ours.items() if name.startswith(prefix))
        return {name.removeprefix(prefix): each.astype(np.float32) for name, each in found}

    def _layer(self, published: Any, index: int) -> Arrays:
        """The published weights, with our changes to them."""
        ours = self._own(f"encoder.layers.{index}.")
        weights = {
            f"{group}.{name}.{kind}": published(f"deberta.encoder.layer.{index}.{theirs}.{kind}")
            for group, names in (("matrices", MATRICES), ("norms", NORMS))
            for name, theirs in names.items()
            for kind in ("weight", "bias")
        }
        for name in (f"matrices.{name}" for name in MATRICES if ours):
            weights[f"{name}.weight"] += ours.pop(f"{name}.up") @ ours.pop(f"{name}.down")
        return weights | ours


loaded, _LOADING = cache(Network), threading.Lock()


def network() -> Network:
    """It loads once, however many threads want it at the same time."""
    with _LOADING:
        return loaded()


def softmax(logits: Array, axis: int = -1) -> Array:
    shares: Array = np.exp(logits - logits.max(axis, keepdims=True))
    shares /= shares.sum(axis, keepdims=True)
    return shares


def sigmoid(logits: Array) -> Array:
    chances: Array = (1 + np.tanh(logits / 2)) / 2
    return chances


def best_span(pointers: Array, longest: int = 12) -> tuple[int, int]:
    """The first and last token, from [2, tokens] logits for each."""
    scores = pointers[0][:, None] + pointers[1]
    allowed = np.tri(len(scores), k=longest - 1, dtype=bool) & np.tri(len(scores), dtype=bool).T
    return divmod(int(np.where(allowed, scores, -np.inf).argmax()), len(scores))
