import pytest

from sallyanne.datasets.judging import judge

LOOK, REAL = "Where will Gwen look for the comb?", "Where is the comb?"
PLACES = ["sack", "jar", "red jar"]


def given(reply, choices=(), question=LOOK, names=PLACES):
    """The label under which the reply is right, or else the verdict under all of them."""
    verdicts = {label: judge(reply, label, names, choices, question) for label in choices or names}
    right = [label for label, verdict in verdicts.items() if verdict == "right"]
    assert len(right) < 2
    return right[0] if right else max(verdicts.values())


@pytest.mark.parametrize(
    "reply",
    [
        "He will check the jar.",
        "Not the sack; the jar.",
        "In the JARS rather than the sack",
        "It is in the sack, so the answer is: jar",
        "Gwen left before Ivo moved the comb to the sack, so she will look in the jar.",
        "She will look in the jar because she did not see it go into the sack.",
        "The comb is really in the sack, but Gwen thinks it is in the jar.",
        "Gwen will look in the jar. Ivo thinks it is in the sack.",
        "Jar. The comb is now in the sack.",
        "She doesn't know it was moved and will look in the jar.",
        "<think>The sack? No idea.</think>The jar.",
        "**Answer:** the jar\n\nExplanation: it is in the sack now, unknown to her.",
        "The sack is tempting. \\boxed{\\text{jar}}",
        "The jar. That answer is based on the story.",
        "1. Gwen saw the comb in the jar.\n2. Ivo moved it to the sack.\nTherefore, the jar.",
    ],
)
def test_a_reply_gives_its_conclusion(reply):
    assert given(reply) == given(reply, PLACES) == "jar"


@pytest.mark.parametrize(
    "reply",
    [
        *("B", "b", "B.", "(b)", "B) jar", "**B**", "Answer: B", "ANSWER: (B).", "Option B", "2"),
        *("Answer: 2", "2. jar", "I would choose B.", "A is wrong. B is right.", "Not A; B."),
        "A comb was moved to the sack, so the answer is B",
        "The correct answer is B: she never saw the sack.",
        "<answer>B</answer>",
    ],
)
def test_a_letter_or_a_number_is_a_choice(reply):
    assert given(reply, PLACES) == "jar"


@pytest.mark.parametrize(
    ("reply", "verdict"),
    [
        ("The jar or the sack", "wrong"),
        ("The jar or the drawer", "wrong"),
        ("She will look in the jar and the sack.", "wrong"),
        ("jar, sack", "wrong"),
        ("The jar. It might also be the sack.", "wrong"),
        ("A or B", "wrong"),
        ("A. jar", "wrong"),
        ("It isn't in the jar.", "wrong"),
        ("the red jar", "red jar"),
        ("the jarful", "names nothing"),
        ("A hard question.", "names nothing"),
        ("E", "names nothing"),
        ("No idea.", "names nothing"),
        ("I cannot say, since it was moved to the sack.", "names nothing"),
        ("<think>The jar, then", "names nothing"),
        ("", "names nothing"),
    ],
)
def test_hedges_and_refusals_earn_nothing(reply, verdict):
    assert given(reply, PLACES) == verdict


def test_ruling_out_one_of_two_choices_gives_the_other():
    assert given("Not the sack.", ["sack", "jar"]) == "jar"


def test_the_question_says_whether_the_truth_is_wanted():
    assert given("It is in the sack, but Gwen thinks it is in the jar.", question=REAL) == "sack"
    assert given("Ivo moved it from the jar to the sack.", question=REAL) == "sack"


def test_choices_that_are_sentences():
    choices = ["Gwen believes the lamp is lit, as before.", "Gwen believes the lamp is not lit."]
    assert [given(text, choices, names=()) for text in (*choices, "Not lit")] == [
        *choices,
        choices[1],
    ]
    choices = ["Gwen thinks it sails at dawn.", "Gwen is unaware of when it sails."]
    assert given("She doesn't know.", choices, names=()) == choices[1]


@pytest.mark.parametrize(
    ("reply", "label", "verdict"),
    [
        ("No, she does not.", "no", "right"),
        ("No she does not", "FALSE", "right"),
        ("She had no reason to leave, so yes.", "yes", "right"),
        ("True", "yes", "right"),
        ("Yes and no", "yes", "wrong"),
        ("No idea.", "no", "names nothing"),
        ("No idea.", None, "right"),
        ("She doesn't know, because it was moved to the sack.", None, "right"),
        ("The sack.", None, "wrong"),
    ],
)
def test_yes_no_and_no_belief(reply, label, verdict):
    assert judge(reply, label, PLACES) == verdict


def test_eval_scores_a_file_of_replies(run, write):
    story = "Gwen put the comb in the jar. Gwen left. Ivo moved the comb to the sack."
    rows = [
        {"id": "a", "story": story, "question": LOOK, "answer": "jar"},
        {"id": "b", "story": story, "question": REAL, "answer": "sack", "choices": ["jar", "sack"]},
    ]
    data = write("d.jsonl", rows)
    by_id = write("r.jsonl", [{"id": "b", "reply": "No idea."}, {"id": "a", "reply": "The jar."}])
    report = run("eval", data, "--replies", by_id, "--json").json
    assert (report["correct"], report["name_nothing"]) == (1, 1)
    in_order = write("r.txt", "jar\nAnswer: B\n")
    assert run("eval", data, "--replies", in_order, "--json").json["correct"] == 2
    for text, problem in (("jar\n", "no reply for question 2"), ("a\nb\nc\n", "3 replies for 2")):
        result = run("eval", data, "--replies", write("r.txt", text))
        assert result.status == 2 and problem in result.err
