"""Swendsen-Wang cluster updates (1987), for any energy that is quadratic in the spins s = 1 - 2b.

    E = Σ J_ij s_i s_j + Σ h_i s_i

1. Bind each pair that its coupling favours, J s_i s_j < 0, with chance 1 - exp(-2 beta |J|).
2. Flip each cluster C of bound spins as one, with chance σ(2 beta Σ_C h_i s_i): 1/2 in no field.

Whole domains turn over in one step, so a cold lattice loses its magnetisation at once.
"""

import torch
from torch import Tensor

from jumpscope.api import Choice, InputError, hookimpl
from jumpscope.kit.draws import Draws
from jumpscope_ebm import Energy

JUMPSCOPE_API = 1


def clusters(bound: Tensor, i: Tensor, j: Tensor, sites: int) -> Tensor:
    """The lowest site [chains, n] of each site's cluster, from `bound` [chains, pairs] of i, j."""
    roots = torch.arange(sites, device=bound.device).repeat(len(bound), 1)
    while True:
        left, right = roots[:, i], roots[:, j]
        high = left.maximum(right)
        merged = roots.scatter_reduce(1, high, left.minimum(right).where(bound, high), "amin")
        merged = merged.gather(1, merged)  # Halves every path to a root.
        if merged.equal(roots):
            return roots
        roots = merged


def step(energy: Energy, bits: Tensor, beta: float, draws: Draws, index: int) -> Tensor:
    graph = energy.graph()
    if graph is None:
        raise InputError("Swendsen-Wang needs an energy of pairs, such as ising", "sampler")
    source, target = graph.topology.source, graph.topology.target
    once = source < target  # A graph lists each pair both ways.
    i, j, couplings = source[once], target[once], graph.couplings[once]
    spins = 1 - 2 * bits
    chance = -torch.expm1(2 * beta * (couplings * spins[:, i] * spins[:, j]).clamp(max=0))
    roots = clusters(draws.accept("bind", index, chance), i, j, energy.bits)
    in_field = torch.zeros_like(spins).scatter_add(1, roots, graph.fields * spins)
    flips = draws.accept("flip", index, torch.sigmoid(2 * beta * in_field))
    return (1 - bits).where(flips.gather(1, roots), bits)


@hookimpl
def jumpscope_choices() -> list[Choice]:
    return [Choice("ebm.sampler", "swendsen_wang", step, "Flips whole clusters of agreeing spins.")]
