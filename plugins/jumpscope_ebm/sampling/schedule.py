"""How long the chains run, and at what beta."""

from dataclasses import dataclass

import numpy as np

from jumpscope.kit.draws import Draws
from jumpscope_ebm.energies.base import precise
from jumpscope_ebm.kernels.base import Kernel
from jumpscope_ebm.kernels.exact import Exact
from jumpscope_ebm.kernels.records import Chains
from jumpscope_ebm.partition import best_kernel, flip_scale, uniform_bits
from jumpscope_ebm.sampling.params import SampleParams

HOT, COLD = 1.5, 40.0
"""A problem is annealed between these, over the typical size of a flip's energy."""
FROZEN = 5.0
"""It also gets as cold as this, over the cost of the cheaper flips out of a local minimum."""
LEVELS = 500
"""Beta changes at most this often, since each change makes GWG weigh every site afresh."""


@dataclass(frozen=True)
class Schedule:
    """`burn_in` transitions at `first`, then `steps` that go to `last`.

    They go geometrically, or evenly if one end is 0.
    """

    first: float
    last: float
    burn_in: int
    steps: int

    @classmethod
    def of(cls, params: SampleParams, kernel: Kernel) -> "Schedule":
        energy, first, last = kernel.energy, params.beta, params.beta_end
        if first is None and energy.problem:
            scale = problem_scale(kernel)
            first = HOT / scale
            last = _cold_enough(kernel, scale) if last is None else last
        first = energy.usual_beta if first is None else first
        last = first if last is None else last
        burn_in = params.burn_in
        if burn_in is None:
            burn_in = 0 if first != last or isinstance(kernel, Exact) else _burn_in(kernel)
        single_flips = 20_000 if first == last else 40_000
        steps = 5000 if kernel.sweeps else single_flips
        return cls(first, last, burn_in, params.steps or steps)

    @property
    def anneals(self) -> bool:
        return self.first != self.last

    @property
    def transitions(self) -> int:
        return self.burn_in + self.steps

    def betas(self, start: int, count: int) -> list[float]:
        """For the transitions from number `start`."""
        if not self.anneals:
            return [self.first] * count
        counted = np.arange(count) + start + 1 - self.burn_in
        shares = (np.ceil(counted * LEVELS / self.steps).clip(0, LEVELS) / LEVELS).tolist()
        if min(self.first, self.last) == 0:
            return [self.first + share * (self.last - self.first) for share in shares]
        return [self.first ** (1 - share) * self.last**share for share in shares]

    def beta(self, transition: int) -> float:
        return self.betas(transition, 1)[0]


def _burn_in(kernel: Kernel) -> int:
    return 500 if kernel.sweeps else min(max(20 * kernel.energy.bits, 200), 20_000)


def problem_scale(kernel: Kernel) -> float:
    """The typical size of a flip's energy, the same for every seed."""
    bits = uniform_bits(kernel.energy, Draws(0, kernel.draws.device), 16, "scale")
    return flip_scale(kernel, bits)


def _cold_enough(kernel: Kernel, scale: float) -> float:
    """Penalties make flips at random states far dearer than those that matter near a solution."""
    energy, draws = kernel.energy, Draws(0, kernel.draws.device)
    start = Chains(uniform_bits(energy, draws, 4, "quench").bool())
    *_, (quenched, _) = best_kernel(energy, draws).run(start, [1e12 / scale] * 8)
    costs = precise(kernel.measure(quenched.bits.to(energy.dtype))[1]).numpy()
    costs = costs[costs > 1e-12 * scale]
    return max(COLD / scale, FROZEN / float(np.quantile(costs, 0.1)) if len(costs) else 0)
