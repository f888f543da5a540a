import json
import re
from dataclasses import replace
from pathlib import Path

import pytest
import torch

from sallyanne.datasets.answering import Tracker
from sallyanne.datasets.generators import Rooms, Tomi, generate
from sallyanne.datasets.scoring import is_correct
from sallyanne.experiments import stretching
from sallyanne.experiments.witness_net import accuracy
from sallyanne.models import shipped, slots
from sallyanne.models.settings import MODELS, recipe
from sallyanne.models.trained import Model
from sallyanne.models.trainer import Trainer

EXAMPLES = Path(__file__).parents[2] / "examples"
SALLY_ANNE = EXAMPLES / "sally-anne.txt"
QUESTION = "Where will Sally look for the marble?"
TOMI = list(generate(Tomi(), 30, "test"))


def test_it_learns_from_answers_alone_without_the_tracker(monkeypatch):
    train, validation = (
        list(generate(Tomi(), n, split)) for split, n in (("train", 600), ("val", 60))
    )
    deep = stretching.deep(5, 20, "tomi")
    monkeypatch.setattr("sallyanne.minds.play.Tracker", None)
    model = Model(Trainer(recipe("witness-net"), train, validation).finish(), "tomi")
    assert min(accuracy(model, items) for items in (TOMI, deep)) > 0.94


def test_names_make_no_difference_to_the_network():
    model = shipped.load("witness-net", "tomi")
    for item, renamed in zip(TOMI[:12], stretching.with_new_names(TOMI[:12]), strict=True):
        assert not set(item.sentences) & set(renamed.sentences)
        outputs = [
            model.inspect("\n".join(i.sentences), i.question).logits for i in (item, renamed)
        ]
        assert torch.equal(*outputs)


def test_all_that_reaches_the_network_is_words_and_slots():
    item = replace(
        TOMI[0], sentences=("Mary Jane hid the key in the red box.", "Mary Jane likes _name0s.")
    )
    item = replace(item, question="Where is the key?", answer="the Red Box")
    known = {"the", "in", "where", "is", *slots.PEOPLE, *slots.NAMES}
    slotted, names, _ = slots.with_slots(item, known)
    assert slotted.sentences == ("_person0 _word the _name0 in the _name1", "_person0 _word _word")
    assert (slotted.question, names[slotted.answer]) == ("where is the _name0", "red box")


@pytest.mark.parametrize("rules", ["everyday", "tomi"])
def test_the_shipped_weights_go_beyond_their_training(rules):
    model = shipped.load("witness-net", rules)
    long = list(generate(Rooms(length=300, shortest=300, rules=rules), 5, "unseen"))
    assert min(accuracy(model, items) for items in (long, stretching.deep(6, 30, rules))) >= 0.95


@pytest.mark.parametrize(
    "change",
    [
        stretching.with_new_names,
        stretching.with_stated_rooms,
        lambda items: stretching.with_distractors(items, 10),
        lambda items: stretching.lengthened(items, 10),
    ],
)
def test_stretched_stories_keep_their_labels(change):
    items = change(TOMI)
    assert all(a.sentences != b.sentences for a, b in zip(items, TOMI, strict=True))
    assert all(map(is_correct, items, Tracker("tomi").answer(items)))


@pytest.mark.parametrize(
    ("model", "options", "answer", "rules"),
    [
        ("witness-net", [], "basket", "everyday"),
        ("witness-net", ["--rules", "tomi"], "box", "tomi"),
        ("heuristic-time-travel", [], "box", "tomi"),
        ("learned-time-travel", [], "box", "tomi"),
    ],
)
def test_sally_anne_is_retold_and_the_output_says_so(run, model, options, answer, rules):
    result = run("ask", SALLY_ANNE, QUESTION, "--model", model, "--json", *options)
    assert (result.json["answer"], result.json["rules"]) == (answer, rules)
    assert "retold" in result.err and "not trained" not in result.err
    assert result.json["line"] == (2 if answer == "basket" else 5)


def test_events_that_a_model_never_saw_are_named(run):
    story, question = EXAMPLES / "boathouse.txt", "Where will Ravi look for the compass?"
    assert (
        "not trained for the events of line 4"
        in run("ask", story, question, "--model", "witness-net").err
    )


def test_a_story_in_the_models_own_terms_is_not_retold(run, write):
    path = write("story.txt", "\n".join(TOMI[1].sentences))
    for model in shipped.SHIPPED:
        result = run("ask", path, TOMI[1].question, "--model", model, "--rules", "tomi")
        assert (result.out, result.err) == (f"{TOMI[1].answer}\n", "")


def test_scores_never_use_a_retelling(run, write):
    path = write(
        "a.jsonl", [{"story": SALLY_ANNE.read_text(), "question": QUESTION, "answer": "box"}]
    )
    assert run("eval", path, "--model", "learned-time-travel", "--json").json["unreadable"] == 1
    assert run("ask", "--batch", path, "--model", "learned-time-travel").rows[0]["answer"] == "box"


def test_each_row_gets_the_weights_for_its_rules(run, write):
    row = {
        "story": SALLY_ANNE.read_text(),
        "question": QUESTION,
        "choices": ["The Box", "The Basket"],
    }
    path = write("a.jsonl", [row | {"rules": "hitom"}, row])
    rows = run("ask", "--batch", path, "--model", "witness-net").rows
    assert [reply["answer"] for reply in rows] == ["The Box", "The Basket"]


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (
            ["Does Sally know where the marble is?", "--model", "witness-net"],
            1,
            "answers only where",
        ),
        (
            ["Where will Sully look for the marble?", "--model", "witness-net"],
            1,
            "Did you mean 'Sally'",
        ),
        (
            [QUESTION, "--model", "learned-time-travel", "--rules", "everyday"],
            2,
            "learned the tomi",
        ),
    ],
)
def test_what_a_shipped_model_cannot_do_is_refused(run, arguments, status, message):
    result = run("ask", SALLY_ANNE, *arguments)
    assert result.status == status and message in result.err


def test_each_shipped_model_is_small():
    folders = [
        shipped.FOLDER / f"{name}-{r}" for name, rules in shipped.SHIPPED.items() for r in rules
    ]
    assert all(sum(file.stat().st_size for file in folder.iterdir()) < 1e6 for folder in folders)


def test_the_report(run, tmp_path):
    assert run("reproduce", "witness-net", "--quick", "-o", tmp_path).status == 0
    report, results = (
        (tmp_path / "report.md").read_text(),
        json.loads((tmp_path / "results.json").read_text()),
    )
    assert all(
        re.search(rf"^\| {model} \|", report, re.M) for model in (*MODELS, "without recency")
    )
    assert results["shipped"]["everyday"]["agreement"] > 0.8
    assert (tmp_path / "witness-gates.png").read_bytes().startswith(b"\x89PNG")
