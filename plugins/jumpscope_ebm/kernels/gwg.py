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
from jumpscope_ebm.kernels.walkers import Walker, walker

LOGIT_LIMIT = 10.0
"""Proposal logits are clipped to ± this. The correction allows for it, so the law stays exact;
nothing overflows, and a steep flip is not refused for uncovering a steeper one."""


def _clipped_exp(logits: Tensor) -> Tensor:
    return logits.clamp_(-LOGIT_LIMIT, LOGIT_LIMIT).exp_()


def proposal_weights(flips: Tensor, beta: float) -> Tensor:
    return _clipped_exp(flips * (-beta / 2))


class GibbsWithGradients(LegKernel):
    """On a flat energy every flip is accepted, and the chain would alternate between states of
    even and odd parity for ever. So it stays put with a small chance, `tuning.laziness`."""

    evaluations = 2

    def proposal(self, bits: Tensor, beta: float) -> Tensor:
        """q(i | x) [chains, n]."""
        weights = proposal_weights(self.measure(bits)[1], beta)
        return weights / weights.sum(1, keepdim=True)

    def leg(
        self, chains: Chains, betas: Betas, first: int, watch: Watch = None
    ) -> tuple[Chains, Path]:
        corrected, busy = self.tuning.corrected, 1 - self.tuning.laziness
        with walker(self, chains) as walk:
            held, urn = chains.memo.extra if chains.memo else (betas[0], _urn(walk, betas[0]))
            urn = urn.copy() if chains.memo else urn
            uniform = self.draws.uniform_steps("gwg", first, len(betas), 3, len(chains.bits), 1)
            coarses, fines, rolls = uniform.type_as(urn.weights).unbind(1)
            bars = rolls / busy  # A roll past `busy` is a lazy step.
            slope = walk.flips.new_tensor(-held / 2)  # A tensor multiplies sooner than a number.
            ones = urn.weights.new_ones(walk.reach, 1)
            steps = zip(betas, coarses, fines, bars, bars < 1, strict=True)
            for beta, coarse, fine, bar, awake in steps:
                if beta != held:
                    held, urn, slope = beta, _urn(walk, beta), slope.new_tensor(-beta / 2)
                site, total = urn.draw(coarse, fine)
                touched, flips, change = walk.peek(site)
                before = urn.weights.gather(1, touched)
                after = _clipped_exp(flips * slope).type_as(before)
                total_after = torch.addmm(total, after - before, ones)
                # q(i | x') / q(i | x) is back / forth; comparing products needs no division.
                forth, back = before[:, :1] * total_after, after[:, :1] * total
                gain = back.mul_((change * slope).exp_().square_())
                accept = (forth * bar < gain) & awake if corrected else awake
                if watch:
                    chance = (gain / forth.abs()).clamp(max=1) if corrected else bar**0
                    test = change, busy * chance, busy * bar, accept
                    draw = urn.position(site, coarse, fine)
                    watch(_move(walk.flips, urn, touched, after, draw, test))
                walk.settle(accept)
                urn.replace(touched, before, torch.where(accept, after, before))
            return walk.finish((held, urn))

    def matrix(self, beta: float) -> Tensor:
        bits, energies, flipped = every_state(self)
        forth = precise(self.proposal(bits, beta))
        gain = (-beta * (energies[flipped] - energies[:, None])).exp() * forth.gather(0, flipped)
        moves = forth.minimum(gain) if self.tuning.corrected else forth
        return flip_matrix(moves * (1 - self.tuning.laziness), flipped)


def _urn(walk: Walker, beta: float) -> Urn:
    return Urn.of(proposal_weights(walk.flips, beta), walk.local)


def _move(
    flips: Tensor,
    urn: Urn,
    touched: Tensor,
    after: Tensor,
    draw: Tensor,
    test: tuple[Tensor, Tensor, Tensor, Tensor],
) -> Move:
    """One step's numbers, for the inspector."""
    weights = urn.weights[:, : flips.shape[1]]
    forward, reverse = (w / w.sum(1, True) for w in (weights, weights.scatter(1, touched, after)))
    proposed = torch.zeros_like(weights, dtype=torch.bool).scatter_(1, touched[:, :1], True)
    return Move("gwg", flips, forward, proposed, draw, *test, reverse)
