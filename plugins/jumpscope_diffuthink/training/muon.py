"""Muon in float32. torch's own iterates in bfloat16, which most processors only emulate."""

from collections.abc import Iterable
from itertools import groupby
from typing import Any

import torch
from torch import Tensor

MOMENTUM, WEIGHT_DECAY = 0.95, 0.05


def orthogonalised(matrices: Tensor) -> Tensor:
    """[N, rows, columns] with their singular values brought near 1, by Newton-Schulz steps."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalised(matrices.mT).mT
    x: Tensor = matrices / matrices.norm(dim=(1, 2), keepdim=True).clamp(min=1e-7)
    for _ in range(5):
        gram = x @ x.mT
        x = x.baddbmm(gram.baddbmm(gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x


class Muon(torch.optim.Optimizer):
    """Nesterov momentum, orthogonalised, and scaled to the size of AdamW's steps."""

    def __init__(self, matrices: Iterable[Tensor]) -> None:
        super().__init__(matrices, {"lr": 0.0})

    def _direction(self, matrix: Tensor) -> Tensor:
        assert matrix.grad is not None
        state = self.state[matrix]
        if not state:
            state["momentum_buffer"] = torch.zeros_like(matrix)
        return matrix.grad.lerp(state["momentum_buffer"].lerp_(matrix.grad, 1 - MOMENTUM), MOMENTUM)

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        (group,) = self.param_groups
        learning = [matrix for matrix in group["params"] if matrix.grad is not None]
        for shape, alike in groupby(sorted(learning, key=Tensor.size), Tensor.size):
            matrices = list(alike)
            updates = orthogonalised(torch.stack(list(map(self._direction, matrices))))
            for matrix, update in zip(matrices, updates, strict=True):
                matrix.mul_(1 - group["lr"] * WEIGHT_DECAY)
                matrix.sub_(update, alpha=group["lr"] * 0.2 * max(shape) ** 0.5)
