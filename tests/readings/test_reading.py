"""When a reader runs, what is made of its reading, and how a user corrects that."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from strategies import PEOPLE, stories

import sallyanne
from sallyanne import SallyanneError, Story
from sallyanne.english.writer import write_story
from sallyanne.errors import OFFLINE
from sallyanne.readings.perceiving import passages_of
from sallyanne.stories import reading_json
from sallyanne.stories.story import reading_of

PLAIN = ["Ann and Bob are in the hall.", "Ann put the key in the tin.", "Ann left."]
PROSE = [*PLAIN, "Bob slips the key into the bag.", "Bob: Hello. (thinking) Ha."]
LOOK = "Where will Ann look for the key?"
QUESTIONS = [
    LOOK,
    "Where is the key?",
    "Where does Bob think Cy thinks the key is?",
    "Who knows where the key is?",
]
MIXED = [
    *PROSE,
    "Ann came back.",
    "Cy peeked.",
    "Outside, the rain fell.",
    "Cy secretly watched this.",
    "Ann: Well, bye.",
    "Bob (whispering to Cy): Hush.",
    "(Cy enters)",
    {"role": "system", "name": "Ann", "content": "You are shy."},
    {"set": {"leaves": "Cy"}},
    sallyanne.events.Move("Cy", "key", "box"),
]


def replies(story):
    answers = [story.ask(question) for question in QUESTIONS]
    return answers, story.witnesses(), story.sentences, list(map(story.perspective, story.people))


@pytest.fixture
def corrected(tmp_path):
    def corrected(story, change=lambda lines: None):
        data = json.loads(json.dumps(reading_json.dump(story)))
        change(data["lines"])
        (tmp_path / "r.json").write_text(json.dumps(data))
        return sallyanne.load(tmp_path / "r.json")

    return corrected


def test_plain_sentences_typed_events_and_stated_lines_need_no_reader(fake):
    story = Story([*PLAIN, sallyanne.events.Move("Bob", "key", "bag")], cast=["Cy"])
    story.add("Bob: The code is 4471.", witnesses=["Ann"], read=False)
    story.add("Bob moved the key to the box.", witnesses=["Ann"])
    assert story.ask(LOOK).answer == "box" and story.witnesses()[3] == ("Cy", "Bob")
    assert reading_of(story).exact and fake.calls == []


@settings(max_examples=100)
@given(stories, st.integers(0, 20))
def test_an_idle_sentence_changes_no_answer(fake, events, at):
    lines = write_story(events, PEOPLE)
    if not Story(lines, reader="patterns").unread:
        idle = Story([*lines[:at], "Outside, the rain kept falling.", *lines[at:]])
        assert [str(idle.ask(q)) for q in QUESTIONS] == [
            str(Story(lines).ask(q)) for q in QUESTIONS
        ]
        assert reading_of(idle).exact and idle.unread == ()


@pytest.mark.parametrize(
    ("line", "is_exact"),
    [("Far off, a dog barked.", True), ("The tin rattled.", False), ("Someone took it.", False)],
)
def test_a_sentence_about_nothing_in_the_story_is_idle_whatever_the_reader_says(
    fake, line, is_exact
):
    assert reading_of(Story(["Ann put the key in the tin.", line, "Ann left."])).exact == is_exact


def test_one_line_of_prose_sends_every_line_to_the_reader_in_one_call(fake):
    story = Story(PROSE)
    assert story.ask(LOOK).answer == "tin" and len(fake.calls) == 1
    numbered = passages_of(reading_of(story))
    assert [number for number, _ in numbered] == [1, 2, 3, 4, 5, 5]
    assert numbered[-1][1].audience == ("Bob",) and not numbered[-1][1].parts[0].doubts
    story.undo(5), story.undo(4)
    assert reading_of(story).exact


def test_a_change_reads_only_the_lines_that_it_can_reach(fake):
    story = Story([f"Bob: Line {n}." for n in range(1, 201)], cast=["Ann", "Bob", "Cy"])

    def read_by(change):
        story.people, fake.calls.clear()
        (change() or story).witnesses()
        return len({text for call in fake.calls for text in call})

    assert read_by(lambda: story.add("Ann: Hello.") and None) == 4
    assert read_by(story.undo) == 4 == read_by(lambda: story.fork(100))
    assert read_by(story.fork) == 0
    assert read_by(lambda: story.edit(100, "Cy: Hello.")) < 20
    assert read_by(lambda: story.edit(100, "Cy: Well, bye.")) > 100
    assert story.witnesses()[-1] == ("Ann", "Bob")
    assert read_by(story.reread) == 200


def test_a_later_line_can_change_who_witnessed_an_earlier_one_until_it_is_undone(fake):
    story = Story(PROSE[:4])
    assert story.ask(LOOK).answer == "tin"
    story.add("Ann peeked.")
    assert story.ask(LOOK).answer == "bag"
    story.undo()
    assert story.ask(LOOK).answer == "tin"


@pytest.mark.parametrize("reader", ["auto", "patterns"])
@settings(max_examples=100)
@given(st.lists(st.sampled_from([*MIXED, None]), min_size=1, max_size=10), st.booleans())
def test_a_story_is_the_same_however_it_came_about(
    fake, corrected, tmp_path, reader, items, has_cast
):
    """None is an undo."""
    settings = {"reader": reader, "cast": ["Ann", "Bob", "Cy"] * has_cast}
    story, kept = Story([PLAIN[0]], **settings), [PLAIN[0]]
    for item in items:
        if item is not None:
            story.add(item), kept.append(item)
        elif kept[1:]:
            story.undo(), kept.pop()
        story.ask(LOOK)
    expected = replies(story)
    if reader == "patterns":  # A model's reading depends on how much it is shown at once.
        assert replies(Story(kept, **settings)) == expected
    story.save(tmp_path / "s.jsonl")
    fake.calls.clear()
    assert replies(sallyanne.load(tmp_path / "s.jsonl")) == expected == replies(corrected(story))
    assert fake.calls == []


def test_without_an_encoder_turns_reach_the_scene_and_one_warning_says_so(offline):
    offline()
    lines = ["Ann: Hello.", "Bob: The key is in the tin.", "Ann: *leaves*", "Bob: It is heron."]
    story = Story(lines)
    assert story.perspective("Ann") == lines[:3] and story.perspective("Bob") == lines
    assert story.warnings == (f"{OFFLINE} There is no encoder.",) and story.unread == (1, 4)
    assert len(Story(lines, reader="patterns").warnings) == 1


def test_a_correction_of_witnesses_is_exact_and_keeps_thoughts_private(fake, corrected):
    def change(lines):
        lines[3]["witnesses"] = lines[4]["witnesses"] = ["Ann", "Bob"]

    story = corrected(Story(PROSE), change)
    assert story.ask(LOOK).answer == "bag" and story.perspective("Ann")[-1] == "Bob: Hello."
    assert not passages_of(reading_of(story))[3][1].parts[0].doubts
    story.reread()
    assert corrected(story).ask(LOOK).answer == "bag"


@pytest.mark.parametrize(
    "last", ["Bob slips the key into the bag.", "Bob moved the key to the bag."]
)
def test_a_correction_of_events_holds_for_the_lines_after_it(fake, corrected, last):
    story = Story([*PLAIN, last])
    assert corrected(story, lambda lines: lines[2]["events"].clear()).ask(LOOK).answer == "bag"
    story = corrected(story, lambda lines: lines[3]["events"][0].update(container="box"))
    assert (story.ask("Where is the key?").answer, story.ask(LOOK).answer) == ("box", "tin")
    assert reading_of(story).is_given(4)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda line: line.update(witnesses="Ann, Bob"), "one string with a comma"),
        (lambda line: line.update(parts=7), "are lists"),
        (lambda line: line["parts"][0].update(text="Other words."), "Put them back"),
        (lambda line: line["events"][0].update(part=5), 'no "part" 5'),
    ],
)
def test_a_bad_correction_names_its_line(fake, corrected, change, message):
    with pytest.raises(SallyanneError, match=f"line 4 of the story.*{message}"):
        corrected(Story(PROSE), lambda lines: change(lines[3]))
