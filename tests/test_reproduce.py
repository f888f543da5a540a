import json
import re
import shutil

import pytest
import torch

from sallyanne import SallyanneError
from sallyanne.datasets.generators import Tomi, generate
from sallyanne.datasets.items import Item
from sallyanne.experiments import false_belief, glove, probes
from sallyanne.models.registry import build
from sallyanne.models.settings import MODELS, recipe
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
    assert run(*command, "--search", "--glove", vectors).status == 0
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
    ):
        assert part in report
    assert (*results["models"], "witness-net") == MODELS
    assert (len(results["search"]), len(pictures)) == (108, 1)
    assert sum(results["questions"].values()) == 24 and results["tracker"]["accuracy"] == 1

    shutil.rmtree(out / "runs")
    run(*command)
    assert read_report(out)[2]["models"] == results["models"], "a run depends on its settings alone"


def test_false_belief(run, tmp_path):
    assert run("reproduce", "false-belief", "--quick", "-o", tmp_path).status == 0
    report, pictures, results = read_report(tmp_path)
    assert len(pictures) == 4 and "shuffled caches" in report
    runs = {
        (r["settings"]["model"], r["templates"], r["p_false"]): r for r in results["simulations"]
    }
    assert len(runs) == 2 * 15
    mixed, never_false = (runs["multi-observer", "AB+BA+A(B)A", p] for p in (0.5, 0))
    assert min(mixed[test]["accuracy"] for test in false_belief.TESTS) > 0.9
    assert never_false["false_belief"]["accuracy"] < 0.5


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
