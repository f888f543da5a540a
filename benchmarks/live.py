"""The cost of a turn in a long conversation among 20 people.

python benchmarks/live.py
"""

import random
import statistics
import time
from collections import defaultdict

import sallyanne

PEOPLE = [
    "Ada",
    "Bram",
    "Cleo",
    "Dev",
    "Elsa",
    "Finn",
    "Gia",
    "Hugo",
    "Iris",
    "Jon",
    "Kit",
    "Lio",
    "Mina",
    "Noor",
    "Otto",
    "Pia",
    "Ravi",
    "Sefa",
    "Tom",
    "Uma",
]
THINGS = ["key", "map", "lantern", "ring", "letter"]
PLACES = ["drawer", "chest", "basket", "safe", "barrel", "cupboard"]
TOPICS = ["harvest", "wedding", "bridge", "tax", "storm", "market"]
TURNS, WINDOW = (1_000, 10_000), 300


def words(chance: random.Random, turn: int) -> str:
    """The numbers keep the reader's cache of sentences from helping."""
    thing, place, topic = (chance.choice(names) for names in (THINGS, PLACES, TOPICS))
    options = {
        f"I heard {turn} different stories about the {topic} today, and none of them was good.": 14,
        f"I put the {thing} in the {place} {turn} seconds ago.": 4,
        f"Sorry, I have to go now, it is {turn} steps to my house.": 1,
        f"I'm back, after {turn} steps.": 1,
    }
    return chance.choices(list(options), list(options.values()))[0]


def measure(read: bool) -> dict[tuple[str, int], list[float]]:
    """Each addition is followed by a question, which also pays for tracking the new line."""
    chance, story = random.Random(0), sallyanne.Story(cast=PEOPLE)
    for thing in THINGS:
        story.add(sallyanne.events.Place(thing, PLACES[0]))
    costs = defaultdict[tuple[str, int], list[float]](list)
    for turn in range(1, max(TURNS) + 1):
        speaker, first, second = chance.sample(PEOPLE, 3)
        message = {"role": "user", "name": speaker, "content": words(chance, turn)}
        audience = None if read else chance.sample(PEOPLE, 5)
        question = f"Where does {first} think {second} thinks the {chance.choice(THINGS)} is?"
        start = time.perf_counter()
        story.add(message, witnesses=audience, read=read)
        added = time.perf_counter()
        answer = story.ask(question)
        asked = time.perf_counter()
        assert answer.status == "answered", answer
        for mark in TURNS:
            if mark - WINDOW < turn <= mark:
                costs["add", mark].append(added - start)
                costs["ask", mark].append(asked - added)
    return costs


if __name__ == "__main__":
    print(f"Median (and mean) ms over the {WINDOW} turns up to each mark")
    for title, read in (("learned reader", True), ("given audience, no reading", False)):
        costs = measure(read)
        for action in ("add", "ask"):
            medians = [1000 * statistics.median(costs[action, mark]) for mark in TURNS]
            means = [1000 * statistics.mean(costs[action, mark]) for mark in TURNS]
            cells = [
                f"turn {t:,}: {m:.3f} ({a:.3f})"
                for t, m, a in zip(TURNS, medians, means, strict=True)
            ]
            print(f"{action}, {title}: {'; '.join(cells)}; ratio {medians[1] / medians[0]:.2f}")
