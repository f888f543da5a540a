"""Kill a writer, or a migration, at random moments, and check that the store has lost nothing.

python benchmarks/kills.py [KILLS]
"""

import random
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import sallyanne

WRITER = """
import itertools, sys, sallyanne
story = sallyanne.Store(sys.argv[1]).story("s", reader="patterns")
for n in itertools.count():
    story.add({"name": "Ann", "content": f"{sys.argv[2]}-{n}"}, read=False)
    print(f"{sys.argv[2]}-{n}", flush=True)
"""
MIGRATOR = """
import sys
from sallyanne import Store
print(flush=True)
Store(sys.argv[1])
"""
FORMAT_1 = Path(__file__).parent.parent / "tests" / "stored" / "store-1.db"
OLD_LINES = 20_000


def lost(path: Path, kills: int) -> tuple[int, int]:
    """How many acknowledged messages are missing, and how many there were."""
    chance, acknowledged = random.Random(0), set[str]()
    for run in range(kills):
        command = [sys.executable, "-c", WRITER, str(path), str(run)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as writer:
            assert writer.stdout is not None
            # Most die in mid-write, and the rest as they start or recover from the last death.
            first = writer.stdout.readline() if run % 5 else ""
            time.sleep(chance.uniform(0, 0.05 if first else 0.3))
            writer.kill()
            acknowledged.update((first + writer.stdout.read()).split("\n")[:-1])
    with sallyanne.Store(path) as store:
        kept = {line.removeprefix("Ann: ") for line in store.story("s").sentences}
    return len(acknowledged - kept), len(acknowledged)


def spoiled(folder: Path, kills: int) -> int:
    """How many copies of a store of format 1 lack a line after their migration was killed."""
    old, chance, count = Path(shutil.copy(FORMAT_1, folder / "old.db")), random.Random(0), 0
    rows = [(1, n, f'{{"text": "Line {n}."}}') for n in range(1, OLD_LINES + 1)]
    with closing(sqlite3.connect(old)) as db, db:
        db.executemany("INSERT OR REPLACE INTO lines VALUES (?, ?, ?)", rows)
    start = time.perf_counter()
    sallyanne.Store(shutil.copy(old, folder / "timed.db")).close()
    takes = time.perf_counter() - start
    for run in range(kills):
        path = shutil.copy(old, folder / f"{run}.db")
        with subprocess.Popen([sys.executable, "-c", MIGRATOR, path], stdout=subprocess.PIPE) as it:
            assert it.stdout is not None
            it.stdout.readline()
            time.sleep(chance.uniform(0, takes))
            it.kill()
        with sallyanne.Store(path) as store:
            kept = store.story(store.names()[0]).sentences
        count += kept != tuple(f"Line {n}." for _, n, _ in rows)
    return count


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 100
    migrations = count // 4
    with tempfile.TemporaryDirectory() as folder:
        missing, total = lost(Path(folder) / "store.db", count - migrations)
        damaged = spoiled(Path(folder), migrations)
    print(f"{count - migrations} writers killed: {missing} of {total:,} acknowledged messages lost")
    print(f"{migrations} migrations killed: {damaged} stores damaged")
    sys.exit(missing + damaged > 0)
