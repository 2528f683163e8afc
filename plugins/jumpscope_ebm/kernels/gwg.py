"""Gibbs-With-Gradients (Grathwohl et al., 2021): propose the flips that look most promising.

d_i = (1 - 2 b_i) ∂E/∂b_i                 each flip's change of energy, to first order
q(i | x) = softmax(-beta d / 2)_i
accept with min(1, exp(-beta ΔE) q(i | x') / q(i | x))

The softmax is kept unnormalised, as weights w = exp(-beta d / 2) with total W, so that a flip
changes only the weights of the sites that it touches. The test is then

    u w_i W' < exp(-beta ΔE) w'_i W        for a uniform u, with primes at the proposed state
"""

import torch
from torch import Tensor

from jumpscope.kit.arrays import Array, as_array, as_tensor, library
from jumpscope_ebm.energies.base import precise
from jumpscope_ebm.kernels.base import MultiStepKernel
from jumpscope_ebm.kernels.matrices import every_state, flip_matrix
from jumpscope_ebm.kernels.records import Betas, Chains, Move, Trajectory, Watch
from jumpscope_ebm.kernels.urn import Urn
from jumpscope_ebm.kernels.walkers import Walker, column, walker

LOGIT_LIMIT = 10.0
"""Proposal logits are clipped to ± this. The correction allows for it, so the law stays exact;
nothing overflows, and a steep flip is not refused for uncovering a steeper one."""


def proposal_weights(flip_energies: Array, beta: float) -> Array:
    logits = flip_energies * (-beta / 2)
    return library(logits).exp(logits.clip(-LOGIT_LIMIT, LOGIT_LIMIT))


class GibbsWithGradients(MultiStepKernel):
    """On a flat energy every flip is accepted, and the chain would alternate between states of
    even and odd parity for ever. So it stays put with a small chance, `tuning.laziness`."""

    evaluations = 2

    def proposal(self, bits: Tensor, beta: float) -> Tensor:
        """q(i | x) [chains, n]."""
        return _normalised(proposal_weights(self.measure(bits)[1], beta))

    def advance(
        self, chains: Chains, betas: Betas, first: int, watch: Watch = None
    ) -> tuple[Chains, Trajectory]:
        corrected = self.tuning.corrected
        with walker(self, chains) as walk:
            if chains.cache:
                urn_beta, urn = chains.cache.extra
                urn = urn.copy()
            else:
                urn_beta, urn = betas[0], _urn(walk, betas[0])
            uniform = self.draws.uniform_steps("gwg", first, len(betas), 3, len(chains.bits))
            draws = as_array(uniform.type_as(urn.weights))
            # Stretched, a draw is 1 or more on a lazy step, and otherwise uniform again.
            accept_draws = draws[:, 2] / (1 - self.tuning.laziness)
            xp = library(draws)
            steps = zip(map(float, betas), draws[:, 0], draws[:, 1], accept_draws, strict=True)
            for beta, coarse, fine, accept_draw in steps:
                if beta != urn_beta:
                    urn_beta, urn = beta, _urn(walk, beta)
                site, total = urn.draw(coarse, fine)
                touched, flip_energies, change = walk.peek(site)
                before = urn.peek(touched)
                after = xp.asarray(proposal_weights(flip_energies, beta), dtype=before.dtype)
                total_after = total + (after - before).sum(0)
                forth = before[0] * total_after
                back = after[0] * total * xp.exp(change * -beta)
                accept = accept_draw < 1
                if corrected:
                    accept &= accept_draw * forth < back
                if watch:
                    ratio = column(back) / column(forth).abs()
                    weights = urn.weights[:, : self.energy.bits]
                    moved = weights.scatter(1, as_tensor(touched.T), as_tensor(after.T))
                    move = Move(
                        "gwg",
                        walk.flip_energies,
                        forward=_normalised(weights),
                        proposed=torch.zeros_like(chains.bits).scatter_(1, column(site), True),
                        site_draw=urn.position(*map(column, (site, coarse, fine))),
                        change=column(change),
                        acceptance=ratio.clamp(max=1) if corrected else torch.ones_like(ratio),
                        accept_draw=column(accept_draw),
                        accepted=column(accept),
                        reverse=_normalised(moved),
                    )
                    watch(move)
                walk.settle(accept)
                urn.replace(xp.where(accept, after, before))
            return walk.finish((urn_beta, urn))

    def matrix(self, beta: float) -> Tensor:
        bits, energies, flipped = every_state(self)
        forth = precise(self.proposal(bits, beta))
        changes = energies[flipped] - energies[:, None]
        back = (-beta * changes).exp() * forth.gather(0, flipped)
        moves = forth.minimum(back) if self.tuning.corrected else forth
        return flip_matrix(moves * (1 - self.tuning.laziness), flipped)


def _urn(walk: Walker, beta: float) -> Urn:
    return Urn.of(proposal_weights(walk.flip_energies, beta), walk.local)


def _normalised(weights: Tensor) -> Tensor:
    return weights / weights.sum(1, keepdim=True)
