"""Sequential Monte Carlo: any guidance proposes, and weights repair what it gets wrong.

The target is the denoiser's law under a uniformly random order of reveals, conditioned on the
property. With k masks left, a reveal z -> y proposed with probability q multiplies the weight by

    d(a | z, i) / (k q)  x  h(y) / h(z),

and on a finished sequence h is replaced by whether the property really holds. The h terms cancel
along a path, so a poor h costs particles but brings no bias.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import torch
from torch import Tensor

from jumpscope.kit.draws import Draws
from jumpscope_dna.diffusion.guidance import Guide
from jumpscope_dna.diffusion.samplers import Events, Paths
from jumpscope_dna.targets import Target

RESAMPLE_BELOW = 0.5


@dataclass(frozen=True, kw_only=True)
class Particles(Paths):
    log_weights: Tensor  # [B]
    log_h: Tensor  # [B]
    founders: Tensor  # [B]: the particle at step 0 that each descends from
    parents: tuple[Tensor, ...] = ()  # [B] for each step
    sizes: tuple[Tensor, ...] = ()  # each step's effective sample size, before resampling
    weighed: Tensor | None = None  # [B]: the last step's normalised weights, before resampling

    @cached_property
    def effective_size(self) -> float:
        """How many independent samples the particles are worth, counting a family as one."""
        if self.sizes and self.sizes[-1] == 0:
            return 0.0
        weights = self.log_weights.softmax(0)
        families = torch.zeros_like(weights).index_add(0, self.founders, weights)
        return float(1 / families.square().sum())


class SMC(Events):
    def __init__(self, guide: Guide, draws: Draws, count: int, length: int, target: Target) -> None:
        super().__init__(guide, draws, count, length)
        self.target = target

    def start(self) -> Particles:
        paths = super().start()
        zeros = torch.zeros_like(paths.log_time)
        founders = torch.arange(self.count, device=zeros.device)
        return Particles(**vars(paths), log_weights=zeros, log_h=zeros, founders=founders)

    def _move(self, paths: Paths) -> Particles:
        assert isinstance(paths, Particles)
        rates = self.guide.rates(paths.tokens)
        log_q = rates.guided.flatten(1).log_softmax(1)
        moved, event = self._jump(paths, rates.guided.flatten(1))
        last = paths.step + 1 == self.steps
        log_h = self._log_met(moved.tokens) if last else self.guide.networks.log_h(moved.tokens)
        # The factor 1 / k is the same for every particle, and is left out.
        correction = (rates.denoiser.flatten(1) - log_q).gather(1, event)[:, 0]
        log_weights = paths.log_weights + correction + log_h - paths.log_h
        log_weights = log_weights.nan_to_num(-math.inf, -math.inf, -math.inf)

        alive = log_weights.amax() > -math.inf
        log_weights = torch.where(alive, log_weights, 0.0)
        weights = log_weights.softmax(0)
        size = alive / weights.square().sum()
        # The last step always resamples, so that the samples can be used without their weights.
        resample = alive & (size < (math.inf if last else RESAMPLE_BELOW * self.count))
        everyone = torch.arange(self.count, device=weights.device)
        parents = torch.where(resample, self._systematic(weights, everyone, paths.step), everyone)
        return replace(
            paths,
            tokens=moved.tokens[parents],
            revealed_at=moved.revealed_at[parents],
            log_time=moved.log_time[parents],
            log_weights=torch.where(resample, 0.0, log_weights),
            log_h=log_h[parents],
            founders=paths.founders[parents],
            parents=(*paths.parents, parents),
            sizes=(*paths.sizes, size),
            weighed=weights,
        )

    def _log_met(self, tokens: Tensor) -> Tensor:
        met = torch.from_numpy(self.target.met(tokens.numpy(force=True)))
        return met.to(tokens.device, torch.float32).log()

    def _systematic(self, weights: Tensor, everyone: Tensor, step: int) -> Tensor:
        """A comb of evenly spaced points, laid over the cumulative weights at a random offset."""
        cumulative = weights.cumsum(0)
        comb = (everyone + 1 - self.draws.uniform("resample", step, 1)) / self.count
        return torch.searchsorted(cumulative, comb.clamp(max=1) * cumulative[-1])
