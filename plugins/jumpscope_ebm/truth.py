"""The exact answer for one energy, from whichever source has it."""

import math
from functools import cached_property, lru_cache

import torch

from jumpscope_ebm.energies.base import Energy, Solution
from jumpscope_ebm.enumeration import Spectrum

QUICK_WORK = 2**25
"""Enumeration counts as instant while (bitstrings × `Energy.width`) is within this."""


class Truth:
    """Closed forms first, then enumeration. The energy's parameters must not change."""

    def __init__(self, energy: Energy, device: torch.device) -> None:
        self.energy = energy
        self.device = device
        self.quick = energy.bits < 32 and energy.width * 2**energy.bits <= QUICK_WORK
        self.closed_form = lru_cache(4096)(energy.solve)
        self.enumerated = lru_cache(4096)(lambda beta: self.spectrum.solve(beta))

    @cached_property
    def spectrum(self) -> Spectrum:
        return Spectrum(self.energy, self.device)

    def at(self, beta: float, patient: bool = False) -> Solution:
        """NaN for what is not known, or, unless `patient`, would take long to enumerate."""
        solution = self.closed_form(beta)
        if math.isnan(solution.mean_energy) and (self.quick or patient):
            return self.enumerated(beta)
        return solution
