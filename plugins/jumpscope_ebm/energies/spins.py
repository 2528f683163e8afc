"""Energies that are polynomials in the spins s = 1 - 2b."""

import math
from functools import cached_property
from itertools import combinations

import torch
from torch import Tensor, nn

from jumpscope import InputError
from jumpscope_ebm.energies.base import CPU, Energy, Solution, precise
from jumpscope_ebm.energies.graph import Graph, Topology
from jumpscope_ebm.energies.kaufman import solve_lattice

DENSE_BITS = 128
"""Up to this size a dense product beats gathering pairs."""
MAX_TERMS = 200_000


class Pairwise(Energy):
    """E = offset + Σ J_ij s_i s_j + Σ h_i s_i, over distinct `pairs` [edges, 2] with i != j."""

    pairs: Tensor

    def __init__(self, bits: int, pairs: Tensor, offset: float = 0.0) -> None:
        super().__init__(bits, 0 if bits <= DENSE_BITS else len(pairs))
        self.offset = offset
        self.register_buffer("pairs", pairs, persistent=False)

    def coefficients(self) -> tuple[Tensor, Tensor]:
        """J [edges] and h [n]."""
        raise NotImplementedError

    def forward(self, bits: Tensor) -> Tensor:
        spins = 1 - 2 * bits
        couplings, fields = self.coefficients()
        i, j = self.pairs.T
        if self.bits <= DENSE_BITS:
            matrix = fields.new_zeros(self.bits, self.bits).index_put((i, j), couplings)
            return (torch.addmm(fields, spins, matrix) * spins).sum(1) + self.offset
        if len(bits) > self.batch:  # Each bitstring holds a product for every pair.
            return self.of_batches(bits.split(self.batch), len(bits))
        by_site = spins.T.contiguous()
        products = by_site.index_select(0, i) * by_site.index_select(0, j)
        return couplings @ products + spins @ fields + self.offset

    @cached_property
    def topology(self) -> Topology:
        return Topology(self.pairs, self.bits)

    def graph(self) -> Graph | None:
        if self.topology.source.device != self.pairs.device:
            del self.topology
        couplings, fields = (part.detach().clone() for part in self.coefficients())
        return Graph(self.topology, couplings[self.topology.edge], fields, self.offset)


class SpinGlass(Pairwise):
    """Free couplings and fields on a given graph. A pair that is listed again adds up."""

    def __init__(self, pairs: Tensor, couplings: Tensor, fields: Tensor, offset: float = 0) -> None:
        distinct, place = _distinct(pairs, len(fields))
        super().__init__(len(fields), distinct, offset)
        self.couplings = nn.Parameter(
            fields.new_zeros(len(distinct)).index_add(0, place, couplings)
        )
        self.fields = nn.Parameter(fields)

    def coefficients(self) -> tuple[Tensor, Tensor]:
        return self.couplings, self.fields


class Bernoulli(Pairwise):
    """Independent bits: E = Σ θ_i s_i, so that bit i is 1 with log odds 2 beta θ_i."""

    def __init__(self, theta: Tensor) -> None:
        super().__init__(len(theta), theta.new_zeros(0, 2, dtype=torch.long))
        self.theta = nn.Parameter(theta)

    @property
    def logits(self) -> Tensor:
        return 2 * self.theta

    def coefficients(self) -> tuple[Tensor, Tensor]:
        return self.theta[:0], self.theta

    def log_partition(self, beta: float | Tensor) -> Tensor:
        """Σ log 2 cosh(beta θ), which cannot overflow in this form."""
        scaled = beta * precise(self.theta)
        return torch.logaddexp(scaled, -scaled).sum()

    def mean_spins(self, beta: float | Tensor) -> Tensor:
        return -torch.tanh(beta * precise(self.theta))

    @torch.no_grad()
    def solve(self, beta: float) -> Solution:
        spins = self.mean_spins(beta)
        energy = spins @ precise(self.theta)
        return Solution(float(self.log_partition(beta)), float(energy), float(spins.mean()))


