"""The tagger in PyTorch: the frozen encoder, a low-rank change to each of its matrices, a head."""

import math
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import Tensor, nn
from torch.nn import functional

from sallyanne.prose import encoder
from sallyanne.prose.frames import FLAGS, KINDS, LONGEST_MENTION, ROLES, SORTS
from sallyanne.prose.head import FARTHEST

WIDTH, HEADS, LAYERS, HIDDEN = 384, 12, 6, 256
_MATRICES = (
    *("attention.self.query", "attention.self.key", "attention.self.value"),
    *("attention.output.dense", "intermediate.dense", "output.dense"),
)


class Adapted(nn.Module):
    """x (W + down up) + b, where only `down` and `up` learn."""

    weight: Tensor
    bias: Tensor

    def __init__(self, weight: Tensor, bias: Tensor, rank: int) -> None:
        super().__init__()
        self.register_buffer("weight", weight, persistent=False)  # [in, out]
        self.register_buffer("bias", bias, persistent=False)
        self.down = nn.Parameter(torch.randn(len(weight), rank) / math.sqrt(len(weight)))
        self.up = nn.Parameter(torch.zeros(rank, len(bias)))

    def forward(self, x: Tensor) -> Tensor:
        if x.is_cuda:  # A GPU is short of launches, and a CPU of arithmetic.
            return functional.linear(x, torch.addmm(self.weight, self.down, self.up).T, self.bias)
        return functional.linear(x, self.weight.T, self.bias) + x @ self.down @ self.up


class Pairs(nn.Module):
    """Scores each of some words against every word."""

    def __init__(self, labels: int) -> None:
        super().__init__()
        self.left, self.right = nn.Linear(WIDTH, HIDDEN), nn.Linear(WIDTH, HIDDEN)
        self.distance = nn.Parameter(torch.zeros(2 * FARTHEST + 1, HIDDEN))
        self.out = nn.Linear(HIDDEN, labels)

    def forward(self, words: Tensor, some: Tensor) -> Tensor:
        left = self.left(_at(words, some))[:, :, None]  # [batch, some, 1, hidden]
        right = self.right(words)[:, None]  # [batch, 1, words, hidden]
        gaps = torch.arange(words.shape[1], device=words.device) - some[:, :, None]
        distance = functional.embedding(gaps.clamp(-FARTHEST, FARTHEST) + FARTHEST, self.distance)
        scores: Tensor = self.out(torch.relu(left + right + left * right + distance))
        return scores  # [batch, some, words, labels]


class Tagger(nn.Module):
    def __init__(self, rank: int, dropout: float) -> None:
        super().__init__()
        data = encoder.model_bytes()
        graph = onnx.load_from_string(bytes(data)).graph
        arrays = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in graph.initializer}
        names = [name for name in arrays if "MatMul" in name and name.endswith("_quantized")]
        names = sorted(name.removesuffix("_quantized") for name in names)
        self.offsets = [
            [data.index(arrays[f"{name}_{part}"].tobytes()) for part in ("quantized", "scale")]
            for name in names
        ]
        """Where each matrix and its scales lie in the encoder's file."""

        def plain(name: str) -> Tensor:
            return torch.tensor(arrays[name])

        def restored(name: str) -> Tensor:
            steps = plain(f"{name}_quantized").float() - plain(f"{name}_zero_point").float()
            return steps * plain(f"{name}_scale")

        def norm(name: str) -> nn.LayerNorm:
            layer = nn.LayerNorm(WIDTH, eps=1e-12)
            layer.load_state_dict({part: plain(f"{name}.{part}") for part in ("weight", "bias")})
            return layer.requires_grad_(False)

        layers = [f"encoder.layer.{number}" for number in range(LAYERS)]
        biases = [plain(f"{layer}.{matrix}.bias") for layer in layers for matrix in _MATRICES]
        self.matrices = nn.ModuleList(
            Adapted(restored(name), bias, rank) for name, bias in zip(names, biases, strict=True)
        )
        ends = [f"{layer}.{part}" for layer in layers for part in ("attention.output", "output")]
        self.norms = nn.ModuleList(norm(f"{name}.LayerNorm") for name in ("embeddings", *ends))
        positions = restored("embeddings.position_embeddings.weight")
        positions += restored("embeddings.token_type_embeddings.weight")[0]
        self.positions = nn.Embedding.from_pretrained(positions)
        self.pieces = nn.Embedding.from_pretrained(restored("embeddings.word_embeddings.weight"))

        self.drop = nn.Dropout(dropout)
        self.hidden = nn.Linear(WIDTH, WIDTH)
        self.kind, self.flags = nn.Linear(WIDTH, len(KINDS)), nn.Linear(WIDTH, len(FLAGS))
        self.sort, self.length = nn.Linear(WIDTH, len(SORTS)), nn.Linear(WIDTH, LONGEST_MENTION)
        self.role, self.same = Pairs(len(ROLES)), Pairs(1)

    def encode(self, ids: Tensor) -> Tensor:
        batch, length = ids.shape
        real = (ids > 0)[:, None, None]
        x: Tensor = self.drop(self.norms[0](self.pieces(ids) + self.positions.weight[:length]))
        for layer in range(LAYERS):
            *projections, out, wide, narrow = (self.matrices[6 * layer + n] for n in range(6))
            q, k, v = (p(x).view(batch, length, HEADS, -1).transpose(1, 2) for p in projections)
            mixed = functional.scaled_dot_product_attention(q, k, v, real).transpose(1, 2)
            x = self.norms[2 * layer + 1](x + self.drop(out(mixed.flatten(2))))
            x = self.norms[2 * layer + 2](x + self.drop(narrow(functional.gelu(wide(x)))))
        return x  # [batch, pieces, width]

    def forward(self, ids: Tensor, starts: Tensor, triggers: Tensor, heads: Tensor) -> list[Tensor]:
        """Kinds, flags, sorts and lengths by word; roles by trigger; links by mention."""
        words = self.drop(_at(self.encode(ids), starts))  # [batch, words, width]
        hidden = torch.relu(self.hidden(words))
        by_word = [layer(hidden) for layer in (self.kind, self.flags, self.sort, self.length)]
        return [*by_word, self.role(words, triggers), self.same(words, heads)[..., 0]]

    @torch.no_grad()
    def resume(self, path: Path) -> None:
        """Start from trained weights. Labels and ranks that they lack keep their first values."""
        with np.load(path, allow_pickle=False) as stored:
            for name, weight in self.named_parameters():
                if weight.requires_grad:
                    old = torch.from_numpy(stored[name])
                    shared = tuple(map(slice, map(min, old.shape, weight.shape)))
                    weight[shared] = old[shared]

    def arrays(self) -> dict[str, np.ndarray]:
        """All that was learned, as `prose.head` reads it."""
        learned = {
            name: weight.detach().cpu().half().numpy()
            for name, weight in self.named_parameters()
            if weight.requires_grad
        }
        return learned | {"offsets": np.array(self.offsets)}


def _at(states: Tensor, indices: Tensor) -> Tensor:
    return states.gather(1, indices[..., None].expand(-1, -1, states.shape[-1]))
