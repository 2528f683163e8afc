"""The discrete Metropolis-adjusted Langevin algorithm (Zhang, Liu and Liu, 2022).

    q(flip i | x) = σ(-beta d_i / 2 - 1 / 2α)        every bit at once, independently
    accept with min(1, exp(-beta ΔE) q(x | x') / q(x' | x))

d is the flip energy to first order, as in Gibbs-With-Gradients, and α the step size.
"""

import math
from functools import cached_property

import torch
from torch import Tensor
from torch.nn.functional import softplus

from jumpscope_ebm.energies.base import precise
from jumpscope_ebm.kernels.base import LegKernel
from jumpscope_ebm.kernels.matrices import every_state, independent_bits, staying
from jumpscope_ebm.kernels.records import Betas, Chains, Logbook, Move, Path, Watch

USUAL_FLIPS = 10
LOGIT_LIMITS = -10.0, 2.0
"""No flip is made all but certain. Neighbours that would each gain by flipping alone would then
always flip together, and be refused for ever. The correction allows for the clipping."""


class Dmala(LegKernel):
    sweeps = True
    evaluations = 2

    @cached_property
    def step_size(self) -> float:
        """A fixed α proposes flips in proportion to n, and on a large lattice all are refused."""
        penalty = math.log(self.energy.bits / USUAL_FLIPS)
        return self.tuning.step_size or 0.5 / max(penalty, 1.25)

    def logits(self, flips: Tensor, beta: float) -> Tensor:
        return (flips * (-beta / 2)).sub_(0.5 / self.step_size).clamp_(*LOGIT_LIMITS)

    def leg(
        self, chains: Chains, betas: Betas, first: int, watch: Watch = None
    ) -> tuple[Chains, Path]:
        bits = chains.bits.to(self.energy.dtype)
        energy, flips = self.measure(bits)
        book = Logbook(bits)
        rolls = self.draws.uniform_steps("dmala accept", first, len(betas), len(bits))
        for index, (beta, roll) in enumerate(zip(betas, rolls, strict=True), first):
            uniform = self.draws.uniform("dmala", index, *bits.shape)
            forth = self.logits(flips, beta)
            proposed = uniform < forth.sigmoid()
            moved = torch.where(proposed, 1 - bits, bits)
            moved_energy, moved_flips = self.measure(moved)
            back = self.logits(moved_flips, beta)
            change = moved_energy - energy
            log_odds_back = (proposed * (back - forth) - softplus(back) + softplus(forth)).sum(1)
            chance = (log_odds_back - beta * change).clamp_(max=0).exp_()
            if not self.tuning.corrected:
                chance = torch.ones_like(chance)
            accept = roll < chance
            if watch:
                outcome = change, chance, roll, accept, back.sigmoid()
                watch(Move("dmala", flips, forth.sigmoid(), proposed, uniform, *outcome))
            bits = torch.where(accept[:, None], moved, bits)
            flips = torch.where(accept[:, None], moved_flips, flips)
            energy = torch.where(accept, moved_energy, energy)
            book.add(bits, energy, accept)
        return Chains(bits.bool()), book.path()

    def matrix(self, beta: float) -> Tensor:
        bits, energies, _ = every_state(self)
        logits = precise(self.logits(self.measure(bits)[1], beta))
        forth = independent_bits(logits * precise(1 - 2 * bits), bits)
        gain = forth.T - beta * (energies - energies[:, None])
        return staying((forth.minimum(gain) if self.tuning.corrected else forth).exp())
