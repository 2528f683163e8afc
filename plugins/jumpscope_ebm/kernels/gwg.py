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

from jumpscope_ebm.energies.base import precise
from jumpscope_ebm.kernels.base import MultiStepKernel
from jumpscope_ebm.kernels.matrices import every_state, flip_matrix
from jumpscope_ebm.kernels.records import Betas, Chains, Move, Trajectory, Watch
from jumpscope_ebm.kernels.urn import Urn
from jumpscope_ebm.kernels.walkers import Walker, walker

LOGIT_LIMIT = 10.0
"""Proposal logits are clipped to ± this. The correction allows for it, so the law stays exact;
nothing overflows, and a steep flip is not refused for uncovering a steeper one."""


def _clipped_exp(logits: Tensor) -> Tensor:
    return logits.clamp_(-LOGIT_LIMIT, LOGIT_LIMIT).exp_()


def proposal_weights(flip_energies: Tensor, beta: float) -> Tensor:
    return _clipped_exp(flip_energies * (-beta / 2))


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
            uniform = self.draws.uniform_steps("gwg", first, len(betas), 3, len(chains.bits), 1)
            coarses, fines, accept_draws = uniform.type_as(urn.weights).unbind(1)
            # Stretched, a draw is 1 or more on a lazy step, and otherwise uniform again.
            accept_draws = accept_draws / (1 - self.tuning.laziness)
            # Multiplying by a tensor is quicker than by a number, and summing by a product.
            slope = walk.flip_energies.new_tensor(-urn_beta / 2)
            ones = urn.weights.new_ones(walk.reach, 1)
            steps = zip(betas, coarses, fines, accept_draws, accept_draws < 1, strict=True)
            for beta, coarse, fine, accept_draw, active in steps:
                if beta != urn_beta:
                    urn_beta, urn, slope = beta, _urn(walk, beta), slope.new_tensor(-beta / 2)
                site, total = urn.draw(coarse, fine)
                touched, flip_energies, change = walk.peek(site)
                before = urn.weights.gather(1, touched)
                after = _clipped_exp(flip_energies * slope).type_as(before)
                total_after = torch.addmm(total, after - before, ones)
                forth = before[:, :1] * total_after
                back = (after[:, :1] * total).mul_((change * slope).exp_().square_())
                accept = (accept_draw * forth < back) & active if corrected else active
                if watch:
                    ratio = back / forth.abs() if corrected else torch.ones_like(back)
                    weights = urn.weights[:, : self.energy.bits]
                    move = Move(
                        "gwg",
                        walk.flip_energies,
                        forward=_normalised(weights),
                        proposed=torch.zeros_like(chains.bits).scatter_(1, site, True),
                        site_draw=urn.position(site, coarse, fine),
                        change=change,
                        acceptance=ratio.clamp(max=1),
                        accept_draw=accept_draw,
                        accepted=accept,
                        reverse=_normalised(weights.scatter(1, touched, after)),
                    )
                    watch(move)
                walk.settle(accept)
                urn.replace(touched, before, torch.where(accept, after, before))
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
