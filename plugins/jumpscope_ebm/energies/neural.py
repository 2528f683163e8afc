"""Energies that are not linear in each bit, so that a gradient only approximates a flip."""

import torch
from torch import Tensor, nn
from torch.nn.functional import softplus

from jumpscope_ebm.energies.base import Energy, Solution, precise
from jumpscope_ebm.enumeration import MAX_ENUMERATED_BITS, batches

EXACT_WORK = 2**26
"""An RBM's log Z is summed exactly while (hidden states × visible units) is within this."""


class Mlp(Energy):
    """E = Σ_k v_k tanh(W_k · s + c_k): `weight` [hidden, n], `bias` and `readout` [hidden]."""

    def __init__(self, weight: Tensor, bias: Tensor, readout: Tensor) -> None:
        super().__init__(weight.shape[1], len(weight))
        self.weight, self.bias, self.readout = map(nn.Parameter, (weight, bias, readout))

    def forward(self, bits: Tensor) -> Tensor:
        return torch.addmm(self.bias, 1 - 2 * bits, self.weight.T).tanh() @ self.readout


class Rbm(Energy):
    """A restricted Boltzmann machine, with its hidden bits h summed out.

    E(v, h) = -a·v - c·h - h·Wv        E(v) = -a·v - Σ_k softplus(c_k + W_k·v)
    """

    def __init__(self, weight: Tensor, visible_bias: Tensor, hidden_bias: Tensor) -> None:
        super().__init__(weight.shape[1], len(weight))
        self.weight = nn.Parameter(weight)
        self.visible_bias = nn.Parameter(visible_bias)
        self.hidden_bias = nn.Parameter(hidden_bias)

    def hidden_logits(self, visible: Tensor) -> Tensor:
        return torch.addmm(self.hidden_bias, visible, self.weight.T)

    def visible_logits(self, hidden: Tensor) -> Tensor:
        return torch.addmm(self.visible_bias, hidden, self.weight)

    def forward(self, bits: Tensor) -> Tensor:
        return -(bits @ self.visible_bias) - softplus(self.hidden_logits(bits)).sum(1)

    @torch.no_grad()
    def solve(self, beta: float) -> Solution:
        """At beta 1, by summing out the visible bits instead and enumerating the hidden."""
        size = len(self.weight)
        if beta != 1 or size > MAX_ENUMERATED_BITS or self.bits * 2**size > EXACT_WORK:
            return Solution()
        # With the layers swapped, its energy is that of the hidden bits.
        mirror = Rbm(self.weight.T, self.hidden_bias, self.visible_bias)
        parts = [
            torch.stack([-mirror(hidden), mirror.hidden_logits(hidden).sigmoid_().mean(1)])
            for hidden in batches(mirror)
        ]
        logits, densities = precise(torch.cat(parts, 1))
        magnetisation = 1 - 2 * float(logits.softmax(0) @ densities)
        return Solution(float(logits.logsumexp(0)), magnetisation=magnetisation)
