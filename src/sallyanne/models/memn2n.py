"""The end-to-end memory network (Sukhbaatar et al., 2015), as Grant et al. (2017) use it.

Equation numbers are the 2017 paper's. Shapes are as in `batches`, with D dimensions.
"""

import torch
from torch import Tensor, nn

from sallyanne.models.batches import Batch
from sallyanne.models.network import Network, Output, masked_softmax
from sallyanne.models.settings import Settings
from sallyanne.models.vocabulary import PAD, Vocabulary


class MemN2N(Network):
    def __init__(self, settings: Settings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        size, self.adjacent = settings.dimension, settings.tying == "adjacent"
        # Adjacent tying: each hop's output table is the next one's input table, the first also
        # reads the question and the last gives the answer. Layer-wise: one pair for all hops.
        tables = settings.hops + 1 if self.adjacent else 2
        self.words = nn.ModuleList(self.embedding() for _ in range(tables))
        self.ages = nn.Parameter(torch.empty(tables, settings.memory_size, size))
        if not self.adjacent:
            self.question_words, self.answer_words = self.embedding(), self.embedding()
            self.between_hops = nn.Linear(size, size, bias=False)
        self.linear = False
        self.draw_weights()

    def start_epoch(self, epoch: int) -> None:
        self.linear = epoch < self.settings.linear_start

    def forward(self, batch: Batch) -> Output:
        steps = torch.arange(batch.stories.shape[1], device=batch.lengths.device)
        age = batch.lengths[:, None] - 1 - steps  # B T, counted back from the question
        kept = (age >= 0) & (age < self.settings.memory_size)
        places = self._position_encoding(batch.stories)  # B T W D
        memories = [
            ((table(batch.stories) * places).sum(2) + ages[age * kept]).index_select(0, batch.story)
            for table, ages in zip(self.words, self.ages, strict=True)
        ]  # each Q T D
        first = self.words[0] if self.adjacent else self.question_words
        u = (first(batch.questions) * self._position_encoding(batch.questions)).sum(1)  # Q D
        internals = []
        for hop in range(self.settings.hops):
            inputs, outputs = memories[hop : hop + 2] if self.adjacent else memories
            scores = (inputs * u[:, None]).sum(-1)  # Q T
            o, attention = self.recall(batch, hop, u, scores, outputs, kept[batch.story])
            u = (u if self.adjacent else self.between_hops(u)) + o  # (3)
            u = u if (self.linear and self.training) or not self.settings.relu else torch.relu(u)
            internals.append(attention)
        last = self.words[-1] if self.adjacent else self.answer_words
        assert isinstance(last, nn.Embedding)
        stacked = {name: torch.stack([hop[name] for hop in internals], 1) for name in internals[0]}
        return Output(u @ last.weight.T, stacked)

    def recall(
        self, batch: Batch, hop: int, u: Tensor, scores: Tensor, outputs: Tensor, kept: Tensor
    ) -> tuple[Tensor, dict[str, Tensor]]:
        p = self.attend(scores, kept)  # Q T (1)
        return (p[..., None] * outputs).sum(1), {"attention": p}  # (2)

    def attend(self, scores: Tensor, kept: Tensor) -> Tensor:
        return scores * kept if self.linear and self.training else masked_softmax(scores, kept)

    def _position_encoding(self, words: Tensor) -> Tensor:
        """l_kj = (1 - j/J) - (k/d)(1 - 2j/J) for word j of J, and zero for padding."""
        used, size = words != PAD, self.settings.dimension
        j = (used.cumsum(-1) / used.sum(-1, keepdim=True).clamp(min=1))[..., None]
        k = torch.arange(1, size + 1, device=words.device) / size
        return ((1 - j) - k * (1 - 2 * j)) * used[..., None]
