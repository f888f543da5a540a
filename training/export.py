"""Write what the package runs: our weights, and each module's graph without any."""

import shutil
import warnings
from pathlib import Path

import torch
from torch import Tensor, nn

from sallyanne.reader.layers import positions
from sallyanne.reader.parts import Passage
from sallyanne.reader.windows import Query, Window, joined
from training.encoder import WIDTH
from training.heads import TOKEN
from training.network import Network


def export(weights: Path, folder: Path) -> None:
    shutil.copyfile(weights, folder / "reader.safetensors")
    network, people = Network().eval(), ["Ann", "Bo", "Cy"]
    window = Window([Passage("Ann left."), Passage("Bo hid the key, but Cy saw it.")])
    both = joined(window, Query("Where is it?", ["here", "there"]), people)
    length, longer = len(window.ids), len(both.pop("sides"))
    near, rows = positions(length)
    keys, queries = network.encoder.tables[0][:, :, rows]
    modules: dict[str, tuple[nn.Module, dict[str, object]]] = {
        "layer": (
            network.encoder.layers[0],
            {
                "x": torch.rand(1, length, WIDTH),
                "mask": torch.zeros(1, 1, 1, 1),
                "near": near,
                "near_keys": keys,
                "near_queries": queries,
            },
        ),
        "words": (network.words, {name: torch.rand(length, WIDTH) for name in ("lower", "upper")}),
        "witnesses": (
            network.witnesses,
            {
                "tokens": torch.rand(length, TOKEN),
                "names": window.names(people),
                "members": window.members,
                "facts": window.facts(people, (), window.members[:, 0]),
            },
        ),
        "bearings": (
            network.bearings,
            {"lower": torch.rand(longer, WIDTH), "upper": torch.rand(longer, WIDTH), **both},
        ),
    }
    for name, (module, inputs) in modules.items():
        tensors = {key: torch.as_tensor(each) for key, each in inputs.items()}
        _graph(module, tensors, folder / f"{name}.onnx")


def _graph(module: nn.Module, inputs: dict[str, Tensor], path: Path) -> None:
    outputs = module(**inputs)
    with warnings.catch_warnings(action="ignore"):  # The newer exporter fixes a GRU's length.
        torch.onnx.export(
            module,
            tuple(inputs.values()),
            path,
            dynamo=False,
            export_params=False,
            do_constant_folding=False,
            opset_version=20,
            input_names=[*inputs],
            output_names=[
                f"out.{name}" for name in (outputs if isinstance(outputs, dict) else "x")
            ],
            dynamic_axes={name: [*range(each.dim())] for name, each in inputs.items()},
        )
