"""What every energy is: a differentiable module from bits [batch, n] to energies [batch]."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from itertools import chain
from types import MappingProxyType
from typing import TYPE_CHECKING, NamedTuple

import torch
from torch import Tensor, nn

if TYPE_CHECKING:
    from jumpscope_ebm.energies.graph import Graph

CPU = torch.device("cpu")
BATCH_FLOATS = 2**20
"""Large jobs are cut into batches of about this many numbers, which stay in the cache."""


class Solution(NamedTuple):
    """Exact values at one beta; NaN where one is not known."""

    log_z: float = math.nan
    mean_energy: float = math.nan
    magnetisation: float = math.nan

    def entropy(self, beta: float) -> float:
        return self.log_z + beta * self.mean_energy


class Energy(nn.Module):
    """Subclasses write `forward`. The other methods are short cuts that samplers look for.

    `shape` lays the bits out as a picture, and `width` is the numbers held per bitstring in
    `forward`, by which batches are sized.
    """

    usual_beta = 1.0
    """The beta at which it is shown unless the user chooses one."""
    problem = False
    """Whether the lowest state is what matters, so that it is annealed by default."""
    understood: Mapping[str, str] = MappingProxyType({})
    """What was made of the file that it came from."""

    def __init__(self, bits: int, width: int = 0) -> None:
        super().__init__()
        self.bits = bits
        self.width = max(bits, width)
        self.shape = picture_shape(bits)

    if TYPE_CHECKING:

        def __call__(self, bits: Tensor) -> Tensor: ...

    @property
    def batch(self) -> int:
        return max(BATCH_FLOATS // self.width, 1)

    @property
    def device(self) -> torch.device:
        return next((t.device for t in chain(self.parameters(), self.buffers())), CPU)

    @property
    def dtype(self) -> torch.dtype:
        return next((p.dtype for p in self.parameters()), torch.float32)

    def of_batches(self, batches: Iterable[Tensor], count: int) -> Tensor:
        """E [count], filled in place: small results kept between large batches strand memory."""
        energies, done = torch.empty(0), 0
        for bits in batches:
            found = self(bits)
            energies = energies if done else found.new_empty(count)
            energies[done : done + len(found)] = found
            done += len(found)
        return energies

    def taylor(self, bits: Tensor) -> tuple[Tensor, Tensor]:
        """E [batch], and each flip's change of energy to first order, (1 - 2b) dE/db [batch, n]."""
        with torch.enable_grad():
            point = bits.detach().clone().requires_grad_()
            energy = self(point)
            slope = None
            if energy.requires_grad:
                (slope,) = torch.autograd.grad(energy.sum(), point, allow_unused=True)
        return energy.detach(), torch.zeros_like(bits) if slope is None else (1 - 2 * bits) * slope

    def flip_energies(self, bits: Tensor, sites: Tensor) -> Tensor:
        """The true change of energy on flipping each of `sites` [k] in one bitstring [n]."""
        flipped = bits.repeat(len(sites), 1)
        flipped.scatter_(1, sites[:, None], 1 - bits[sites, None])
        return torch.cat([self(part) for part in flipped.split(self.batch)]) - self(bits[None])

    def true_energy(self, bits: Tensor) -> float:
        """Of one state [n], in booleans, as precisely as it is known."""
        point = bits[None].to(self.dtype)
        graph = self.graph()
        return float(graph.measure(1 - 2 * point)[0] if graph else self(point))

    def graph(self) -> Graph | None:
        """The couplings as they are now, if the energy is at most quadratic in the spins."""
        return None

    def solve(self, beta: float) -> Solution:
        """What is known in closed form."""
        return Solution()


class ModuleEnergy(Energy):
    """Any torch module with one output for each row of bits."""

    def __init__(self, module: nn.Module, bits: int) -> None:
        super().__init__(bits, 4 * bits)
        self.module = module

    def forward(self, bits: Tensor) -> Tensor:
        energy: Tensor = self.module(bits)
        return energy.reshape(len(bits))


def picture_shape(bits: int) -> tuple[int, int]:
    """Rows and columns: as near a square as can be, but for a few bits that make none."""
    side = math.isqrt(bits - 1) + 1
    columns = bits if bits <= 8 and side * side != bits else side
    return math.ceil(bits / columns), columns


def widest(device: torch.device) -> torch.dtype:
    """The most precise floats that the device has."""
    return torch.float32 if device.type == "mps" else torch.float64


def precise(values: Tensor) -> Tensor:
    """In float64, and so on the CPU."""
    return values.cpu().double()
