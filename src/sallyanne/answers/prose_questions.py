"""Make out a question that the patterns cannot answer: its topic, whose mind, and when."""

import re
from typing import Literal, NamedTuple

from sallyanne.answers.doubting import PRONOUN
from sallyanne.answers.reconciling import LIKELY
from sallyanne.answers.topical import Thread
from sallyanne.english.frames import Frame, frame_of, is_open, is_statement
from sallyanne.english.names import Names
from sallyanne.english.sentences import tidy
from sallyanne.english.words import key
from sallyanne.errors import UnreadableError
from sallyanne.minds.questions import TALK, AfterLine, Beginning, Question, Topic, When
from sallyanne.reader.overlap import content
from sallyanne.reader.people import core, named
from sallyanne.reader.windows import Query
from sallyanne.readings.perceiving import passages_of
from sallyanne.readings.reading import Reading

Form = Literal["value", "yes or no", "choices", "other"]
_OF_ONE_MIND = ("value", "knows", "knows that", "thinks", "was told")
_PRONOUN = re.compile("s?he|they|it|we|you|everyone|anyone", re.I)
_LEADING = re.compile(r"(?P<time>after [^,]+), (?P<rest>[^,]+)\?", re.I)
"""A clause that sets the time, which the reader would take for the topic."""
_ALL_KNOWN = re.compile(r"what (?:(?:does|do|did) )?(?:the )?\S+ (?:knows?|knew)", re.I)
_READ_AGAIN = 6000
"""A story of more characters is not read again for the sake of one question."""
_UNSAID = 0.7
"""The chance of guessing a topic that goes unnamed, or a time that the story does not name."""


class Posed(NamedTuple):
    thread: Thread
    question: Question
    form: Form
    """For the first three, the tracker finds the chain's value and the reader words the answer."""
    chance: float
    """That the question was read rightly."""
    is_flipped: bool = False
    """Whether it was turned into its opposite, so that "yes" means no."""


def pose(reading: Reading, text: str, choices: tuple[str, ...]) -> Posed:
    leading = _LEADING.fullmatch(text := tidy(text))
    if is_led := leading is not None and not PRONOUN.search(leading["rest"]):
        text = _LEADING.sub(r"\g<rest> \g<time>?", text)
    frame = frame_of(text)
    if not choices and _ALL_KNOWN.fullmatch(frame.phrase or ""):
        raise UnreadableError(
            "About what? Name it, or for all that someone perceived, ask for their perspective."
        )
    known = [_person(reading, name) for name in frame.chain]
    when = _when(reading, frame)
    if frame.time and (when is not None or is_led):
        text = frame.time.text["rest"] + "?" * ("?" in text)
    is_judged = frame.asks == "knows" and is_open(frame.phrase or "")
    if (frame.asks not in _OF_ONE_MIND or is_judged) and not (choices and frame.asks == "why"):
        return _other(reading, frame, text, known, when)
    if frame.negated:
        text = _plainly(frame.chain, "think" if frame.asks == "thinks" else "know", frame.phrase)
    thread = Thread(reading, Query(text, choices), text)
    if extras := _overlooked(reading, frame, known, thread):
        known = [name or extras.get(place) for place, name in enumerate(known)]
        thread = Thread(reading, Query(text, choices), text, [*dict.fromkeys(extras.values())])
    asked = thread.asked
    is_unplaced = frame.time and when is None and frame.time.kind not in ("end", "beginning")
    if when is None and (asked.is_about_start or (frame.time and frame.time.kind == "beginning")):
        when = Beginning()
    if isinstance(when, AfterLine) and all(thread.lines[n] > when.line for n in thread.taken()):
        when = when if frame.time and "line" in frame.time.kind else Beginning()
    chain, chance = _chain(thread, known)
    is_yes_or_no = asked.is_yes_or_no and not ((is_open(text) and "," not in text) or "__" in text)
    form: Form = "choices" if choices else "yes or no" if is_yes_or_no else "value"
    chance *= _UNSAID if is_unplaced else 1
    return Posed(thread, Question(Topic(text), chain, when), form, chance, frame.negated)


