"""Choose what the network sees next: which stories, under which names, and what is asked."""

import re
from collections import Counter
from dataclasses import replace
from pathlib import Path
from random import Random

from training import marks
from training.composing import compose
from training.examples import Asked, Example, lines
from training.marks import MarkedStory, Topic
from training.network import Lesson
from training.varying import overheard, renamed, spliced

HERE = Path(__file__).parent
HELD_OUT = re.compile(r"fresh-.*|(?:facts|things|long|talk)-6")
"""The files on which settings are chosen and doubt is calibrated."""
_SPLICED, _OVERHEARD = 0.3, 0.25
_NO_ANSWER = (
    "Why did {} do it?",
    "How does {} feel?",
    "Why did {} move it?",
    "How old is {}?",
    "Who is {}'s dentist?",
    "Where will {} look for the trombone?",
    "What is {}'s favourite colour?",
    "Where does {} think the elephant is?",
    "What does {} believe the capital of Peru is?",
)


def corpus(*, held_out: bool) -> list[MarkedStory]:
    paths = sorted((HERE / "corpus").glob("*.txt"))
    wanted = (path for path in paths if bool(HELD_OUT.fullmatch(path.stem)) == held_out)
    return [story for path in wanted for story in marks.load(path, [])]


class Teacher:
    """Takes the stories that have been seen least, so that new ones catch up with the rest."""

    def __init__(self, seed: int, composed: float, seen: Counter[str], share: float = 1) -> None:
        self.seed, self.seen, self._composed, self._share = seed, seen, composed, share
        self._rng = Random(f"{seed} {seen.total()}")
        self._names = {
            pronouns: re.findall(r"\w+", (HERE / f"phrasings/words/{kind}.txt").read_text("utf-8"))
            for kind, pronouns in (("women", "[Ss]he|[Hh]er"), ("men", "[Hh]e|[Hh]i[ms]"))
        }

    def batches(self, stories: int, tokens: int) -> list[list[Lesson]]:
        """Lessons on so many stories, in batches of like length and about so many tokens."""
        rng = self._rng
        self._stories = [
            s for s in corpus(held_out=False) if Random(s.source).random() < self._share
        ]
        ranked = sorted(
            self._stories,
            key=lambda s: (
                self.seen[_key(s)] / (1 + 0.5 * (len(_topics(s)) > 1)) + rng.random() * 1.5
            ),
        )
        chosen = ranked[: round(stories * (1 - self._composed))]
        self.seen.update(map(_key, chosen))
        while len(chosen) < stories:
            chosen += marks.parse(compose(self.seed, self.seen["composed"]), "composed", [])
            self.seen["composed"] += 1
        lessons = sorted(map(self._lesson, chosen), key=lambda each: len(each[0].window.ids))
        batches: list[list[Lesson]] = [[]]
        for lesson in lessons:
            if batches[-1] and len(lesson[0].window.ids) * (len(batches[-1]) + 0.5) > tokens:
                batches.append([])
            batches[-1].append(lesson)
        return rng.sample(batches, len(batches))

    def _lesson(self, story: MarkedStory) -> Lesson:
        rng = self._rng
        story = renamed(story, self._names, rng) if rng.random() < 0.5 else story
        other = next(filter(_is_spliceable, rng.choices(self._stories, k=20)), None)
        if other and _is_spliceable(story) and rng.random() < _SPLICED:
            story = spliced(story, other, rng)
        count = len(own := lines(story))
        if sum(bool(line.speaker) for line in own) > count / 2 and rng.random() < _OVERHEARD:
            story = overheard(story, "Unnamed")
        is_cut = count > 9 and rng.random() < 0.15
        example = Example(story, rng.randrange(count // 2) if is_cut else 0)
        if len(topics := _topics(story)) > 1:
            questions = [rng.choice(on_topic) for on_topic in rng.sample(topics, 2)]
        else:  # Yes or no and choices are slower to learn than values.
            weights = [1 + 1.5 * bool(each.yes_if or each.choices) for each in story.questions]
            questions = rng.choices(story.questions, weights) if weights else []
        asked = [self._asked(example, question) for question in questions]
        drafts = rng.sample(story.drafts, min(2, len(story.drafts)))
        return example, asked + [example.ask_draft(*draft) for draft in drafts]

    def _asked(self, example: Example, question: marks.MarkedQuestion) -> Asked:
        rng, story = self._rng, example.story
        roll = rng.random()
        if roll < 0.05:
            return example.ask_topic(question)
        if roll < 0.1:  # A question about something that this story never mentions.
            other = rng.choice([s for s in rng.sample(self._stories, 9) if s.questions])
            strange = rng.choice(other.questions)
            text = marks.MENTION.sub("", strange.text) if roll > 0.065 else rng.choice(_NO_ANSWER)
            for name in other.people:
                text = re.sub(rf"\b{re.escape(name)}\b", "{}", text)
            text = re.sub("{}", lambda _: rng.choice(story.people), text)
            strange = replace(strange, text=text, chain=[], topic=Topic(), choices={})
            return Asked(example.ask(strange, rng).query, [])
        if roll < 0.16 and not re.match("(?i)which of|what (will|would) .* do", question.text):
            question = replace(question, choices={})
        return example.ask(question, rng)


def _key(story: MarkedStory) -> str:
    return f"{story.source} {story.name}"


def _topics(story: MarkedStory) -> list[list[marks.MarkedQuestion]]:
    """The questions on each topic."""
    topics = dict.fromkeys(question.topic for question in story.questions)
    return [[each for each in story.questions if each.topic == topic] for topic in topics]


def _is_spliceable(story: MarkedStory) -> bool:
    """Whether it is short narration with one topic, whose people have names."""
    is_named = all(person.istitle() and person != "I" for person in story.people)
    is_turns = any(part.new_line and ": " in part.text for part in story.parts)
    is_short = len(story.parts) < 9 and not any(part.events for part in story.parts)
    return is_named and is_short and not is_turns and len(_topics(story)) == 1
