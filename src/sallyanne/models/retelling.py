"""Retell a user's story in the few forms and words that a shipped model was trained on."""

from dataclasses import dataclass, replace

from sallyanne.answers.asking import understand
from sallyanne.answers.reply import Answer, choose
from sallyanne.datasets.answering import story_of
from sallyanne.datasets.items import Item
from sallyanne.english.explain import lines
from sallyanne.english.writer import write_event, write_search
from sallyanne.errors import UnreadableError
from sallyanne.minds.events import Arrive, Aside, Event, Leave, Move, Place
from sallyanne.minds.questions import Question, Where
from sallyanne.minds.rules import EVERYDAY
from sallyanne.minds.staging import Step, plain
from sallyanne.models.slots import check_form
from sallyanne.models.vocabulary import Vocabulary, tokens
from sallyanne.stories.story import reading_of


@dataclass(frozen=True, slots=True)
class Retelling:
    original: Item
    item: Item
    lines: tuple[int, ...]
    """For each retold sentence, the line that it comes from."""
    names: dict[str, str]
    """The story's own name for each stand-in."""
    unread: tuple[int, ...]
    untrained: tuple[int, ...]
    """Lines that tell of something that the model has never seen."""
    is_verbatim: bool
    """Whether the story needed no change but to lose its asides."""

    def told_back(self, answer: Answer) -> Answer:
        """A reply about the retelling, in the terms of the story."""
        warnings = ["The story was retold in the model's own forms and words."]
        if self.untrained:
            warnings.append(
                f"The model was not trained for the events of {lines(self.untrained)}. They were"
                " left out or simplified. Leave out --model to use the tracker."
            )
        text = answer.answer and self.names.get(answer.answer, answer.answer)
        line = answer.line and self.lines[answer.line - 1]
        why = answer.why and answer.why.replace(f"line {answer.line}.", f"line {line}.")
        if text is not None and self.original.choices:
            text = choose([text], self.original.choices)
        return replace(
            answer, answer=text, line=line, why=why, unread=self.unread, warnings=tuple(warnings)
        )


def retell(item: Item, vocabulary: Vocabulary | None) -> Retelling:
    """With a vocabulary, its words also stand in for the story's names."""
    reading = reading_of(story_of(item.sentences, EVERYDAY.name))
    check_form(question := understand(reading, item.question, []))
    stand_in = _StandIns(vocabulary)
    told: list[tuple[int, str]] = []
    untrained: dict[int, None] = {}
    placed: set[str] = set()
    steps = [step for step, _ in reading.play.steps()]
    containers = {getattr(step.action, "container", None) for step in steps}
    for step in steps:
        event = _simplified(step, stand_in, placed)
        is_furniture = isinstance(step.action, Place) and step.action.thing in containers
        is_plain = event is not None or isinstance(step.action, Aside) or is_furniture
        if not is_plain or (step.cause and (step.cause.secret or step.cause.distracted)):
            untrained[step.line] = None
        if event is not None:
            told.append((step.line, write_event(event)))
    sentences = tuple(sentence for _, sentence in told)
    asides = {n for n, line in enumerate(reading.lines, 1) if {*map(type, line)} == {Aside}}
    kept = [tokens(text) for line, text in enumerate(item.sentences, 1) if line not in asides]
    return Retelling(
        original=item,
        item=Item(sentences=sentences, question=_asked(question, stand_in, placed)),
        lines=tuple(line for line, _ in told),
        names={word: plain(name) or "room" for name, word in stand_in.words.items()},
        unread=reading.unread,
        untrained=tuple(untrained),
        is_verbatim=kept == [tokens(stand_in.restore(sentence)) for sentence in sentences],
    )


class _StandIns:
    def __init__(self, vocabulary: Vocabulary | None) -> None:
        self.words: dict[str, str] = {}
        self._known = vocabulary and {kind: iter(words) for kind, words in vocabulary.kinds.items()}

    def __call__(self, name: str, kind: str) -> str:
        if name not in self.words:
            word = next(self._known[kind], None) if self._known else f"{kind}{len(self.words)}"
            if word is None:
                raise UnreadableError(
                    f"The model knows too few names of a {kind} for this story. Leave out --model"
                    " to use the tracker."
                )
            self.words[name] = word.title() if kind == "person" else word
        return self.words[name]

    def restore(self, sentence: str) -> str:
        names = {word.lower(): name for name, word in self.words.items()}
        return " ".join(names.get(word, word) for word in tokens(sentence))


def _simplified(step: Step, name: _StandIns, placed: set[str]) -> Event | None:
    """A step as ToMi would have it, where the narrator gives each thing's first place."""
    match step.action:
        case Arrive(person):
            return Arrive(name(person, "person"), name(step.room or "", "room"))
        case Leave(person):
            return Leave(name(person, "person"), name(step.room or "", "room"))
        case Place(thing, str(container), on=False) | Move(_, thing, str(container), on=False):
            words = name(thing, "thing"), name(container, "container")
            is_first = thing not in placed
            placed.add(thing)
            if is_first or isinstance(step.action, Place):
                return Place(*words)
            return Move(name(step.action.person, "person"), *words)
    return None


def _asked(question: Question, name: _StandIns, placed: set[str]) -> str:
    assert isinstance(question.fact, Where)
    if question.fact.thing not in placed or not set(question.chain) <= set(name.words):
        raise UnreadableError(
            "The model answers only about people who come into the story's rooms, and things that"
            " are put in containers. Leave out --model to use the tracker."
        )
    thing = name.words[question.fact.thing]
    if question.when is not None:
        return f"Where was the {thing} at the beginning?"
    return write_search(thing, tuple(name.words[person] for person in question.chain))
