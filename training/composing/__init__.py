"""Compose marked stories from generated events and phrasings, labelled by the tracker."""

from random import Random

from training.composing.draft import Draft
from training.composing.marking import marked
from training.composing.moving import moving
from training.composing.plots import changed, labelled

__all__ = ["compose"]

_PLOTS = {moving: 70, labelled: 25, changed: 5}


def compose(seed: int, index: int) -> str:
    """One story in the marked format, with its events and three questions."""
    rng = Random(f"{seed}/{index}")
    plot = rng.choices(list(_PLOTS), list(_PLOTS.values()))[0]
    while True:
        draft = Draft(rng)
        plot(draft)
        length = sum(len(part.sentence.text.split()) for part in draft.parts)
        if not (4 <= len(draft.parts) <= 14 and length <= 150):
            continue
        if story := marked(draft, f"composed-{seed}-{index}"):
            return story
