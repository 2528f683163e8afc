"""Independent draws from the true law: what every other sampler is trying to be."""

from dataclasses import replace
from functools import cached_property

import torch
from torch import Tensor

from jumpscope.kit.draws import Draws
from jumpscope_ebm.energies.base import Energy, precise
from jumpscope_ebm.energies.spins import Bernoulli
from jumpscope_ebm.enumeration import Spectrum, bitstrings, require_enumerable
from jumpscope_ebm.kernels.base import Kernel, Tuning
from jumpscope_ebm.kernels.records import Betas, Chains, Trajectory


class Exact(Kernel):
    """Bit by bit for independent bits, and otherwise by enumeration."""

    sweeps = True

    def __init__(self, energy: Energy, draws: Draws, tuning: Tuning | None = None) -> None:
        super().__init__(energy, draws, tuning)
        if not isinstance(energy, Bernoulli):
            require_enumerable(energy, "sampler", "; use a smaller size or another sampler")
        self._cumulative: tuple[float, Tensor] | None = None

    @cached_property
    def spectrum(self) -> Spectrum:
        return Spectrum(self.energy, self.draws.device)

    def draw(self, count: int, beta: float, index: int) -> Tensor:
        """`count` bitstrings [count, n], as floats."""
        energy = self.energy
        if isinstance(energy, Bernoulli):
            uniform = self.draws.uniform("exact", index, count, energy.bits)
            return (uniform < (beta * energy.logits).sigmoid()).to(energy.dtype)
        if self._cumulative is None or self._cumulative[0] != beta:
            self._cumulative = beta, self.spectrum.probabilities(beta).cumsum(0)
        cumulative = self._cumulative[1]
        # One float32 has too few values to choose fairly among 2^24 states.
        coarse, fine = precise(self.draws.uniform("exact", index, 2, count))
        states = torch.searchsorted(
            cumulative, (coarse + fine / 2**24) * cumulative[-1], right=True
        )
        return bitstrings(states.to(self.draws.device), energy.bits).to(energy.dtype)

    def step(self, bits: Tensor, beta: float, index: int) -> Tensor:
        return self.draw(len(bits), beta, index)

    def advance(self, chains: Chains, betas: Betas, first: int) -> tuple[Chains, Trajectory]:
        chains, trajectory = super().advance(chains, betas, first)
        return chains, replace(trajectory, accepted=torch.ones_like(trajectory.accepted))

    def matrix(self, beta: float) -> Tensor:
        law = self.spectrum.probabilities(beta)
        return law.expand(len(law), -1)
