"""Single-site Gibbs: pick a site at random, and redraw it given all the others.

P(flip i) = σ(-beta ΔE_i)
"""

import torch
from torch import Tensor

from jumpscope.kit.arrays import as_array
from jumpscope_ebm.kernels.base import MultiStepKernel
from jumpscope_ebm.kernels.matrices import every_state, flip_matrix
from jumpscope_ebm.kernels.records import Betas, Chains, Move, Trajectory, Watch
from jumpscope_ebm.kernels.walkers import column, walker


class Gibbs(MultiStepKernel):
    """Seen as a proposal to flip, so `accepted` counts the redraws that changed the bit."""

    def advance(
        self, chains: Chains, betas: Betas, first: int, watch: Watch = None
    ) -> tuple[Chains, Trajectory]:
        size = self.energy.bits
        with walker(self, chains, gradients=False) as walk:
            uniform = self.draws.uniform_steps("gibbs", first, len(betas), 2, len(chains.bits))
            site_draws, accept_draws = uniform.unbind(1)
            sites = as_array((site_draws * size).long())
            # u < σ(x) is logit(u) < x, and the logits can all be taken at once.
            steps = zip(map(float, betas), sites, as_array(accept_draws.logit()), strict=True)
            for step, (beta, site, threshold) in enumerate(steps):
                _, _, change = walk.peek(site)
                log_odds = change * -beta
                accept = threshold < log_odds
                if watch:
                    _, flip_energies = self.measure(chains.bits.to(self.energy.dtype))
                    move = Move(
                        "gibbs",
                        flip_energies,
                        forward=torch.full_like(flip_energies, 1 / size),
                        proposed=torch.zeros_like(chains.bits).scatter_(1, column(site), True),
                        site_draw=site_draws[step, :, None],
                        change=column(change),
                        acceptance=column(log_odds).sigmoid(),
                        accept_draw=accept_draws[step, :, None],
                        accepted=column(accept),
                    )
                    watch(move)
                walk.settle(accept)
            return walk.finish()

    def matrix(self, beta: float) -> Tensor:
        _, energies, flipped = every_state(self)
        chances = (-beta * (energies[flipped] - energies[:, None])).sigmoid()
        return flip_matrix(chances / self.energy.bits, flipped)
