"""Train the tagger, and score it on phrasings that it has not seen."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from random import Random

import torch
from torch import Tensor
from torch.nn import functional

from sallyanne.teaching.batches import IGNORED, Batches, tensors
from sallyanne.teaching.examples import Corpus
from sallyanne.teaching.network import Tagger

_INPUTS = ("ids", "starts", "triggers", "heads")
_TARGETS = ("kind", "flags", "sort", "length", "role", "same")
_WEIGHTS = {"kind": 4.0, "role": 4.0, "flags": 2.0, "sort": 1.0, "length": 0.5, "same": 0.5}


@dataclass(frozen=True)
class Recipe:
    steps: int = 4000
    batch: int = 256
    rate: float = 2e-3
    rank: int = 40
    dropout: float = 0.15
    decay: float = 0.05
    seed: int = 0
    start: Path | None = None
    """Weights to go on from."""


def train(
    corpus: Corpus, recipe: Recipe, device: str, report: Callable[[int, float], None]
) -> Tagger:
    torch.manual_seed(recipe.seed)
    tagger = Tagger(recipe.rank, recipe.dropout).to(device)
    if recipe.start is not None:
        tagger.resume(recipe.start)
    weights = [weight for weight in tagger.parameters() if weight.requires_grad]
    on_gpu = device.startswith("cuda")
    optimiser = torch.optim.AdamW(weights, recipe.rate, weight_decay=recipe.decay, fused=on_gpu)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / (0.06 * recipe.steps), 1 - step / recipe.steps)
    )
    batches = torch.utils.data.DataLoader(
        Batches(corpus, recipe.seed, recipe.steps, recipe.batch, 1 if on_gpu else 6),
        batch_size=None,
        num_workers=min(7, (os.cpu_count() or 1) - 1) if on_gpu else 0,
    )
    for step, parts in enumerate(batches, 1):
        with torch.autocast(device, torch.bfloat16, enabled=on_gpu or _has_bfloat16()):
            loss = _loss(tagger, [{k: v.to(device) for k, v in part.items()} for part in parts])
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(weights, 1.0)
        optimiser.step()
        schedule.step()
        if step % 100 == 0 or step == recipe.steps:
            report(step, loss.item())
    return tagger.eval()


def _has_bfloat16() -> bool:
    """Whether this CPU does it in hardware. Without that it is slower than full precision."""
    return bool(getattr(torch.cpu, "_is_avx512_bf16_supported", bool)())


def _loss(tagger: Tagger, parts: list[dict[str, Tensor]]) -> Tensor:
    counts = {name: sum((part[name] != IGNORED).sum() for part in parts) for name in _TARGETS}
    losses = []
    for part in parts:
        for name, scores in zip(_TARGETS, tagger(*(part[name] for name in _INPUTS)), strict=True):
            target, scores = part[name].long(), scores.float()
            if scores.shape == target.shape:
                each = functional.binary_cross_entropy_with_logits(
                    scores, 1.0 * target, reduction="none"
                )
                total = (each * (target != IGNORED)).sum()
            else:
                total = functional.cross_entropy(
                    scores.flatten(0, -2), target.flatten(), reduction="sum"
                )
            losses.append(_WEIGHTS[name] * total / (counts[name] + 1))
    return torch.stack(losses).sum()


@torch.no_grad()
def validate(tagger: Tagger, corpus: Corpus, count: int = 4096) -> dict[str, float]:
    """The share of sentences with every label of each type right, and with every event right."""
    rng, device = Random(0), next(tagger.parameters()).device
    right: dict[str, list[Tensor]] = {name: [] for name in _TARGETS}
    for _ in range(0, count, 256):
        batch = tensors([corpus.example(rng, varied=False) for _ in range(min(count, 256))])
        outputs = tagger(*(batch[name].to(device) for name in _INPUTS))
        for name, scores in zip(_TARGETS, outputs, strict=True):
            target = batch[name].to(device)
            guess = scores > 0 if scores.shape == target.shape else scores.argmax(-1)
            right[name].append(((guess == target) | (target == IGNORED)).flatten(1).all(1))
    joined = {name: torch.cat(parts) for name, parts in right.items()}
    joined["events"] = joined["kind"] & joined["role"]
    return {name: round(value.float().mean().item(), 3) for name, value in joined.items()}
