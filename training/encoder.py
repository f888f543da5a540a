"""DeBERTa-v3's layers (He et al., 2021), with a low-rank change to each matrix.

They are written out here, not taken from transformers, so that a pass can stop and join a question
part-way, and so that the position tables are projected once and not at every step.
"""

import math

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from sallyanne.reader import encoder
from sallyanne.reader.layers import MATRICES, NORMS, position_table, positions

WIDTH, HEADS, RANK = 384, 6, 32
FROZEN = 3
"""The lowest layers stay as they were published, which saves their backward pass."""


class Adapted(nn.Module):
    def __init__(self, weight: Tensor, bias: Tensor, rank: int) -> None:
        """The products are taken in the precision of `weight`."""
        super().__init__()
        self.weight = nn.Parameter(weight, requires_grad=False)
        self.bias = nn.Parameter(bias, requires_grad=rank > 0)
        self.rank = rank
        if rank:
            self.down = nn.Parameter(torch.randn(rank, weight.shape[1]) / weight.shape[1] ** 0.5)
            self.up = nn.Parameter(torch.zeros(weight.shape[0], rank))

    def forward(self, x: Tensor) -> Tensor:
        x = x.to(self.weight)
        y = functional.linear(x, self.weight, self.bias.to(x))
        return y.addmm_(x @ self.down.to(x).T, self.up.to(x).T) if self.rank else y


class Layer(nn.Module):
    def __init__(
        self, weights: dict[str, Tensor], index: int, rank: int, precision: torch.dtype
    ) -> None:
        super().__init__()
        prefix = f"deberta.encoder.layer.{index}"
        self.matrices, self.norms = nn.ModuleDict(), nn.ModuleDict()
        for ours, theirs in MATRICES.items():
            weight, bias = (weights[f"{prefix}.{theirs}.{kind}"] for kind in ("weight", "bias"))
            self.matrices[ours] = Adapted(weight.to(precision), bias, rank)
        for ours, theirs in NORMS.items():
            norm = nn.LayerNorm(WIDTH, 1e-7).requires_grad_(rank > 0)
            norm.load_state_dict({k: weights[f"{prefix}.{theirs}.{k}"] for k in ("weight", "bias")})
            self.norms[ours] = norm

    def forward(
        self, x: Tensor, mask: Tensor, near: Tensor, near_keys: Tensor, near_queries: Tensor
    ) -> Tensor:
        """x [batch, tokens, width]; mask [batch, 1, 1, tokens]; near [tokens, tokens] indexes
        the position tables, which are [heads, distances, head width]."""
        batch, length, _ = x.shape
        flat = x.reshape(-1, WIDTH)
        query, key, value = (
            self.matrices[name](flat).view(batch, length, HEADS, WIDTH // HEADS).transpose(1, 2)
            for name in ("query", "key", "value")
        )
        near = near.expand(batch, HEADS, length, length)
        scores = query @ key.transpose(2, 3)  # [batch, heads, tokens, tokens]
        scores = scores + (query @ near_keys.transpose(1, 2)).gather(3, near)
        scores = scores + (near_queries @ key.transpose(2, 3)).gather(2, near)
        weights = (scores / math.sqrt(3 * WIDTH / HEADS) + mask).softmax(3)
        mixed = (weights @ value).transpose(1, 2).reshape(-1, WIDTH)
        flat = self.norms["first"](flat + self.matrices["mix"](mixed))
        wide = functional.gelu(self.matrices["widen"](flat))
        out: Tensor = self.norms["second"](flat + self.matrices["narrow"](wide))
        return out.view(batch, length, WIDTH)


class Encoder(nn.Module):
    def __init__(self, precision: torch.dtype) -> None:
        super().__init__()
        weights = load_file(encoder.path(encoder.MODEL))
        self._words = weights["deberta.embeddings.word_embeddings.weight"]
        norm = "deberta.embeddings.LayerNorm"
        self._norm = weights[f"{norm}.weight"], weights[f"{norm}.bias"]
        indexes = range(encoder.LAYERS)
        self.layers = nn.ModuleList(
            Layer(weights, n, RANK * (n >= FROZEN), precision) for n in indexes
        )
        self.tables = [
            torch.from_numpy(position_table(lambda name: weights[name].numpy(), n)).to(precision)
            for n in indexes
        ]

    def lower(self, sequences: list[Tensor]) -> list[Tensor]:
        words = [
            functional.layer_norm(self._words[s], [WIDTH], *self._norm, 1e-7) for s in sequences
        ]
        return self._through(words, range(encoder.APART))

    def upper(self, sequences: list[Tensor]) -> list[Tensor]:
        return self._through(sequences, range(encoder.APART, encoder.LAYERS))

    def _through(self, sequences: list[Tensor], layers: range) -> list[Tensor]:
        x = nn.utils.rnn.pad_sequence(sequences, batch_first=True)
        x = functional.pad(x, (0, 0, 0, -x.shape[1] % 8))  # oneDNN compiles anew for each shape.
        lengths = torch.tensor([len(sequence) for sequence in sequences])
        mask = -1e4 * (torch.arange(x.shape[1]) >= lengths[:, None])[:, None, None].to(
            self.tables[0]
        )
        near, rows = positions(x.shape[1])
        for index in layers:
            x = self.layers[index](x, mask, torch.from_numpy(near), *self.tables[index][:, :, rows])
        return [states[: len(sequence)] for states, sequence in zip(x, sequences, strict=True)]
