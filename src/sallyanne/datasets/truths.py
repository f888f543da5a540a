"""What data sets need to know of a story, beyond its answers."""

from collections.abc import Sequence

from sallyanne.answers import asking
from sallyanne.answers.reply import Answer
from sallyanne.errors import UnreadableError
from sallyanne.minds.events import actor, handled
from sallyanne.minds.findings import outer_places
from sallyanne.minds.questions import Where
from sallyanne.minds.rules import Rules
from sallyanne.readings.entries import Entry
from sallyanne.readings.reading import Reader
from sallyanne.stories.story import Story, of_entries, reading_of


def from_sentences(sentences: Sequence[str], rules: str | Rules, reader: Reader = "auto") -> Story:
    return of_entries([Entry(text) for text in sentences], rules, reader)


def true_answer(story: Story, question: str, choices: Sequence[str] | None = None) -> Answer:
    """The real value of the fact that a question asks someone's belief about."""
    return asking.ask(reading_of(story), question, choices, really=True)


def rooms(story: Story, name: str) -> list[str | None]:
    """The room that a person or thing is really in after each sentence."""
    history = reading_of(story).play.history
    return [history.room(name, history.time_after(line + 1)) for line in range(len(story))]


def holders(story: Story, question: str) -> list[str]:
    """All that holds what a plain question asks the place of, from the inside out."""
    reading = reading_of(story)
    return outer_places(reading.play.history, asking.understand(reading, question, []))


def places_named(story: Story, question: str) -> list[str]:
    """Each place that the story names, truly or not, for what a question asks the place of."""
    try:
        fact = asking.understand(reading_of(story), question, []).fact
    except UnreadableError:
        return []
    if not isinstance(fact, Where):
        return []
    parts = ("container", "room") if fact.level == "place" else (fact.level,)
    places = []
    for event in story.events:
        told = getattr(event, "content", None) or event
        if fact.thing == (handled(told) or actor(told)):
            places += [place for part in parts if (place := getattr(told, part, None))][:1]
    return places
