"""Muon (Jordan et al., 2024), which learns more from each of our few steps than Adam does.

torch's own always works in bfloat16, which many CPUs have to emulate.
"""

from collections.abc import Iterable

import torch
from torch import Tensor

_MOMENTUM, _DECAY = 0.9, 0.05


class Muon(torch.optim.Optimizer):
    def __init__(self, groups: Iterable[dict[str, object]], precision: torch.dtype) -> None:
        super().__init__(groups, {"lr": 0.0})
        self._precision = precision

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for weight in (each for each in group["params"] if each.grad is not None):
                momentum = self.state[weight].setdefault("momentum", torch.zeros_like(weight))
                momentum.lerp_(weight.grad, 1 - _MOMENTUM)
                update = _orthogonal(weight.grad.lerp(momentum, _MOMENTUM).to(self._precision))
                weight.mul_(1 - _DECAY * group["lr"])
                # So scaled, a rate means about what it does for Adam.
                weight.sub_(update, alpha=0.2 * group["lr"] * max(weight.shape) ** 0.5)


def _orthogonal(matrix: Tensor) -> Tensor:
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    x: Tensor = matrix / (matrix.norm() + 1e-7)
    for _ in range(5):
        square = x @ x.T
        x = torch.addmm(
            x, torch.addmm(square, square, square, beta=-4.775, alpha=2.0315), x, beta=3.4445
        )
    return x
