"""Randomness as a function of (seed, stream, step), so runs replay and share their draws."""

import hashlib

import numpy as np
import torch
from torch import Tensor

BLOCK = 64
"""The steps that `uniform_steps` draws at a time."""
BULK = 2**14
"""The size of table from which `uniform_columns` is quicker than `uniform`."""


class Draws:
    """Name each use of randomness, and keep its shape the same whatever the settings."""

    def __init__(self, seed: int, device: torch.device) -> None:
        self.seed = seed
        self.device = device

    def generator(self, stream: str, step: int = 0) -> torch.Generator:
        """A fresh generator on the run's device."""
        return torch.Generator(self.device).manual_seed(self._key(stream, step))

    def _key(self, stream: str, step: int) -> int:
        # Hashed, since the CPU generator reads only the low 32 bits of its seed.
        digest = hashlib.blake2b(f"{self.seed}/{stream}/{step}".encode(), digest_size=7).digest()
        return int.from_bytes(digest)

    def uniform(self, stream: str, step: int, *shape: int) -> Tensor:
        """Numbers in [0, 1)."""
        return torch.rand(shape, generator=self.generator(stream, step), device=self.device)

    def normal(self, stream: str, step: int, *shape: int) -> Tensor:
        return torch.randn(shape, generator=self.generator(stream, step), device=self.device)

    def integers(self, stream: str, step: int, below: int, *shape: int) -> Tensor:
        generator = self.generator(stream, step)
        return torch.randint(below, shape, generator=generator, device=self.device)

    def uniform_columns(self, stream: str, step: int, rows: int, columns: int) -> Tensor:
        """As `uniform`, but several times quicker for a large table, with a column for each chain.

        Within a column the numbers are independent. Along a row they share their last 8 bits of 24.
        """
        if self.device.type != "cpu" or rows * columns < BULK:
            return self.uniform(stream, step, rows, columns)
        words = np.random.SFC64(self._key(stream, step)).random_raw(rows * (columns + 1) // 4 + 1)
        coarse = torch.from_numpy(words.view(np.int16)[: rows * columns].reshape(rows, columns))
        fine = torch.from_numpy(words.view(np.uint8)[-rows:, None] * np.float32(2**-24) + 0.5)
        table = coarse.float()
        return torch.add(fine, table, alpha=2**-16, out=table)

    def uniform_steps(self, stream: str, first: int, count: int, *shape: int) -> Tensor:
        """[count, *shape] for the steps from `first`, for loops too hot to draw at every step.

        They are drawn `BLOCK` steps at a time, so a step's numbers do not depend on the call.
        """
        blocks = range(first // BLOCK, (first + count - 1) // BLOCK + 1)
        drawn = torch.cat([self.uniform(stream, block, BLOCK, *shape) for block in blocks])
        return drawn[first % BLOCK :][:count]


def pick(weights: Tensor, uniform: Tensor) -> Tensor:
    """Indices [...] in proportion to `weights` [..., K], by inverting their cumulative sum.

    An entry of weight zero is never picked.
    """
    cumulative = weights.cumsum(-1)
    # A float32 below 1 times the total stays below the total, so the index is in range.
    point = uniform.unsqueeze(-1) * cumulative[..., -1:]
    index = torch.searchsorted(cumulative, point, right=True).squeeze(-1)
    return index.clamp_(max=weights.shape[-1] - 1)
