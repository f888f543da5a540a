"""The reader's corpus is sound, and its trainer learns, resumes and exports what it computes."""

import re

import numpy as np
import pytest
import torch

from sallyanne.reader import network as shipped
from sallyanne.reader.parts import Passage
from sallyanne.reader.windows import Query, Window, joined
from training import lessons, marks
from training.export import export
from training.network import Network
from training.trainer import Recipe, Trainer

GUIDE = re.search(r"```text\n(.*?)```", (lessons.HERE / "README.md").read_text(), re.S)[1]


def test_every_answer_in_the_corpus_follows_from_its_marks():
    faults = []
    stories = [s for path in lessons.HERE.glob("corpus/*.txt") for s in marks.load(path, faults)]
    assert faults == [] and len(stories) > 5000


def test_an_answer_that_the_marks_do_not_give_is_a_fault():
    faults = []
    kept = marks.parse(
        GUIDE.replace("turn up? | Mira | eight", "turn up? | Mira | six"), "s", faults
    )
    assert [story.name for story in kept] == ["station-1a"]
    assert "the marks give 'eight', not 'six'" in faults[0]


def test_a_run_resumes_and_the_package_computes_what_it_trained(tmp_path, monkeypatch):
    monkeypatch.setattr(lessons, "corpus", lambda held_out: marks.parse(GUIDE, "s", []) * 5)
    threads = torch.get_num_threads()
    assert len([*Trainer(Recipe(stories=2, composed=0), tmp_path).run()]) == 1
    trainer = Trainer(Recipe(stories=4, composed=0), tmp_path)
    assert trainer.stories == 2 and len([*trainer.run()]) == 1
    torch.set_num_threads(threads)

    export(tmp_path / "0000004.safetensors", tmp_path)
    monkeypatch.setattr(shipped, "FOLDER", tmp_path)
    ours = Network().eval()
    ours.load_state_dict({name: w.half() for name, w in trainer.average.items()}, strict=False)
    window = Window([Passage("Ida went out, and Jo ate the pie."), Passage("Then it rained.")])
    query, people = Query("Who ate it?", ["Jo", "Ida", "nobody"]), ["Ida", "Jo"]
    inputs = {name: torch.from_numpy(a) for name, a in joined(window, query, people).items()}
    with torch.no_grad():
        lower = [ours.encoder.lower([torch.from_numpy(each.ids)])[0] for each in (window, query)]
        both = torch.cat(lower) + ours.bearings.sides[inputs.pop("sides")]
        wanted = ours.bearings(both, ours.encoder.upper([both])[0], **inputs)
    found = shipped.Network().bearings(window, query, people)
    for name in ("bears", "choices", "yes"):
        assert np.ravel(found[name]) == pytest.approx(np.ravel(wanted[name]), abs=1e-3)
