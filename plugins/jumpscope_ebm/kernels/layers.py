"""Block Gibbs for a restricted Boltzmann machine, whose two colours are its layers.

    P(h_k = 1 | v) = σ(beta (c_k + W_k·v))        P(v_i = 1 | h) = σ(beta (a_i + h·W_i))

That samples exp(-beta E(v, h)), whose marginal is exp(-beta E(v)) only at beta 1. Elsewhere a
Metropolis test makes up the difference.
"""

import torch
from torch import Tensor
from torch.nn.functional import softplus

from jumpscope_ebm.energies.neural import Rbm
from jumpscope_ebm.kernels.base import MultiStepKernel
from jumpscope_ebm.kernels.records import Betas, Chains, Move, Recorder, Trajectory, Watch


class LayerGibbs(MultiStepKernel):
    sweeps = True
    evaluations = 2
    energy: Rbm

    def advance(
        self, chains: Chains, betas: Betas, first: int, watch: Watch = None
    ) -> tuple[Chains, Trajectory]:
        rbm = self.energy
        bits = chains.bits.to(rbm.dtype)
        logits = rbm.hidden_logits(bits)
        recorder = Recorder(bits)
        sizes = [len(rbm.weight), rbm.bits, 1]
        for index, beta in enumerate(betas, first):
            uniform = self.draws.uniform("layers", index, len(bits), sum(sizes))
            for_hidden, for_visible, accept_draw = uniform.split(sizes, 1)
            hidden = (for_hidden < (beta * logits).sigmoid()).to(bits.dtype)
            visible_logits = rbm.visible_logits(hidden)
            moved = (for_visible < (beta * visible_logits).sigmoid()).to(bits.dtype)
            moved_logits = rbm.hidden_logits(moved)
            chance = torch.ones_like(accept_draw)
            if beta != 1 and self.tuning.corrected:
                log_ratio = _log_weight(moved_logits, beta) - _log_weight(logits, beta)
                chance = log_ratio.clamp_(max=0).exp_()
            accept = accept_draw < chance
            if watch:
                flip_energies = (2 * bits - 1) * visible_logits
                move = Move(
                    "block",
                    flip_energies,
                    forward=(-beta * flip_energies).sigmoid(),
                    proposed=moved != bits,
                    site_draw=for_visible,
                    change=rbm(moved) - rbm(bits),
                    acceptance=chance,
                    accept_draw=accept_draw,
                    accepted=accept,
                )
                watch(move)
            bits = torch.where(accept, moved, bits)
            logits = torch.where(accept, moved_logits, logits)
            recorder.add(bits, rbm(bits), accept[:, 0])
        return Chains(bits.bool()), recorder.trajectory()


def _log_weight(logits: Tensor, beta: float) -> Tensor:
    """The log of the wanted law over the sampled one, up to a constant [chains, 1]."""
    return (beta * softplus(logits) - softplus(beta * logits)).sum(1, keepdim=True)
