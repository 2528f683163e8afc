"""The state of `ebm.sample`, and how each stretch of steps adds to it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from jumpscope_ebm.diagnostics import Floats
from jumpscope_ebm.kernels.base import Kernel
from jumpscope_ebm.kernels.records import Chains, Trajectory
from jumpscope_ebm.sampling.tally import Tally, Trace, observe

NEVER = -1


class Regime(NamedTuple):
    """The settings, as text, that decide the energy, and all those that decide how chains move."""

    energy: str
    motion: str


@dataclass(frozen=True)
class Lowest:
    """The lowest energy seen, and how to walk to it again.

    Kernels report energies but not states, so the state is found by a replay, only when asked for.
    """

    energy: float
    kernel: Kernel
    chains: Chains
    betas: Sequence[float]
    first: int
    chain: int

    @cached_property
    def bits(self) -> Tensor:
        *_, (chains, _) = self.kernel.run(self.chains, self.betas, self.first)
        return chains.bits[self.chain].clone()

    @cached_property
    def exact_energy(self) -> float:
        """Evaluated afresh, free of the rounding in running totals."""
        return self.kernel.energy.true_energy(self.bits)


@dataclass(frozen=True)
class Forced:
    """The user's outcome for the next transition: this site of this chain flips, or stays."""

    chain: int
    site: int
    flip: bool

    def imposed(self, before: Chains, after: Chains, alone: bool) -> Chains:
        """If `alone`, it takes the place of the chain's whole move."""
        bits = after.bits.clone()
        if alone:
            bits[self.chain] = before.bits[self.chain]
        bits[self.chain, self.site] = before.bits[self.chain, self.site] ^ self.flip
        return Chains(bits)


@dataclass(frozen=True)
class Walk:
    """The chains after `done` transitions, and `phase` stages into the next in slow motion.

    `trace` covers them all, and `tally` those from `counted_from`, which share one `regime`.
    `flipped_at` [chains, n] is the timeline's step at which each bit last flipped, for kernels
    that flip one at a time, and `latest_step` that of the latest transition.
    """

    chains: Chains
    regime: Regime
    trace: Trace
    tally: Tally
    counted_from: int
    done: int = 0
    phase: int = 0
    calls: int = 0
    lowest: Lowest | None = None
    flipped_at: NDArray[np.int32] | None = None
    latest_step: int = NEVER
    forced: Forced | None = None

    @classmethod
    def begin(cls, chains: Chains, regime: Regime, burn_in: int) -> "Walk":
        empty = Trace.empty(len(chains.bits))
        return cls(chains, regime, empty, Tally(empty), burn_in)

    def recounted(self, regime: Regime, burn_in: int) -> "Walk":
        """Under a new law or kernel: the chains burn in again, and nothing counted so far holds."""
        return replace(
            self,
            chains=Chains(self.chains.bits),
            regime=regime,
            tally=Tally(Trace.empty(len(self.chains.bits))),
            counted_from=self.done + burn_in,
            lowest=self.lowest if regime.energy == self.regime.energy else None,
        )

    def extended(
        self,
        chains: Chains,
        trajectory: Trajectory,
        kernel: Kernel,
        betas: Sequence[float],
        law: Floats | None,
    ) -> "Walk":
        """After one stretch at `betas`, which lies wholly inside or outside the burn-in."""
        values = observe(trajectory, kernel.energy.bits)
        tally = self.tally
        if self.done >= self.counted_from:
            tally = tally.extended(trajectory, values, law)
        lowest, energies = self.lowest, trajectory.energies.numpy()
        step, chain = map(int, np.unravel_index(energies.argmin(), energies.shape))
        if lowest is None or energies[step, chain] < lowest.energy:
            energy = float(energies[step, chain])
            lowest = Lowest(energy, kernel, self.chains, betas[: step + 1], self.done, chain)
        return replace(
            self,
            chains=chains,
            trace=tally.trace if self.counted_from == 0 else self.trace.extended(values),
            tally=tally,
            done=self.done + len(values),
            calls=self.calls + len(values) * kernel.evaluations,
            lowest=lowest,
        )

    def stamped(self, trajectory: Trajectory, steps: range) -> "Walk":
        """With the flips of `trajectory`, whose transitions fell at the timeline's `steps`."""
        if trajectory.sites is None:
            return replace(self, flipped_at=None)
        chains, bits = self.chains.bits.shape
        known = self.flipped_at
        stamps = np.full((chains, bits), NEVER, np.int32) if known is None else known.copy()
        when = np.arange(steps.start, steps.stop, steps.step, dtype=np.int32)[:, None]
        places = trajectory.sites.numpy() + bits * np.arange(chains)
        # `when` where accepted and else NEVER: quicker than np.where on a random mask.
        flipped = (when - NEVER) * trajectory.accepted.numpy() + NEVER
        np.maximum.at(stamps.reshape(-1), places.ravel(), flipped.ravel())
        return replace(self, flipped_at=stamps, latest_step=steps[-1])

    def overruled(self, before: "Walk", forced: Forced, alone: bool) -> "Walk":
        """With the user's outcome imposed on the one transition since `before`."""
        chains, stamps = forced.imposed(before.chains, self.chains, alone), self.flipped_at
        if stamps is not None:
            stamps = stamps.copy()
            earlier = before.flipped_at
            stamps[forced.chain] = NEVER if earlier is None else earlier[forced.chain]
            if forced.flip:
                stamps[forced.chain, forced.site] = self.latest_step
        return replace(self, chains=chains, flipped_at=stamps, forced=None)
