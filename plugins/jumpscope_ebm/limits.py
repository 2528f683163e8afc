"""How many chains `ebm.sample` and `ebm.partition` take on, judged before any is made.

The costs are peaks in bytes, measured in float32.
"""

from jumpscope.api import InputError
from jumpscope_ebm.kernels.base import Kernel
from jumpscope_ebm.kernels.walkers import has_table

MAX_STATE = 2**24
"""Chains times bits."""
BUDGET = 1_500_000_000
"""With Python and torch, that makes under 2 GB."""
A_COUPLING = 250
A_CHAIN = 14_000
"""For its draws and its trace."""
A_BIT, A_TOUCHED_BIT, A_PRODUCT = 56, 130, 28
"""In each chain: a bit; one whose flip energy a single flip changes; a term in a gradient."""


def affordable_chains(kernel: Kernel, wanted: int | None, usual: int) -> int:
    """Those `wanted`, or else as many of the `usual` as there is room for."""
    energy, graph = kernel.energy, kernel.graph
    reach = graph.topology.reach if graph and has_table(graph) else energy.bits
    each = A_BIT * energy.bits + (0 if kernel.sweeps else A_TOUCHED_BIT * reach)
    each += 0 if graph else A_PRODUCT * energy.width
    room = BUDGET - (A_COUPLING * len(graph.couplings) // 2 if graph else 0)
    fitting = room // (A_CHAIN + each * energy.dtype.itemsize // 4)
    most = max(min(fitting, MAX_STATE // energy.bits), 2)
    if wanted is not None and wanted > most:
        job = f"{energy.bits:,} bits with this energy and sampler"
        raise InputError(f"chains must be at most {most:,} for {job}; got {wanted:,}", "chains")
    return wanted or min(usual, most)
