"""Gibbs-With-Gradients (Grathwohl et al., 2021): propose the flips that look most promising.

d_i = (1 - 2 b_i) ∂E/∂b_i                 each flip's change of energy, to first order
q(i | x) = softmax(-beta d / 2)_i
accept with min(1, exp(-beta ΔE) q(i | x') / q(i | x))
"""

import torch
from torch import Tensor

from jumpscope_ebm.energies.base import precise
from jumpscope_ebm.kernels.base import LegKernel
from jumpscope_ebm.kernels.matrices import every_state, flip_matrix
from jumpscope_ebm.kernels.records import Betas, Chains, Move, Path, Watch
from jumpscope_ebm.kernels.urn import Urn
from jumpscope_ebm.kernels.walkers import walker

LOGIT_LIMIT = 10.0
"""Proposal logits are clipped to ± this. The correction allows for it, so the law stays exact;
nothing overflows, and a steep flip is not refused for uncovering a steeper one."""


def proposal_weights(flips: Tensor, minus_half_beta: float | Tensor) -> Tensor:
    return (flips * minus_half_beta).clamp_(-LOGIT_LIMIT, LOGIT_LIMIT).exp_()


class GibbsWithGradients(LegKernel):
    """On a flat energy every flip is accepted, and the chain would alternate between states of
    even and odd parity for ever. So it stays put with a small chance, `tuning.laziness`."""

    evaluations = 2

    def proposal(self, bits: Tensor, beta: float) -> Tensor:
        """q(i | x) [chains, n]."""
        weights = proposal_weights(self.measure(bits)[1], -beta / 2)
        return weights / weights.sum(1, keepdim=True)

    def leg(
        self, chains: Chains, betas: Betas, first: int, watch: Watch = None
    ) -> tuple[Chains, Path]:
        with walker(self, chains) as walk:
            held, urn = chains.memo.extra if chains.memo else (None, None)
            urn = urn and urn.copy()
            uniform = self.draws.uniform_steps("gwg", first, len(betas), 3, len(chains.bits), 1)
            coarses, fines, rolls = uniform.unbind(1)
            bars = rolls / (1 - self.tuning.laziness)
            for beta, coarse, fine, bar, awake in zip(
                betas, coarses, fines, bars, bars < 1, strict=True
            ):
                if beta != held:
                    held, urn = beta, Urn.of(proposal_weights(walk.flips, -beta / 2), walk.local)
                site, total = urn.draw(coarse, fine)
                touched, flips, change = walk.peek(site)
                before = urn.weights.gather(1, touched)
                after = proposal_weights(flips, -beta / 2).type_as(before)
                total_after = (after - before).sum(1, keepdim=True).add_(total)
                # q(i | x') / q(i | x) is back / forth; comparing products needs no division.
                forth, back = before[:, :1] * total_after, after[:, :1] * total
                gain = (change * -beta).exp_() * back
                accept = (bar * forth < gain) & awake if self.tuning.corrected else awake
                if watch:
                    weights = urn.weights[:, : self.energy.bits]
                    reverse = weights.scatter(1, touched, after)
                    chance = (gain / forth.abs()).clamp(max=1) if self.tuning.corrected else bar**0
                    watch(
                        Move(
                            "gwg",
                            walk.flips,
                            weights / total,
                            torch.zeros_like(weights, dtype=torch.bool).scatter_(1, site, True),
                            urn.position(site, coarse, fine),
                            change,
                            chance * (1 - self.tuning.laziness),
                            bar * (1 - self.tuning.laziness),
                            accept,
                            reverse / reverse.sum(1, keepdim=True),
                        )
                    )
                walk.settle(accept)
                urn.replace(touched, before, torch.where(accept, after, before))
            return walk.finish((held, urn))

    def matrix(self, beta: float) -> Tensor:
        bits, energies, flipped = every_state(self)
        forth = precise(self.proposal(bits, beta))
        gain = (-beta * (energies[flipped] - energies[:, None])).exp() * forth.gather(0, flipped)
        moves = forth.minimum(gain) if self.tuning.corrected else forth
        return flip_matrix(moves * (1 - self.tuning.laziness), flipped)
