"""A trained network that answers questions as the tracker does."""

import re
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor

from sallyanne.answers.reply import Answer
from sallyanne.datasets.items import Item
from sallyanne.english.sentences import split
from sallyanne.errors import SallyanneError, UnreadableError
from sallyanne.minds.rules import preset
from sallyanne.models import checkpoint
from sallyanne.models.batches import Batch, encode
from sallyanne.models.network import Network, Output
from sallyanne.models.slots import Slotted, check_question, with_slots
from sallyanne.models.trainer import run
from sallyanne.models.vocabulary import NO_BELIEF, PAD, answer_word

_TALK = frozenset(("said", "told", "claimed"))


class Model:
    def __init__(self, network: Network, rules: str) -> None:
        self.network = network
        self.rules = rules
        """The rules of its training data."""
        self._overridden = False

    @classmethod
    def load(cls, folder: str | Path, *, device: str = "cpu") -> "Model":
        network, config = checkpoint.load(Path(folder))
        return cls(network.to(find_device(device)), config.rules)

    def ask(self, story: str, question: str) -> Answer:
        return self.answer([Item(sentences=split(story), question=question)])[0]

    def inspect(self, story: str, question: str) -> Output:
        """The logits and named internals for one question, each with a first dimension of 1.

        - The 2021 models: `gates`, sentences by slots, and `slots`, the index of each in
          `network.vocabulary.words`.
        - Time travel and witness-net: `moment`, the sentence gone back to, from 0.
        - learned-time-travel: `locations` and `location_logits`, people by sentences (0 unknown,
          1 main, 2 alternate), and `people`, the word of each.
        - memn2n: `attention`, hops by sentences.
        - multi-observer: `attention`, hops by caches by sentences, and `caches`, hops by caches
          with the oracle's first.
        - witness-net: `attention` over sentences; `witnesses`, sentences by people; `people`.
        """
        item = self._prepare(Item(sentences=split(story), question=question)).item
        return next(run(self.network, self._encode([item])))[1]

    def under(self, rules: str | None, implied: str | None) -> "Model":
        """Refuse rules that the model did not learn. `rules` overrides a file's and a row's."""
        self._check_rules(rules or implied)
        self._overridden = rules is not None
        return self

    def _check_rules(self, rules: str | None) -> None:
        if rules is None or rules == self.rules:
            return
        # Rules that differ only in trust agree for a model that never learned any talk.
        has_talk = not _TALK.isdisjoint(self.network.vocabulary.words)
        if has_talk or preset(rules).see_inside != preset(self.rules).see_inside:
            raise UnreadableError(
                f"The model learned the {self.rules} rules, which conflict with {rules}. Use"
                f" --rules {self.rules}, or leave out --model to use the tracker."
            )

    def answer(self, items: Sequence[Item]) -> list[Answer]:
        answers: dict[int, Answer] = {}
        ready: list[tuple[int, Slotted]] = []
        for index, item in enumerate(items):
            try:
                ready.append((index, self._prepare(item)))
            except UnreadableError as error:
                answers[index] = Answer(status="unreadable", rules=self.rules, error=str(error))
        outputs = run(self.network, self._encode([its.item for _, its in ready])) if ready else ()
        for batch, output in outputs:
            moments = output.internals.get("moment")
            lines = [None] * len(batch.item) if moments is None else (moments + 1).tolist()
            for row, logits, line in zip(batch.item, output.logits.cpu(), lines, strict=True):
                index, prepared = ready[row]
                answers[index] = self._reply(prepared, logits, line)
        return [answers[index] for index in range(len(items))]

    def _prepare(self, item: Item) -> Slotted:
        """The item as the network takes it. Raises `UnreadableError` if there is no such form."""
        if not item.sentences:
            raise UnreadableError("The story is empty. Give it at least one sentence.")
        self._check_rules(None if self._overridden else item.rules)
        vocabulary = self.network.vocabulary
        if self.network.uses_slots:
            check_question(item)
            return with_slots(item, vocabulary.ids)
        vocabulary.check((*item.sentences, item.question))
        vocabulary.check_names(item.sentences, item.question)
        if item.choices and not any(answer_word(c) in vocabulary.ids for c in item.choices):
            raise UnreadableError("None of the choices is in the model's vocabulary.")
        return Slotted(item, {})

    def _encode(self, items: Sequence[Item]) -> Batch:
        network = self.network
        return encode(items, network.vocabulary, network.settings, network.needs)

    def _reply(self, prepared: Slotted, logits: Tensor, line: int | None) -> Answer:
        item, names, unread = prepared
        vocabulary, name = self.network.vocabulary, self.network.settings.model
        text: str | None
        if item.choices:
            known = [choice for choice in item.choices if answer_word(choice) in vocabulary.ids]
            text = max(known, key=lambda choice: float(logits[vocabulary.ids[answer_word(choice)]]))
        else:
            logits[PAD] = -torch.inf
            word = vocabulary.words[int(logits.argmax())]
            text = None if word == NO_BELIEF else _as_spelled(word, item.sentences)
        text, line = (None, None) if text is None else (names.get(text, text), line)
        memory = f" from its memory of line {line}" if line else ""
        return Answer(
            answer=text,
            status="unknown" if text is None else "answered",
            line=line,
            unread=unread,
            rules=self.rules,
            why=f"The {name} network predicted this{memory}.",
        )


def find_device(name: str) -> torch.device:
    try:
        device = torch.device(name)
        torch.zeros(1, device=device).item()
    except (RuntimeError, AssertionError, ImportError):
        raise SallyanneError(
            f"PyTorch cannot use the device {name!r} here. Use cpu, or cuda or mps with a build"
            " of PyTorch for it."
        ) from None
    return device


def _as_spelled(word: str, sentences: Sequence[str]) -> str:
    found = re.search(rf"\b{re.escape(word)}\b", " ".join(sentences), re.IGNORECASE)
    return found[0] if found else word
