"""The exact answer for few bits, by visiting every bitstring in lexicographic order."""

from collections.abc import Iterator
from functools import cached_property

import torch
from torch import Tensor

from jumpscope import InputError
from jumpscope_ebm.energies.base import CPU, Energy, Solution, precise

MAX_ENUMERATED_BITS = 24
MAX_ENUMERATED_WORK = 2**38
"""Bitstrings times `Energy.width`; more would take hours."""


def require_few_bits(bits: int, field: str | None = None, advice: str = "") -> None:
    if bits > MAX_ENUMERATED_BITS:
        limit = f"enumeration takes at most {MAX_ENUMERATED_BITS} bits"
        raise InputError(f"{limit}, and this energy has {bits:,}{advice}", field)


def is_enumerable(energy: Energy) -> bool:
    few = energy.bits <= MAX_ENUMERATED_BITS
    return few and energy.width << energy.bits <= MAX_ENUMERATED_WORK


def require_enumerable(energy: Energy, field: str, advice: str) -> None:
    require_few_bits(energy.bits, field, advice)
    if not is_enumerable(energy):
        job = f"{energy.width:,} terms for each of 2^{energy.bits} bitstrings"
        raise InputError(f"enumerating {job} would take hours{advice}", field)


def place_values(bits: int, device: torch.device) -> Tensor:
    """What each bit adds to a bitstring's index: the first bit is the most significant."""
    return 2 ** torch.arange(bits - 1, -1, -1, device=device)


def bitstrings(indices: Tensor, bits: int) -> Tensor:
    """The bitstrings [..., bits] at `indices` [...], as booleans."""
    return (indices[..., None] & place_values(bits, indices.device)) != 0


def batches(energy: Energy, device: torch.device | None = None) -> Iterator[Tensor]:
    """Every bitstring, in batches that `energy` takes."""
    require_few_bits(energy.bits)
    device = device or energy.device
    low = min(energy.bits, energy.batch.bit_length() - 1)
    tails = bitstrings(torch.arange(2**low, device=device), energy.bits).to(energy.dtype)
    for head in bitstrings(torch.arange(0, 2**energy.bits, 2**low, device=device), energy.bits):
        yield tails + head.to(energy.dtype)


class Spectrum:
    """Every bitstring's energy [2^n] in float64, and what follows from that at any beta."""

    @torch.no_grad()
    def __init__(self, energy: Energy, device: torch.device | None = None) -> None:
        self.bits = energy.bits
        self.energies = precise(energy.of_batches(batches(energy, device), 2**energy.bits))

    def probabilities(self, beta: float) -> Tensor:
        return (-beta * self.energies).softmax(0)

    @cached_property
    def _magnetisations(self) -> Tensor:
        sums = torch.zeros(1, dtype=torch.float64, device=CPU)
        for _ in range(self.bits):
            sums = torch.cat([sums + 1, sums - 1])
        return sums / self.bits

    def solve(self, beta: float) -> Solution:
        logits = -beta * self.energies
        top = logits.max()
        weights = logits.sub_(top).exp_()
        total = weights.sum()
        means = (
            float(weights @ values / total) for values in (self.energies, self._magnetisations)
        )
        return Solution(float(top + total.log()), *means)
