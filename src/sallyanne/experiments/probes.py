"""Look inside the 2021 models: Figure 4, Tables 4 and 7, and the stories of section 7.4."""

from dataclasses import replace

from sallyanne.datasets.answering import story_of
from sallyanne.datasets.items import Item
from sallyanne.datasets.locations import LOCATIONS, QUESTION, locations
from sallyanne.datasets.truths import rooms
from sallyanne.experiments.sweep import Json
from sallyanne.minds.events import Place
from sallyanne.models.batches import encode
from sallyanne.models.network import Network
from sallyanne.models.trained import Model
from sallyanne.models.trainer import predict
from sallyanne.models.vocabulary import PAD, tokens


def is_convoluted(item: Item) -> bool:
    """Whether people are in several rooms when the thing is placed, so that its room is unclear."""
    story = story_of(item.sentences, "tomi")
    line = next((event.line for event in story.events if isinstance(event, Place)), None)
    return bool(line and len({rooms(story, who)[line - 1] for who in story.people} - {None}) > 1)


def gates(model: Model, item: Item) -> Json:
    """Each slot's gate at each sentence, for the slots of the names in the story."""
    internals = model.inspect("\n".join(item.sentences), item.question).internals
    words, told = model.network.vocabulary.words, tokens(" ".join(item.sentences))
    slots = zip(internals["slots"][0].tolist(), internals["gates"][0].T.tolist(), strict=True)
    return {words[slot]: row for slot, row in slots if slot != PAD and words[slot] in told}


def true_locations(item: Item) -> tuple[str, list[str]]:
    """The person in a first-order question, and where they are after each sentence."""
    story, asked = story_of(item.sentences, "tomi"), tokens(item.question)
    person = next(name for name in story.people if tokens(name)[0] in asked)
    return person, [LOCATIONS[label] for label in locations(story)[person]]


def location_trace(model: Model, item: Item) -> Json:
    """Where the model puts the person in the question after each sentence, and where it goes."""
    person, true = true_locations(item)
    internals = model.inspect("\n".join(item.sentences), item.question).internals
    row = internals["people"][0].tolist().index(model.network.vocabulary.ids[tokens(person)[0]])
    return {
        "person": person,
        "predicted": [LOCATIONS[label] for label in internals["locations"][0, row].tolist()],
        "true": true,
        "line": int(internals["moment"][0]) + 1,
        "answer": model.answer([item])[0].answer,
    }


def thing_probe(network: Network, item: Item) -> Json:
    """Ask after each sentence where the thing is, in the words used for people and for things."""
    thing = tokens(item.question)[-1]
    prefixes = [item.sentences[:end] for end in range(1, len(item.sentences) + 1)]
    answers = {}
    for question in f"{QUESTION} {thing}?", f"Where is the {thing}?":
        items = [replace(item, sentences=prefix, question=question) for prefix in prefixes]
        data = encode(items, network.vocabulary, network.settings, network.needs)
        answers[question] = [network.vocabulary.words[i] for i in predict(network, data).argmax(-1)]
    return answers
