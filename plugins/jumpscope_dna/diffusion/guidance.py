"""Guidance as Doob's h-transform: R^h(z, y) = R(z, y) (h(y) / h(z))^gamma.

Unguided, the mask at i turns into base a at the rate d(a | z, i) / t. A rule in the `dna.guidance`
slot takes (networks, tokens [B, L], log d [B, L, 4]) and estimates log h(y) - log h(z), [B, L, 4].
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor

from jumpscope.api import Choice
from jumpscope.kit.arrays import distinct_rows
from jumpscope_dna.alphabet import MASK
from jumpscope_dna.diffusion.networks import Networks

Rule = Callable[[Networks, Tensor, Tensor], Tensor]

SLOT = "dna.guidance"
CPU_CHUNK_BASES, GPU_CHUNK_BASES = 2**12, 2**18


def none(networks: Networks, tokens: Tensor, log_d: Tensor) -> Tensor:
    return torch.zeros_like(log_d)


def exact(networks: Networks, tokens: Tensor, log_d: Tensor) -> Tensor:
    """Classifier guidance, with h evaluated at every reveal y."""
    return networks.log_h_ratios(tokens)


def gradient(networks: Networks, tokens: Tensor, log_d: Tensor) -> Tensor:
    """The Taylor approximation log h(y) - log h(z) ≈ (y - z) · ∇ log h(z), for one-hot y and z."""
    return networks.log_h_slopes(tokens)


def free(networks: Networks, tokens: Tensor, log_d: Tensor) -> Tensor:
    """Classifier-free guidance. By Bayes' rule, h(y) / h(z) = d(a | z, i, target) / d(a | z, i)."""
    return networks.log_denoiser(tokens, conditional=True) - log_d


CHOICES = [
    Choice(SLOT, "none", none, "The denoiser alone."),
    Choice(SLOT, "exact", exact, "The classifier at every possible reveal."),
    Choice(
        SLOT, "gradient", gradient, "One gradient of the classifier stands in for every reveal."
    ),
    Choice(SLOT, "free", free, "No classifier: the labelled denoiser over the unlabelled one."),
]


class LogRates(NamedTuple):
    """log d, log (h(y) / h(z)) and log (t R^h), each [B, L, 4]. The last is -inf off the masks."""

    denoiser: Tensor
    ratio: Tensor
    guided: Tensor


@dataclass(frozen=True)
class Guide:
    networks: Networks
    rule: Rule
    gamma: float

    def _rates(self, tokens: Tensor) -> LogRates:
        log_d = self.networks.log_denoiser(tokens)
        ratio = self.rule(self.networks, tokens, log_d)
        guided = log_d + self.gamma * ratio if self.gamma else log_d
        guided = guided.nan_to_num(-math.inf, neginf=-math.inf)
        # Where h is 0 the target is out of reach, and the sample goes on unguided.
        hopeless = guided.amax(-1, keepdim=True) == -math.inf
        guided = torch.where(hopeless, log_d, guided)
        return LogRates(log_d, ratio, guided.masked_fill((tokens != MASK)[..., None], -math.inf))

    def rates(self, tokens: Tensor) -> LogRates:
        """`_rates`, with equal sequences, as most are at first, worked out once."""
        if tokens.is_cpu and len(tokens) > 1:  # On a GPU, finding them would stall it.
            first, inverse = distinct_rows(tokens.byte().numpy())
            if len(first) < len(tokens):
                distinct = self._in_chunks(tokens[torch.from_numpy(first)])
                return LogRates(*(part[torch.from_numpy(inverse)] for part in distinct))
        return self._in_chunks(tokens)

    def _in_chunks(self, tokens: Tensor) -> LogRates:
        """A cache-sized chunk at a time, which counts as one call."""
        bases = CPU_CHUNK_BASES if tokens.is_cpu else GPU_CHUNK_BASES
        before = self.networks.calls
        chunks = [self._rates(chunk) for chunk in tokens.split(bases // tokens.shape[1])]
        self.networks.calls = before + (self.networks.calls - before) // len(chunks)
        return (
            chunks[0] if len(chunks) == 1 else LogRates(*map(torch.cat, zip(*chunks, strict=True)))
        )
