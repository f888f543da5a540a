"""What every network has in common."""

from dataclasses import dataclass, field
from typing import ClassVar

import torch
from torch import Tensor, nn
from torch.nn import functional

from sallyanne.models.batches import Batch, Hint
from sallyanne.models.settings import Settings
from sallyanne.models.vocabulary import Vocabulary


@dataclass(frozen=True, slots=True)
class Output:
    logits: Tensor  # Q V
    internals: dict[str, Tensor] = field(default_factory=dict)
    """Named values from inside the network. `Model.inspect` lists them."""


class Network(nn.Module):
    needs: ClassVar[Hint | None] = None
    """What its paper gives it besides the text."""
    uses_slots: ClassVar[bool] = False
    """Whether it takes text with the names replaced by slots."""

    def __init__(self, settings: Settings, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.settings = settings
        self.vocabulary = vocabulary

    def forward(self, batch: Batch) -> Output:
        raise NotImplementedError

    def loss(self, batch: Batch, output: Output) -> Tensor:
        assert batch.answers is not None
        return functional.cross_entropy(output.logits, batch.answers, reduction="sum")

    def start_epoch(self, epoch: int) -> None:
        """Told before each epoch of training, from 0."""

    def embedding(self) -> nn.Embedding:
        return nn.Embedding(len(self.vocabulary.words), self.settings.dimension, padding_idx=0)

    def draw_weights(self) -> None:
        """Both papers draw every weight from N(0, 0.1)."""
        with torch.no_grad():
            for parameter in self.parameters():
                parameter.normal_(0, 0.1)
            for module in self.modules():
                if isinstance(module, nn.PReLU):
                    module.weight.fill_(1)
                elif isinstance(module, nn.Embedding) and module.padding_idx is not None:
                    module.weight[module.padding_idx] = 0


def masked_softmax(scores: Tensor, mask: Tensor) -> Tensor:
    """A softmax over the last dimension's unmasked entries. With none, all zeros."""
    return scores.masked_fill(~mask, torch.finfo(scores.dtype).min).softmax(-1) * mask
