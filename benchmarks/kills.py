"""Kill a writer at random moments, and check that the store has all that it acknowledged.

python benchmarks/kills.py [KILLS]
"""

import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import sallyanne

WRITER = """
import itertools, sys, sallyanne
story = sallyanne.Store(sys.argv[1]).story("s", reader="patterns")
for n in itertools.count():
    story.add({"name": "Ann", "content": f"{sys.argv[2]}-{n}"}, read=False)
    print(f"{sys.argv[2]}-{n}", flush=True)
"""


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


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 100
    with tempfile.TemporaryDirectory() as folder:
        missing, total = lost(Path(folder) / "store.db", count)
    print(f"{count} kills: {missing} of {total:,} acknowledged messages lost")
    sys.exit(missing > 0)
