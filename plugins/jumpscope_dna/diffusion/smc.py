"""Sequential Monte Carlo: any guidance proposes, and weights repair what it gets wrong.

The target is the denoiser's law under a uniformly random order of reveals, conditioned on the
property. With k masks left, a reveal z -> y proposed with probability q multiplies the weight by

    d(a | z, i) / (k q)  x  h(y) / h(z),

and on a finished sequence h is replaced by whether the property really holds. The h terms cancel
along a path, so a poor h costs particles but brings no bias.
"""

import math
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from jumpscope.kit.draws import Draws
from jumpscope_dna.diffusion.guidance import Guide
from jumpscope_dna.diffusion.samplers import Events, Paths
from jumpscope_dna.targets import Target

RESAMPLE_BELOW = 0.5
"""The effective sample size, as a share of the particles."""


@dataclass(frozen=True, kw_only=True)
class Particles(Paths):
    log_weights: Tensor  # [B]
    log_h: Tensor  # [B]
    founders: Tensor  # [B]: the particle at step 0 that each descends from
    ess: tuple[Tensor, ...]  # the effective sample size 1 / sum of w^2, at the start and each step
    last_weights: Tensor  # [B]: normalised; like `ess`, from before resampling
    parents: tuple[Tensor, ...] = ()  # [B] for each step

    def family_ess(self) -> Tensor:
        """How many independent samples the particles are worth, counting a family as one."""
        weights = self.log_weights.softmax(0)
        families = torch.zeros_like(weights).index_add(0, self.founders, weights)
        return (self.ess[-1] > 0) / families.square().sum()


class SMC(Events):
    def __init__(self, guide: Guide, draws: Draws, count: int, length: int, target: Target) -> None:
        super().__init__(guide, draws, count, length)
        self.target = target

    def start(self) -> Particles:
        paths = super().start()
        zeros = torch.zeros_like(paths.log_time)
        return Particles(
            **vars(paths),
            log_weights=zeros,
            log_h=zeros,
            founders=torch.arange(self.count, device=zeros.device),
            ess=(zeros.new_full((), self.count),),
            last_weights=zeros.softmax(0),
        )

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

        # If every weight is 0, the particles go on unweighted and the effective size is 0.
        alive = log_weights.amax() > -math.inf
        log_weights = torch.where(alive, log_weights, 0.0)
        weights = log_weights.softmax(0)
        ess = alive / weights.square().sum()
        # The last step always resamples, so that the samples can be used without their weights.
        resample = alive & (ess < (math.inf if last else RESAMPLE_BELOW * self.count))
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
            ess=(*paths.ess, ess),
            last_weights=weights,
        )

    def _log_met(self, tokens: Tensor) -> Tensor:
        met = torch.from_numpy(self.target.met(tokens.numpy(force=True)))
        return met.to(tokens.device, torch.float32).log()

    def _systematic(self, weights: Tensor, everyone: Tensor, step: int) -> Tensor:
        """Systematic resampling: an evenly spaced comb, at a random offset, over the weights."""
        cumulative = weights.cumsum(0)
        comb = (everyone + 1 - self.draws.uniform("resample", step, 1)) / self.count
        return torch.searchsorted(cumulative, comb.clamp(max=1) * cumulative[-1])
