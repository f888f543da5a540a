"""The Relation Network (Santoro et al., 2017): one function over every pair of sentences.

Shapes are as in `batches`, with D dimensions in the LSTMs and G units in g.
"""

from itertools import pairwise

import torch
from torch import Tensor, nn

from sallyanne.models.batches import Batch
from sallyanne.models.network import Network, Output
from sallyanne.models.settings import Settings
from sallyanne.models.vocabulary import PAD, Vocabulary


class RelNet(Network):
    def __init__(self, settings: Settings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        size, width = settings.dimension, settings.width
        self.words = self.embedding()
        self.story_lstm = nn.LSTM(size, size, batch_first=True)
        self.question_lstm = nn.LSTM(size, size, batch_first=True)
        # The first layer of g is linear in its three inputs, so each is projected once, not once
        # for every pair.
        self.left = nn.Linear(size + settings.memory_size, width, bias=False)
        self.right = nn.Linear(size + settings.memory_size, width, bias=False)
        self.question = nn.Linear(size, width)
        self.g = _layers(width, width, width, width)
        self.f = _layers(width, width, 2 * width)
        self.answer = nn.Linear(2 * width, len(vocabulary.words))

    def forward(self, batch: Batch) -> Output:
        most = self.settings.memory_size
        age = torch.arange(min(most, batch.stories.shape[1]), device=batch.lengths.device)
        step = batch.lengths[:, None] - 1 - age  # B T, latest first
        words = batch.stories.take_along_dim(step.clamp(min=0)[..., None], 1)  # B T W
        sentences = self._read(self.story_lstm, words.flatten(0, 1)).unflatten(0, step.shape)
        tags = nn.functional.one_hot(age, most).expand(len(step), -1, -1)
        objects = torch.cat([sentences, tags], -1)  # B T D+most
        pairs = self.left(objects)[:, :, None] + self.right(objects)[:, None]  # B T T G
        real = ((step >= 0)[:, :, None] & (step >= 0)[:, None]).flatten(1)  # B T*T
        question = self.question(self._read(self.question_lstm, batch.questions))  # Q G
        first = pairs.flatten(1, 2).index_select(0, batch.story) + question[:, None]  # Q T*T G
        relations = real[batch.story, None].to(first.dtype) @ self.g(torch.relu(first))  # Q 1 G
        return Output(self.answer(self.f(relations[:, 0])))

    def _read(self, lstm: nn.LSTM, words: Tensor) -> Tensor:
        states: Tensor = lstm(self.words(words))[0]  # N W D
        last = ((words != PAD).sum(1) - 1).clamp(min=0)
        return states.take_along_dim(last[:, None, None], 1)[:, 0]


def _layers(*sizes: int) -> nn.Sequential:
    layers = [(nn.Linear(a, b), nn.ReLU(inplace=True)) for a, b in pairwise(sizes)]
    return nn.Sequential(*(module for layer in layers for module in layer))