def _other(reading: Reading, frame: Frame, text: str, known: list[str | None], when: When) -> Posed:
    """Who knows, who lied, why and the like, which the tracker works out from the topic alone."""
    phrase, someone = frame.phrase or text, frame.chain or reading.people[:1]
    is_stated = bool(frame.phrase) and (
        frame.asks.endswith(("thinks", "that")) or is_statement(phrase)
    )
    if frame.phrase is None:
        query = Query(f"What does {(*someone, 'anyone')[0]} believe?")
    elif is_stated or is_open(phrase):
        query = Query(_plainly(someone, "think" if is_stated else "know", phrase))
    else:
        query = Query.topic(phrase)
    thread = Thread(reading, query, phrase)
    chain, chance = tuple(filter(None, known)), 1.0 if frame.phrase else _UNSAID
    if None in known:
        chain, sure = _chain(Thread(reading, Query(text), text), known)
        chance *= sure
    other = frame.other and _person(reading, frame.other)
    if len(chain) != len(known) or (frame.other and not other):
        raise UnreadableError("I cannot tell whom the question is about. Use their names.")
    if frame.asks.removeprefix("who ") in TALK:
        for index in thread.taken():
            chance *= thread.bearings[index].manner_chance
    when = Beginning() if frame.time and frame.time.kind == "beginning" else when
    fact = thread.proposition() if is_stated else Topic(phrase)
    question = Question(fact, chain, when, frame.asks, frame.negated, other)
    return Posed(thread, question, "other", chance)


def _plainly(chain: tuple[str, ...], verb: str, phrase: str | None) -> str:
    """ "Does Ann think Bo knows about the ferry?" """
    first, *later = chain or ["anyone"]
    inner = " thinks ".join(later)
    about = phrase or "about it"
    if verb == "know" and re.match(r"(?i)(?:the|an?|his|her|their) ", about):
        about = about if is_statement(about) else f"about {about}"
    return f"Does {first} {f'think {inner} {verb}s' if later else verb} {about}?"


def _person(reading: Reading, mention: str) -> str | None:
    """None for a pronoun or a description, which the reader must resolve."""
    people, name = reading.people, core(mention)
    alike = [name] if name in people else [each for each in people if key(each) == key(name)]
    alike = alike or [
        people[n] for start, end, n in named(name, people) if end == len(name) and "'" not in name
    ]
    if len(set(alike)) == 1:
        return alike[0]
    is_name = mention.istitle() and " " not in mention and bool(content(mention))
    if is_name and not _PRONOUN.fullmatch(mention):
        try:
            return Names.of(people, (), ()).find(mention, "person")
        except UnreadableError:
            if not any(content(mention) <= content(each.text) for _, each in passages_of(reading)):
                raise
    return None


def _overlooked(
    reading: Reading, frame: Frame, known: list[str | None], thread: Thread
) -> dict[int, str]:
    """The chain's descriptions that the story uses, but not clearly for any of its people."""
    chances = dict(enumerate(chance for _, chance in thread.asked.thinkers))
    is_lone = len(thread.people) < 2
    names = {
        place: core(mention)
        for place, mention in enumerate(frame.chain)
        if not known[place] and not _PRONOUN.fullmatch(mention)
        if is_lone or chances.get(place, 0) < LIKELY
    }
    text = " ".join(map(reading.text, range(1, len(reading.entries) + 1))) if names else ""
    is_short = len(text) < _READ_AGAIN
    return {place: name for place, name in names.items() if is_short and any(named(text, [name]))}


def _chain(thread: Thread, known: list[str | None]) -> tuple[tuple[str, ...], float]:
    """The frame's names are certain, but it may have stopped short: "Where will Bo go?"."""
    asked = thread.asked
    if len(known) >= len(asked.chain) and None not in known:
        chain, chance = known, asked.depth_chance if len(known) == len(asked.chain) else 0.9
    else:
        depth = max(len(known), len(asked.chain))
        given = [*known, *[None] * depth][:depth]
        if any(name is None for name in given[len(asked.thinkers) :]):
            raise UnreadableError("I cannot tell whom the question is about. Use their names.")
        chain, chance = [], asked.depth_chance
        for place, name in enumerate(given):
            guess, sure = (name, 1.0) if name else asked.thinkers[place]
            chain.append(guess)
            chance *= sure
    return tuple(filter(None, chain)), chance


def _when(reading: Reading, frame: Frame) -> When:
    """The line that the question names by its number, or in the story's own words."""
    if frame.time is None or frame.time.kind in ("end", "beginning"):
        return None
    time, is_before = frame.time, frame.time.kind.startswith("before")
    if "number" in time.text:
        if (line := int(time.text["number"])) > len(reading.entries):
            raise UnreadableError(f"The story ends at line {len(reading.entries)}.")
        return AfterLine(line - is_before)
    wanted = content(time.text.get("event") or time.names["room"][0].text)
    shares = {n: len(wanted & content(each.text)) for n, each in passages_of(reading)}
    line = max(reversed(shares), key=shares.__getitem__)
    return AfterLine(line - is_before) if wanted and shares[line] >= 0.7 * len(wanted) else None
