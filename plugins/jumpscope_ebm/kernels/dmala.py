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
from jumpscope_ebm.kernels.base import MultiStepKernel
from jumpscope_ebm.kernels.matrices import every_state, staying
from jumpscope_ebm.kernels.records import Betas, Chains, Move, Recorder, Trajectory, Watch

USUAL_FLIPS = 10
LOGIT_LIMITS = -10.0, 2.0
"""No flip is made all but certain. Neighbours that would each gain by flipping alone would then
always flip together, and be refused for ever. The correction allows for the clipping."""


class Dmala(MultiStepKernel):
    sweeps = True
    evaluations = 2

    @cached_property
    def step_size(self) -> float:
        """A fixed α proposes flips in proportion to n, and on a large lattice all are refused."""
        penalty = math.log(self.energy.bits / USUAL_FLIPS)
        return self.tuning.step_size or 0.5 / max(penalty, 1.25)

    def logits(self, flip_energies: Tensor, beta: float) -> Tensor:
        """The log odds [chains, n] of proposing each flip."""
        return (flip_energies * (-beta / 2)).sub_(0.5 / self.step_size).clamp_(*LOGIT_LIMITS)

    def advance(
        self, chains: Chains, betas: Betas, first: int, watch: Watch = None
    ) -> tuple[Chains, Trajectory]:
        bits = chains.bits.to(self.energy.dtype)
        energy, flip_energies = self.measure(bits)
        recorder = Recorder(bits)
        accept_draws = self.draws.uniform_steps("dmala accept", first, len(betas), len(bits))
        for index, (beta, accept_draw) in enumerate(zip(betas, accept_draws, strict=True), first):
            uniform = self.draws.uniform("dmala", index, *bits.shape)
            forth = self.logits(flip_energies, beta)
            proposed = uniform < forth.sigmoid()
            moved = torch.where(proposed, 1 - bits, bits)
            moved_energy, moved_flip_energies = self.measure(moved)
            back = self.logits(moved_flip_energies, beta)
            change = moved_energy - energy
            # log q = Σ_i (proposed_i logit_i - softplus(logit_i)), either way.
            log_q_ratio = (proposed * (back - forth) - softplus(back) + softplus(forth)).sum(1)
            chance = (log_q_ratio - beta * change).clamp_(max=0).exp_()
            if not self.tuning.corrected:
                chance = torch.ones_like(chance)
            accept = accept_draw < chance
            if watch:
                move = Move(
                    "dmala",
                    flip_energies,
                    forward=forth.sigmoid(),
                    proposed=proposed,
                    site_draw=uniform,
                    change=change,
                    acceptance=chance,
                    accept_draw=accept_draw,
                    accepted=accept,
                    reverse=back.sigmoid(),
                )
                watch(move)
            bits = torch.where(accept[:, None], moved, bits)
            flip_energies = torch.where(accept[:, None], moved_flip_energies, flip_energies)
            energy = torch.where(accept, moved_energy, energy)
            recorder.add(bits, energy, accept)
        return Chains(bits.bool()), recorder.trajectory()

    def matrix(self, beta: float) -> Tensor:
        bits, energies, _ = every_state(self)
        log_odds_of_one = precise(self.logits(self.measure(bits)[1], beta) * (1 - 2 * bits))
        forth = log_odds_of_one @ precise(bits).T - softplus(log_odds_of_one).sum(1, keepdim=True)
        back = forth.T - beta * (energies - energies[:, None])
        return staying((forth.minimum(back) if self.tuning.corrected else forth).exp())
