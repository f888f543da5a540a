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

HERE = Path(__file__).parent
HELD_OUT = re.compile(r"facts-.*|fresh-.*|things-6|long-6|talk-6")
"""The files on which settings are chosen and doubt is calibrated."""
_NO_ANSWER = (
    "Why did {} do it?",
    "How does {} feel?",
    "How old is {}?",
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
        ranked = sorted(self._stories, key=lambda s: self.seen[_key(s)] + 1.5 * rng.random())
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
        story = self._renamed(story) if rng.random() < 0.5 else story
        count = len(lines(story))
        is_cut = count > 9 and rng.random() < 0.15
        example = Example(story, rng.randrange(count // 2) if is_cut else 0)
        wanted = 1 + (rng.random() < (0.6 if len(example.window.ids) < 150 else 0.25))
        questions = rng.sample(story.questions, min(wanted, len(story.questions)))
        asked = [self._asked(example, question) for question in questions]
        drafts = rng.sample(story.drafts, min(2, len(story.drafts)))
        return example, asked + [example.ask_draft(*draft) for draft in drafts]

    def _asked(self, example: Example, question: marks.MarkedQuestion) -> Asked:
        rng, story = self._rng, example.story
        roll = rng.random()
        if roll < 0.05:
            return example.ask_topic(question)
        if roll < 0.09:  # A question about something that this story never mentions.
            other = rng.choice([s for s in rng.sample(self._stories, 9) if s.questions])
            strange = rng.choice(other.questions)
            text = marks.MENTION.sub("", strange.text) if roll > 0.058 else rng.choice(_NO_ANSWER)
            for name in other.people:
                text = re.sub(rf"\b{re.escape(name)}\b", "{}", text)
            text = re.sub("{}", lambda _: rng.choice(story.people), text)
            strange = replace(strange, text=text, chain=[], topic=Topic(), choices={})
            return Asked(example.ask(strange, rng).query, [])
        if roll < 0.16 and not re.match("(?i)which of|what (will|would) .* do", question.text):
            question = replace(question, choices={})
        return example.ask(question, rng)

    def _renamed(self, story: MarkedStory) -> MarkedStory:
        """Each first name whose pronouns the marks show gives way to another of its kind."""
        text, names = " ".join(part.text for part in story.parts), {}
        for number, name in enumerate(story.people, 1):
            for pronouns, others in self._names.items():
                fits = name in others or re.search(rf"\b(?:{pronouns})\^{number}\b", text)
                new = self._rng.choice(others)
                is_free = new not in text and new not in names.values()
                if fits and is_free and re.fullmatch("[A-Z][a-z]+", name):
                    names[name] = new
        if not names:
            return story
        pattern = re.compile(rf"\b(?:{'|'.join(names)})\b")
        renamed: MarkedStory = _swapped(story, lambda s: pattern.sub(lambda m: names[m[0]], s))
        return renamed


def _key(story: MarkedStory) -> str:
    return f"{story.source} {story.name}"


def _swapped(value, swap):
    """A copy in which every string has gone through `swap`."""
    if isinstance(value, str):
        return swap(value)
    if isinstance(value, dict):
        return {swap(key): _swapped(each, swap) for key, each in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return type(value)(_swapped(each, swap) for each in value)
    return replace(value, **_swapped(vars(value), swap)) if hasattr(value, "__dict__") else value
