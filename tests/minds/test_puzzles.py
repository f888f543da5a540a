"""Puzzles of perception and trust, and the questions that people ask next, in plain sentences."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import sallyanne
from sallyanne import events as e
from sallyanne.english.frames import frame_of
from sallyanne.stories import reading_json

CASES = list(map(json.loads, Path(__file__).with_name("tracker.jsonl").read_text().splitlines()))
HALL = "Ann, Bob and Cy are in the hall. Ann put the key in the box."
ALONE = "Ann is in the hall. Ann put the key in the box."
MOVE = "Ann moved the key to the bag."
FOOLED = f"{HALL} Bob left the hall. {MOVE} Bob entered the hall."
LIED = f"{FOOLED} Ann told Bob that the key is in the tin."
CODE = """Ann, Bob and Cy are in the hall. The password is heron. Bob left.
Ann changed the password to crane."""


def reply(story, question, rules="everyday"):
    read = sallyanne.read(story, reader="patterns", rules=rules)
    assert not read.unread
    return read.ask(question)


def ask(story, question, rules="everyday"):
    answer = reply(story, question, rules)
    assert answer.error is None and answer.confidence == 1
    return answer.answer


def key(story, chain):
    first, *later = chain.split()
    thinks = "".join(f"{name} thinks " for name in later)
    return ask(story, f"Where does {first} think {thinks}the key is?")


@pytest.mark.parametrize("case", CASES, ids=[case["id"] for case in CASES])
def test_cases(case):
    assert ask(case["story"], case["question"]) == case["answer"]


@pytest.mark.parametrize(
    "arrival",
    [
        "Bob entered the hall. Ann did not notice.",
        "Bob came in. Ann didn't see him.",
        "Bob entered the hall. Ann did not notice Bob come in.",
        "Ann did not notice Bob come in.",
        "Bob entered the hall without Ann noticing.",
        "Bob entered the hall, but Ann did not notice.",
        "Bob entered the hall unnoticed.",
        "Bob entered the hall. Nobody noticed.",
        "Bob sneaked into the hall.",
        "Bob secretly entered the hall.",
    ],
)
def test_an_unnoticed_arrival_lasts_until_she_notices(arrival):
    story = f"{ALONE} {arrival} Cy entered the hall."
    assert [key(f"{story} {MOVE}", chain) for chain in ("Bob", "Ann Bob")] == ["bag", None]
    assert ask(story, "Who does Ann think is in the hall?") == "Ann and Cy"
    for notice in ("Ann noticed Bob.", "Bob picked up the cup.", "Ann left. Ann came back."):
        assert key(f"{story} {notice} {MOVE}", "Ann Bob") == "bag"


@pytest.mark.parametrize(
    "leaving",
    [
        "Bob left the hall. Ann did not notice.",
        "Bob went to the garden. Ann missed Bob leaving.",
        "Ann missed Bob leaving.",
        "Ann did not see Bob leave.",
        "Bob left. Ann did not notice that Bob had left.",
        "Bob sneaked out.",
        "Bob slipped out of the hall unnoticed.",
    ],
)
def test_an_unnoticed_exit_lasts_until_she_notices(leaving):
    story = f"{HALL} {leaving}"
    assert [key(f"{story} {MOVE}", c) for c in ("Bob", "Ann Bob", "Bob Ann")] == [
        "box",
        "bag",
        "box",
    ]
    assert ask(story, "Where does Ann think Bob is?") == "hall"
    assert key(f"{story} Ann noticed that Bob had left. {MOVE}", "Ann Bob") == "box"
    assert key(f"{story} {MOVE} Bob entered the hall.", "Ann Bob") == "bag"


def test_only_someone_who_sneaks_in_knows_that_he_was_missed():
    assert key(f"{ALONE} Bob came in. Ann did not notice. {MOVE}", "Bob Ann Bob") == "bag"
    assert key(f"{ALONE} Bob sneaked in. {MOVE}", "Bob Ann Bob") is None


@pytest.mark.parametrize(
    "peek",
    [
        "Ann saw Bob peek.",
        "Bob peeked through the window. Ann saw Bob peeking.",
        "Bob secretly watched this. Ann noticed Bob.",
        "Bob secretly watched this. Ann saw Bob watching.",
    ],
)
def test_to_see_someone_peek(peek):
    story = f"{HALL} Bob left. {MOVE} {peek}"
    chains = ("Bob", "Ann Bob", "Cy Bob", "Bob Ann Bob", "Ann Cy Bob", "Ann Bob Ann Bob")
    assert [key(story, chain) for chain in chains] == ["bag", "bag", *["box"] * 4]


def test_to_see_that_someone_is_not_looking():
    story = f"{HALL} {MOVE} Ann saw that Bob was not looking."
    assert [key(story, chain) for chain in ("Bob", "Ann Bob", "Cy Bob")] == ["box", "box", "bag"]


@pytest.mark.parametrize(
    ("meanwhile", "believed"),
    [
        ("", "box"),
        ("Ann left. Ann came back.", "box"),
        ("Bob picked up the box. Bob went to the shed.", "box"),
        ("Bob left. Bob came back.", "tin"),
        ("Bob left. Bob came back. Bob looked inside the box.", "box"),
        ("Bob fell asleep. Bob woke up.", "tin"),
        ("Ann carried the box to the shed. Ann entered the hall.", "tin"),
        ("Ann moved the key to the tin. Bob did not notice.", "tin"),
    ],
)
def test_eyes_come_before_ears_until_there_is_reason_to_think_it_moved(meanwhile, believed):
    story = f"{HALL} {meanwhile} Ann told Bob that the key is in the tin."
    assert key(story, "Bob") == believed


def test_other_rules_keep_their_own_trust():
    story, question = f"{HALL} Ann said the key is in the tin.", "Where does Bob think the key is?"
    for rules in ("exploretom", "everyday-1", sallyanne.Rules("mine", False, "wary", False)):
        assert ask(story, question, rules) == "tin"


def test_a_denial_removes_only_the_belief_that_it_denies():
    assert key(f"{FOOLED} Ann told Bob that the key isn't in the box.", "Bob") is None
    assert key(f"{FOOLED} Ann told Bob that the key is not in the tin.", "Bob") == "box"
    assert key(f"{HALL} Ann told Bob that the key is not in the box.", "Bob") == "box"
    gone = f"{HALL} Bob left. Ann carried the key to the shed."
    assert key(f"{gone} Ann told Bob that the key is no longer in the hall.", "Bob") is None


def test_what_shows_is_learned_on_entering_and_a_lock_is_not():
    away = "Ann and Bob are in the hall. The vase is intact. Ann locked the box. Bob left."
    story = f"{away} Ann broke the vase. Ann unlocked the box. Bob came back."
    assert ask(story, "Does Bob know that the vase is broken?") == "yes"
    assert ask(story, "Does Bob think the box is locked?") == "yes"
    assert ask(story, "Does Bob think the vase is broken?", "exploretom") == "no"


@pytest.mark.parametrize("opening", ["", "Una and Vic are in the kitchen."])
def test_the_start_is_known_to_those_who_were_there(opening):
    story = f"The key is in the jug. {opening} Una left. Vic moved the key to the case."
    assert key(story, "Una") == key(story, "Vic Una") == "jug"
    typed = sallyanne.Story(sallyanne.read(story).events)
    assert typed.ask("Where does Una think the key is?").answer == "jug"
    assert [belief.believed for belief in typed.false_beliefs("Una")] == ["jug"]


def test_what_is_only_spoken_of_is_as_its_speakers_believe():
    told = "Una told Vic that the ring is in the jug."
    assert ask(told, "Does Vic know where the ring is?") == "yes"
    assert ask(told, "Where is the ring?") == "jug"
    lie = f"{told} Una told Wes that the ring is in the case."
    assert ask(lie, "Who knows where the ring is?") == "Una and Vic"
    assert ask(lie, "Who lied, and to whom?") == "Una to Wes"
    corrected = f"{told} Una told Vic that the ring is in the case."
    assert [ask(corrected, q) for q in ("Where is the ring?", "Who lied?")] == ["case", "nobody"]
    assert ask(f"{told} Wes told Xi that the ring is in the case.", "Where is the ring?") is None
    assert ask("Una lied to Vic that the code is 12.", "Does Vic know the code?") == "no"


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Who doesn't know where the key is?", "Bob"),
        ("Who is unaware that the key is in the bag?", "Bob"),
        ("Is Bob unaware that the key is in the bag?", "yes"),
        ("Is Cy aware that the key is in the bag?", "yes"),
        ("Does Ann think Bob doesn't know where the key is?", "yes"),
        ("Who does Cy think does not know where the key is?", "Bob"),
        ("Does Bob know that the key is not in the box?", "yes"),
        ("Is the key not in the bag?", "no"),
        ("Who is wrong about where the key is?", "Bob"),
        ("Who is wrong about the key?", "Bob"),
        ("Who is not mistaken about the location of the key?", "Ann and Cy"),
        ("Does Bob have a false belief?", "yes"),
        ("Is Cy right about where the key is?", "yes"),
        ("Who thinks the key is in the tin?", "Bob"),
        ("Who does not believe that the key is in the tin?", "Ann and Cy"),
        ("Who lied?", "Ann"),
        ("Who lied to Bob about the key?", "Ann"),
        ("Who lied to Cy?", "nobody"),
        ("Who did Ann lie to?", "Bob"),
        ("To whom did Ann lie about where the key is?", "Bob"),
        ("Who was lied to?", "Bob"),
        ("Who did not lie?", "Bob and Cy"),
        ("Did Ann lie to Bob?", "yes"),
        ("Does Bob think Ann lied?", "no"),
        ("Does Cy think Ann lied?", "no"),
        ("Who told Bob that the key is in the tin?", "Ann"),
        ("Did Ann tell Cy where the key is?", "no"),
        ("Why does Bob think the key is in the tin?", "Ann told Bob that the key is in the tin."),
        ("Why does Cy think Bob thinks the key is in the box?", "Ann put the key in the box."),
        ("When did Cy find out where the key is?", "line 4"),
        ("When did Bob find out where the key is?", None),
        ("When did Bob learn that the key was in the box?", "line 2"),
        ("How does Cy know where the key is?", MOVE),
        ("From whom did Cy learn where the key is?", "nobody"),
        ("Where did Bob think the key was at line 5?", "box"),
        ("What did Bob believe at line 5?", "box"),
        ("What does Bob believe about the key?", "tin"),
        ("Who knew where the key was at line 2?", "Ann, Bob and Cy"),
        ("Who has the key?", "nobody"),
        ("Who moved the key?", "Ann"),
        ("Did Bob see Ann move the key?", "no"),
        ("Bob thinks the key is in the", "tin"),
    ],
)
def test_the_questions_that_people_ask_next(question, expected):
    assert ask(LIED, question) == expected


@pytest.mark.parametrize(
    "question",
    [
        "Doesn't Bob know where the key is?",
        "Where is the key not?",
        "Who does not have the key?",
        "Why does Bob think the key is in the bag?",
        "Who thinks Bob knows where the key is?",
        "What is the key?",
        "Where does Bob not think the key is?",
        "Who never saw the key move?",
        "Who besides Ann knows where the key is?",
        "Who knows that Ann lied?",
        "Does Bob doubt that the key is in the tin?",
    ],
)
def test_a_question_is_answered_as_asked_or_not_at_all(question):
    answer = reply(LIED, question)
    assert (answer.status, answer.confidence) == ("unreadable", 0)


def test_an_honest_mistake_is_no_lie():
    story = f"{FOOLED} Di is in the yard. Bob told Di that the key is in the box."
    assert ask(story, "Who lied?") == "nobody"
    assert ask(story, "Who is wrong about where the key is?") == "Bob and Di"


def test_when_and_from_whom():
    story = f"{FOOLED} Cy told Bob that the key is in the bag. Bob looked inside the bag."
    assert ask(story, "When did Bob find out where the key is?") == "line 6"
    assert ask(story, "Who did Bob learn where the key is from?") == "Cy"
    assert ask(story, "When does Cy think Bob found out that the key is in the bag?") == "line 6"


@pytest.mark.parametrize(
    ("more", "question", "expected"),
    [
        ("", "What is the password?", "crane"),
        ("", "What does Cy think Bob thinks the password is?", "heron"),
        ("", "What was the password at the beginning?", "heron"),
        ("", "Does Bob think the password is heron?", "yes"),
        ("", "Is the password Heron?", "no"),
        ("", "Who knows the password?", "Ann and Cy"),
        ("", "Who is wrong about the password?", "Bob"),
        ("Ann told Bob that the password is owl.", "What does Bob think the password is?", "owl"),
        ("Ann told Bob that the password is owl.", "Who lied about the password?", "Ann"),
        ("Ann told Cy that the password is owl.", "What does Cy think the password is?", "crane"),
        ("Cy told Bob the password is not heron.", "What does Bob think the password is?", None),
        ("Cy told Bob the password has changed.", "What does Bob think the password is?", None),
        ("Bob read a note saying the password is owl.", "Is Bob wrong about the password?", "yes"),
        ("Cy left. Cy changed the password to owl.", "Who knows what the password is?", "Cy"),
        ("The meeting is at eight.", "When is the meeting?", "eight"),
        ("The meeting is at eight.", "Is the meeting at 8 o'clock?", "yes"),
        ("Ann moved the meeting to Friday.", "What day does Cy think the meeting is?", "Friday"),
        ("Ann changed the price to 5 pounds.", "How much does Cy think the price is?", "5 pounds"),
        ("The ticket costs £5.", "What is the price of the ticket?", "£5"),
        ("The code for the safe is 4471.", "Does Bob know the code?", "no"),
    ],
)
def test_any_fact(more, question, expected):
    assert ask(f"{CODE} {more}", question) == expected


@pytest.mark.parametrize(
    "sentence",
    [
        "The password is secret.",
        "The password is missing.",
        "The old code is 12.",
        "The price is high.",
        "The meeting is at risk.",
        "The cat is hungry.",
        "Ann changed the subject.",
        "The meeting is at eight or nine.",
        "The meeting is on Monday. The meeting is at eight.",
    ],
)
def test_what_may_mean_more_than_a_value_is_left_unread(sentence):
    story = sallyanne.read(f"{HALL} {sentence}", reader="patterns")
    assert story.unread == (len(story),)


def test_typed_facts_are_asked_about_in_words():
    story = sallyanne.Story(
        [
            e.Fact("meeting time", "eight", witnesses=("Ann", "Bo")),
            e.Fact("meeting time", "after lunch", "Ann", witnesses=()),
        ]
    )
    assert story.ask("When does Bo think the meeting is?").answer == "eight"
    (belief,) = story.false_beliefs("Bo")
    assert (belief.about, belief.actual, belief.missed) == ("meeting time", "after lunch", (2,))


@pytest.mark.parametrize(
    ("question", "frame"),
    [
        ("What milk does she think is left?", (("she",), "What milk is left", "value", False)),
        ("Who is unaware that it rained?", ((), "that it rained", "who knows that", True)),
        ("When did the cook learn who won?", (("the cook",), "who won", "when learned", False)),
        ("What will Bo do next?", ((), "What will Bo do next", "value", False)),
    ],
)
def test_a_frame_needs_no_story_and_no_known_fact(question, frame):
    assert frame_of(question)[:4] == frame


SENTENCES = [
    *(f"{name} {deed}." for name in ("Ann", "Bob") for deed in ("left", "entered the hall")),
    *(f"{name} moved the key to the {box}." for name in ("Ann", "Cy") for box in ("bag", "tin")),
    "Bob left. Ann did not notice.",
    "Bob sneaked in.",
    "Ann moved the key to the box. Ann saw Bob peek.",
    "Ann told Bob that the key is in the tin.",
    "Cy told Bob that the key is not in the box.",
    "Cy changed the code to 12.",
    "Ann lied to Bob that the code is 34.",
]
QUESTIONS = [
    "Where does Bob think the key is?",
    "Where does Ann think Bob thinks the key is?",
    "What does Bob think the code is?",
    "Who lied, and to whom?",
    "Who is wrong about the key?",
]


@given(st.lists(st.sampled_from(SENTENCES), max_size=8))
def test_no_answer_depends_on_the_names_or_on_how_the_story_came(tmp_path_factory, sentences):
    text = " ".join([HALL, "The code is 56.", *sentences])
    story, path = sallyanne.read(text, reader="patterns"), tmp_path_factory.mktemp("a") / "a.jsonl"
    story.save(path)
    expected = [story.ask(question).answer for question in QUESTIONS]
    idle = sallyanne.read(f"{text} Outside, the rain kept falling.", reader="patterns")
    (shown := path.with_name("reading.json")).write_text(json.dumps(reading_json.dump(story)))
    for twin in (sallyanne.Story(story.events), sallyanne.load(path), sallyanne.load(shown), idle):
        assert [twin.ask(question).answer for question in QUESTIONS] == expected

    def rename(words):
        return words and words.replace("Bob", "Zoltan").replace("key", "silver coin")

    renamed = sallyanne.read(rename(text), reader="patterns")
    assert [renamed.ask(rename(each)).answer for each in QUESTIONS] == list(map(rename, expected))
