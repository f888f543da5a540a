import pytest
from hypothesis import given
from hypothesis import strategies as st

import sallyanne
from sallyanne import events as e
from sallyanne.english.sentences import split

SCENE = "Mina and Theo are in the shed. Mina put the key in the tin."


@pytest.mark.parametrize(
    "text",
    [
        "Mina left. Dr. Theo stayed.",
        "Mina left.\r\n\r\n  Dr. Theo   stayed.  \n",
        "# A title\n- Mina left.\n- Dr. Theo stayed.",
        "Answer the question. Be brief.\n1 Mina left.\n2 Dr. Theo stayed.\n\n***",
        "1. Mina left.\n2. Dr. Theo stayed.",
        "Mina left. Dr. Theo\nstayed.",
    ],
)
def test_sentences_are_found_however_the_text_is_laid_out(text):
    assert split(text) == ("Mina left.", "Dr. Theo stayed.")


@pytest.mark.parametrize(
    "lines",
    [
        ['"Stop. Put it down," said Mina.', "Theo left."],
        ['"Where is it?" Theo asked.', "Mina left at 9 a.m. sharp."],
        ['Theo asked, "Is it there?"', 'Mina said, "No."'],
        ["Mina: Hello. Anyone here?", "Theo (whispering): Yes. Me."],
    ],
)
def test_quotations_and_turns_stay_whole(lines):
    assert split(" ".join(lines)) == split("\n".join(lines)) == tuple(lines)


@pytest.mark.parametrize("title", ["The Lost Key\n", "A story\n\n", "Title: the key\n", "Story:\n"])
def test_a_title_is_no_line(title):
    assert split(f"{title}Mina left. Theo left.") == ("Mina left.", "Theo left.")


def test_lines_without_full_stops_stay_apart():
    assert split("mina left\ntheo left") == ("mina left", "theo left")
    assert split("Mina likes the key\nTheo left.") == ("Mina likes the key", "Theo left.")


@pytest.mark.parametrize(
    "sentence",
    [
        "Theo did not move the key to the sack.",
        "Theo never moved the key to the sack.",
        "Theo almost moved the key to the sack.",
        "Theo wants to move the key to the sack.",
        "Theo secretly moved the key to the sack.",
        "Theo moved the key to the sack while Mina slept.",
        "Theo moved the key to the sack quietly.",
        "Theo moved the key and the coin to the sack.",
        "Theo moved it to the sack.",
        "Theo moved the key to the sack?",
        "Nobody moved the key to the sack.",
        "If Theo moved the key to the sack.",
        "Maybe Theo moved the key to the sack.",
        "She left.",
        "Mina left early.",
        "Mina is in trouble.",
        "Mina is on the phone.",
        "Mina got angry.",
        "Mina went to the tin.",
        "Mina lost the key.",
        "The key is not in the tin.",
        "The key is missing.",
        "Mina took a nap.",
        "Mina has a basket.",
        "Mina closed her eyes.",
        "Mina is in a hurry.",
        "Mina left the tin open.",
        "Mina took Theo to the garden.",
    ],
)
def test_what_the_patterns_cannot_be_sure_of_is_reported_as_unread(sentence):
    story = sallyanne.read(f"{SCENE} {sentence}", reader="patterns")
    assert story.unread == (3,)
    assert story.ask("Where is the key?").unread == (3,)


def test_two_peoples_bags_are_not_taken_for_one():
    story = sallyanne.read(
        "Mina put the key in her bag. Uma moved the key to her bag.", reader="patterns"
    )
    assert story.unread == (2,)


def test_an_irrelevant_sentence_is_not_unread():
    assert sallyanne.read(f"{SCENE} Theo hates the pear. Phone rang. Mina saw a cat.").unread == ()


def test_not_knowing_is_never_concluded_from_a_story_with_unread_lines():
    story = sallyanne.read(
        f"{SCENE} Uma is in the yard. Word reaches Uma somehow.", reader="patterns"
    )
    answer = story.ask("Where does Uma think the key is?")
    assert answer.status == "unreadable" and "line 4" in answer.error


@pytest.mark.parametrize(
    ("sentence", "event"),
    [
        ("Then Mary Jane entered the TV_room", e.Arrive("Mary Jane", "TV_room", line=1)),
        ("the nurse walks into the ward.", e.Arrive("nurse", "ward", line=1)),
        ("Zoë hid José\u2019s ring in her bag!", e.Move("Zoë", "José's ring", "bag", line=1)),
        ("Sally moved the jelly to the garage.", e.Move("Sally", "jelly", None, "garage", line=1)),
        ("The jar of jam is on the shelf.", e.Place("jar of jam", "shelf", on=True, line=1)),
        ("The door is not locked.", e.SetState("door", "locked", False, line=1)),
    ],
)
def test_names_are_open(sentence, event):
    assert sallyanne.read(sentence).events == (event,)


def test_one_name_may_be_spelled_in_several_ways():
    story = sallyanne.read("Mina put the key in the Red Box. mina moved the box to the garage.")
    assert story.ask("which room is the KEY in").answer == "garage"
    assert story.ask("What is in the red_box?").answer == "key"


def test_leaving_a_thing_is_not_leaving_a_room():
    story = sallyanne.read("Mina is in the shed. Mina took the key. Mina left the key.")
    assert story.ask("Where is Mina?").answer == "shed"


def test_the_room_is_the_one_that_they_are_in():
    story = sallyanne.read(f"{SCENE} Mina left the room. Mina entered the room.")
    assert (story.ask("Where is Mina?").answer, story.warnings) == ("shed", ())


@pytest.mark.parametrize(
    ("question", "error"),
    [
        ("Where will Mena look for the key?", "no person called 'Mena'. Did you mean 'Mina'?"),
        ("Where is the kee?", "Did you mean 'key'?"),
        ("Where is the zebra?", "It has Mina, Theo, key, shed, tin."),
        ("Why did Mina do that?", "could not read the question"),
        ("", "could not read the question"),
        ("Where was the key after line 9?", "ends at line 2"),
        ("Where was the key before Theo left?", "could not find where"),
    ],
)
def test_a_question_that_cannot_be_answered_says_why(question, error):
    answer = sallyanne.read(SCENE).ask(question)
    assert (answer.answer, answer.status) == (None, "unreadable")
    assert error in answer.error


WORDS = """Mina Theo the a key tin shed room entered left moved to in on is are and , . ? " that
told thinks think does where what who knows before after line 1 open secretly watched this
went took of
gave label says which""".split()  # noqa: SIM905
word_salad = st.lists(st.sampled_from(WORDS), max_size=12).map(" ".join)


@given(st.lists(word_salad | st.text(max_size=30), max_size=5), word_salad | st.text(max_size=30))
def test_no_text_crashes_the_reader(lines, question):
    story = sallyanne.read("\n".join([SCENE, *lines]))
    assert all(1 <= line <= len(story.sentences) for line in story.unread)
    answer = story.ask(question)
    assert (answer.status == "unreadable") == (answer.error is not None)


def test_a_sentence_with_many_ands_does_not_hang_the_patterns():
    sentence = f"Ann{' sat and sighed and thought' * 40} that it is late."
    assert sallyanne.read(sentence, reader="patterns").unread == (1,)
