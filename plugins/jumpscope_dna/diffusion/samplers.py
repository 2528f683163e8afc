"""Two ways to simulate the guided reveals, from all masks at t = 1 to clean DNA."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import NamedTuple

import torch
from torch import Tensor

from jumpscope.kit.draws import Draws, pick
from jumpscope_dna.alphabet import MASK
from jumpscope_dna.diffusion.denoiser import worth_computing
from jumpscope_dna.diffusion.guidance import Guide

GRID_END = 1e-3
"""Where Euler's grid stops, since the rates grow as 1 / t."""
EARLIEST_LOG_TIME = math.log(1e-9)


class Reveal(NamedTuple):
    sample: int
    position: int
    base: int


@dataclass(frozen=True)
class Paths:
    """A batch after `step` steps. Reveals are never undone, so it holds its whole past."""

    step: int
    tokens: Tensor  # [B, L]
    revealed_at: Tensor  # [B, L]: the step that wrote each base
    log_time: Tensor  # [B]: when the last step's rates were taken
    calls: int = 0
    forced: Reveal | None = None  # what the next step must do

    def at(self, rows: int | slice, step: int | Tensor) -> Tensor:
        """The tokens of `rows` as they stood after `step`."""
        return torch.where(self.revealed_at[rows] <= step, self.tokens[rows], MASK)


class Sampler(ABC):
    steps: int

    def __init__(self, guide: Guide, draws: Draws, count: int, length: int) -> None:
        self.guide, self.draws, self.count, self.length = guide, draws, count, length

    def start(self) -> Paths:
        tokens = torch.full((self.count, self.length), MASK, device=self.draws.device)
        never = torch.zeros_like(tokens, dtype=torch.int16)
        return Paths(0, tokens, never, torch.zeros(self.count, device=tokens.device))

    def step(self, paths: Paths) -> Paths:
        before = self.guide.networks.calls
        moved = self._move(paths)
        calls = paths.calls + self.guide.networks.calls - before
        return replace(moved, step=paths.step + 1, calls=calls, forced=None)

    @abstractmethod
    def _move(self, paths: Paths) -> Paths: ...

    def finish(self) -> Paths:
        paths = self.start()
        for _ in range(self.steps):
            paths = self.step(paths)
        return paths


class Events(Sampler):
    """Gillespie's exact simulation: each step draws one (position, base) by its rate.

    The rates sum to W / t, so the next event comes at t' = t u^(1 / W) for uniform u. That is
    log t' = log t - E / W, where E = -log u is exponential.
    """

    def __init__(self, guide: Guide, draws: Draws, count: int, length: int) -> None:
        super().__init__(guide, draws, count, length)
        self.steps = length

    def uniforms(self, step: int) -> Tensor:
        """[B]: the draws that choose the reveals of the step after `step`."""
        return self.draws.uniform("reveal", step, self.count)

    def _move(self, paths: Paths) -> Paths:
        return self._jump(paths, self.guide.rates(paths.tokens).guided.flatten(1))[0]

    def _jump(self, paths: Paths, log_rates: Tensor) -> tuple[Paths, Tensor]:
        """The paths after one event each, and its index [B, 1] into `log_rates` [B, L x 4]."""
        event = pick(log_rates.softmax(1), self.uniforms(paths.step))[:, None]
        if paths.forced:
            event[paths.forced.sample] = 4 * paths.forced.position + paths.forced.base
        exponential = -self.draws.uniform("time", paths.step, self.count).log()
        log_time = paths.log_time - (exponential.log() - log_rates.logsumexp(1)).exp()
        moved = replace(
            paths,
            tokens=paths.tokens.scatter(1, event // 4, event % 4),
            revealed_at=paths.revealed_at.scatter(1, event // 4, paths.step + 1),
            log_time=log_time.clamp(min=EARLIEST_LOG_TIME),
        )
        return moved, event


@dataclass(frozen=True)
class GridPaths(Paths):
    log_rates: Tensor | None = None  # [B, L, 4], of the tokens before the last step


class Euler(Sampler):
    """A fixed grid of times, on which every mask is revealed independently of the others.

        P(the mask at i becomes a) = R^h(i, a) Δt,    scaled down if those sum to more than 1

    Reveals in one step do not see each other, which biases it even with the true h. After the
    grid, one more step fills whatever is still masked.
    """

    def __init__(self, guide: Guide, draws: Draws, count: int, length: int, grid: int) -> None:
        super().__init__(guide, draws, count, length)
        self.grid, self.steps = grid, grid + 1

    def time(self, step: int) -> float:
        return 1 - (1 - GRID_END) * step / self.grid

    def uniforms(self, step: int) -> Tensor:
        """[B, L]: the draws that decide each position in the step after `step`."""
        return self.draws.uniform("reveal", step, self.count, self.length)

    def outcomes(self, log_rates: Tensor, step: int) -> Tensor:
        """[..., 5]: the chance that a mask becomes each base in the step after `step`, or stays."""
        total = log_rates.logsumexp(-1, keepdim=True)
        if step < self.grid:
            log_span = math.log(1 - self.time(step + 1) / self.time(step))  # Δt / t
            reveal = (total + log_span).clamp(max=0).exp()
        else:
            reveal = (total > -math.inf).float()
        return torch.cat([reveal * (log_rates - total).exp().nan_to_num(0), 1 - reveal], -1)

    def _move(self, paths: Paths) -> Paths:
        log_rates = self._refreshed_rates(paths)
        drawn = pick(self.outcomes(log_rates, paths.step), self.uniforms(paths.step))
        if paths.forced:
            drawn[paths.forced.sample, paths.forced.position] = paths.forced.base
        revealed = drawn != MASK
        return GridPaths(
            paths.step,
            torch.where(revealed, drawn, paths.tokens),
            paths.revealed_at.masked_fill(revealed, paths.step + 1),
            torch.full_like(paths.log_time, math.log(self.time(paths.step))),
            log_rates=log_rates,
        )

    def _refreshed_rates(self, paths: Paths) -> Tensor:
        """The networks do not depend on t, so only sequences that changed need them again."""
        if not isinstance(paths, GridPaths) or paths.log_rates is None:
            return self.guide.rates(paths.tokens).guided
        changed = worth_computing((paths.revealed_at == paths.step).any(1))
        if not len(changed):
            return paths.log_rates
        fresh = self.guide.rates(paths.tokens[changed]).guided
        return paths.log_rates.index_copy(0, changed, fresh)
