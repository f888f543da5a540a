"""Train the reader, in a way that can be stopped at any time and taken up again."""

import json
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import compress
from pathlib import Path
from random import Random

import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor

from training.lessons import Teacher
from training.muon import Muon
from training.network import Lesson, Network

_ROUND = 1500
"""Stories between checkpoints. The corpus is read again each time, so it may grow meanwhile."""


@dataclass(frozen=True)
class Recipe:
    stories: int = 48_000
    """How many stories the network sees in all, counting repeats."""
    rate: float = 2e-3
    cooling: float = 0.4
    """The share of the run, at its end, over which the rate falls to nothing."""
    composed: float = 0.15
    """The share of stories that are composed from phrasings."""
    share: float = 1.0
    """The share of the corpus's files to learn from."""
    tokens: int = 360
    batches: int = 6
    """A step adds up this many batches of about `tokens` tokens, spread over the threads."""
    threads: int = 2
    bfloat16: bool = False
    """Take the encoder's products in 16 bits: several times faster where the CPU has them."""
    seed: int = 0


class Trainer:
    def __init__(self, recipe: Recipe, folder: Path) -> None:
        torch.manual_seed(recipe.seed)
        torch.set_num_threads(1)  # Whole batches side by side beat threads inside each product.
        self.recipe, self.path = recipe, folder / "progress.safetensors"
        precision = torch.bfloat16 if recipe.bfloat16 else torch.float32
        self.network = Network(precision)
        self.weights = self.network.learned()
        self.average = {name: each.detach().clone() for name, each in self.weights.items()}
        groups = [{"params": [each], "scale": _scale(name)} for name, each in self.weights.items()]
        is_matrix = [each.dim() == 2 and min(each.shape) >= 32 for each in self.weights.values()]
        self.optimisers = (
            torch.optim.AdamW(
                [group for group, matrix in zip(groups, is_matrix, strict=True) if not matrix],
                betas=(0.9, 0.98),
                fused=True,
            ),
            Muon(compress(groups, is_matrix), precision),
        )
        self.states = {
            name: self.optimisers[matrix].state[weight]
            for (name, weight), matrix in zip(self.weights.items(), is_matrix, strict=True)
        }
        self.stories = self.steps = 0
        self.seen: Counter[str] = Counter()
        folder.mkdir(parents=True, exist_ok=True)
        if self.path.exists():
            self._resume()

    def run(self) -> Iterator[str]:
        """Yields a line of progress after each checkpoint."""
        recipe = self.recipe
        teacher = Teacher(recipe.seed, recipe.composed, self.seen, recipe.share)
        with ThreadPoolExecutor(
            recipe.threads, initializer=torch.set_num_threads, initargs=(1,)
        ) as pool:
            while (left := min(_ROUND, recipe.stories - self.stories)) > 0:
                began, batches = time.monotonic(), teacher.batches(left, recipe.tokens)
                losses: Counter[str] = Counter()
                for start in range(0, len(batches), recipe.batches):
                    step = sorted(batches[start : start + recipe.batches], key=_cost, reverse=True)
                    gradients, terms = zip(*pool.map(self._gradients, step), strict=True)
                    self._step(gradients, sum(map(len, step)))
                    for each in terms:
                        losses.update(each)
                self._save()
                shown = " ".join(
                    f"{name} {sum_ / left:.2f}" for name, sum_ in sorted(losses.items())
                )
                yield f"{self.stories} stories, {time.monotonic() - began:.0f} s: {shown}"

    def _gradients(self, batch: list[Lesson]) -> tuple[tuple[Tensor | None, ...], dict[str, float]]:
        torch.set_flush_denormal(True)
        loss, terms = self.network.loss(batch, Random(f"{self.steps} {batch[0][0].window.text}"))
        return torch.autograd.grad(loss, [*self.weights.values()], allow_unused=True), terms

    def _step(self, gradients: tuple[tuple[Tensor | None, ...], ...], stories: int) -> None:
        recipe = self.recipe
        for weight, *each in zip(self.weights.values(), *gradients, strict=True):
            given = [gradient for gradient in each if gradient is not None]
            weight.grad = sum(given[1:], given[0]).contiguous() if given else None
        torch.nn.utils.clip_grad_norm_(self.weights.values(), 30)
        self.steps, self.stories = self.steps + 1, self.stories + stories
        left = max(1 - self.stories / recipe.stories, 0.01) / recipe.cooling
        for optimiser in self.optimisers:
            for group in optimiser.param_groups:
                group["lr"] = group["scale"] * recipe.rate * min(1, self.steps / 40, left)
            optimiser.step()
        for name, weight in self.weights.items():
            self.average[name].lerp_(weight.detach(), max(0.01, 8 / (8 + self.steps)))

    def _save(self) -> None:
        tensors = {f"average/{name}": each for name, each in self.average.items()}
        for name, weight in self.weights.items():
            state = {"weight": weight.detach(), **self.states[name]}
            tensors |= {f"{kind}/{name}": each for kind, each in state.items()}
        progress = json.dumps([self.stories, self.steps, self.seen])
        save_file(tensors, partial := self.path.with_suffix(".partial"), {"progress": progress})
        partial.replace(self.path)
        # The running average is what ships, as it is steadier than the last step's weights.
        shipped = {name: each.half() for name, each in self.average.items()}
        distinct = {"distinct": str(len(self.seen.keys() - {"composed"}))}
        save_file(shipped, self.path.with_name(f"{self.stories:07}.safetensors"), distinct)

    def _resume(self) -> None:
        with safe_open(self.path, "pt") as file:
            self.stories, self.steps, seen = json.loads(file.metadata()["progress"])
        self.seen.update(seen)
        for key, tensor in load_file(self.path).items():
            kind, name = key.split("/")
            if kind == "average":
                self.average[name].copy_(tensor)
            elif kind == "weight":
                self.weights[name].data.copy_(tensor)
            else:
                self.states[name][kind] = tensor.clone()


def _scale(name: str) -> float:
    """The pretrained layers' own biases and norms move slowly."""
    return 0.3 if name.startswith("encoder") and not name.endswith((".up", ".down")) else 1.0


def _cost(batch: list[Lesson]) -> int:
    return sum(len(example.window.ids) * (3 + 2 * len(asked)) for example, asked in batch)
