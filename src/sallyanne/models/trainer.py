"""The one training loop. An epoch depends only on the state before it, so a run can resume."""

import math
import random
import time
from collections.abc import Iterator, Sequence

import torch
from pydantic import BaseModel
from torch import Tensor

from sallyanne.datasets.items import Item
from sallyanne.errors import SallyanneError
from sallyanne.models.batches import Batch, encode
from sallyanne.models.network import Network, Output
from sallyanne.models.registry import NETWORKS, build
from sallyanne.models.settings import Settings
from sallyanne.models.slots import slot_vocabulary, with_slots
from sallyanne.models.vocabulary import Vocabulary, answer_word

CPU = torch.device("cpu")
_HALF_LIFE = 25


class Epoch(BaseModel):
    loss: float
    """For each training question."""
    accuracy: float
    """On the validation data."""
    seconds: float
    """Of training, without validation."""


class Trainer:
    def __init__(
        self,
        settings: Settings,
        train: Sequence[Item],
        validation: Sequence[Item],
        device: torch.device = CPU,
        also_words_of: Sequence[Item] = (),
    ) -> None:
        self.settings, self.device = settings, device
        if NETWORKS[settings.model].uses_slots:
            vocabulary = slot_vocabulary(train)
            train = [with_slots(item, vocabulary.ids).item for item in train]
            validation = [with_slots(item, vocabulary.ids).item for item in validation]
        else:
            vocabulary = Vocabulary.of(train, (*validation, *also_words_of))
        self.vocabulary = vocabulary
        if not vocabulary.entities:
            raise SallyanneError(
                "No person or place could be read in the training stories. The models need"
                " benchmark-style sentences, such as 'Ann entered the hall.'"
            )
        self.network = build(settings, vocabulary).to(device)
        self._train = encode(train, vocabulary, settings, self.network.needs, training=True)
        self._validation = encode(validation, vocabulary, settings, self.network.needs)
        labels = [vocabulary.ids.get(answer_word(item.answer), -1) for item in validation]
        self._labels = torch.tensor(labels)
        self._kinds = [torch.tensor(ids) for ids in vocabulary.swappable]
        self.optimizer = torch.optim.Adam(self.network.parameters(), settings.rate, fused=True)
        self.history: list[Epoch] = []
        self.best = self._weights()
        """The weights of the epoch that did best on the validation data."""

    @property
    def best_epoch(self) -> int:
        """From 1. Of equals the last, which has trained longest."""
        return max((epoch.accuracy, number) for number, epoch in enumerate(self.history, 1))[1]

    @property
    def done(self) -> bool:
        accuracies, patience = [epoch.accuracy for epoch in self.history], self.settings.patience
        stalled = 0 < patience < len(accuracies) and max(accuracies[:-patience]) == max(accuracies)
        return stalled or len(accuracies) >= self.settings.epochs

    def epochs(self) -> Iterator[Epoch]:
        """Train until done, an epoch at a time."""
        while not self.done:
            start = time.perf_counter()
            total = float(sum(loss for _, loss in self.steps(len(self.history))))
            if not math.isfinite(total):
                raise SallyanneError("Training diverged. Try a lower rate, as in --set rate=0.001.")
            loss, seconds = total / len(self._train.story), time.perf_counter() - start
            self.history.append(Epoch(loss=loss, accuracy=self.validate(), seconds=seconds))
            if self.best_epoch == len(self.history):
                self.best = self._weights()
            yield self.history[-1]

    def finish(self) -> Network:
        """Train until done, and return the network with its best weights."""
        for _ in self.epochs():
            pass
        self.network.load_state_dict(self.best)
        return self.network.eval()

    def validate(self) -> float:
        right = predict(self.network, self._validation).argmax(-1) == self._labels
        return int(right.sum()) / len(right)

    def steps(self, epoch: int) -> Iterator[tuple[float, Tensor]]:
        """Train for an epoch. After each batch, gives the share that is done and its loss."""
        settings, network = self.settings, self.network
        network.start_epoch(epoch)
        seed = random.Random(f"{settings.seed}/{epoch}").getrandbits(63)
        generator = torch.Generator().manual_seed(seed)
        data = self._train
        if settings.rename:
            data = data.renamed(self._kinds, len(self.vocabulary.words), generator)
        count = math.ceil(len(data.lengths) / settings.batch_size)
        batches = data.shuffled(settings.batch_size, generator, bucket=settings.by_story)
        for index, rows in enumerate(batches):
            self.optimizer.param_groups[0]["lr"] = self._rate(epoch + index / count)
            batch = rows.to(self.device)
            loss = network.loss(batch, network.train()(batch))
            self.optimizer.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), settings.clip, foreach=True)
            self.optimizer.step()
            yield (index + 1) / count, loss.detach()

    def _rate(self, epoch: float) -> float:
        rate = self.settings.rate
        match self.settings.schedule:
            case "halve":
                return rate * math.pow(0.5, epoch // _HALF_LIFE)
            case "cosine":
                return rate * (1 + math.cos(math.pi * epoch / self.settings.epochs)) / 2
            case "constant":
                return rate

    def _weights(self) -> dict[str, Tensor]:
        return {k: v.detach().to(CPU, copy=True) for k, v in self.network.state_dict().items()}


@torch.no_grad()
def run(network: Network, data: Batch) -> Iterator[tuple[Batch, Output]]:
    """The network's output for all the data, a batch at a time."""
    device = next(network.eval().parameters()).device
    for batch in data.in_order(max(1, 1024 // data.stories.shape[1])):
        yield batch, network(batch.to(device))


def predict(network: Network, data: Batch) -> Tensor:
    """The logits for each item, in the order in which they were encoded."""
    logits = torch.empty(len(data.item), len(network.vocabulary.words))
    for batch, output in run(network, data):
        logits[batch.item] = output.logits.cpu()
    return logits
