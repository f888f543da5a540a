"""What the papers give their models besides the text. Each model gets its own paper's only."""

from collections.abc import Collection, Sequence

from sallyanne.datasets.answering import story_of
from sallyanne.datasets.items import Item
from sallyanne.datasets.locations import MAIN, locations
from sallyanne.minds.events import Arrive, Leave
from sallyanne.minds.rules import EVERYDAY
from sallyanne.models.vocabulary import reading_of, tokens


def exit_times(sentences: tuple[str, ...]) -> dict[str, int]:
    """Section 4.2.2: the sentence, from 0, at which each person left a room for good."""
    exits: dict[str, Leave] = {}
    for event in reading_of(sentences).events:
        if isinstance(event, Leave):
            exits[event.person] = event
        elif isinstance(event, Arrive) and event.person in exits:
            rooms = {event.room, exits[event.person].room}
            if len(rooms - {None}) < 2:  # Going into another room is not coming back.
                del exits[event.person]
    return {tokens(person)[0]: left.line - 1 for person, left in exits.items()}


def heuristic_moment(exits: dict[str, int], question: Collection[str], length: int) -> int:
    """The earliest final exit of the people in a question, or else the end of the story."""
    return min((time for person, time in exits.items() if person in question), default=length - 1)


def location_labels(sentences: tuple[str, ...]) -> dict[str, list[int]]:
    """Section 4.2.3: each person's location after each sentence. For training only.

    A bystander who is never in the main location fits none of the paper's labels, and is left out.
    """
    found = locations(story_of(sentences, EVERYDAY.name))
    return {tokens(person)[0]: labels for person, labels in found.items() if MAIN in labels}


def observers(item: Item) -> tuple[Sequence[Sequence[int]], Sequence[str]]:
    """The 2017 paper's annotation: who observes each sentence, and their names if known."""
    if item.observers is not None:
        return item.observers, item.cast
    story = story_of(item.sentences, EVERYDAY.name)
    numbers = {person: number for number, person in enumerate(story.people, 1)}
    return [[numbers[person] for person in seen] for seen in story.witnesses()], story.people
