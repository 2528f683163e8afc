"""Randomness as a function of (seed, stream, step), so runs replay and share their draws."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from types import FrameType

import numpy as np
import torch
from torch import Tensor

BLOCK = 64
"""The steps that `uniform_steps` draws at a time."""
BULK = 2**14
"""The size of table from which `uniform_columns` is quicker than `uniform`."""

Names = Sequence[str] | Callable[[int], str] | None
YES, NO = 0, 1


@dataclass(eq=False)
class Decision:
    """One call of `choose` or `accept`: an `outcome` [...] for each row of `weights` [..., K].

    It fell where `uniform` [...] lies among the weights, unless a handler has replaced it.
    `accept` is a choice between `YES` and `NO`. `frame` is the caller's, if it was recorded.
    """

    stream: str
    weights: Tensor
    uniform: Tensor
    outcome: Tensor
    names: Names = None
    equation: str = ""
    at: Tensor | None = None
    accepts: bool = False
    frame: FrameType | None = None


class Handler:
    """Is shown each random choice, and may replace its outcome. See `kit.decisions`."""

    def decide(self, decision: Decision) -> None: ...

    def drew(self, stream: str) -> None:
        """Plain numbers were drawn, and what was done with them cannot be seen."""


_handlers: ContextVar[tuple[tuple["Draws", Handler], ...]] = ContextVar("handlers", default=())


class Draws:
    """Name each use of randomness, and keep its shape the same whatever the settings."""

    def __init__(self, seed: int, device: torch.device) -> None:
        self.seed = seed
        self.device = device

    def choose(
        self,
        stream: str,
        step: int,
        weights: Tensor,
        *,
        names: Names = None,
        equation: str = "",
        at: Tensor | None = None,
        among: int = 0,
    ) -> Tensor:
        """An index [...] along the last axis of `weights` [..., K], in proportion to them.

        The inspector shows the `names` of the alternatives, and an `equation` in TeX. If the
        weights [B, H, K] are for the places `at` [B, H], `among` more, each place has its own draw.
        """
        shape = weights.shape[:-1] if at is None else (len(at), among)
        uniform = torch.rand(shape, generator=self._generator(stream, step), device=self.device)
        uniform = uniform if at is None else uniform.gather(1, at)
        outcome = pick(weights, uniform)
        return self._decided(Decision(stream, weights, uniform, outcome, names, equation, at))

    def accept(self, stream: str, step: int, chance: Tensor, *, equation: str = "") -> Tensor:
        """True [...] with each `chance` [...], which may exceed 1."""
        if not isinstance(chance, Tensor):
            raise TypeError("accept takes a tensor, with a chance for each sample: see torch.full")
        generator = self._generator(stream, step)
        uniform = torch.rand(chance.shape, generator=generator, device=self.device)
        accepted = uniform < chance
        if not self.handlers:
            return accepted
        chance = chance.nan_to_num(0).clamp(0, 1)
        weights, outcome = torch.stack([chance, 1 - chance], -1), (~accepted).long()
        decision = Decision(stream, weights, uniform, outcome, ("yes", "no"), equation, None, True)
        return self._decided(decision) == YES

    def _decided(self, decision: Decision) -> Tensor:
        for handler in self.handlers:
            handler.decide(decision)
        return decision.outcome

    @property
    def handlers(self) -> list[Handler]:
        return [handler for draws, handler in _handlers.get() if draws is self]

    @contextmanager
    def handled(self, handler: Handler) -> Iterator[None]:
        """Meanwhile, on this thread, `handler` sees the choices that are made with these draws."""
        token = _handlers.set((*_handlers.get(), (self, handler)))
        try:
            yield
        finally:
            _handlers.reset(token)

    def generator(self, stream: str, step: int = 0) -> torch.Generator:
        """A fresh generator on the run's device."""
        for handler in self.handlers:
            handler.drew(stream)
        return self._generator(stream, step)

    def _generator(self, stream: str, step: int) -> torch.Generator:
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
        for handler in self.handlers:
            handler.drew(stream)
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
