"""The learned reader, on stories as people tell them."""

import json
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

import sallyanne
from sallyanne.answers import topical
from sallyanne.datasets.generators import Tomi, generate
from sallyanne.reader.bearings import Outcome, bearings

CASES = Path(__file__).parents[1] / "everyday.jsonl"
SALLY = (
    "Sally puts her marble in the basket and goes out to play. While she is away, Anne moves it to"
    " the box. Sally comes back."
)
LOOK = "Where will Sally look for her marble?"
MISREAD = pytest.mark.xfail(reason="the shipped reader gets this wrong")


@pytest.mark.parametrize(
    "case",
    [
        pytest.param(case, id=case["id"], marks=[MISREAD] * (case["id"] == "glass-1"))
        for case in map(json.loads, CASES.read_text("utf-8").splitlines())
    ],
)
def test_everyday_cases(case):
    answer = sallyanne.read(case["story"]).ask(case["question"])
    assert (answer.answer, answer.error) == (case["answer"], None)


@pytest.mark.parametrize(
    ("middle", "expected"),
    [
        ("Bo took it out of the jar and hid it in the drawer after Ida had gone to work.", "jar"),
        ("Ida dozes off. The coin is moved to the drawer by Bo.", "jar"),
        ("ida go to school, bo put the coin in drawer", "jar"),
        ("Unbeknownst to Ida, Bo slipped the coin into the drawer.", "jar"),
        ("Bo secretly moves the coin to the drawer.", "jar"),
        ("Ida watched as Bo moved the coin to the drawer from the jar.", "drawer"),
        ("Ida left. Bo did not move the coin to the drawer.", "jar"),
        ("Bo wished he could move the coin to the drawer.", "jar"),
        ("Ida left. Bo moved the coin to the drawer. He texted her that it was in the bin.", "bin"),
        ("Ida left. Bo moved the coin to the drawer and phoned her to say so.", "drawer"),
        ("Ida left. Ida came back. “It’s in the vase,” Bo told her.", "vase"),  # noqa: RUF001
        ("Bo told Ida that the coin was in the bin. She didn't believe him.", "jar"),
        ("Ida went to the gym. Bo put it in the drawer and texted her that he had.", "drawer"),
        (
            "Ida left. Bo moved it to the drawer and told her by text. She never saw the text.",
            "jar",
        ),
        ("Bo moved it to the drawer. He forgot to tell her.", "jar"),
        pytest.param(
            "Bo moved it to the drawer as Ida watched. Later he put it back.", "jar", marks=MISREAD
        ),
        ("Bo moves it to the drawer. Ida gets back from the shops.", "jar"),
    ],
)
def test_ways_of_missing_and_learning(middle, expected):
    story = sallyanne.read(f"Ida dropped her coin into the jar. {middle}")
    assert story.ask("Where will Ida look for the coin?").answer == expected


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("From Sally's perspective, where is the marble?", "basket"),
        ("After she comes back, where does Sally expect to find it?", "basket"),
        ("Sally thinks the marble is in the", "basket"),
        ("Sally would say the marble is in the ___.", "basket"),
        ("Where did Anne put the marble?", "box"),
        ("Who moved the marble to the box?", "Anne"),
        ("Did Sally see Anne move the marble?", "no"),
        ("Does Sally have a false belief?", "yes"),
        pytest.param("Where should Sally look to find the marble?", "box", marks=MISREAD),
    ],
)
def test_questions_as_people_put_them(question, expected):
    assert sallyanne.read(SALLY).ask(question).answer == expected


@pytest.mark.parametrize(
    "question", ["Why did Anne move it?", "How does Sally feel?", "What does Sally know?", "zzz"]
)
def test_a_question_of_another_sort_gets_no_guess(question):
    assert sallyanne.read(SALLY).ask(question).status == "unreadable"


def test_choices_match_despite_case_articles_and_plurals():
    assert sallyanne.read(SALLY).ask(LOOK, choices=["A box", "The Baskets"]).answer == "The Baskets"


def test_roles_and_a_narrator_are_people():
    story = sallyanne.read(
        "I left my passport in the safe and went for a swim. The maid moved it to the desk drawer."
    )
    assert story.ask("Where do I think my passport is?").answer == "safe"
    assert story.ask("Where does the maid think it is?").answer == "desk drawer"


@MISREAD
def test_someone_who_cannot_read_a_label_is_not_misled_by_it():
    text = "A tin is full of nails. Its label says tea. Uma finds the tin."
    question = "What does Uma think is in the tin?"
    assert sallyanne.read(text).ask(question).answer == "tea"
    assert sallyanne.read(f"{text} She cannot read.").ask(question).status == "unknown"


