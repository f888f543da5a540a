"""A network's gates and attention for one question, line by line of the user's own story."""

from collections.abc import Container, Iterator
from pathlib import Path
from typing import Any

from torch import Tensor

from sallyanne.datasets.items import Item
from sallyanne.errors import UnreadableError
from sallyanne.models import shipped
from sallyanne.models.retelling import retell
from sallyanne.models.slots import with_slots
from sallyanne.models.trained import Model
from sallyanne.models.vocabulary import tokens
from sallyanne.stories.story import Story


def look_inside(name: Path, story: Story, question: str) -> dict[str, Any]:
    is_shipped = str(name) in shipped.SHIPPED and not name.is_dir()
    model = shipped.load(str(name), story.rules.name) if is_shipped else Model.load(name)
    model = Model(model.network, model.rules).under(story.rules.name, None)
    network, title = model.network, model.network.settings.model
    try:
        retelling = retell(
            Item(sentences=story.sentences, question=question),
            None if network.uses_slots else network.vocabulary,
        )
        item = retelling.item
        internals = model.inspect("\n".join(item.sentences), item.question).internals
        answer = retelling.told_back(model.answer([item])[0])
    except UnreadableError as error:
        return {"name": title, "error": str(error)}
    columns, names = {}, {stand_in.lower(): own for stand_in, own in retelling.names.items()}
    for kind, word, values in _columns(model, item, names, {k: v[0] for k, v in internals.items()}):
        by_line: list[float | None] = [None] * len(story)
        for line, value in zip(retelling.lines, values.tolist(), strict=False):
            before = by_line[line - 1] or 0
            by_line[line - 1] = round(before + value if not word else max(before, value), 3)
        columns[f"{kind} {names.get(word.lower(), word)}".strip()] = by_line
    return {"name": title, "answer": answer.answer, "warnings": answer.warnings, "columns": columns}


def _columns(
    model: Model, item: Item, wanted: Container[str], internals: dict[str, Tensor]
) -> Iterator[tuple[str, str, Tensor]]:
    """The gates of the question's own words, and then where the network looks."""
    vocabulary, asked = model.network.vocabulary, tokens(item.question)
    names = with_slots(item, vocabulary.ids).names if model.network.uses_slots else {}
    for gates, owners in (("witnesses", "people"), ("gates", "slots")):
        for index, word in enumerate(internals[owners].tolist() if gates in internals else ()):
            text = names.get(vocabulary.words[word], vocabulary.words[word])
            if text.lower() in asked and text.lower() in wanted:
                yield "gate", text, internals[gates][:, index]
    if (attention := internals.get("attention")) is not None:
        yield "attention", "", attention.reshape(-1, attention.shape[-1]).mean(0)
    elif "moment" in internals:
        chosen = internals["gates"].new_zeros(len(item.sentences))
        chosen[internals["moment"]] = 1
        yield "attention", "", chosen
