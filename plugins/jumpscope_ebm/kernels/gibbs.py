"""Single-site Gibbs: pick a site at random, and redraw it given all the others.

P(flip i) = σ(-beta ΔE_i)
"""

import torch
from torch import Tensor

from jumpscope_ebm.kernels.base import MultiStepKernel
from jumpscope_ebm.kernels.matrices import every_state, flip_matrix
from jumpscope_ebm.kernels.records import Betas, Chains, Move, Trajectory, Watch
from jumpscope_ebm.kernels.walkers import walker


class Gibbs(MultiStepKernel):
    """Seen as a proposal to flip, so `accepted` counts the redraws that changed the bit."""

    def advance(
        self, chains: Chains, betas: Betas, first: int, watch: Watch = None
    ) -> tuple[Chains, Trajectory]:
        size = self.energy.bits
        with walker(self, chains, gradients=False) as walk:
            uniform = self.draws.uniform_steps("gibbs", first, len(betas), 2, len(chains.bits), 1)
            site_draws, accept_draws = uniform.unbind(1)
            steps = zip(betas, site_draws, (site_draws * size).long(), accept_draws, strict=True)
            for beta, site_draw, site, accept_draw in steps:
                _, _, change = walk.peek(site)
                chance = (change * -beta).sigmoid_()
                accept = accept_draw < chance
                if watch:
                    _, flip_energies = self.measure(chains.bits.to(self.energy.dtype))
                    move = Move(
                        "gibbs",
                        flip_energies,
                        forward=torch.full_like(flip_energies, 1 / size),
                        proposed=torch.zeros_like(chains.bits).scatter_(1, site, True),
                        site_draw=site_draw,
                        change=change,
                        acceptance=chance,
                        accept_draw=accept_draw,
                        accepted=accept,
                    )
                    watch(move)
                walk.settle(accept)
            return walk.finish()

    def matrix(self, beta: float) -> Tensor:
        _, energies, flipped = every_state(self)
        chances = (-beta * (energies[flipped] - energies[:, None])).sigmoid()
        return flip_matrix(chances / self.energy.bits, flipped)
