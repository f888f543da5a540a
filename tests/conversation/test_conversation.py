"""Who hears what where the reader has to infer it. `test_audiences` has what is exact."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sallyanne

CAST = ["Sefa", "Bram", "Lio"]
MISREAD = pytest.mark.xfail(reason="the shipped reader gets this wrong")


def heard(story, *chain):
    return " ".join(x if isinstance(x, str) else x["content"] for x in story.perspective(*chain))


def sources(story, topic):
    return {knower.person: knower.source for knower in story.who_knows(topic)}


@pytest.mark.parametrize(
    ("leaves", "returns"),
    [
        ("Lio leaves.", "Lio returns."),
        ("(Lio slips out.)", "[Lio comes back in]"),
        ("Lio: I've got to run, see you!", "Lio: I'm back."),
        ("Lio: *heads out the door*", "Lio: *walks in* What did I miss?"),
    ],
)
def test_absent_for_a_while(leaves, returns):
    away = [
        "Sefa: The ferry sails at dawn.",
        *(f"{CAST[n % 2]}: Point {n} is fair." for n in range(20)),
    ]
    lines = [
        "Sefa: Hello.",
        "Bram: Hello there.",
        "Lio: Evening, all.",
        leaves,
        *away,
        returns,
        "Bram: More tea?",
    ]
    story = sallyanne.read("\n".join(lines))
    since_he_spoke = [line for line in story.perspective("Lio") if line not in lines[:2]]
    assert since_he_spoke == ["Lio: Evening, all.", leaves, returns, "Bram: More tea?"]
    assert story.perspective("Bram") == lines
    assert story.ask("Does Bram think Lio knows that the ferry sails at dawn?").answer == "no"
    assert story.ask("Does Bram know that the ferry sails at dawn?").answer == "yes"


def test_absent_for_a_while_in_narration():
    story = sallyanne.read(
        "Sefa, Bram and Lio talk. Lio leaves. Sefa says that the ferry sails at dawn. Lio returns."
    )
    assert story.perspective("Lio") == ["Sefa, Bram and Lio talk.", "Lio leaves.", "Lio returns."]
    assert sources(story, "when the boat leaves at daybreak") == {"Sefa": None, "Bram": "Sefa"}


@pytest.mark.parametrize(
    "text",
    [
        "Sefa whispers the password to Bram. Bram later tells Lio in private.",
        "Sefa (whispering to Bram): The password is heron.\nLio: Nice weather.\n"
        "Bram (privately to Lio): The password is heron.",
    ],
)
def test_passed_on(text):
    story = sallyanne.read(text, cast=CAST)
    assert sources(story, "the password") == {"Sefa": None, "Bram": "Sefa", "Lio": "Bram"}
    assert "Lio" not in [k.person for k in story.who_knows("the password", according_to=["Sefa"])]
    assert story.ask("Does Sefa think Lio knows the password?").answer == "no"


def test_asking_for_a_secret_is_not_hearing_it():
    story = sallyanne.read(
        "Lio: What is the password?\nSefa: I will not tell you the password.\n"
        "Sefa (whispering to Bram): The password is heron.",
        cast=CAST,
    )
    assert set(sources(story, "password")) == {"Sefa", "Bram"}


@pytest.mark.parametrize("read", [True, False])
def test_the_host_knows_better(read):
    story = sallyanne.Story(cast=["Yara", "Kit", "Moss"])
    message = {"role": "user", "name": "Yara", "content": "The code is 4471."}
    line = story.add(message, witnesses=["Kit"], read=read)
    assert (story.perspective("Moss"), story.perspective("Kit")) == ([], [message])
    assert sources(story, line) == {"Yara": None, "Kit": "Yara"}


@pytest.mark.parametrize(
    "line",
    [
        "Yara thinks that Moss is the thief, then says good evening.",
        "Yara: *thinks that Moss is the thief* Good evening.",
        "Yara: (thinking) Moss is the thief. (aloud) Good evening.",
        "Yara (thinking that Moss is the thief): Good evening.",
        {
            "role": "assistant",
            "name": "Yara",
            "content": "<think>Moss is the thief.</think> Good evening.",
        },
    ],
)
def test_thoughts(line):
    story = sallyanne.Story([line], cast=["Yara", "Moss"])
    assert "good evening" in heard(story, "Moss").lower() and "thief" not in heard(story, "Moss")
    assert story.perspective("Yara") == [line]


@pytest.mark.parametrize(
    "line", ["Referee: The score is 3 to 1.", "The referee announces the score."]
)
def test_nothing_missing(line):
    players = ["Ada", "Bo", "Cy", "Di"]
    story = sallyanne.read(line, cast=players)
    assert [story.perspective(player) for player in players] == [[line]] * 4


@MISREAD
def test_presence_starts_with_speaking_or_being_spoken_to():
    lines = [
        "Sefa: Cold today.",
        "Bram: Very.",
        "Sefa: I saw Uma yesterday.",
        "Bram: Lio, come and sit down.",
    ]
    story = sallyanne.read("\n".join([*lines, "Uma: Hello."]))
    assert story.perspective("Bram")[:4] == lines
    assert story.perspective("Lio") == [lines[3], "Uma: Hello."]
    assert story.perspective("Uma") == ["Uma: Hello."]


def test_a_goodbye_to_someone_else_is_not_leaving():
    story = sallyanne.read("Lio: I have to go now.\nBram: Bye!\nSefa: He owes me money.", cast=CAST)
    assert "owes" in heard(story, "Bram") and "owes" not in heard(story, "Lio")


def test_facts_in_speech_are_claims():
    story = sallyanne.read(
        "Sefa: I put the key in the drawer.\nBram: Thanks. I have to go now.\n"
        "Sefa: *moves the key to the safe*\nSefa: I gave the map to you, Lio.",
        cast=CAST,
    )
    assert story.ask("Where does Bram think the key is?").answer == "drawer"
    assert story.ask("Where does Lio think the key is?").answer == "safe"
    assert [(b.about, b.believed, b.actual) for b in story.false_beliefs("Bram")] == [
        ("key", "drawer", "safe")
    ]
    assert story.false_beliefs("Lio") == []


def test_the_part_of_a_sentence_that_was_not_perceived_stays_out():
    story = sallyanne.read(
        "Ann and Bo are in the hall. Ann leaves, and Bo hides the key in the vase."
    )
    assert story.perspective("Ann")[1:] == ["Ann leaves."]


def test_narration_that_nothing_could_read_stays_out():
    text = "Ann and Bo are in the hall. Bo versteckt heimlich einen Schlüssel."
    story = sallyanne.read(text, reader="patterns")
    assert story.unread == (2,) and story.perspective("Ann") == ["Ann and Bo are in the hall."]


def test_messages_come_out_ready_for_a_chat_api(run, write):
    messages = [
        {"role": "system", "content": "You are the innkeeper."},
        {"role": "user", "name": "Sefa", "content": [{"type": "text", "text": "A room, please."}]},
        {"role": "assistant", "name": "Bram", "content": "Two coins.", "id": 7},
        {"role": "user", "name": "Sefa", "content": "He is a crook.", "witnesses": ["Lio"]},
    ]
    path = write("chat.json", json.dumps(messages))
    assert run("perspective", path, "--as", "bram", "--json").json == messages[:3]
    told = {key: value for key, value in messages[3].items() if key != "witnesses"}
    assert run("perspective", path, "--as", "Lio", "--json").json == [messages[0], told]
    assert (
        run("perspective", path, "--who-knows", "4").out == "Sefa: line 4\nLio: line 4, from Sefa\n"
    )
    result = run("perspective", path, "--as", "Brom")
    assert result.status == 2 and "Did you mean 'Bram'?" in result.err


people = st.sampled_from(CAST)
turns = st.tuples(
    st.sampled_from(["speak", "speak", "whisper", "given", "leave", "return"]), people, people
)


@settings(max_examples=80)
@given(st.lists(turns, max_size=16))
def test_a_perspective_holds_all_that_was_witnessed_and_nothing_else(turns):
    story, present, witnessed = sallyanne.Story(cast=CAST, reader="patterns"), set(CAST), []
    for number, (kind, person, other) in enumerate(turns):
        words, audience = f"My number is {number}.", None
        if kind == "given":
            line, audience, witnesses = f"{person}: {words}", [other], {person, other}
        elif (person in present) == (kind == "return") or (kind == "whisper" and person == other):
            continue
        elif kind == "whisper":
            line, witnesses = f"{person} (whispering to {other}): {words}", {person, other}
        else:
            line = {
                "speak": f"{person}: {words}",
                "leave": f"({person} leaves.)",
                "return": f"({person} returns.)",
            }[kind]
            witnesses = present | {person}
            present = witnesses - {person} if kind == "leave" else witnesses
        story.add(line, witnesses=audience)
        witnessed.append((line, witnesses))
    for chain in [*zip(CAST), ("Sefa", "Lio")]:
        assert story.perspective(*chain) == [line for line, seen in witnessed if set(chain) <= seen]


@pytest.mark.parametrize(
    "lines",
    [
        ["Sefa: *texts Bram* Lio is a SECRET spy."],
        ["Sefa: /w Bram Lio is a SECRET spy."],
        ["Sefa: *pulls Bram aside, out of earshot of Lio* He is a SECRET spy."],
        pytest.param(
            ["Sefa (whispering to Bram): Listen.", "He meets a SECRET friend on Fridays."],
            marks=MISREAD,
        ),
        [
            "Sefa: *whispers to Bram* Well?",
            "Lio: What was that?",
            "Bram: *whispers back* It is SECRET.",
        ],
        ["Lio: Hello.", "Sefa: It is a SECRET party.", "Bram: Good.", "Lio: I'm back, sorry."],
        ['Sefa: "It is a SECRET party," she whispers to Bram.'],
        ["Sefa: It is a SECRET party.", "Bram: Good.", "Lio: Hi all, sorry I'm late!"],
    ],
)
def test_what_two_share_does_not_reach_a_third(lines):
    story = sallyanne.Story(["Sefa: Well now.", *lines], cast=CAST)
    assert ["SECRET" in heard(story, person) for person in CAST] == [True, True, False]


@pytest.mark.parametrize("read", [True, False])
@pytest.mark.parametrize(
    "fields",
    [
        {"content": "Hello.", "reasoning_content": "SECRET"},
        {"content": "Hello.", "tool_calls": [{"function": {"name": "SECRET"}}]},
        {
            "content": [
                {"type": "thinking", "thinking": "SECRET"},
                {"type": "text", "text": "Hello."},
            ]
        },
        {"content": "<think>SECRET</think>Hello."},
        {"content": "*I can't let them find the SECRET.* Hello."},
        {"content": "*smiles, knowing that the SECRET wine is poisoned* Hello."},
    ],
)
def test_a_models_reasoning_stays_its_own(fields, read):
    story, message = sallyanne.Story(cast=CAST), {"role": "assistant", "name": "Sefa", **fields}
    story.add(message, witnesses=["Bram"], read=read)
    theirs = json.dumps(story.perspective("Bram"))
    assert "Hello." in theirs and "SECRET" not in theirs
    assert story.perspective("Sefa") == [message]


@pytest.mark.parametrize(
    "log",
    [
        "[12/03/2026, 10:01:02] Ann: Morning!\n12/03/2026, 10:02 - Bob: Hi.",
        "<ann> hey all\n<bob> yo",
        "Ann - Today at 9:14 PM\nhey all\nBob - Today at 9:15 PM\nyo",
    ],
)
def test_chat_logs_are_conversations(log):
    assert len(sallyanne.read(log, reader="patterns").perspective("Bob")) == 2


def test_people_who_come_or_go_together_all_perceive_it():
    lines = ["Ann, Bo and Cy are in the hall.", "Ann and Bo leave."]
    for story in (sallyanne.Story(lines), sallyanne.Story([*lines, "It rains."])):
        assert [story.perspective(person)[:2] for person in ("Ann", "Bo", "Cy")] == [lines] * 3


def test_quoted_words_go_no_further_than_their_tag():
    story = sallyanne.load(Path(__file__).with_name("perspectives") / "whisper-dialogue-tag.json")
    assert "heron" in heard(story, "Odo") and "heron" not in heard(story, "Wren")


def test_two_words_of_the_secret_are_a_leak_and_two_of_a_greeting_are_not():
    story = sallyanne.Story(cast=CAST)
    secret = "Sefa: Good morning, Bram. The ferry sails at dawn with the stolen brandy."
    story.add(secret, witnesses=["Bram"])
    story.add("Bram: Cold night, Lio.")
    assert story.leaks("Good morning!", speaker="Lio") == []
    assert [leak.line for leak in story.leaks("Where is the stolen brandy?", speaker="Lio")] == [1]


def test_what_a_speaker_was_later_told_is_no_leak():
    story, draft = sallyanne.Story(cast=CAST), "I hear that the ferry sails at dawn."
    story.add("Sefa: The ferry sails at dawn.", witnesses=["Bram"])
    story.add("Lio: What a cold night.")
    assert [leak.line for leak in story.leaks(draft, speaker="Lio")] == [1]
    assert story.leaks("Shall I put another log on the fire?", speaker="Lio") == []
    story.add("Bram: Lio, the ferry sails at dawn.")
    assert story.leaks(draft, speaker="Lio") == []
