"""What every sampler is. A new one subclasses `Kernel` and writes `step`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import ClassVar, TypeAlias

import torch
from torch import Tensor

from jumpscope import InputError
from jumpscope.kit.draws import BLOCK, Draws
from jumpscope_ebm.energies.base import Energy
from jumpscope_ebm.kernels.records import Betas, Chains, Move, Recorder, Trajectory, Watch

REFRESH = 4096
"""The chains' cache is dropped at multiples of this step, so rounding cannot build up."""
STRETCH_FLOATS = 2**17
"""About the most steps times chains in one call of `advance`."""


@dataclass(frozen=True)
class Tuning:
    """Without `corrected` every proposal is taken, and the chain has the wrong law.

    `laziness` is GWG's chance of staying put, and `step_size` is DMALA's α, by default
    chosen for the number of bits.
    """

    corrected: bool = True
    laziness: float = 0.05
    step_size: float | None = None


class Kernel(ABC):
    """Holds the energy as it is now: make a new kernel when its parameters change."""

    sweeps: ClassVar[bool] = False
    """Whether one step can change every bit."""
    evaluations: int = 1
    """The energy or gradient evaluations that one step stands for."""

    def __init__(self, energy: Energy, draws: Draws, tuning: Tuning | None = None) -> None:
        self.energy = energy
        self.draws = draws
        self.tuning = tuning or Tuning()
        self.graph = energy.graph()

    @abstractmethod
    def step(self, bits: Tensor, beta: float, index: int) -> Tensor:
        """The next states [chains, n], as floats, from any given ones, which are left as they are.

        All randomness comes from `self.draws` at step `index`.
        """

    def advance(self, chains: Chains, betas: Betas, first: int) -> tuple[Chains, Trajectory]:
        """One step for each of `betas`, from step `first`. Override it to go faster."""
        bits = chains.bits.to(self.energy.dtype)
        recorder = Recorder(bits)
        for index, beta in enumerate(betas, first):
            bits = self.step(bits, beta, index).to(self.energy.dtype)
            recorder.add(bits, self.energy(bits))
        return Chains(bits.bool()), recorder.trajectory()

    def inspect(self, chains: Chains, beta: float, index: int, chain: int) -> Move | None:
        """The numbers that step `index` uses for one chain."""
        return None

    def matrix(self, beta: float) -> Tensor | None:
        """The exact transition matrix [from, to] in float64. Only for very few bits."""
        return None

    def measure(self, bits: Tensor) -> tuple[Tensor, Tensor]:
        """E [chains] and the flip energies [chains, n]: exact from a graph, else by Taylor."""
        return self.graph.measure(1 - 2 * bits) if self.graph else self.energy.taylor(bits)

    def run(
        self, chains: Chains, betas: Betas, first: int = 0
    ) -> Iterator[tuple[Chains, Trajectory]]:
        """Any number of steps, in stretches of bounded memory; the same however they are cut."""
        longest = max(STRETCH_FLOATS // len(chains.bits) // BLOCK, 1) * BLOCK
        done = 0
        while done < len(betas):
            stretch = betas[done : done + min(longest, REFRESH - (first + done) % REFRESH)]
            with torch.no_grad():
                chains, trajectory = self.advance(chains, stretch, first + done)
            done += len(stretch)
            if (first + done) % REFRESH == 0:
                chains = Chains(chains.bits)
            yield chains, trajectory


class MultiStepKernel(Kernel):
    """A kernel that is written as `advance`, since it carries work from one step to the next."""

    @abstractmethod
    def advance(
        self, chains: Chains, betas: Betas, first: int, watch: Watch = None
    ) -> tuple[Chains, Trajectory]:
        """`watch`, if given, is called with each step's `Move` for all chains."""

    @torch.no_grad()
    def step(self, bits: Tensor, beta: float, index: int) -> Tensor:
        return self.advance(Chains(bits.bool()), [beta], index)[0].bits.to(bits.dtype)

    @torch.no_grad()
    def inspect(self, chains: Chains, beta: float, index: int, chain: int) -> Move | None:
        seen: list[Move] = []
        self.advance(chains, [beta], index, lambda move: seen.append(move.of(chain)))
        return seen[0] if seen else None


Step: TypeAlias = Callable[[Energy, Tensor, float, Draws, int], Tensor]
"""A sampler as one function: (energy, bits [chains, n], beta, draws, index) to the next bits."""


class StepKernel(Kernel):
    """A sampler that was given as a `Step`."""

    sweeps = True

    def __init__(self, energy: Energy, draws: Draws, function: Step) -> None:
        super().__init__(energy, draws)
        self._function = function

    def step(self, bits: Tensor, beta: float, index: int) -> Tensor:
        moved = self._function(self.energy, bits.clone(), beta, self.draws, index)
        if not isinstance(moved, Tensor) or moved.shape != bits.shape:
            wanted = f"a sampler must return bits of shape {list(bits.shape)}"
            raise InputError(f"{wanted}; got {getattr(moved, 'shape', moved)!r:.60}", "sampler")
        return moved.to(bits.dtype)
