"""Data sets of any size, labelled by the tracker. Story i depends only on the seed and i."""

import random
from collections.abc import Iterator
from typing import get_args

from sallyanne.datasets.generators.false_belief import FalseBelief
from sallyanne.datasets.generators.nested import Nested
from sallyanne.datasets.generators.rooms import Rooms
from sallyanne.datasets.generators.tom_babi import TomBabi
from sallyanne.datasets.generators.tomi import Tomi
from sallyanne.datasets.items import Item

__all__ = ["KINDS", "FalseBelief", "Nested", "Rooms", "TomBabi", "Tomi", "generate"]

Generator = Tomi | TomBabi | FalseBelief | Nested | Rooms
"""A frozen dataclass of settings. Its `story` gives the questions of one story."""
KINDS: dict[str, type[Generator]] = {kind.kind: kind for kind in get_args(Generator)}


def generate(generator: Generator, stories: int, seed: int | str) -> Iterator[Item]:
    for index in range(stories):
        # Seeding by a string hashes it, so neighbouring seeds share no stories.
        name = f"{generator.kind}-{seed}-{index}"
        yield from generator.story(random.Random(name), index, name)
