import json
import shutil

import pytest

from sallyanne.cli import main
from sallyanne.datasets.loading import load
from sallyanne.models import checkpoint
from sallyanne.models.settings import RECIPES
from sallyanne.models.trained import Model


def call(*arguments):
    with pytest.raises(SystemExit) as exit:
        main([str(argument) for argument in arguments])
    assert exit.value.code == 0


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    for seed, (name, stories) in enumerate(
        {"train": 600, "val": 60, "test": 60, "tiny": 12}.items()
    ):
        call("generate", "tomi", "--stories", stories, "--seed", seed, "-o", folder / f"{name}.txt")
    return folder


@pytest.fixture(scope="module")
def trained(data):
    files = ["--train", data / "train.txt", "--val", data / "val.txt"]
    call("train", "learned-time-travel", *files, "--epochs", 14, "-o", data / "model")
    return data / "model"


@pytest.fixture
def train_briefly(run, data):
    def train(folder, *options, model="learned-time-travel"):
        files = ["--train", data / "tiny.txt", "--val", data / "tiny.txt"]
        return run(
            "train", model, *files, "--epochs", 3, "--set", "dimension=8", *options, "-o", folder
        )

    return train


@pytest.fixture
def example(data, write):
    item = next(item for item in load(data / "test.txt").items if item.belief == "false")
    return write("story.txt", "\n".join(item.sentences)), item


def test_time_travel_is_learned(run, data, trained):
    table = run("eval", data / "test.txt", "--model", trained, "--json").json["table"]
    # Always giving the real place scores about 75% overall, and nothing on false beliefs.
    assert table["overall"]["all"]["accuracy"] > 0.85
    assert table["false_belief"]["all"]["accuracy"] > 0.75


def test_the_saved_weights_are_those_of_the_best_epoch(run, data, trained):
    history = json.loads((trained / "config.json").read_text())["history"]
    accuracy = run("eval", data / "val.txt", "--model", trained, "--json").json["accuracy"]
    assert accuracy == pytest.approx(max(epoch["accuracy"] for epoch in history), abs=1e-6)


def test_ask_names_the_models_rules_and_refuses_others(run, trained, example):
    story, item = example
    reply = run("ask", story, item.question, "--model", trained, "--json", "--rules", "hitom").json
    assert (reply["status"], reply["rules"]) == ("answered", "tomi")
    assert Model.load(trained).ask(story.read_text(), item.question).line == reply["line"]
    result = run("ask", story, item.question, "--model", trained, "--rules", "everyday")
    assert result.status == 2 and "learned the tomi rules" in result.err


def test_words_and_names_that_a_model_cannot_know(run, trained, example, write):
    _, item = example
    result = run(
        "ask", write("s.txt", "Freyja entered the loft."), item.question, "--model", trained
    )
    assert (
        result.status == 1
        and "not in the model's vocabulary (the nearest is 'freya')" in result.err
    )
    result = run(
        "ask", write("s.txt", "Freya entered the loft."), "Where is Ivo?", "--model", trained
    )
    assert result.status == 1 and "does not mention 'ivo'" in result.err


@pytest.mark.parametrize(("model", "name"), [(m, name) for m in RECIPES for name in RECIPES[m]])
def test_every_model_trains_saves_and_scores(run, train_briefly, data, tmp_path, model, name):
    assert train_briefly(tmp_path, "--recipe", name, "--set", "width=8", model=model).status == 0
    history = json.loads((tmp_path / "config.json").read_text())["history"]
    assert history[-1]["loss"] < history[0]["loss"]
    assert run("eval", data / "tiny.txt", "--model", tmp_path, "--json").json["items"] == 72


def test_an_interrupted_run_resumes_to_the_very_same_weights(train_briefly, tmp_path, monkeypatch):
    train_briefly(tmp_path / "whole")
    save = checkpoint.save_progress

    def interrupt(folder, run, trainer):
        if len(trainer.history) == 2:
            raise KeyboardInterrupt
        save(folder, run, trainer)

    with monkeypatch.context() as patch:
        patch.setattr(checkpoint, "save_progress", interrupt)
        assert train_briefly(tmp_path / "cut").status == 130
    assert "differs from this one in seed" in train_briefly(tmp_path / "cut", "--seed", 1).err
    assert "Resuming after epoch 1" in train_briefly(tmp_path / "cut").err
    whole, cut = (
        json.loads((tmp_path / name / "config.json").read_text()) for name in ("whole", "cut")
    )
    assert [epoch["loss"] for epoch in cut["history"]] == [
        epoch["loss"] for epoch in whole["history"]
    ]
    assert cut["weights_sha256"] == whole["weights_sha256"]
    assert {path.name for path in (tmp_path / "cut").iterdir()} == {
        "config.json",
        "model.safetensors",
    }


def test_a_finished_run_is_never_overwritten(train_briefly, tmp_path):
    train_briefly(tmp_path)
    weights = (tmp_path / "model.safetensors").read_bytes()
    assert (train_briefly(tmp_path).status, train_briefly(tmp_path, "--seed", 1).status) == (0, 2)
    assert (tmp_path / "model.safetensors").read_bytes() == weights


@pytest.mark.parametrize(
    ("file", "damage", "message"),
    [
        ("model.safetensors", lambda data: data[:-1] + bytes([data[-1] ^ 1]), "is damaged"),
        ("model.safetensors", lambda data: b"", "is damaged"),
        ("config.json", lambda data: data[:100], "is damaged"),
        ("config.json", lambda data: b"[]", "is damaged"),
        ("config.json", lambda data: data.replace(b'"tomi"', b'"tommy"'), "is damaged"),
        (
            "config.json",
            lambda data: data.replace(b'"dimension": 100', b'"dimension": 9'),
            "damaged",
        ),
        ("config.json", lambda data: data.replace(b'n": 1,', b'n": 2,', 1), "has format 2"),
    ],
)
def test_a_damaged_checkpoint_is_named(run, data, trained, tmp_path, file, damage, message):
    path = shutil.copytree(trained, tmp_path / "model") / file
    path.write_bytes(damage(path.read_bytes()))
    result = run("eval", data / "tiny.txt", "--model", path.parent)
    assert result.status == 2 and message in result.err and result.err.count("\n") == 1


def test_a_checkpoint_of_format_1_still_answers_as_it_did(request):
    model = Model.load(request.path.parents[1] / "stored" / "checkpoint-1")
    items = load(request.path.parents[1] / "stored" / "tomi-1.jsonl").items
    assert [answer.answer for answer in model.answer(items)] == [item.answer for item in items]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--set", "colour=red"], "no setting called 'colour'"),
        (["--set", "hops=0"], "hops cannot be '0'"),
        (["--set", "hops"], "has no value"),
        (["--device", "abacus"], "cannot use the device 'abacus'"),
    ],
)
def test_bad_options(train_briefly, tmp_path, options, message):
    result = train_briefly(tmp_path, *options)
    assert result.status == 2 and message in result.err


def test_a_models_name_is_not_a_trained_model(run, data):
    assert "has to be trained first" in run("eval", data / "tiny.txt", "--model", "entnet").err
