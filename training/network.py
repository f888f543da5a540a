"""The whole reader, and its losses on a batch of examples."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from random import Random

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from sallyanne.reader.labels import DEEPEST, MANNERS
from sallyanne.reader.windows import joined
from training.encoder import Encoder
from training.examples import Asked, Example, Spans
from training.heads import Bearings, Witnesses, Words

Lesson = tuple[Example, list[Asked]]
Losses = Iterator[tuple[str, Tensor]]
Outputs = dict[str, Tensor]
_WEIGHTS = {"witnesses": 1.0, "people": 0.15, "mentions": 0.25, "idle": 0.1}
_WEIGHTS |= {"kinds": 0.2, "roles": 0.12, "values": 0.3, "manners": 0.4, "chain": 0.4, "form": 0.4}
_WEIGHTS |= {"bears": 0.7, "choices": 0.7, "yes": 0.7, "claims": 0.3}


class Network(nn.Module):
    def __init__(self, precision: torch.dtype = torch.float32) -> None:
        super().__init__()
        self.encoder = Encoder(precision)
        self.words, self.witnesses, self.bearings = Words(), Witnesses(), Bearings()

    def learned(self) -> dict[str, nn.Parameter]:
        return {name: each for name, each in self.named_parameters() if each.requires_grad}

    def loss(self, lessons: Sequence[Lesson], rng: Random) -> tuple[Tensor, dict[str, float]]:
        """Summed over the lessons; and each kind of loss apart, for the log."""
        terms: defaultdict[str, list[Tensor]] = defaultdict(list)
        for name, term in self._losses(lessons, rng):
            terms[name].append(term)
        sums = {name: torch.stack(each).sum() for name, each in terms.items()}
        total = torch.stack([_WEIGHTS[name] * each for name, each in sums.items()]).sum()
        return total, {name: each.item() for name, each in sums.items()}

    def _losses(self, lessons: Sequence[Lesson], rng: Random) -> Losses:
        lower = self.encoder.lower([torch.from_numpy(each.window.ids) for each, _ in lessons])
        for (example, _), low, up in zip(lessons, lower, self.encoder.upper(lower), strict=True):
            yield from self._story(example, self.words(low, up), rng)
        pairs = [(n, asked) for n, (_, queries) in enumerate(lessons) for asked in queries]
        if not pairs:
            return
        queries = self.encoder.lower([torch.from_numpy(asked.query.ids) for _, asked in pairs])
        inputs, both = [], []
        for (n, asked), query in zip(pairs, queries, strict=True):
            arrays = joined(lessons[n][0].window, asked.query, lessons[n][0].people)
            inputs.append({name: torch.from_numpy(array) for name, array in arrays.items()})
            both.append(torch.cat([lower[n], query]) + self.bearings.sides[inputs[-1].pop("sides")])
        for (_, asked), low, up, rest in zip(
            pairs, both, self.encoder.upper(both), inputs, strict=True
        ):
            out = self.bearings(low, up, **rest)
            yield from _bearing(out, asked)
            yield from _question(out, asked, rest["names"])

    def _story(self, example: Example, words: Outputs, rng: Random) -> Losses:
        window, people = example.window, example.people
        yield "people", _pick(words["person"], torch.from_numpy(example.person_tags())).sum()
        names, stances = torch.from_numpy(window.names(people)), example.stances()
        seen = np.isin(stances, (1, 2))
        is_chat = any(passage.speaker for passage in window.passages)
        there = [person for person, row in zip(people, seen, strict=True) if row[0]]
        is_told = rng.random() < (0.5 if is_chat else 0.1) or not names.sum(0).all()
        cast = there if is_told else []

        # At times the witnesses of the first clauses are given, as in a later window of a story.
        is_given = rng.random() < (0.4 if is_chat else 0.15)
        known = np.arange(seen.shape[1]) < is_given * rng.randrange(seen.shape[1])
        facts = torch.from_numpy(window.facts(people, cast, (2 * seen - 1) * known))
        out = self.witnesses(words["tokens"], names, torch.from_numpy(window.members), facts)
        weights = torch.from_numpy(example.weights() * (1 - 0.9 * known))
        weights = weights.float() * min(1, (16 / seen.size) ** 0.5)
        yield "witnesses", (_pick(out["stances"], torch.from_numpy(stances)) * weights).sum()
        if example.has_mentions:
            yield "mentions", _mentions(out["mentions"], torch.from_numpy(example.mentions), names)
        idle = torch.from_numpy(example.idle())
        yield "idle", _either(out["idle"][idle >= 0], idle[idle >= 0])
        if any(part.events or part.idle for part in example.story.parts):
            yield from _events(out, example)


def _events(out: Outputs, example: Example) -> Losses:
    kinds = torch.zeros(len(out["kinds"]), dtype=torch.long)
    for token, kind, who, roles, on in example.events():
        kinds[token] = kind
        yield "roles", _either(out["on"][token], torch.tensor(float(on)))
        yield "roles", _either(out["who"][token], _chosen(who, len(example.people)))
        for pointers, spans in zip(out["roles"][:, token].split(2), roles, strict=True):
            if spans:
                yield "roles", _span(pointers, spans)
    yield "kinds", _pick(out["kinds"], kinds).sum()


def _bearing(out: Outputs, asked: Asked) -> Losses:
    bears = out["bears"]
    rest = 1 - _chosen([n for target in asked.targets for n in target.clauses], len(bears))
    yield "bears", (functional.softplus(bears) * rest).sum()
    for target in asked.targets:
        yield "bears", functional.softplus(-bears[target.clauses].logsumexp(0))
        clause = target.clauses[int(bears[target.clauses].argmax())]
        if target.spans:
            yield "values", _span(out["values"][:, clause], target.spans)
        if target.manner >= 0:
            yield "manners", _pick(out["manners"][clause], torch.tensor(target.manner))
        if target.speaker is not None:
            yield "claims", _pick(out["speakers"][clause], torch.tensor(target.speaker))
        if target.speaker is not None or target.manner == MANNERS.index("sign"):
            doubters = out["doubters"][clause]
            weight = 4 if target.doubters else 1  # Doubters are rare.
            yield "claims", weight * _either(doubters, _chosen(target.doubters, len(doubters)))
        yield from _outcome(out, asked, clause, target.value, 1.0)
    yield from _outcome(out, asked, -1, "unknown", 0.5)


def _outcome(out: Outputs, asked: Asked, row: int, value: str, weight: float) -> Losses:
    """Which choice, or whether yes, for someone whose belief rests on that row."""
    if (question := asked.question) and question.yes_if:
        yes = torch.tensor(float(value in question.yes_if))
        yield "yes", weight * _either(out["yes"][row], yes)
    elif question and question.choices:
        choice = [*question.choices].index(value) + 1 if value in question.choices else 0
        yield "choices", weight * _pick(out["choices"][row], torch.tensor(choice))


def _question(out: Outputs, asked: Asked, names: Tensor) -> Losses:
    if (question := asked.question) is None:
        return
    yield "form", _either(out["form"][:2], torch.tensor([bool(question.yes_if), question.first]))
    if 0 < len(asked.chain) <= DEEPEST:
        yield "chain", _pick(out["chain"][: len(asked.chain)], torch.tensor(asked.chain)).sum()
    yield "form", _pick(out["form"][2:], torch.tensor(min(len(asked.chain), DEEPEST)))
    if asked.mentions is not None:
        own = slice(-len(asked.mentions), None)
        wanted = torch.from_numpy(asked.mentions)
        is_choice = torch.from_numpy(1 - asked.query.members[0])[:, None]
        yield "mentions", _mentions(out["mentions"][own], wanted, names[own] + is_choice)


def _mentions(logits: Tensor, wanted: Tensor, names: Tensor) -> Tensor:
    rest = names.sum(1) == 0
    return _either(logits[rest], wanted[rest])


def _pick(logits: Tensor, wanted: Tensor) -> Tensor:
    return -logits.log_softmax(-1).gather(-1, wanted[..., None])[..., 0]


def _either(logits: Tensor, wanted: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(logits, wanted.float(), reduction="sum")


def _span(pointers: Tensor, spans: Spans) -> Tensor:
    """Any of the spans will do."""
    starts, ends = pointers.log_softmax(1)
    firsts, lasts = map(list, zip(*spans, strict=True))
    return -torch.logsumexp(starts[firsts] + ends[lasts], 0)


def _chosen(indexes: Sequence[int], size: int) -> Tensor:
    return torch.zeros(size).index_fill_(0, torch.tensor(indexes, dtype=torch.long), 1)
