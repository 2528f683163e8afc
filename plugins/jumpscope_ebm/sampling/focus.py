"""One moment of a walk, seen from the chain and the site that the user has selected."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from jumpscope.api import Selection
from jumpscope.kit.arrays import to_host
from jumpscope_ebm.diagnostics import Estimate, Floats, estimate
from jumpscope_ebm.display.pictures import drawable
from jumpscope_ebm.energies.base import Energy, Solution
from jumpscope_ebm.kernels.base import Kernel
from jumpscope_ebm.kernels.exact import Exact
from jumpscope_ebm.kernels.records import Move, fetch
from jumpscope_ebm.sampling.schedule import Schedule
from jumpscope_ebm.sampling.tally import ENERGY
from jumpscope_ebm.sampling.walk import Walk
from jumpscope_ebm.truth import Truth

STAGES = GRADIENT, PROPOSAL, REVERSE, ACCEPTANCE = (
    "Flip energies",
    "Proposal",
    "Reverse proposal",
    "Acceptance",
)
"""The parts of a step in slow motion, which are also the titles of their panels."""


@dataclass(frozen=True)
class Focus:
    kernel: Kernel
    truth: Truth
    schedule: Schedule
    walk: Walk
    selection: Selection
    slow: bool

    @property
    def energy(self) -> Energy:
        return self.kernel.energy

    @property
    def chain(self) -> int:
        return min(self.selection.get("chain", 0), len(self.walk.chains.bits) - 1)

    @property
    def site(self) -> int | None:
        site = self.selection.get("site")
        return site if site is not None and site < self.energy.bits else None

    @cached_property
    def beta(self) -> float:
        """Of the next transition."""
        return self.schedule.beta(self.walk.done)

    def exact_at(self, beta: float) -> Solution:
        """The exact sampler has paid for enumeration already, however long it took."""
        return self.truth.at(beta, patient=isinstance(self.kernel, Exact))

    @property
    def exact(self) -> Solution:
        return self.exact_at(self.beta)

    @property
    def bits(self) -> Tensor:
        return self.walk.chains.bits[self.chain].to(self.energy.dtype)

    @cached_property
    def _on_host(self) -> tuple[Move | None, list[Tensor]]:
        """What a frame needs from the device, in one transfer."""
        chains = self.walk.chains
        bits = chains.bits.to(self.energy.dtype)
        now = torch.stack([self.kernel.measure(bits)[0], 1 - 2 * bits.mean(1)])
        tensors = now, drawable(chains.bits)
        move = self.kernel.inspect(chains, self.beta, self.walk.done, self.chain)
        return (None, to_host(*tensors)) if move is None else fetch(move, *tensors)

    @property
    def move(self) -> Move | None:
        """The selected chain's next transition, worked out by the kernel itself."""
        return self._on_host[0]

    @property
    def now(self) -> Floats:
        """Each chain's energy and magnetisation [2, chains]."""
        _, (now, _) = self._on_host
        return now.double().numpy()

    @property
    def first_chains(self) -> Tensor:
        """The bits [few, n] of as many chains as can be drawn."""
        _, (_, bits) = self._on_host
        return bits

    @cached_property
    def best(self) -> tuple[Tensor, float]:
        """The lowest state [n] that any chain has reached, or starts at, and its true energy."""
        if lowest := self.walk.lowest:
            return lowest.bits, lowest.exact_energy
        bits = self.walk.chains.bits[int(self.now[ENERGY].argmin())]
        return bits, self.energy.true_energy(bits)

    @property
    def had_time(self) -> bool:
        """Chains that were started apart always disagree at first, and are not blamed for it."""
        enough = min(self.schedule.steps / 2, 20_000)
        return not self.slow and self.walk.tally.trace.count >= enough

    def reached(self, stage: str) -> bool:
        return not self.slow or self.walk.phase >= STAGES.index(stage)

    @cached_property
    def estimates(self) -> list[Estimate]:
        """Of the energy and the magnetisation: over the counted steps, or now if there are none.

        An anneal has no one law to average over, so its means are of where the chains are now.
        """
        counted = self.walk.tally.trace
        if not counted.count:
            return [estimate(values[None]) for values in self.now]
        if not self.schedule.anneals:
            return counted.estimates
        return [
            whole._replace(mean=float(values.mean()), error=_standard_error(values))
            for whole, values in zip(counted.estimates, self.now, strict=True)
        ]


def _standard_error(values: Floats) -> float:
    return float(values.std(ddof=1) / np.sqrt(len(values))) if len(values) > 1 else np.inf
