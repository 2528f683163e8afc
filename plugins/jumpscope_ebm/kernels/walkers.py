"""Chains that flip one bit at a time and keep their flip energies up to date.

A step calls `peek`, decides, and calls `settle`. On a graph only the neighbours' flip energies
change, so a step costs the same on a lattice of any size; any other energy is evaluated afresh.
What a step handles is small, so it is in the arrays of `kit.arrays`, with the chains last.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor

from jumpscope.kit.arrays import Array, as_array, as_tensor, library, row_numbers, rows_as_columns
from jumpscope_ebm.energies.base import Energy
from jumpscope_ebm.energies.graph import Graph
from jumpscope_ebm.kernels.base import MultiStepKernel
from jumpscope_ebm.kernels.records import Chains, Trajectory, probes, running_total

TABLE_ENTRIES = 2**23
"""A graph whose table of neighbours would be larger than this is measured afresh at each step."""


@dataclass(frozen=True)
class WalkerCache:
    """`energy` [chains], `flip_energies` [chains, n], and whatever else the kernel keeps."""

    energy: Tensor
    flip_energies: Tensor
    extra: Any = None


class Walker(ABC):
    """A working copy of some chains. `spins` and `flip_energies` [chains, n] change in place."""

    local: ClassVar[bool] = False
    """Whether a flip touches only its neighbours."""
    reach: int
    """How many sites a flip touches."""

    def __init__(self, kernel: MultiStepKernel, chains: Chains) -> None:
        bits = chains.bits.contiguous().to(kernel.energy.dtype)
        if chains.cache:
            self._start_energy = chains.cache.energy
            self.flip_energies = chains.cache.flip_energies.clone()
        else:
            self._start_energy, self.flip_energies = kernel.measure(bits)
        self._probes = probes(bits)
        self._probed = bits @ self._probes
        self.spins = bits.mul_(-2).add_(1)
        self._steps: list[tuple[Array, Array, Array, Array]] = []
        self._flat_spins = as_array(self.spins.view(-1))
        self._row_starts = row_numbers(as_array(self.spins))[:, 0] * kernel.energy.bits
        self._library = library(self._flat_spins)

    @abstractmethod
    def peek(self, site: Array) -> tuple[Array, Array, Array]:
        """What flipping `site` [chains] would do.

        Returns the sites whose flip energies change [k, chains], `site` first; those flip energies
        afterwards [k, chains]; and the true change of energy [chains].
        """

    @abstractmethod
    def settle(self, accept: Array) -> None:
        """Make the flip last peeked at, in the chains where `accept` [chains] holds."""

    def _flip(self, site: Array, spin: Array, change: Array, accept: Array) -> None:
        self._flat_spins[site + self._row_starts] = self._library.where(accept, -spin, spin)
        self._steps.append((site, spin, change, accept))

    def finish(self, extra: Any = None) -> tuple[Chains, Trajectory]:
        columns = map(self._library.concatenate, zip(*self._steps, strict=True))
        site, spin, change, accept = (as_tensor(c).view(len(self._steps), -1) for c in columns)
        energies = running_total(self._start_energy, torch.where(accept, change, 0))
        bit_changes = (spin * accept)[..., None]  # Flipping a spin of +1 sets its bit.
        probed = self._probed + (torch.embedding(self._probes, site) * bit_changes).cumsum(0)
        cache = WalkerCache(energies[-1].clone(), self.flip_energies, extra)
        trajectory = replace(Trajectory.of(energies, probed, accept, accept), sites=site)
        return Chains(self.spins < 0, cache), trajectory


class GraphWalker(Walker):
    """Flipping i negates its own flip energy and adds 4 J_ij s_i s_j to each neighbour's."""

    local = True

    def __init__(self, kernel: MultiStepKernel, chains: Chains, graph: Graph) -> None:
        super().__init__(kernel, chains)
        self.reach = graph.topology.reach
        self._neighbours = as_array(graph.topology.neighbourhoods)
        self._couplings = as_array(graph.neighbourhood_couplings)
        self._flat_energies = as_array(self.flip_energies.view(-1))

    def peek(self, site: Array) -> tuple[Array, Array, Array]:
        touched = rows_as_columns(self._neighbours, site)
        places = touched + self._row_starts
        spins, before = self._flat_spins[places], self._flat_energies[places]
        # Fetched again, since views would keep every step's whole neighbourhoods in memory.
        own = places[0]
        spin, change = self._flat_spins[own], self._flat_energies[own]
        after = before + rows_as_columns(self._couplings, site) * spins * (4 * spin)
        after[0] = -change
        self._peeked = site, spin, change, places, before, after
        return touched, after, change

    def settle(self, accept: Array) -> None:
        site, spin, change, places, before, after = self._peeked
        self._flat_energies[places] = self._library.where(accept, after, before)
        self._flip(site, spin, change, accept)


class TaylorWalker(Walker):
    """Flip energies afresh at the proposed state, unless they need `gradients` that are off."""

    def __init__(self, kernel: MultiStepKernel, chains: Chains, gradients: bool) -> None:
        super().__init__(kernel, chains)
        self._energy: Energy = kernel.energy
        self._measure = kernel.measure if gradients or kernel.graph else None
        bits = (1 - self.spins) / 2
        self._current = kernel.measure(bits)[0] if kernel.graph else self._energy(bits)
        self.reach = self._energy.bits
        self._sites = torch.arange(self.reach, device=self.spins.device)

    def peek(self, site: Array) -> tuple[Array, Array, Array]:
        place = column(site)
        spin = self.spins.gather(1, place)
        bits = (1 - self.spins.scatter(1, place, -spin)) / 2
        if self._measure:
            energy, flip_energies = self._measure(bits)
        else:
            energy, flip_energies = self._energy(bits), self.flip_energies
        change = as_array(energy - self._current)
        self._peeked = site, as_array(spin)[:, 0], change, energy, flip_energies
        touched = (place + self._sites) % len(self._sites)
        return as_array(touched).T, as_array(flip_energies.gather(1, touched)).T, change

    def settle(self, accept: Array) -> None:
        site, spin, change, energy, flip_energies = self._peeked
        taken = as_tensor(accept)
        self.flip_energies = torch.where(taken[:, None], flip_energies, self.flip_energies)
        self._current = torch.where(taken, energy, self._current)
        self._flip(site, spin, change, accept)


def column(by_chain: Array) -> Tensor:
    """[chains, 1], as a `Move` has its single numbers."""
    return as_tensor(by_chain)[:, None]


def has_table(graph: Graph) -> bool:
    return graph.topology.sites * graph.topology.reach <= TABLE_ENTRIES


@contextmanager
def walker(kernel: MultiStepKernel, chains: Chains, gradients: bool = True) -> Iterator[Walker]:
    graph = kernel.graph
    # The odds of a very steep flip overflow to infinity, which still compares rightly.
    with np.errstate(over="ignore"):
        if graph and has_table(graph):
            with torch.inference_mode():  # It makes each of torch's calls cheaper.
                yield GraphWalker(kernel, chains, graph)
        else:
            yield TaylorWalker(kernel, chains, gradients)
