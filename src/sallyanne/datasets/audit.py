"""Recompute every label of a data file, and report what is wrong with it."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field

from sallyanne.answers.reply import Answer
from sallyanne.datasets import labels, shortcuts
from sallyanne.datasets.answering import Tracker
from sallyanne.datasets.items import Dataset, Item
from sallyanne.datasets.scoring import is_correct, kind_of
from sallyanne.datasets.truths import holders
from sallyanne.english.questions import outline
from sallyanne.english.words import key
from sallyanne.minds.rules import PRESETS
from sallyanne.stories.story import reading_of

_NO_NAMES = ("unknown", "none", "nowhere", "unsure", "nobody", "nothing")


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
    missing: list[int] = field(default_factory=list)
    """The rows with no label, which `items` does not count."""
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
        doubts = self.undecidable or self.unreadable or self.missing
        return not (self.wrong or self.contradictions or choices or doubts)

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
            "missing": self.missing,
            "best_rules": self.best_rules,
            "fits": self.fits,
            "shortcuts": self.shortcuts,
        }


def audit(dataset: Dataset, rules: str | None = None, *, fit: bool = False) -> Audit:
    """With `fit`, rows with no rules from the caller or the file go by the preset that fits best.

    A label then stands if any preset that fits as well gives it.
    """
    items = {index: item for index, item in enumerate(dataset.items) if item.labelled}
    fitting = {
        index: [name for name in PRESETS if is_correct(item, _ask(item, name))]
        for index, item in items.items()
    }
    fits = Counter(name for names in fitting.values() for name in names)
    best = [name for name in PRESETS if fits[name] == max(fits.values(), default=0)]
    best = best if fit and not (rules or dataset.rules) else []
    tracker = Tracker(rules, dataset.rules or next(iter(best), None))
    report = Audit(len(items), ", ".join(dict.fromkeys(map(tracker.rules_for, items.values()))))
    report.missing = [index for index in range(len(dataset.items)) if index not in items]
    report.fits = {name: fits[name] / len(items) for name in PRESETS}
    for index, item in items.items():
        _check_choices(report, index, item)
        own = tracker.rules_for(item)
        if own in fitting[index] or (not item.rules and set(best) & set(fitting[index])):
            continue
        if not is_correct(item, answer := _ask(item, own)):
            _file(report, index, item, answer, fitting[index])
    report.contradictions = _contradictions(items, tracker)
    report.shortcuts = shortcuts.scores(list(items.values()), tracker)
    return report


def _ask(item: Item, rules: str) -> Answer:
    story = Tracker().story(item, rules)
    answer = story.ask(item.question, choices=item.choices)
    # The right answer may be missing from the choices.
    return story.ask(item.question) if answer.error and item.choices else answer


def _file(report: Audit, index: int, item: Item, answer: Answer, fitting: list[str]) -> None:
    """A label is only called wrong when all of its story was read exactly, and made sense."""
    if answer.error or answer.unread:
        reason = answer.error or f"line {answer.unread[0]} could not be read"
        report.unreadable.append(Fault(index, item, answer, reason))
        return
    story = Tracker().story(item, answer.rules)
    if not reading_of(story).exact or answer.confidence < 1 or outline(item.question) is None:
        reason = (
            f"labelled {item.answer!r}; the learned reader, which can err, finds {answer.answer!r}"
        )
    elif answer.warnings or answer.answer is None:
        reason = answer.warnings[0] if answer.warnings else "the story gives no answer"
    elif not _is_rival(item, answer.rules, is_named=max(report.fits.values()) > 0.5):
        reason = f"the label {item.answer!r} may be another way to say {answer.answer!r}"
    else:
        report.wrong.append(Fault(index, item, answer, _pattern(item, answer, fitting)))
        return
    report.undecidable.append(Fault(index, item, answer, reason))


def _is_rival(item: Item, rules: str, *, is_named: bool) -> bool:
    """Whether the label is plainly another answer of the right one's form.

    A word that the story lacks counts only if the file `is_named`: most labels use its words.
    """
    story = Tracker(reader="patterns").story(item, rules)  # The learned reader would guess.
    label, right = item.answer, story.ask(item.question).answer
    if label is None or right is None:
        return right is not None
    if labels.is_yes_or_no(label) or labels.is_yes_or_no(right):
        return labels.is_yes_or_no(label) and labels.is_yes_or_no(right)
    names, said = reading_of(story).names, labels.plain(label)
    if (kind := names.kind(right)) and names.kind(said) == kind:
        return said not in map(key, holders(story, item.question))
    if story.ask(item.question, choices=[label]).answer is not None:
        return False  # It is a longer or shorter name, or a room that holds the right one.
    if key(label) in map(key, item.choices):
        others = names.all(kind) if kind else []
        is_offered = key(right) in map(labels.plain, item.choices)
        return is_offered or any(f" {key(name)} " in f" {key(label)} " for name in others)
    if names.kind(said):
        return False
    if kind is None:
        told = f" {key(' '.join(item.sentences))} "
        return len(f"{said} {right}".split()) <= 4 and f" {said} " in told
    return is_named and said.isalpha() and len(said) > 1 and said not in _NO_NAMES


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
    if counts and item.answer is not None and not _is_among(item.answer, item.choices):
        report.label_not_a_choice.append(BadChoices(index, item.choices))


def _is_among(label: str, choices: tuple[str, ...]) -> bool:
    return labels.plain(label) in map(labels.plain, choices)


def _contradictions(items: Mapping[int, Item], tracker: Tracker) -> list[Contradiction]:
    copies: defaultdict[object, dict[int, Item]] = defaultdict(dict)
    for index, item in items.items():
        story = tuple(map(key, item.sentences))
        copies[story, key(item.question), tracker.rules_for(item)][index] = item
    found = []
    for group in copies.values():
        given = tuple(item.answer for item in group.values())
        if len({label and labels.plain(label) for label in given}) > 1:
            first = items[min(group)]
            expected = _ask(first, tracker.rules_for(first)).answer
            found.append(Contradiction(tuple(group), given, expected))
    return found
