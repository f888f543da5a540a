"""witness-net: time travel learned from questions and answers alone.

Each person has a small recurrent cell that holds the room they are in, and witnesses a sentence as
far as that is the sentence's room. A chain's gate is the product of its people's gates, attention
goes to the latest open gate, and the answer is the place that the thing had then. The wiring is
given. What each sentence means is learned: who comes or goes, what is put where, what it shows.

Shapes are as in `batches`. The K slots are the story's names.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from sallyanne.models.batches import Batch
from sallyanne.models.network import Network, Output, masked_softmax
from sallyanne.models.settings import Settings
from sallyanne.models.vocabulary import NO_BELIEF, PAD, Vocabulary

_TINY = 1e-6
_WINDOW = 5


class WitnessNet(Network):
    uses_slots = True
    word_types: Tensor
    is_name: Tensor

    def __init__(self, settings: Settings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        size = settings.dimension
        # All people share one embedding, and so do all other names.
        types = torch.arange(len(vocabulary.words))
        for ids in vocabulary.swappable:
            types[ids] = ids[0]
        names = torch.tensor(sorted(vocabulary.entities - vocabulary.people))
        self.register_buffer("word_types", types, False)
        self.register_buffer("is_name", torch.isin(torch.arange(len(types)), names), False)
        self.words = nn.Embedding(int(types.max()) + 1, size, padding_idx=PAD)
        self.context = nn.Conv1d(size, size, _WINDOW, padding="same")
        self.pointer = nn.Linear(size, 1)
        self.meaning = nn.Linear(size, 6)
        self.direction = nn.Linear(size, 1)

    def forward(self, batch: Batch) -> Output:
        features = self._read(batch.stories)  # B T W D
        meaning = self.meaning(_sum_up(features))  # B T 6
        # A sentence does one thing. With a free gate for each, training settles on tricks, such as
        # having whoever moves a thing leave the room with it.
        arrives, leaves, places, _ = meaning[..., :4].softmax(-1).unbind(-1)  # B T
        reveals, reliable = arrives * meaning[..., 4].sigmoid(), meaning[..., 5]
        slot_of = _equal(batch.stories, batch.slots)  # B T W K
        point = masked_softmax(self.pointer(features)[..., 0], self.is_name[batch.stories])
        named = (point[..., None] * slot_of).sum(2)  # B T K, the place that each sentence names
        involved = _equal(batch.stories, batch.people).amax(2)  # B T P

        # The recurrent cells: each person's room, as a share for each slot.
        moving = (arrives + leaves)[..., None]  # B T 1
        destination = arrives[..., None] * named / (moving + _TINY)  # B T K
        after = _hold(involved * moving, destination[:, :, None])  # B T P K
        present = torch.maximum(after, functional.pad(after[:, :-1], (0, 0, 0, 0, 1, 0)))
        # A sentence happens where its people are, or else where the one before did.
        crowd = functional.normalize(involved, p=1, dim=-1)  # B T P
        theirs = (crowd[..., None] * after).sum(2)  # B T K
        rooms = _hold((arrives + places) * crowd.sum(-1), theirs)  # B T K

        story = batch.story
        asked = _equal(batch.questions[:, None], batch.people[story]).amax(2)  # Q 1 P
        things = batch.questions * self.is_name[batch.questions]
        thing = _equal(things[:, None], batch.slots[story]).amax(2)  # Q 1 K
        mentions = (slot_of.amax(2)[story] * thing).amax(-1)  # Q T
        rooms = rooms[story]
        # A later sentence, such as a move, may be what shows which room the thing is in.
        home = masked_softmax(reliable[story], mentions > 0)[:, None] @ rooms  # Q 1 K
        narrated = mentions * (1 - involved.amax(-1)[story])  # Q T
        rooms = torch.lerp(rooms, home, narrated[..., None])  # Q T K
        if self.settings.without == "rooms":
            rooms, home = torch.ones_like(rooms), torch.ones_like(home) / home.shape[-1]
        witnesses = (present[story] * rooms[:, :, None]).sum(-1).clamp(max=1)  # Q T P

        placing = mentions * places[story]  # Q T
        whereabouts = _hold(placing, named[story])  # Q T K
        showing = placing + (1 - mentions) * reveals[story] * (rooms * home).sum(-1)
        real = torch.arange(mentions.shape[1], device=story.device) < batch.lengths[story, None]
        gates = self._chain(witnesses, asked) * showing * whereabouts.sum(-1) * real  # Q T
        early = self.direction(_sum_up(self._read(batch.questions[:, None])))[:, 0].sigmoid()
        early = early * (1 - asked.amax(-1))  # Q 1. Only the real beginning is asked for.
        attention = self._attend(gates.clamp(0, 1), early)  # Q T
        beliefs = (attention[:, None] @ whereabouts)[:, 0]  # Q K

        shares = beliefs.new_zeros(len(beliefs), len(self.vocabulary.words))
        shares = shares.scatter_add(1, batch.slots[story], beliefs)
        shares[:, self.vocabulary.ids[NO_BELIEF]] = (1 - beliefs.sum(1)).clamp(min=0)
        internals = {"people": batch.people, "witnesses": witnesses, "attention": attention}
        return Output((shares + _TINY).log(), {**internals, "moment": attention.argmax(1)})

    def _read(self, words: Tensor) -> Tensor:
        """Each word in its context. Nothing here depends on which name is which."""
        vectors = self.words(self.word_types[words]).flatten(0, 1)
        features = functional.relu(self.context(vectors.mT).mT)
        return features.reshape(*words.shape, -1) * (words != PAD)[..., None]

    def _chain(self, witnesses: Tensor, asked: Tensor) -> Tensor:
        if self.settings.without == "witnesses":
            return torch.ones_like(witnesses[..., 0])
        if self.settings.without == "product":
            return 1 - ((1 - witnesses) * functional.normalize(asked, p=1, dim=-1)).sum(-1)
        return (1 - asked * (1 - witnesses)).prod(-1)

    def _attend(self, gates: Tensor, early: Tensor) -> Tensor:
        """Stick-breaking: each open gate takes what those after it, or before it, have left."""
        if self.settings.without == "recency":
            return gates / gates.sum(1, keepdim=True).clamp(min=1)
        shut = (1 - gates).clamp(min=_TINY).log()
        so_far = shut.cumsum(1)
        return gates * torch.lerp((so_far[:, -1:] - so_far).exp(), (so_far - shut).exp(), early)


def _sum_up(features: Tensor) -> Tensor:
    return functional.layer_norm(features.amax(2), features.shape[-1:])


def _equal(words: Tensor, names: Tensor) -> Tensor:
    """Which word (N T W) is which name (N K), as N T W K."""
    return ((words[..., None] == names[:, None, None]) & (words != PAD)[..., None]).float()


def _hold(gates: Tensor, inputs: Tensor) -> Tensor:
    """A gated register over time: it takes its input as far as its gate is open, or keeps it."""
    value, values = inputs.new_zeros(()), []
    for gate, new in zip(gates[..., None].unbind(1), inputs.unbind(1), strict=True):
        value = torch.lerp(value, new, gate)
        values.append(value)
    return torch.stack(values, 1)