def test_what_means_nothing_is_not_unread_and_what_might_matter_is_warned_of():
    assert sallyanne.read(f"{SALLY} It was a lovely day. Anne adores pears.").unread == ()
    answer = sallyanne.read(f"{SALLY} Sally schaut heimlich durchs Fenster.").ask(LOOK)
    assert (answer.answer, answer.unread) == ("basket", (4,))
    assert answer.warnings == ("The answer may be wrong, as I am unsure of line 4.",)
    answer = sallyanne.read(f"Das Wetter war schrecklich. {SALLY}").ask(LOOK)
    assert (answer.unread, answer.warnings) == ((1,), ())


def test_one_line_of_prose_does_not_change_the_answers_to_a_templated_story():
    for item in generate(Tomi(), 40, 0):
        story = sallyanne.read("\n".join([*item.sentences, "It was a long day."]), rules="tomi")
        assert story.ask(item.question).answer == item.answer, item


def test_a_reading_can_be_corrected_and_asked_about(run, write):
    path = write("s.txt", SALLY)
    shown = run("read", path).out
    assert "- Anne moved the marble to the box.\n     witnesses: Anne\n" in shown
    reading = run("read", path, "--json").json
    assert (
        run("ask", write("r.json", json.dumps(reading)), LOOK, "--json").json
        == run("ask", path, LOOK, "--json").json
    )

    reading["lines"][0]["events"][0]["container"] = "hat"
    reading["lines"][1]["events"][0]["thing"] = "The Marble"
    assert run("ask", write("r.json", json.dumps(reading)), LOOK).out == "hat\n"
    reading["lines"][1]["witnesses"].append("Sally")
    assert run("ask", write("r.json", json.dumps(reading)), LOOK).out == "box\n"
    reading["lines"][1]["events"][0]["kind"] = "fling"
    result = run("ask", write("r.json", json.dumps(reading)), LOOK)
    assert result.status == 2 and "r.json, line 2 of the story: there is no kind" in result.err


def sallyanne_offline(tmp_path, *arguments):
    environment = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "none")}
    environment.pop("SALLYANNE_ENCODER", None)
    command = [sys.executable, "-m", "sallyanne", *map(str, arguments)]
    return subprocess.run(command, env=environment, capture_output=True, text=True)


def test_without_the_encoder_the_patterns_still_work_and_one_message_says_why(tmp_path, write):
    story = write("s.txt", "Ann put the key in the tin. Dusk fell. It rained. Ann left.")
    result = sallyanne_offline(tmp_path, "ask", story, "Where is the key?")
    assert (result.returncode, result.stdout) == (0, "tin\n")
    assert result.stderr.count("could not be downloaded") == 1 and "Traceback" not in result.stderr


def test_reading_prose_loads_no_torch():
    code = f"import sallyanne, sys; sallyanne.read({SALLY!r}); sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize("errand", [" and went to work.", ". Lucy went to the office."])
def test_the_story_does_not_follow_someone_who_sets_off(errand):
    story = sallyanne.read(f"Lucy put the ring in the box{errand} Mark put the watch in the safe.")
    assert story.ask("Where does Lucy think the watch is?").status == "unknown"


def test_a_pronoun_in_a_question_about_plain_sentences():
    story = sallyanne.read("Tom put the key in the tin. Tom left. Anne moved the key to the bag.")
    assert story.ask("Where does Anne think he will look?").answer == "tin"


def test_half_a_character_does_no_harm():
    assert sallyanne.read(f"{SALLY} Anne \ud800 smiles.").ask(LOOK).answer == "basket"


def test_a_room_is_answered_by_its_fullest_name():
    story = sallyanne.read(
        "Ida and Bo strolled into the music room, chatting. Bo tucked the score into a folder."
    )
    assert story.ask("In which room will Ida look for the score?").answer == "music room"


def test_a_time_is_no_place():
    story = sallyanne.read((Path(__file__).parents[2] / "examples" / "dinner.txt").read_text())
    assert not any(getattr(e, "room", None) or getattr(e, "content", None) for e in story.events)
    assert story.ask("Where does Priya think the dinner is?").status == "unreadable"


def test_a_number_may_be_a_place():
    text = "The lecture was going to be in Room 4, but the dean quietly moved it to 12."
    assert sallyanne.read(text).ask("Where is the lecture?").answer == "12"


def test_a_party_that_is_moved_to_another_day_has_no_place():
    story = sallyanne.read("Jon leaves for his train, so Maya and Ines move the party to Saturday.")
    assert not any(isinstance(event, sallyanne.events.Move) for event in story.events)


def test_with_choices_a_clause_that_only_faintly_bears_still_decides(monkeypatch):
    def faint(*given):
        asked = bearings(*given)
        sure = [replace(each, chance=0.15) for each in asked.bearings if each.chance > 0.5]
        return replace(asked, bearings=tuple(sure), nothing=Outcome(0, (0.0, 1.0)))

    monkeypatch.setattr(topical, "bearings", faint)
    story = sallyanne.read("Over lunch, Ida told Bo that she keeps her old coins in a jar.")
    question, choices = "Where does Bo think the coins are?", ["jar", "He has no idea."]
    assert story.ask(question, choices=choices).answer == "jar"
