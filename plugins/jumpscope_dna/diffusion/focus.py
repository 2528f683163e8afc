"""One sample's latest step, looked at closely."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from jumpscope.api import Selection
from jumpscope.kit.arrays import to_host
from jumpscope_dna.alphabet import MASK, Floats, Tokens
from jumpscope_dna.diffusion.guidance import Rates
from jumpscope_dna.diffusion.samplers import Euler, Paths, Sampler


@dataclass(frozen=True, eq=False)
class Focus:
    """The selected sample, and the rates that drove its last step (at the start, its first)."""

    sampler: Sampler
    paths: Paths
    selection: Selection

    @property
    def sample(self) -> int:
        return min(self.selection.get("sample", 0), self.sampler.count - 1)

    @property
    def position(self) -> int | None:
        position = self.selection.get("position")
        return position if position is not None and position < self.sampler.length else None

    @cached_property
    def history(self) -> Tensor:
        """[steps + 1, L]: the sample after each step so far."""
        steps = torch.arange(self.paths.step + 1, device=self.paths.tokens.device)
        return self.paths.at(self.sample, steps[:, None])

    @cached_property
    def rows(self) -> Tokens:
        return self.history.numpy(force=True)

    @cached_property
    def origin(self) -> int:
        """The last step before this one at which the sample had a mask."""
        return int(np.flatnonzero((self.rows[: max(self.paths.step, 1)] == MASK).any(1))[-1])

    @property
    def before(self) -> Tensor:
        """[1, L]: the sample at `origin`."""
        return self.history[self.origin][None]

    @cached_property
    def time(self) -> float:
        if isinstance(self.sampler, Euler):
            return self.sampler.time(self.origin)
        return math.exp(self.paths.log_time[self.sample])

    @cached_property
    def rates(self) -> Rates:
        return Rates(*to_host(*self.sampler.guide.rates(self.before)))

    def table(self, logs: Tensor) -> Floats:
        """Logarithms [1, L, 4] as plain numbers [4, L], blank where there was no mask."""
        values = logs[0].numpy(force=True).astype(float).clip(max=700).T
        return np.where(self.rows[self.origin] == MASK, np.exp(values), np.nan)

    @cached_property
    def taken(self) -> np.ndarray:
        """[4, L]: the reveals that the step made."""
        after = self.rows[min(self.origin + 1, self.paths.step)]
        return np.asarray((after == np.arange(4)[:, None]) & (self.rows[self.origin] == MASK))

    @cached_property
    def reveal(self) -> tuple[int, int]:
        """The (base, position) to work through: the one taken, else the fastest.

        A selected position that was still masked narrows the choice to itself.
        """
        scores = np.nan_to_num(self.table(self.rates.guided), nan=-1.0)
        scores = np.where(self.taken, np.inf, scores)
        if self.position is not None and self.rows[self.origin, self.position] == MASK:
            return int(scores[:, self.position].argmax()), self.position
        base, position = np.unravel_index(scores.argmax(), scores.shape)
        return int(base), int(position)
