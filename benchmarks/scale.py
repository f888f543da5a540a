"""What the tracker costs, by story length, cast and order, beside the slow reference.

Usage: python benchmarks/scale.py [--quick] [--beside SRC]

With --beside, only the cost of an event, for this code and then for the package in the folder SRC.
"""

import os
import random
import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import sallyanne
from sallyanne import events as e

ROOMS, BOXES, THINGS = 5, 4, 20


def make_events(count: int, cast: int) -> list[e.Event]:
    """People wander among the rooms, move the things in them, and now and then make a claim."""
    chance = random.Random(0)
    people = [f"Person{n}" for n in range(cast)]
    rooms = [f"room{n}" for n in range(ROOMS)]
    boxes = {room: [f"box{n}_{room}" for n in range(BOXES)] for room in rooms}
    things = {room: [f"thing{n}" for n in range(i, THINGS, ROOMS)] for i, room in enumerate(rooms)}
    where: dict[str, str] = {}
    events: list[e.Event] = []
    while len(events) < count:
        person, roll = chance.choice(people), chance.random()
        room = where.get(person)
        if room is None or roll < 0.25:
            where[person] = chance.choice(rooms)
            events.append(e.Arrive(person, where[person]))
        elif roll < 0.4:
            events.append(e.Leave(person, where.pop(person)))
        else:
            thing, box = chance.choice(things[room]), chance.choice(boxes[room])
            lie = e.Claim(person, e.Place(thing, box)) if roll > 0.95 else None
            events.append(lie or e.Move(person, thing, box))
    return events


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    def once() -> float:
        start = time.process_time()
        work()
        return time.process_time() - start

    return min(once() for _ in range(repeats))


def question(chain: list[str], thing: str) -> str:
    later = "".join(f"{name} thinks " for name in chain[1:])
    return f"Where does {chain[0]} think {later}the {thing} is?"


def by_length(lengths: tuple[int, ...]) -> None:
    print("\nEvents among 1,000 people: building the story and asking one question")
    for count in lengths:
        events = make_events(count, 1000)
        took = seconds(lambda: sallyanne.Story(events).ask("Where is the thing0?"))  # noqa: B023
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(
            f"{count:>10,} events {took:6.2f} s, {1e6 * took / count:.1f} µs each, {peak:.0f} MiB"
        )


def by_cast() -> None:
    print("\nCast, in µs an event (20,000 events)")
    for cast in (3, 10, 100, 1000):
        events = make_events(20_000, cast)
        fast = seconds(lambda: sallyanne.Story(events).people, 5) / len(events)  # noqa: B023
        print(f"{cast:>10,} people {1e6 * fast:7.1f}")


def by_order(rules: str) -> None:
    sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
    from reference import Reference

    print(
        f"\nOrder, in ms a question in English, median of 200 (10,000 events, 20 people, {rules})"
    )
    events = make_events(10_000, 20)
    story, chance = sallyanne.Story(events, rules=rules), random.Random(0)
    reference = Reference(events, story.rules)
    for order in (1, 2, 5, 10, 20):
        asked = [(chance.sample(story.people, order), f"thing{n % THINGS}") for n in range(200)]
        fast = [seconds(lambda: story.ask(question(*pair))) for pair in asked]  # noqa: B023
        chain, thing = asked[0]
        slow = seconds(lambda: reference.mind(chain, hearsay=False).where(thing, "place"))  # noqa: B023
        print(f"{order:>10} deep {1e3 * statistics.median(fast):7.3f}, reference {1e3 * slow:7.1f}")


if __name__ == "__main__":
    by_length((1000, 10_000) if "--quick" in sys.argv else (10_000, 100_000, 1_000_000))
    by_cast()
    if "--beside" not in sys.argv:
        by_order("everyday")
        by_order("tomi")
    elif source := sys.argv[sys.argv.index("--beside") + 1]:
        print(f"\nThe same with {source}", flush=True)
        again = [sys.executable, __file__, *(a for a in sys.argv if a == "--quick"), "--beside", ""]
        subprocess.run(again, env=os.environ | {"PYTHONPATH": source}, check=True)
