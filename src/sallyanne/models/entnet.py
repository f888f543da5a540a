"""EntNet (Henaff et al., 2017) and the memory updater (Arodi and Cheung, 2021, section 4.2.1).

This is the memory core of all four 2021 models. They differ only in what they read from it.
Shapes are as in `batches`, with D dimensions and V words.
"""

from dataclasses import dataclass
from typing import ClassVar

import torch
from torch import Tensor, nn
from torch.nn import functional

from sallyanne.models.batches import Batch
from sallyanne.models.network import Network, Output, masked_softmax
from sallyanne.models.settings import Settings
from sallyanne.models.vocabulary import PAD, Vocabulary


@dataclass(frozen=True, slots=True)
class Memory:
    """The contents of every slot after every sentence."""

    values: Tensor  # B T K D
    keys: Tensor  # B K D
    slots: Tensor  # B K, the word that each key is tied to
    gates: Tensor  # B T K


class EntNet(Network):
    attends_to_keys: ClassVar[bool] = False
    all_slots: Tensor

    def __init__(self, settings: Settings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        size, words = settings.dimension, len(vocabulary.words)
        self.words = self.embedding()
        self.story_mask = nn.Parameter(torch.empty(vocabulary.longest, size))  # f
        self.question_mask = nn.Parameter(torch.empty(vocabulary.longest, size))
        self.gate_bias = nn.Parameter(torch.empty(words))
        self.U, self.V, self.W = (nn.Linear(size, size, bias=False) for _ in range(3))
        self.update_activation = nn.PReLU(size)
        self.H1 = nn.Linear(size, size, bias=False)
        self.H2 = nn.Linear(size, size, bias=False) if self.attends_to_keys else None
        self.output_activation = nn.PReLU(size)
        self.R = nn.Linear(size, words, bias=False)
        self.register_buffer("all_slots", torch.tensor(sorted(vocabulary.entities)), False)
        self.draw_weights()
        if settings.start == "keyed":
            self._start_keyed()

    @torch.no_grad()
    def _start_keyed(self) -> None:
        """Start with each gate shut unless the sentence names its key.

        From the paper's start every gate is half open, and with few slots training stalls at
        guessing between a story's containers.
        """
        self.words.weight.mul_(20 / self.settings.dimension**0.5)  # A key matches itself by 4.
        self.gate_bias.sub_(3)
        self.story_mask.add_(1)
        self.question_mask.add_(1)

    def forward(self, batch: Batch) -> Output:
        memory = self.remember(batch)
        moment, internals = self.travel(batch, memory)  # Q
        question = self.encode(batch.questions, self.question_mask)[:, None]  # Q 1 D
        values = memory.values.flatten(0, 1)  # B*T K D
        values = values.index_select(0, batch.story * memory.values.shape[1] + moment)  # Q K D
        keys = memory.keys.index_select(0, batch.story)  # Q K D
        logits = self.read(question, values, keys, memory.slots[batch.story])[:, 0]  # Q V
        return Output(logits, {"gates": memory.gates, "slots": memory.slots, **internals})

    def travel(self, batch: Batch, memory: Memory) -> tuple[Tensor, dict[str, Tensor]]:
        """The sentence whose memory answers each question. Without time travel, the last."""
        return batch.lengths[batch.story] - 1, {}

    def encode(self, words: Tensor, mask: Tensor) -> Tensor:
        vectors: Tensor = self.words(words)  # ... W D
        if self.settings.encoder == "mask":
            vectors = vectors * mask[: words.shape[-1]]
        return vectors.sum(-2)

    def remember(self, batch: Batch) -> Memory:
        slots = batch.slots if self.settings.slots == "mentioned" else self.all_slots[None]
        sentences = self.encode(batch.stories, self.story_mask)  # B T D
        keys = self.words(slots)  # B K D
        # Whatever does not depend on the slots' values is worked out for all steps at once.
        key_match = sentences @ keys.mT + self.gate_bias[slots][:, None]  # B T K
        from_keys, from_sentences = self.V(keys), self.W(sentences)
        value = keys = keys.expand(len(sentences), -1, -1)
        values, gates = [], []
        for sentence, match, from_sentence in zip(
            sentences.unbind(1), key_match.unbind(1), from_sentences.unbind(1), strict=True
        ):
            gate = torch.sigmoid((value * sentence[:, None]).sum(-1) + match)  # B K
            candidate = self.U(value) + from_keys + from_sentence[:, None]  # B K D
            candidate = _per_dimension(self.update_activation, candidate)
            value = functional.normalize(value + gate[..., None] * candidate, dim=-1, eps=1e-6)
            values.append(value)
            gates.append(gate)
        slots = slots.expand(len(sentences), -1)
        return Memory(torch.stack(values, 1), keys, slots, torch.stack(gates, 1))

    def read(self, questions: Tensor, values: Tensor, keys: Tensor, slots: Tensor) -> Tensor:
        """The output module: N questions (... N D) on one memory (... K D) give ... N V."""
        used = (slots != PAD)[..., None, :]
        for _ in range(self.settings.hops):
            found = self.H1(masked_softmax(questions @ values.mT, used) @ values)
            if self.H2 is not None:
                found = found + self.H2(masked_softmax(questions @ keys.mT, used) @ values)
            questions = _per_dimension(self.output_activation, questions + found)
        logits: Tensor = self.R(questions)
        return logits


class MemoryUpdater(EntNet):
    """EntNet with a second attention, over the keys."""

    attends_to_keys = True


def _per_dimension(activation: nn.PReLU, values: Tensor) -> Tensor:
    return functional.prelu(values.flatten(0, -2), activation.weight).view(values.shape)
