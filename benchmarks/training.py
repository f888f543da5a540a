"""The default recipe against a plain port of the 2021 paper, in one run on one machine.

The plain port is `--recipe paper`: one question a row, every slot updated at every sentence. Both
train until they reach the paper's accuracy on the validation data. The clock covers encoding,
training and validation. The plain port is checked four times an epoch, off the clock, so that its
long epochs do not count against it.

Usage: python benchmarks/training.py [DIR with train.txt and val.txt] [--seeds N]
"""

import argparse
import statistics
import time
from pathlib import Path

from sallyanne.datasets.generators import Tomi, generate
from sallyanne.datasets.items import Item
from sallyanne.datasets.loading import load
from sallyanne.models.settings import recipe
from sallyanne.models.trainer import Trainer

PAPER = {"heuristic-time-travel": 0.93, "learned-time-travel": 0.92}
CHECKS, GIVE_UP = 4, 90


def measure(model: str, name: str, seed: int, data: list[list[Item]]) -> tuple[float, float, bool]:
    """Seconds for an epoch, seconds to the paper's accuracy, and whether it got there."""
    start = time.perf_counter()
    trainer = Trainer(recipe(model, name, seed=seed), *data)
    clock, training, epochs = time.perf_counter() - start, 0.0, 0.0
    checks = CHECKS if name == "paper" else 1
    for epoch in range(trainer.settings.epochs):
        start, next_check = time.perf_counter(), 1
        for share, _ in trainer.steps(epoch):
            if share * checks < next_check:
                continue
            spent = time.perf_counter() - start
            reached = trainer.validate() >= PAPER[model]
            clock += time.perf_counter() - start if share == 1 else spent
            training, epochs = training + spent, epoch + share
            if reached or clock > GIVE_UP:
                return training / epochs, clock, reached
            start, next_check = time.perf_counter(), next_check + 1
    return training / epochs, clock, False


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--seeds", type=int, default=1)
    options = parser.parse_args()
    data = [
        load(options.folder / f"{split}.txt").items
        if options.folder
        else list(generate(Tomi(), 999, split))
        for split in ("train", "val")
    ]
    # PyTorch imports a great deal on its first step, which neither side should pay for.
    Trainer(recipe("entnet", epochs=1), data[0][:6], data[1][:6]).finish()
    for model, target in PAPER.items():
        print(f"\n{model}, to {target:.0%}")
        means = {}
        for name in ("fast", "paper"):
            runs = [measure(model, name, seed, data) for seed in range(options.seeds)]
            for seed, (epoch, total, reached) in enumerate(runs):
                end = "to the target" if reached else "without reaching it"
                print(
                    f"  {name:<6}seed {seed}: {epoch:6.2f} s an epoch, {total:6.1f} s {end}",
                    flush=True,
                )
            means[name] = [statistics.mean(run[part] for run in runs) for part in (0, 1)]
        epoch, total = (slow / fast for fast, slow in zip(*means.values(), strict=True))
        print(
            f"  an epoch is {epoch:.1f} times faster, and the target comes {total:.1f} times sooner"
        )


if __name__ == "__main__":
    main()
