"""A quadratic energy as a sparse graph, which gives flip energies without autograd.

E = offset + Σ_{i<j} J_ij s_i s_j + Σ_i h_i s_i
f_i = h_i + Σ_j J_ij s_j        the local field
E(flip i) - E = -2 s_i f_i
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import count, pairwise

import torch
from torch import Tensor
from torch.nn import functional

from jumpscope_ebm.energies.base import widest


class Topology:
    """Who is coupled to whom, from distinct `pairs` [edges, 2].

    Each pair makes two arcs. Sorted by `source`, arc a leads to `target[a]` along `edge[a]`, and
    site i's arcs begin at `starts[i]`.
    """

    def __init__(self, pairs: Tensor, sites: int) -> None:
        self.sites = sites
        self.source, order = pairs.flatten().sort(stable=True)
        self.target = pairs.flip(1).flatten()[order]
        self.edge = order // 2
        self.starts = torch.searchsorted(self.source, torch.arange(sites + 1, device=pairs.device))
        self.reach = int(self.starts.diff().max()) + 1
        """The most flip energies that one flip can change."""

    @cached_property
    def column(self) -> Tensor:
        """Each arc's column in `neighbourhoods`."""
        arcs = torch.arange(len(self.source), device=self.source.device)
        return arcs - self.starts[self.source] + 1

    @cached_property
    def neighbourhoods(self) -> Tensor:
        """[n, reach] distinct sites: the site itself, its neighbours, then others to fill up."""
        device = self.source.device
        sites = torch.arange(self.sites, device=device)
        table = sites[:, None].repeat(1, self.reach)
        table[self.source, self.column] = self.target
        # A short row is filled up with the lowest sites that it does not list yet.
        listed = torch.zeros(self.sites, self.reach + 1, device=device)
        listed.scatter_(1, table.clamp(max=self.reach), 1.0)
        unlisted = listed[:, :-1].argsort(dim=1, stable=True)
        spare = torch.arange(self.reach, device=device) - self.starts.diff()[:, None] - 1
        return torch.where(spare >= 0, unlisted.gather(1, spare.clamp(min=0)), table)

    @cached_property
    def colours(self) -> Tensor:
        """A colour [n] for each site, no two neighbours alike: greedy, busiest sites first."""
        targets = self.target.tolist()
        neighbours = [targets[a:b] for a, b in pairwise(self.starts.tolist())]
        colours = [-1] * self.sites
        for site in sorted(range(self.sites), key=lambda site: -len(neighbours[site])):
            taken = {colours[other] for other in neighbours[site]}
            colours[site] = next(colour for colour in count() if colour not in taken)
        return torch.tensor(colours, device=self.source.device)


@dataclass(frozen=True)
class Rows:
    """Some rows of J, in compressed sparse form, and their h [rows, 1]."""

    columns: Tensor
    starts: Tensor
    couplings: Tensor
    fields: Tensor

    def local_fields(self, spins: Tensor, out: Tensor | None = None) -> Tensor:
        """f [rows, chains] from spins [n, chains]."""
        # A weighted embedding bag is a sparse product, and every device has a fast one.
        coupled = functional.embedding_bag(
            self.columns, spins, self.starts, mode="sum", per_sample_weights=self.couplings
        )
        return torch.add(coupled, self.fields, out=out)


@dataclass(frozen=True)
class Graph:
    """J by arc of `topology`, h by site."""

    topology: Topology
    couplings: Tensor
    fields: Tensor
    offset: float

    @cached_property
    def rows(self) -> Rows:
        links = self.topology
        return Rows(links.target, links.starts[:-1], self.couplings, self.fields[:, None])

    def measure(self, spins: Tensor) -> tuple[Tensor, Tensor]:
        """E [chains] and every flip energy [chains, n], from spins [chains, n]."""
        local = self.rows.local_fields(spins.T.contiguous())
        spin_times_field = local.T.contiguous().mul_(spins)
        # Σ s f counts each coupling twice and each field once.
        twice = torch.addcmul(spin_times_field, spins, self.fields)
        energy = twice.sum(1, dtype=widest(spins.device)) / 2 + self.offset
        return energy, spin_times_field.mul_(-2)

    @cached_property
    def neighbourhood_couplings(self) -> Tensor:
        """J [n, reach] between each site and its `neighbourhoods`."""
        links = self.topology
        table = self.fields.new_zeros(links.sites, links.reach)
        return table.index_put_((links.source, links.column), self.couplings)

    def by_colour(self) -> tuple[Tensor, list[Rows]]:
        """The sites [n] sorted by colour, and each colour's rows for spins kept in that order."""
        links = self.topology
        order = links.colours.argsort(stable=True)
        place = order.argsort()
        sizes = links.colours.bincount().tolist()
        degrees = links.starts.diff()[order].split(sizes)
        fields = self.fields[order, None].split(sizes)
        sorted_arcs = place[links.source].argsort(stable=True)
        arcs = sorted_arcs.split([int(degree.sum()) for degree in degrees])
        return order, [
            Rows(place[links.target[own]], degree.cumsum(0) - degree, self.couplings[own], h)
            for own, degree, h in zip(arcs, degrees, fields, strict=True)
        ]
