"""Single-site Gibbs: pick a site at random, and redraw it given all the others.

P(flip i) = σ(-beta ΔE_i)
"""

import torch
from torch import Tensor

from jumpscope_ebm.kernels.base import LegKernel
from jumpscope_ebm.kernels.matrices import every_state, flip_matrix
from jumpscope_ebm.kernels.records import Betas, Chains, Move, Path, Watch
from jumpscope_ebm.kernels.walkers import walker


class Gibbs(LegKernel):
    """Seen as a proposal to flip, so `accepted` counts the redraws that changed the bit."""

    def leg(
        self, chains: Chains, betas: Betas, first: int, watch: Watch = None
    ) -> tuple[Chains, Path]:
        size = self.energy.bits
        with walker(self, chains, gradients=False) as walk:
            uniform = self.draws.uniform_steps("gibbs", first, len(betas), 2, len(chains.bits), 1)
            picks, rolls = uniform.unbind(1)
            for beta, pick, site, roll in zip(
                betas, picks, (picks * size).long(), rolls, strict=True
            ):
                _, _, change = walk.peek(site)
                chance = (change * -beta).sigmoid_()
                accept = roll < chance
                if watch:
                    flips = self.measure(chains.bits.to(walk.flips.dtype))[1]
                    forward = torch.full_like(flips, 1 / size)
                    proposed = torch.zeros_like(chains.bits).scatter_(1, site, True)
                    watch(
                        Move("gibbs", flips, forward, proposed, pick, change, chance, roll, accept)
                    )
                walk.settle(accept)
            return walk.finish()

    def matrix(self, beta: float) -> Tensor:
        _, energies, flipped = every_state(self)
        chances = (-beta * (energies[flipped] - energies[:, None])).sigmoid()
        return flip_matrix(chances / self.energy.bits, flipped)
