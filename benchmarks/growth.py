"""Time and memory of whole commands, at a usual size of input and at ten times that.

python benchmarks/growth.py
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

LOOK = "Where will Ann look for the key?"
SCENE = "Ann put the key in the tin. Ann left. Bo moved the key to the bag."
PLACES = ["tin", "bag", "drawer", "chest", "vase"]


def prose(sentences: int) -> str:
    forms = [
        "Ann slips the key into the {} and hurries off, {} minutes late.",
        "While she is out, Bo moves it to the {}, for reason number {}.",
        "Nobody had ever liked that {} much, in all {} years.",
        "Ann comes back, thinking of the {} and of {} other things.",
    ]
    return " ".join(forms[n % 4].format(PLACES[n % 5], n) for n in range(sentences))


def crowd(lines: int, people: int) -> str:
    """People wander among four rooms and move the things there."""
    chance, rooms = random.Random(0), ["hall", "kitchen", "garden", "attic"]
    where = {f"P{n}": chance.choice(rooms) for n in range(people)}
    told = [f"{person} entered the {room}." for person, room in where.items()]
    while len(told) < lines:
        person = chance.choice(list(where))
        room = where[person]
        if chance.random() < 0.4:
            where[person] = chance.choice([other for other in rooms if other != room])
            told.append(f"{person} entered the {where[person]}.")
        else:
            thing, place = chance.choice(["key", "map", "coin"]), chance.choice(PLACES)
            told.append(f"{person} moved the {room} {thing} to the {room} {place}.")
    return "\n".join(told)


def rows(count: int) -> str:
    row = {"question": LOOK, "answer": "tin"}
    return "\n".join(json.dumps({"story": f"{SCENE} P{n} left.", **row}) for n in range(count))


def table(count: int) -> str:
    return "story,question,answer\n" + "".join(
        f"{SCENE} P{n} left.,{LOOK},tin\n" for n in range(count)
    )


def deep(order: int) -> list[str]:
    return [
        "ask",
        "IN",
        f"Where does Ann think {'Bo thinks Ann thinks ' * (order // 2)}the key is?",
    ]


Case = tuple[int, Callable[[int], str], Callable[[int], list[str]]]
ASK = ["ask", "IN", LOOK]
CASES: dict[str, Case] = {
    "ask, sentences of prose": (300, prose, lambda _: ASK),
    "ask, words in one sentence": (
        300,
        lambda n: f"{SCENE} It was{' so very dull,' * (n // 3)}",
        lambda _: ASK,
    ),
    "ask, people": (300, lambda n: f"{crowd(5 * n, n)}\n{SCENE}", lambda _: ASK),
    "ask, order": (90, lambda _: SCENE, deep),
    "eval, rows of JSON Lines": (5000, rows, lambda _: ["eval", "IN"]),
    "ask --batch, rows of CSV": (5000, table, lambda _: ["ask", "--batch", "IN"]),
    "view, lines among 20 people": (
        1000,
        lambda n: crowd(n, 20),
        lambda _: ["view", "IN", "-o", "OUT"],
    ),
}


def measure(text: str, arguments: list[str]) -> str:
    with tempfile.TemporaryDirectory() as folder:
        paths = {"IN": Path(folder) / "in.txt", "OUT": Path(folder) / "out.html"}
        paths["IN"].write_text(text, encoding="utf-8")
        command = [sys.executable, "-m", "sallyanne", *(paths.get(a, a) for a in arguments)]
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        took = time.perf_counter() - start
        assert status == 0, command
        page = f", page {paths['OUT'].stat().st_size / 1e6:.2f} MB" if paths["OUT"].exists() else ""
        return f"{took:.1f} s, {usage.ru_maxrss / 1024:.0f} MiB{page}"


if __name__ == "__main__":
    for title, (size, make, arguments) in CASES.items():
        cells = [f"{n:,}: {measure(make(n), arguments(n))}" for n in (size, 10 * size)]
        print(f"{title}: {'; '.join(cells)}", flush=True)
