"""Adding, undoing, editing, forking and saving."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from strategies import PEOPLE, rules, stories

import sallyanne
from sallyanne import SallyanneError, Story
from sallyanne import events as e
from sallyanne.answers.perspective import perspective
from sallyanne.english.writer import write_story
from sallyanne.stories.story import reading_of

STORED = Path(__file__).parents[1] / "stored"
LINES = [
    "Ann and Bob are in the hall.",
    "Ann put the key in the tin.",
    "Ann left.",
    "Bob moved the key to the bag.",
]
LOOK = "Where will Ann look for the key?"
QUESTIONS = [
    LOOK,
    "Where is the key?",
    "Where does Bob think Cy thinks the key is?",
    "What is in the box?",
]


def replies(story):
    return [story.ask(question) for question in QUESTIONS], story.witnesses(), story.sentences


def one_by_one(items, **settings):
    story = Story(**settings)
    for item in items:
        story.add(item)
        story.ask(LOOK)
    return story


@settings(max_examples=100)
@given(stories, rules)
def test_events_one_by_one_end_as_all_at_once(events, rules):
    assert replies(one_by_one(events, rules=rules, reader="patterns")) == replies(
        Story(events, rules=rules, reader="patterns")
    )


@settings(max_examples=100)
@given(stories)
def test_sentences_one_by_one_end_as_the_whole_text(events):
    lines = write_story(events, PEOPLE)
    assert replies(one_by_one(lines, reader="patterns")) == replies(
        sallyanne.read("\n".join(lines), reader="patterns")
    )


@settings(max_examples=100)
@given(stories)
def test_a_perspective_of_events_has_something_of_just_the_lines_that_were_witnessed(events):
    story = Story([e.Aside(tuple(PEOPLE))] + [each for each in events if type(each) is not e.Aside])
    for person in PEOPLE:
        shown = {line for line, _ in perspective(reading_of(story), [person])}
        assert shown == {n for n, seen in enumerate(story.witnesses(), 1) if person in seen}


def test_undo_takes_back_a_whole_addition_or_one_line():
    story = Story(LINES[:2])
    assert story.add(" ".join(LINES[2:])) == 4
    fork = story.fork()
    story.undo()
    assert story.sentences == tuple(LINES[:2])
    assert fork.ask(LOOK).answer == "tin"
    fork.undo(3)
    assert fork.ask(LOOK).answer == "bag"


def test_an_edit_keeps_its_given_witnesses_and_a_fork_goes_its_own_way(fake):
    story = Story(cast=["Ann", "Bob", "Cy"])
    story.add("Ann: The code is 1.", witnesses=["Bob"])
    story.add("Ann: Good night.")
    fork = story.fork(1)
    fork.edit(1, "Ann: The code is 2.")
    assert (fork.perspective("Bob"), fork.perspective("Cy")) == (["Ann: The code is 2."], [])
    assert story.perspective("Bob") == ["Ann: The code is 1.", "Ann: Good night."]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda story: story.add(7), "cannot be part of a story"),
        (lambda story: story.add(" "), "empty"),
        (lambda story: story.add({"role": "user"}), 'needs "content"'),
        (lambda story: story.add("Ann left.", witnesses=[1]), "list of names"),
        (lambda story: story.add(e.Leave("Ann", secret=[7])), '"secret" of Leave'),
        (lambda story: story.add("Ann left.", witnesses="Ann, Bob"), "one string with a comma"),
        (lambda story: story.set(senses={"Ann": "asleep"}), "no sense 'asleep'"),
        (lambda story: story.add({"set": {"seen": []}}), '"set" takes'),
        (lambda story: story.edit(9, "Ann left."), "no line 9"),
        (lambda story: story.undo(0), "no line 0"),
        (lambda story: story.perspective("Zed"), "no person called 'Zed'"),
    ],
)
def test_a_bad_call_changes_nothing(call, message):
    story = Story(LINES)
    with pytest.raises(SallyanneError, match=message):
        call(story)
    assert story.sentences == tuple(LINES)


@settings(max_examples=40)
@given(stories, rules)
def test_events_survive_saving(tmp_path, events, rules):
    story = Story(events, rules=rules)
    story.save(tmp_path / "s.jsonl")
    again = sallyanne.load(tmp_path / "s.jsonl")
    assert (again.events, again.rules) == (story.events, story.rules)


def test_an_edit_keeps_a_line_from_the_reader(fake):
    story = Story(cast=["Ann", "Bob"])
    story.add("Ann: Hello.", read=False)
    story.edit(1, "Ann: Well, bye.")
    assert story.perspective("Bob") == ["Ann: Well, bye."] and fake.calls == []


def test_the_size_limit_holds_for_a_list_of_messages(monkeypatch):
    monkeypatch.setattr("sallyanne.limits.STORY", 100)
    with pytest.raises(SallyanneError, match="over 100 characters"):
        Story([{"name": "Ann", "content": "Hello."}] * 20)


@pytest.mark.parametrize("version", [1, 2])
def test_a_story_saved_in_any_format_opens_whole(tmp_path, offline, version):
    offline()
    story = sallyanne.load(STORED / f"story-{version}.jsonl")
    assert story.ask(LOOK).answer == "tin" and story.cast == ("Ann", "Bob", "Cy")
    assert {"role": "user", "name": "Bob", "content": "Hush."} in story.perspective("Cy")
    story.save(tmp_path / "again.jsonl")
    rows = (STORED / f"story-{version}.jsonl").read_text().splitlines()[1:]
    assert (tmp_path / "again.jsonl").read_text().splitlines()[1:] == rows
    assert story.warnings == ()


@pytest.mark.parametrize("version", [1, 2])
def test_a_reading_of_any_format_opens(offline, version):
    offline()
    story = sallyanne.load(STORED / f"reading-{version}.json")
    assert story.ask("Where will Sally look for the marble?").answer == "basket"


def test_saving_over_a_file_keeps_its_mode_and_goes_through_a_link(tmp_path):
    (path := tmp_path / "s.jsonl").touch(0o600)
    (link := tmp_path / "link").symlink_to(path)
    Story(LINES).save(link)
    assert link.is_symlink() and path.stat().st_mode & 0o777 == 0o600
    assert len(sallyanne.load(path)) == 4


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda rows: [rows[0] | {"sallyanne_story": 3}, *rows[1:]], "has format 3.*Upgrade"),
        (lambda rows: rows[:-1], "was saved with 4 lines and has 3"),
        (lambda rows: [*rows, {"events": [{"kind": "leave"}]}], 'line 6: "person" of "leave"'),
    ],
)
def test_a_newer_or_damaged_file_is_refused(tmp_path, write, change, message):
    Story(LINES).save(path := tmp_path / "s.jsonl")
    rows = [json.loads(line) for line in path.read_text().splitlines()]
    with pytest.raises(SallyanneError, match=message):
        sallyanne.load(write("t.jsonl", change(rows)))


def test_a_failed_save_leaves_the_old_file(tmp_path, fake):
    story = Story(LINES)
    story.save(path := tmp_path / "s.jsonl")
    story.add({"role": "user", "content": "Hi.", "handle": {1, 2}})
    with pytest.raises(SallyanneError, match="cannot be kept as JSON"):
        story.save(path)
    assert len(sallyanne.load(path)) == 4 and list(tmp_path.iterdir()) == [path]
