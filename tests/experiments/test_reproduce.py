import json
import re
import shutil

import pytest
import torch

from sallyanne import SallyanneError
from sallyanne.datasets.generators import Tomi, generate
from sallyanne.datasets.items import Item
from sallyanne.experiments import false_belief, false_belief_report, glove, probes, time_travel
from sallyanne.models.registry import build
from sallyanne.models.settings import MODELS, recipe
from sallyanne.models.trainer import Trainer
from sallyanne.models.vocabulary import Vocabulary


def read_report(folder):
    report = (folder / "report.md").read_text()
    pictures = re.findall(r"]\((.*\.png)\)", report)
    assert all((folder / name).read_bytes().startswith(b"\x89PNG") for name in pictures)
    return report, pictures, json.loads((folder / "results.json").read_text())


def test_time_travel_with_given_data_and_the_search(run, tmp_path, write):
    for split in ("train", "val", "test"):
        run("generate", "tomi", "--stories", 6, "-o", tmp_path / f"{split}.txt")
    vectors = write("glove.txt", "the 0.1 0.2 0.3\nentered 0.3 0.1 0.2\n")
    out = tmp_path / "out"
    command = ["reproduce", "time-travel", "--quick", "--data", tmp_path, "-o", out, "--jobs", 1]
    theirs = ["--paper-seeds", 1, "--paper-sample", 2, "--paper-epochs", 2]
    assert run(*command, "--search", "--glove", vectors, *theirs).status == 0
    report, pictures, results = read_report(out)
    for part in (
        "Table 5",
        "Table 6",
        "Table 11",
        "Wilcoxon",
        "5.1",
        "7.4",
        "Table 4",
        "Table 7",
        "GloVe",
        "Their recipe here",
        "a random sample of the search",
    ):
        assert part in report
    assert (*results["models"], "witness-net") == MODELS
    assert (len(results["search"]), len(pictures)) == (108, 1)
    assert [its["settings"]["rename"] for its in results["paper_recipe"]] == [False] * 3
    assert sum(results["questions"].values()) == 24 and results["tracker"]["accuracy"] == 1

    shutil.rmtree(out / "runs")
    run(*command)
    assert read_report(out)[2]["models"] == results["models"], "a run depends on its settings alone"


def test_false_belief(run, tmp_path):
    assert run("reproduce", "false-belief", "--quick", "-o", tmp_path).status == 0
    report, pictures, results = read_report(tmp_path)
    assert len(pictures) == 4 and "shuffled caches" in report and "from clause" in report
    assert len(results["simulations"]) == 2 * 15
    runs = {r["stories"]: r for r in results["ablation"] if r["settings"]["model"] == "memn2n"}
    means = {
        name: (its["true_belief"]["accuracy"] + its["false_belief"]["accuracy"]) / 2
        for name, its in runs.items()
    }
    assert means["as released"] < 0.75 < means["as in Figure 2"]


def test_the_observers_help_on_stories_as_released():
    def mean(model):
        found = false_belief.train_and_test(false_belief.job(false_belief.POINT, model, "fast", 0))
        return (found["true_belief"]["accuracy"] + found["false_belief"]["accuracy"]) / 2

    assert (alone := mean("memn2n")) < 0.75 and mean("multi-observer") > alone + 0.15


def test_a_sample_of_the_grid_grows_without_losing_its_runs(tmp_path):
    class Recorded:
        def run(self, work, runs):
            scores = {"accuracy": 0.5, "caches": [[0.2, 0.3, 0.5]]}
            return [dict.fromkeys(false_belief.TESTS, scores) for _ in runs]

    few, more = (false_belief.reproduce(Recorded(), sample=n) for n in (2, 3))
    assert more["simulations"][: len(few["simulations"])] == few["simulations"]
    assert len({json.dumps(point) for point in false_belief.grid(None)}) == 1200
    assert "Runs in each cell: 3" in false_belief_report.write(tmp_path, more).read_text()


def test_an_interrupted_run_carries_on_from_its_last_epoch(tmp_path, monkeypatch):
    items = list(generate(Tomi(), 6, 0))
    data = time_travel.Data(items, items, items, items[0])
    job = {"settings": recipe("entnet", "paper", epochs=3).model_dump(), "data": "", "glove": False}
    whole = time_travel.train_and_test(job, data, None, None)
    steps, started = Trainer.steps, []

    def interrupted(trainer, epoch):
        started.append(epoch)
        if started == [0, 1, 2]:
            raise KeyboardInterrupt
        return steps(trainer, epoch)

    monkeypatch.setattr(Trainer, "steps", interrupted)
    with pytest.raises(KeyboardInterrupt):
        time_travel.train_and_test(job, data, None, tmp_path)
    resumed = time_travel.train_and_test(job, data, None, tmp_path)
    assert started == [0, 1, 2, 2] and resumed | {"seconds": 0} == whole | {"seconds": 0}
    assert not list(tmp_path.iterdir())


def test_a_story_is_convoluted_when_the_things_room_is_unclear_as_it_is_placed():
    start, bystander, placing = (
        "Ann entered the shed.",
        "Bob entered the yard.",
        "The key is in the tin.",
    )
    assert probes.is_convoluted(Item(sentences=(start, bystander, placing), question=""))
    assert not probes.is_convoluted(Item(sentences=(start, placing, bystander), question=""))


def test_glove_sets_the_direction_of_the_words_that_it_has(write):
    vocabulary = Vocabulary.of(list(generate(Tomi(), 1, 0)))
    network = build(recipe("entnet", dimension=2), vocabulary)
    glove.start_from(
        network, glove.read_vectors(write("g.txt", "zebra 1 1\nthe 3 4\n"), vocabulary.words)
    )
    vector = network.words.weight[vocabulary.ids["the"]]
    torch.testing.assert_close(vector / vector.norm(), torch.tensor([0.6, 0.8]))
    with pytest.raises(SallyanneError, match="line 2"):
        glove.read_vectors(write("g.txt", "the 3 4\nin 1\n"), vocabulary.words)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--data", "."], "needs train.txt, val.txt and test.txt"),
        (["--glove", "g.txt"], "Add --search"),
    ],
)
def test_bad_options(run, tmp_path, options, message):
    result = run("reproduce", "time-travel", *options, "-o", tmp_path)
    assert result.status == 2 and message in result.err
