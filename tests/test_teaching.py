import re
from pathlib import Path
from random import Random

import pytest
import torch

from sallyanne.errors import SallyanneError
from sallyanne.prose import encoder, head
from sallyanne.teaching import phrasings
from sallyanne.teaching.batches import tensors
from sallyanne.teaching.examples import Corpus
from sallyanne.teaching.training import Recipe, train


@pytest.fixture(scope="module")
def corpus():
    return Corpus(Path(__file__).parent.parent / "phrasings")


def test_every_phrasing_makes_clean_text(corpus):
    rng = Random(0)
    for _ in range(3000):
        assert not re.search(r"[][{}|~]", " ".join(corpus.example(rng).words))


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("{A} [left: vanish A].", "names no kind"),
        ("{A} [left: go B].", "no slot {B}"),
        ("{A} (left|went.", "never closed"),
    ],
)
def test_a_bad_phrasing_is_named_by_file_and_line(write, line, problem):
    with pytest.raises(SallyanneError, match=f"p.txt, line 2: .*{re.escape(problem)}"):
        phrasings.load(write("p.txt", f"# A comment\n{line}\n"))


def test_trained_weights_run_without_torch_as_they_did_with_it(corpus, tmp_path):
    recipe = Recipe(steps=2, batch=6, rate=1e-5, start=head.SHIPPED)
    tagger = train(corpus, recipe, "cpu", lambda *_: None)
    head.save(tmp_path / "reader.npz", tagger.arrays())
    assert (tmp_path / "reader.npz").stat().st_size < 5_000_000
    runner, rng, same, kinds = head.Head(tmp_path / "reader.npz"), Random(1), [], set()
    for example in (corpus.example(rng) for _ in range(30)):
        batch = tensors([example])
        with torch.no_grad():
            theirs = tagger(*(batch[name] for name in ("ids", "starts", "triggers", "heads")))[0]
        ids, starts = encoder.pieces()([example.register, *example.words])
        ours = runner.words(ids, starts[1:]).kind.argmax(1).tolist()
        same.append(ours == theirs[0].argmax(1).tolist())
        kinds.update(ours)
    assert sum(same) >= 28 and len(kinds) > 5
