"""Composed stories are well formed, and their marks give the answers written down."""

import re
from collections import Counter

import pytest

from training.composing import compose
from training.composing.phrasings import beats
from training.composing.wording import ROLES

PRONOUN = r"(?i)\b(he|she|him|her|his|they|them|their|himself|herself)\b(?!\^\d)"


@pytest.fixture(scope="module")
def stories():
    return [compose(0, index) for index in range(300)]


def parts(story):
    """Each part's text and witnesses, by its number."""
    found = re.findall(r"(?m)^(\d+) (?:/ )?(.*) \| (.*)$", story)
    return {number: (text, witnesses.split(", ")) for number, text, witnesses in found}


def questions(story):
    """Each question's chain, answer and extra field, with the marks of its topic."""
    for line in story.splitlines():
        if line.startswith("@"):
            marks = re.findall(r"(\d+) ([^;]+?)(?: by ([^;]+))?(?:;|$)", line.partition(": ")[2])
        elif line.startswith("?"):
            _, chain, answer, extra, *_ = *line.split(" | "), ""
            yield chain, answer, extra, marks


def derive(story, chain, marks):
    people = [] if chain in ("-", "first") else chain.split(", ")
    values = [
        value
        for part, value, by in marks
        if all(
            person in (seen := parts(story)[part][1]) or f"{'!' if depth else '~'}{person}" in seen
            for depth, person in enumerate(people)
        )
        and (not by or set(people) - {by})
    ]
    return values[0 if chain == "first" else -1] if values else "unknown"


def test_a_story_depends_only_on_its_seed_and_index(stories):
    assert compose(0, 7) == stories[7]
    assert parts(compose(1, 6)) != parts(stories[7])


def test_the_marks_give_each_answer(stories):
    for story in stories:
        assert len(list(questions(story))) == 3
        for chain, answer, extra, marks in questions(story):
            value = derive(story, chain, marks)
            if extra.startswith("if "):
                value = "yes" if value in extra[3:].split("; ") else "no"
            elif extra:
                assert f"{answer} = " in extra, story
            assert value == answer, story


def test_no_place_is_a_good_guess_and_false_beliefs_are_common(stories):
    count = Counter()
    for story in stories:
        for chain, answer, extra, marks in questions(story):
            if not extra.startswith("if ") and chain not in ("-", "first"):
                count.update(all=1, first=answer == marks[0][1], last=answer == marks[-1][1])
                count.update(true=answer == derive(story, "-", marks))
    assert max(count["first"], count["last"]) < 0.55 * count["all"]
    assert 0.4 < count["true"] / count["all"] < 0.6


def test_events_name_a_word_of_their_part_and_the_storys_own_words(stories):
    for story in stories:
        text = " ".join(text for text, _ in parts(story).values()).lower()
        events = re.findall(r"(?m)^! (\d+) ([\w-]+)(?:#(\d))?: (\w+) (.*)$", story)
        assert len(events) == story.count("\n! ") - story.count(" idle\n") > 0
        for part, trigger, nth, kind, roles in events:
            words = re.findall(r"[\w-]+", parts(story)[part][0].lower())
            assert words.count(trigger.lower()) >= int(nth or 1), story
            for role, value in re.findall(r"(\w+)=([^;]+)", roles):
                assert role in ROLES[kind]
                assert all(name in text for name in value.lower().split(", ")), story


def test_every_pronoun_is_marked_and_no_notation_is_left(stories):
    for story in stories:
        assert 4 <= len(parts(story)) <= 14
        for text in [text for text, _ in parts(story).values()] + re.findall(
            r"\n\? ([^|]*)", story
        ):
            assert not re.search(r"[][{}()~\0]", text), text
            assert not re.search(PRONOUN, text), text


def test_no_phrasing_spells_out_a_pronoun():
    lines = [re.sub(r"\{.*?\}", "", line) for lines in beats().values() for line in lines]
    assert [line for line in lines if re.search(PRONOUN, line)] == []