class Kobe(Pairwise):
    """K-th order binary energy: a weight θ on the product of every set of up to `order` spins.

    The terms go by order, then lexicographically.
    """

    parents: Tensor
    lasts: Tensor

    def __init__(self, bits: int, order: int, theta: Tensor) -> None:
        self.sizes = self.count_terms(bits, order)
        if len(theta) != sum(self.sizes):
            message = f"{bits} bits at order {order} take {sum(self.sizes):,} weights"
            raise InputError(f"{message}; theta has {len(theta):,}", "theta")
        terms = [list(combinations(range(bits), k + 1)) for k in range(len(self.sizes))]
        place = {term: index for level in terms for index, term in enumerate(level)}

        def indices(values: object) -> Tensor:
            return torch.tensor(values, dtype=torch.long, device=theta.device)

        super().__init__(bits, indices(terms[1] if len(terms) > 1 else []).view(-1, 2))
        self.theta = nn.Parameter(theta)
        # Each product is a shorter one, its parent, times its last spin.
        products = [term for level in terms[1:] for term in level]
        parents = indices([place[term[:-1]] for term in products])
        self.register_buffer("parents", parents, persistent=False)
        lasts = indices([term[-1] for term in products])
        self.register_buffer("lasts", lasts, persistent=False)
        if len(self.sizes) > 2:
            self.width = len(theta)

    @staticmethod
    def count_terms(bits: int, order: int) -> list[int]:
        """How many terms there are of each order."""
        sizes: list[int] = []
        for k in range(1, min(order, bits) + 1):
            sizes.append(math.comb(bits, k))
            if sum(sizes) > MAX_TERMS:
                message = f"{bits} bits at order {order} make over {MAX_TERMS:,} terms"
                raise InputError(f"{message}; lower the size or the order", "order")
        return sizes

    def coefficients(self) -> tuple[Tensor, Tensor]:
        return self.theta[self.bits :][: len(self.pairs)], self.theta[: self.bits]

    def forward(self, bits: Tensor) -> Tensor:
        if len(self.sizes) <= 2:
            return super().forward(bits)
        products = spins = (1 - 2 * bits).T.contiguous()
        first, *rest = self.theta.split(self.sizes)
        energy: Tensor = first @ spins
        factors = self.parents.split(self.sizes[1:]), self.lasts.split(self.sizes[1:])
        for theta, parents, lasts in zip(rest, *factors, strict=True):
            products = products.index_select(0, parents) * spins.index_select(0, lasts)
            energy = energy + theta @ products
        return energy

    def graph(self) -> Graph | None:
        return super().graph() if len(self.sizes) <= 2 else None


class Ising(Pairwise):
    """The periodic square lattice: E = -coupling Σ s_i s_j - field Σ s_i, over 2 side² bonds."""

    bonds: Tensor
    usual_beta = 0.3

    def __init__(
        self, side: int, coupling: float = 1.0, field: float = 0.0, device: torch.device | str = CPU
    ) -> None:
        if side < 2:
            raise InputError(f"a lattice needs a side of at least 2; got {side}", "size")
        sites = torch.arange(side * side, device=device).view(side, side)
        pairs = torch.cat([torch.stack([sites, sites.roll(1, axis)], 2) for axis in (0, 1)])
        distinct, place = _distinct(pairs.view(-1, 2), side * side)
        super().__init__(side * side, distinct)
        self.side, self.shape = side, (side, side)
        self.coupling = nn.Parameter(torch.tensor(float(coupling), device=device))
        self.field = nn.Parameter(torch.tensor(float(field), device=device))
        # Two bonds join each pair when the side is 2.
        self.register_buffer("bonds", place.bincount().float(), persistent=False)

    def coefficients(self) -> tuple[Tensor, Tensor]:
        return -self.coupling * self.bonds, -self.field.expand(self.bits)

    def solve(self, beta: float) -> Solution:
        if self.field != 0:
            return Solution()
        coupling = self.coupling.item()
        log_z, slope = solve_lattice(self.side, beta * coupling)
        return Solution(log_z, -coupling * slope, 0.0)


def _distinct(pairs: Tensor, bits: int) -> tuple[Tensor, Tensor]:
    """The distinct unordered pairs, and each given pair's place among them."""
    keys, place = (pairs.amin(1) * bits + pairs.amax(1)).unique(return_inverse=True)
    return torch.stack([keys // bits, keys % bits], 1), place
