"""Recompute every label of a data file, and report what is wrong with it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field

from sallyanne.answers import Answer
from sallyanne.datasets import shortcuts
from sallyanne.datasets.answering import Tracker, story_of
from sallyanne.datasets.items import Dataset, Item
from sallyanne.datasets.scoring import is_correct, kind_of
from sallyanne.english.words import key
from sallyanne.minds.rules import PRESETS
from sallyanne.stories.story import reading_of


@dataclass(frozen=True, slots=True)
class Fault:
    """An item whose label the tracker does not confirm."""

    index: int
    item: Item
    answer: Answer
    pattern: str

    def to_dict(self) -> dict[str, object]:
        evidence = self.answer.to_dict()
        return {
            "index": self.index,
            "id": self.item.id,
            "label": self.item.answer,
            "expected": evidence.pop("answer"),
            "pattern": self.pattern,
            "story": "\n".join(self.item.sentences),
            "question": self.item.question,
            **evidence,
        }


@dataclass(frozen=True, slots=True)
class Contradiction:
    """One story and question that stand more than once, with different labels."""

    indices: tuple[int, ...]
    labels: tuple[str | None, ...]
    expected: str | None


@dataclass(frozen=True, slots=True)
class BadChoices:
    index: int
    choices: tuple[str, ...]


@dataclass(slots=True)
class Audit:
    items: int
    rules: str
    wrong: list[Fault] = field(default_factory=list)
    undecidable: list[Fault] = field(default_factory=list)
    """The story gives no answer, or tells of something impossible."""
    unreadable: list[Fault] = field(default_factory=list)
    contradictions: list[Contradiction] = field(default_factory=list)
    duplicate_choices: list[BadChoices] = field(default_factory=list)
    label_not_a_choice: list[BadChoices] = field(default_factory=list)
    fits: dict[str, float] = field(default_factory=dict)
    """The share of the labels that each preset gives."""
    shortcuts: dict[str, float] = field(default_factory=dict)

    @property
    def best_rules(self) -> str:
        return max(self.fits, key=lambda name: (self.fits[name], name == self.rules))

    @property
    def patterns(self) -> dict[str, int]:
        return dict(Counter(fault.pattern for fault in self.wrong).most_common())

    @property
    def is_clean(self) -> bool:
        choices = self.duplicate_choices or self.label_not_a_choice
        return not (
            self.wrong or self.undecidable or self.unreadable or self.contradictions or choices
        )

    def to_dict(self) -> dict[str, object]:
        return {
            "items": self.items,
            "rules": self.rules,
            "wrong": [fault.to_dict() for fault in self.wrong],
            "patterns": self.patterns,
            "contradictions": list(map(asdict, self.contradictions)),
            "duplicate_choices": list(map(asdict, self.duplicate_choices)),
            "label_not_a_choice": list(map(asdict, self.label_not_a_choice)),
            "undecidable": [fault.to_dict() for fault in self.undecidable],
            "unreadable": [fault.to_dict() for fault in self.unreadable],
            "best_rules": self.best_rules,
            "fits": self.fits,
            "shortcuts": self.shortcuts,
        }


def audit(dataset: Dataset, rules: str | None = None) -> Audit:
    items, tracker = dataset.items, Tracker(rules, dataset.rules)
    report = Audit(len(items), ", ".join(dict.fromkeys(map(tracker.rules_for, items))))
    fits: Counter[str] = Counter()
    expected = []
    for index, item in enumerate(items):
        under = {name: _ask(item, name) for name in PRESETS}
        fitting = [name for name, answer in under.items() if is_correct(item, answer)]
        fits.update(fitting)
        answer = under.get(own := tracker.rules_for(item)) or _ask(item, own)
        expected.append(answer.answer)
        if not is_correct(item, answer):
            _file(report, index, item, answer, fitting)
        _check_choices(report, index, item)
    report.fits = {name: fits[name] / len(items) for name in PRESETS}
    report.contradictions = _contradictions(items, expected, tracker)
    report.shortcuts = shortcuts.scores(items, tracker)
    return report


def _ask(item: Item, rules: str) -> Answer:
    story = Tracker().story(item, rules)
    answer = story.ask(item.question, choices=item.choices)
    # The right answer may be missing from the choices.
    return story.ask(item.question) if answer.error and item.choices else answer


def _file(report: Audit, index: int, item: Item, answer: Answer, fitting: list[str]) -> None:
    """A label is only called wrong when all of its story was read, and made sense."""
    if answer.error or answer.unread:
        reason = answer.error or f"line {answer.unread[0]} could not be read"
        report.unreadable.append(Fault(index, item, answer, reason))
    elif not reading_of(story_of(item.sentences, answer.rules)).exact:
        reason = (
            f"labelled {item.answer!r}; the learned reader, which can err, finds {answer.answer!r}"
        )
        report.undecidable.append(Fault(index, item, answer, reason))
    elif _is_reworded(item.answer, answer.answer):
        reason = f"the label {item.answer!r} may be other words for {answer.answer!r}"
        report.undecidable.append(Fault(index, item, answer, reason))
    elif answer.warnings or answer.status == "unknown":
        reason = answer.warnings[0] if answer.warnings else "the story gives no answer"
        report.undecidable.append(Fault(index, item, answer, reason))
    else:
        report.wrong.append(Fault(index, item, answer, _pattern(item, answer, fitting)))


def _is_reworded(label: str | None, answer: str | None) -> bool:
    """As "box" is for "red box", or "Bo's bag" for "bag"."""
    short, long = sorted((key(label or ""), key(answer or "")), key=len)
    return bool(short) and long.endswith(f" {short}") and " and " not in long


def _pattern(item: Item, answer: Answer, fitting: list[str]) -> str:
    guesses = shortcuts.guesses(item, answer.rules)
    same = [name for name in shortcuts.NAMES if shortcuts.matches(guesses[name], item)]
    label = {
        "reality": "the label is the real answer",
        "first place": "the label is the first place",
        "last place": "the label is the last place named",
    }.get(same[0] if same else "", "the label is another answer")
    if fitting:
        label = f"the label follows the {fitting[0]} rules"
    return f"{kind_of(item)[1].replace('_', ' ')}: {label}"


def _check_choices(report: Audit, index: int, item: Item) -> None:
    counts = Counter(map(key, item.choices))
    if repeated := tuple(choice for choice in item.choices if counts[key(choice)] > 1):
        report.duplicate_choices.append(BadChoices(index, repeated))
    if counts and item.answer is not None and key(item.answer) not in counts:
        report.label_not_a_choice.append(BadChoices(index, item.choices))


def _contradictions(
    items: Sequence[Item], expected: Sequence[str | None], tracker: Tracker
) -> list[Contradiction]:
    copies: defaultdict[object, list[int]] = defaultdict(list)
    for index, item in enumerate(items):
        story = tuple(map(key, item.sentences))
        copies[story, key(item.question), tracker.rules_for(item)].append(index)
    return [
        Contradiction(tuple(group), tuple(items[i].answer for i in group), expected[group[0]])
        for group in copies.values()
        if len({(label := items[i].answer) and key(label) for i in group}) > 1
    ]
