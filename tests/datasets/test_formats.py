import json

import pytest

from sallyanne import SallyanneError
from sallyanne.datasets.loading import load

BABI = """1 Mina entered the shed.\t1
2 Phone rang.\t
3 The key is in the tin.\t1 2
4 Where is the key? \ttin\t3
5 Mina moved the key to the sack.\t1
6 Where will Mina look for the key?\tsack\t1
1 Zoë entered the yard
2 Where is Zoë?\tyard\t1
"""
ROW = {"story": "Mina put the key in the tin.", "question": "Where is the key?", "answer": "tin"}


def test_babi_has_questions_mid_story_and_observers(write):
    first, second, third = load(write("a.txt", BABI)).items
    assert (len(first.sentences), first.question, first.answer) == (3, "Where is the key?", "tin")
    assert second.sentences[3] == "Mina moved the key to the sack."
    assert second.observers == ((1,), (), (1, 2), (1,))
    assert (third.sentences, third.observers, third.line) == (("Zoë entered the yard",), None, 8)


def test_a_trace_gives_the_rules_and_the_marks_of_its_second_last_field(write):
    assert load(write("a.txt", BABI)).rules is None
    write(
        "a.trace",
        "x,reality,false_belief\nx,first_order_0_no_tom,false_belief\nx,f_tom,true_belief\n",
    )
    dataset = load(write("a.txt", BABI))
    assert (dataset.rules, [item.belief for item in dataset.items]) == (
        "tomi",
        [None, "true", "false"],
    )


def test_a_trace_of_another_file_is_refused(write):
    write("a.trace", "x,reality,true_belief\n")
    with pytest.raises(SallyanneError, match="1 lines for 3 questions"):
        load(write("a.txt", BABI))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_encodings_and_line_ends(write, encoding):
    saved = write("b.txt", BABI.replace("\n", "\r\n").encode(encoding))
    assert load(saved).items == load(write("a.txt", BABI)).items


@pytest.mark.parametrize(
    "text",
    [
        json.dumps([ROW]),
        json.dumps({"data": [ROW]}),
        json.dumps(ROW, indent=2),
        "\n" + json.dumps({name.title(): value for name, value in ROW.items()}) + "\n\n",
        json.dumps(ROW | {"story": [ROW["story"]], "rules": " Everyday"}),
    ],
)
def test_json_in_any_usual_shape(write, text):
    (item,) = load(write("a.json", text)).items
    assert (item.sentences, item.question, item.answer) == ((ROW["story"],), ROW["question"], "tin")


def test_hitom_json_implies_its_rules_and_loses_its_prompt(write):
    story = "Read this. Then answer.\n1 Mina entered the shed.\n2 The key is in the tin.\n\n"
    row = ROW | {
        "story": story,
        "choices": "A. sack, B. tin",
        "deception": False,
        "question_order": 0,
    }
    dataset = load(write("a.json", json.dumps({"data": [row]}, indent=1)))
    assert (dataset.rules, dataset.items[0].choices) == ("hitom", ("sack", "tin"))
    assert len(dataset.items[0].sentences) == 2


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "", "a.txt is empty"),
        ("a.txt", b"\x89PNG\r\n\x1a\n\x00\x00", "not a text file"),
        ("a.txt", "Mina left.", "line 1: it does not start with a number"),
        ("a.txt", "1 Mina left.\n3 Where is Mina?\tshed", "line 2: it is numbered 3"),
        ("a.txt", "1 Mina left.\n2 Where is Mina?", "line 2: a question needs an answer"),
        ("a.txt", BABI + "1 Mina left.\n", "line 9: a story ends without a question"),
        ("a.jsonl", json.dumps(ROW) + '\n{"story": ', "line 2: not valid JSON"),
        ("a.jsonl", json.dumps(ROW) + "\n7", "line 2: a row must be a JSON object"),
        ("a.jsonl", "[" * 100_000, "over 100 levels"),
        ("a.jsonl", "[]", "holds no questions"),
        ("a.jsonl", [{"story": "Mina left."}], 'line 1: "question" is missing'),
        ("a.jsonl", [{"story": "Mina left.", "question": "Where?"}], '"answer" is missing'),
        ("a.jsonl", [ROW | {"story": " "}], '"story" is empty'),
        ("a.jsonl", [ROW | {"choices": "tin"}], '"choices": input should be a valid list'),
        ("a.jsonl", [ROW | {"rules": "tommy"}], "line 1: There are no rules called 'tommy'"),
        ("a.jsonl", [ROW | {"observers": [[1], [1]]}], '"observers" needs one list'),
        ("a.jsonl", [ROW | {"sallyanne_format": 2}], "Upgrade sallyanne"),
    ],
)
def test_a_bad_file_gets_its_name_line_and_remedy(run, write, name, content, message):
    result = run("eval", write(name, content))
    assert (result.status, result.out) == (2, "")
    assert name in result.err and message in result.err


@pytest.mark.parametrize(
    ("manifest", "message"),
    [('{"format_version": 2, "rules": "tomi"}', "newer format"), ("{", "damaged")],
)
def test_a_manifest_that_we_cannot_use_is_refused(write, manifest, message):
    write("a.txt.manifest.json", manifest)
    with pytest.raises(SallyanneError, match=message):
        load(write("a.txt", BABI))
