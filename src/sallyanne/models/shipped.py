"""The trained models that come with the package. `reproduce weights` makes them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from sallyanne.answers.reply import Answer
from sallyanne.datasets.items import Item
from sallyanne.errors import UnreadableError
from sallyanne.minds.rules import EVERYDAY, preset
from sallyanne.models.retelling import retell
from sallyanne.models.trained import Model

FOLDER = Path(__file__).with_name("weights")
SHIPPED = {
    "witness-net": ("everyday", "tomi"),
    "heuristic-time-travel": ("tomi",),
    "learned-time-travel": ("tomi",),
}
"""For each model, the rules that it comes trained for."""


@cache
def load(name: str, rules: str, device: str = "cpu") -> Model:
    """The model's weights for rules that show the same as these, or else its only ones."""
    fitting = (its for its in SHIPPED[name] if preset(its).see_inside == preset(rules).see_inside)
    return Model.load(FOLDER / f"{name}-{next(fitting, SHIPPED[name][0])}", device=device)


class Shipped:
    """Answers each item with the weights for its rules. Scores must leave `retells` off."""

    def __init__(
        self, name: str, rules: str | None, implied: str | None, device: str, *, retells: bool
    ) -> None:
        self._name, self._rules, self._implied = name, rules, implied
        self._device, self._retells = device, retells
        self._model(None)  # Conflicting rules are refused before any item is answered.

    def answer(self, items: Sequence[Item]) -> list[Answer]:
        answers: dict[int, Answer] = {}
        for rules in dict.fromkeys(item.rules for item in items):
            group = {index: item for index, item in enumerate(items) if item.rules == rules}
            model = self._model(rules)
            answers |= zip(group, model.answer(list(group.values())), strict=True)
            if self._retells:
                answers |= {n: _retold(model, item, answers[n]) for n, item in group.items()}
        return [answers[index] for index in range(len(items))]

    def _model(self, row_rules: str | None) -> Model:
        wanted = self._rules or row_rules or self._implied or EVERYDAY.name
        shared = load(self._name, wanted, self._device)
        return Model(shared.network, shared.rules).under(
            self._rules, None if row_rules else self._implied
        )


def _retold(model: Model, item: Item, direct: Answer) -> Answer:
    """The direct answer if the story is in the model's own terms, or else that to a retelling."""
    network = model.network
    try:
        retelling = retell(item, None if network.uses_slots else network.vocabulary)
        if retelling.is_verbatim and direct.error is None:
            return direct
        return retelling.told_back(model.answer([replace(retelling.item, rules=item.rules)])[0])
    except UnreadableError as error:
        return Answer(status="unreadable", rules=model.rules, error=str(error))
