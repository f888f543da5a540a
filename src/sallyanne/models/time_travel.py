"""Textual Time Travel (Arodi and Cheung, 2021): answer from the memory of an earlier sentence."""

import torch
from torch import Tensor
from torch.nn import functional

from sallyanne.datasets.locations import MAIN
from sallyanne.models.batches import IGNORE, Batch
from sallyanne.models.entnet import Memory, MemoryUpdater
from sallyanne.models.network import Output
from sallyanne.models.vocabulary import LOCATION_IDS, LOCATION_QUESTION, PAD


class _TimeTravel(MemoryUpdater):
    def location_opening(self, like: Tensor) -> Tensor:
        return like.new_tensor([self.vocabulary.ids[word] for word in LOCATION_QUESTION])

    def unless_about_now(self, batch: Batch, moment: Tensor) -> Tensor:
        """A location question names a person, but asks for no belief of theirs."""
        opening = self.location_opening(moment)
        about_now = (batch.questions[:, : len(opening)] == opening).all(1)
        return torch.where(about_now, batch.lengths[batch.story] - 1, moment)


class HeuristicTimeTravel(_TimeTravel):
    """Section 4.2.2: go back to the earliest final exit of the people in the question."""

    needs = "exits"

    def travel(self, batch: Batch, memory: Memory) -> tuple[Tensor, dict[str, Tensor]]:
        assert batch.exits is not None
        moment = self.unless_about_now(batch, batch.exits)
        return moment, {"moment": moment}


class LearnedTimeTravel(_TimeTravel):
    """Section 4.2.3: ask itself where each person is, and go back to when they left the scene."""

    needs = "locations"

    def travel(self, batch: Batch, memory: Memory) -> tuple[Tensor, dict[str, Tensor]]:
        logits = self.locate(batch.people, memory)  # B P T V
        locations = logits[..., LOCATION_IDS].argmax(-1)  # B P T
        people = batch.people[batch.story]  # Q P
        asked = (people[..., None] == batch.questions[:, None]).any(-1) & (people != PAD)  # Q P
        together = ((locations[batch.story] == MAIN) | ~asked[..., None]).all(1)  # Q T
        last = batch.lengths[batch.story] - 1  # Q
        steps = torch.arange(together.shape[1], device=last.device)
        latest = torch.where(together & (steps <= last[:, None]), steps, -1).amax(1)  # Q
        # The sentence after the last one with all of them there is the exit (Table 4).
        moment = torch.where(latest < 0, last, torch.minimum(latest + 1, last))
        moment = self.unless_about_now(batch, moment)
        return moment, {
            "moment": moment,
            "people": batch.people,
            "locations": locations,
            "location_logits": logits,
        }

    def locate(self, names: Tensor, memory: Memory) -> Tensor:
        """Put "What is the location of X?" to the memory of every sentence, for each name."""
        opening = self.location_opening(names)
        words = torch.cat([opening.expand(*names.shape, -1), names[..., None]], -1)  # B P W
        questions = self.encode(words, self.question_mask)[:, None]  # B 1 P D
        logits = self.read(questions, memory.values, memory.keys[:, None], memory.slots[:, None])
        return logits.transpose(1, 2)

    def loss(self, batch: Batch, output: Output) -> Tensor:
        assert batch.locations is not None
        asked = batch.locations != IGNORE
        logits = output.internals["location_logits"][asked]
        labels = batch.locations[asked] + LOCATION_IDS.start
        locating = functional.cross_entropy(logits, labels, reduction="sum")
        return super().loss(batch, output) + self.settings.location_weight * locating
