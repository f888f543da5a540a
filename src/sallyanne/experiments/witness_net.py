"""How far each network generalises, and which part of witness-net does the work."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from sallyanne.datasets.answering import story_of
from sallyanne.datasets.generators import Rooms, Tomi, generate
from sallyanne.datasets.items import Item, digest
from sallyanne.datasets.scoring import is_correct
from sallyanne.experiments import stretching
from sallyanne.experiments.common import one_thread
from sallyanne.experiments.sweep import Json, Sweep
from sallyanne.experiments.time_travel import Data, load_data
from sallyanne.models import shipped
from sallyanne.models.settings import MODELS, Settings, recipe
from sallyanne.models.slots import with_slots
from sallyanne.models.trained import Model
from sallyanne.models.trainer import Trainer

ABLATIONS = ("witnesses", "rooms", "product", "recency")
ORDERS = (3, 4, 5, 6)
_STORIES = 200


def accuracy(model: Model, items: Sequence[Item]) -> float:
    return sum(map(is_correct, items, model.answer(items))) / len(items)


@cache
def _tests() -> dict[str, list[Item]]:
    """Each differs from the training data in one way."""
    usual = list(generate(Tomi(), _STORIES, "test"))
    return {
        "As trained": usual,
        "New names": stretching.with_new_names(usual),
        "Distractors x10": stretching.with_distractors(usual, 10),
        "Length x10": stretching.lengthened(usual, 10),
        **{f"Order {order}": stretching.deep(order, _STORIES, "tomi") for order in ORDERS},
    }


def generalise(run: Json) -> Json:
    train, validation = (
        list(generate(Tomi(), run["stories"], split)) for split in ("train", "val")
    )
    tests = _tests()
    # So that every model gives an answer, new words get a place in its vocabulary, untrained.
    unseen = [item for items in tests.values() for item in items]
    settings = Settings.model_validate(run["settings"])
    with one_thread():
        model = Model(Trainer(settings, train, validation, also_words_of=unseen).finish(), "tomi")
        return {name: accuracy(model, items) for name, items in tests.items()}


def on_given_data(run: Json, data: Data) -> Json:
    with one_thread():
        settings = Settings.model_validate(run["settings"])
        model = Model(Trainer(settings, data.train, data.validation).finish(), "tomi")
        renamed = stretching.with_new_names(data.test)
        return {"test": accuracy(model, data.test), "renamed": accuracy(model, renamed)}


def gates(model: Model, item: Item) -> Json:
    """For each person, the learned gate and the tracker's verdict at each sentence."""
    story = story_of(item.sentences, model.rules)
    output = model.inspect("\n".join(item.sentences), item.question)
    names = with_slots(item, model.network.vocabulary.ids).names
    slots = [model.network.vocabulary.words[word] for word in output.internals["people"][0]]
    learned = output.internals["witnesses"][0].T.tolist()
    return {
        names[slot]: {"learned": row, "true": [names[slot] in seen for seen in story.witnesses()]}
        for slot, row in zip(slots, learned, strict=True)
    }


def _of_shipped(rules: str, stories: int) -> Json:
    model = shipped.load("witness-net", rules)
    usual = list(generate(Rooms(rules=rules), stories, "test"))
    long = Rooms(length=300, shortest=300, rules=rules)
    pairs = [
        (gate > 0.5, true)
        for item in usual[:: len(usual) // stories]
        for person in gates(model, item).values()
        for gate, true in zip(person["learned"], person["true"], strict=True)
    ]
    example = max(
        usual, key=lambda i: (i.belief == "false" and bool(i.answer), 14 < len(i.sentences) < 20)
    )
    scores = {
        "As trained": accuracy(model, usual),
        "300 sentences": accuracy(model, list(generate(long, stories // 2, "test"))),
        "Order 6": accuracy(model, stretching.deep(6, stories, rules)),
    }
    if rules == "tomi":
        scores["ToMi with stated rooms"] = accuracy(
            model, stretching.with_stated_rooms(_tests()["As trained"])
        )
    return {
        "accuracy": scores,
        "agreement": sum(learned == true for learned, true in pairs) / len(pairs),
        "witnessed": sum(true for _, true in pairs) / len(pairs),
        "example": {
            "story": example.sentences,
            "question": example.question,
            "gates": gates(model, example),
        },
    }


def reproduce(
    sweep: Sweep, *, folder: Path | None = None, quick: bool = False, seeds: int | None = None
) -> Json:
    """Everything that `results.json` holds."""
    count, stories = seeds or (1 if quick else 3), 100 if quick else 999
    short = {"epochs": 3} if quick else {}

    def runs(model: str, count: int, **changes: object) -> list[Json]:
        settings = (recipe(model, seed=seed, **short, **changes) for seed in range(count))
        return [{"settings": its.record(), "stories": stories} for its in settings]

    groups = {model: runs(model, count) for model in MODELS}
    groups |= {f"without {part}": runs("witness-net", count, without=part) for part in ABLATIONS}
    done = iter(sweep.run(generalise, [run for group in groups.values() for run in group]))
    results: Json = {"quick": quick, "stories": stories}
    results["generalisation"] = {
        name: [next(done) for _ in group] for name, group in groups.items()
    }
    if folder is not None:
        data = load_data(folder)
        source = {"data": digest((*data.train, *data.validation, *data.test))}
        given = [run | source for run in runs("witness-net", seeds or (1 if quick else 5))]
        results["given"] = {
            "name": folder.resolve().name,
            "runs": sweep.run(on_given_data, given, data),
        }
    size = 20 if quick else _STORIES
    results["shipped"] = {
        rules: _of_shipped(rules, size) for rules in shipped.SHIPPED["witness-net"]
    }
    return results
