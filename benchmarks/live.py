"""The cost of each call on a long conversation among 20 people.

python benchmarks/live.py [TURNS] [--beside SRC]

Each is timed at TURNS, by default 10,000, and at a tenth of that. Only the turns just before each
mark have their presence inferred, since reading all the rest would change no cost.
With --beside, the same is then run on the package in the folder SRC, as far as it has the calls.
"""

import argparse
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import sallyanne

PEOPLE = "Ada Bram Cleo Dev Elsa Finn Gia Hugo Iris Jon Kit Lio Mina Noor Otto Pia Ravi Sy Tom Uma"
CAST = PEOPLE.split()
THINGS = ["key", "map", "lantern", "ring", "letter"]
PLACES = ["drawer", "chest", "basket", "safe", "barrel", "cupboard"]
TOPICS = ["harvest", "wedding", "bridge", "tax", "storm", "market"]
QUESTION = "Where does Ada think Bram thinks the key is?"
DRAFT = "So the map is in the barrel, is it?"
chance = random.Random(0)


def message() -> dict[str, str]:
    """The numbers keep any cache of sentences from helping."""
    thing, place, topic = (chance.choice(names) for names in (THINGS, PLACES, TOPICS))
    number = chance.randrange(10**6)
    options = {
        f"I heard {number} stories about the {topic} today, and none of them was good.": 14,
        f"I put the {thing} in the {place} {number} seconds ago.": 4,
        f"Sorry, I have to go now, it is {number} steps to my house.": 1,
        f"I'm back, after {number} steps.": 1,
    }
    content = chance.choices(list(options), list(options.values()))[0]
    return {"role": "user", "name": chance.choice(CAST), "content": content}


def median(call: Callable[[], object], times: int, before: Callable[[], object] = list) -> float:
    """In milliseconds."""
    costs = []
    for _ in range(times):
        before()
        start = time.perf_counter()
        call()
        costs.append(1000 * (time.perf_counter() - start))
    return statistics.median(costs)


def costs(story: sallyanne.Story, turns: int) -> dict[str, float]:
    """A story is read only when it is needed, so each change is followed by a look at `people`."""

    def stated() -> object:
        return story.add(message(), witnesses=chance.sample(CAST, 5), read=False), story.people

    def inferred() -> object:
        return story.add(message()), story.people

    def undo() -> object:
        return story.undo(), story.people

    def ask() -> object:
        return story.ask(QUESTION)

    for thing in THINGS:
        story.add(sallyanne.events.Place(thing, PLACES[0]))
    while len(story) < turns:
        stated()
    few = min(turns // 10 + 1, 9)
    found = {
        "add, stated": median(stated, 20 * few),
        "ask after that": median(ask, 20 * few, stated),
        "undo, stated": median(undo, 20 * few, stated),
        "ask after undo": median(ask, few, lambda: (stated(), ask(), undo())),
        "add, inferred": median(inferred, few),
        "undo, inferred": median(undo, few, inferred),
    }
    if hasattr(story, "prompt"):
        found["prompt of 2,000 tokens"] = median(lambda: story.prompt("Ada", budget=2000), few)
        found["leaks"] = median(lambda: story.leaks(DRAFT, speaker="Ada"), few, inferred)
    return found


def reopening(path: Path, turns: int) -> tuple[float, float]:
    """The milliseconds to read so many turns, and to open them again."""

    def look() -> None:
        with sallyanne.Store(path) as store:
            store.story("inn").perspective("Ada")

    with sallyanne.Store(path) as store:
        if hasattr(store, "keep"):
            store.keep("inn", sallyanne.Story([message() for _ in range(turns)], cast=CAST))
        else:
            for _ in range(turns):
                store.story("inn", cast=CAST).add(message())
    return median(look, 1), median(look, 1)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("turns", nargs="?", type=int, default=10_000)
    parser.add_argument("--beside", metavar="SRC")
    given = parser.parse_args()
    most = given.turns
    with tempfile.TemporaryDirectory() as folder, sallyanne.Store(Path(folder, "a.db")) as store:
        kinds = {
            "In memory": lambda name: sallyanne.Story(cast=CAST),
            "In a store": lambda name: store.story(name, cast=CAST),
        }
        for title, start in kinds.items():
            print(f"{title}: median ms at turn {most // 10:,} and at turn {most:,}")
            early, late = (costs(start(str(turns)), turns) for turns in (most // 10, most))
            for name, cost in late.items():
                print(f"  {name:24}{early[name]:9.3f}{cost:9.3f}  x{cost / early[name]:.2f}")
        read, again = reopening(Path(folder, "b.db"), most // 5)
        print(f"{most // 5:,} turns: read in {read:,.0f} ms, reopened in {again:,.0f} ms")
    if given.beside:
        print(f"\nThe same with {given.beside}", flush=True)
        command = [sys.executable, __file__, str(most)]
        subprocess.run(command, env=os.environ | {"PYTHONPATH": given.beside}, check=True)
