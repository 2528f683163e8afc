"""What every sampler is. A new one subclasses `Kernel` and writes `step`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, TypeAlias

import torch
from torch import Tensor

from jumpscope import InputError
from jumpscope.kit.draws import Draws
from jumpscope_ebm.energies.base import Energy
from jumpscope_ebm.kernels.records import Chains, Logbook, Move, Path, Watch

REFRESH = 4096
"""Running totals are worked out afresh at multiples of this step, so rounding cannot build up."""
LEG_FLOATS = 2**17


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

    def leg(self, chains: Chains, betas: Sequence[float], first: int) -> tuple[Chains, Path]:
        """One step for each of `betas`, from step `first`. Override it to go faster."""
        bits = chains.bits.to(self.energy.dtype)
        book = Logbook(bits)
        for index, beta in enumerate(betas, first):
            bits = self.step(bits, beta, index).to(self.energy.dtype)
            book.add(bits, self.energy(bits))
        return Chains(bits.bool()), book.path()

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
        self, chains: Chains, betas: Sequence[float], first: int = 0
    ) -> Iterator[tuple[Chains, Path]]:
        """Any number of steps, in legs of bounded memory. The result is the same however cut."""
        longest = max(LEG_FLOATS // len(chains.bits) // 64, 1) * 64
        index, end = first, first + len(betas)
        while index < end:
            count = min(longest, REFRESH - index % REFRESH, end - index)
            with torch.no_grad():
                own = [betas[index - first + offset] for offset in range(count)]
                chains, path = self.leg(chains, own, index)
            index += count
            yield (chains if index % REFRESH else replace(chains, memo=None)), path


class LegKernel(Kernel):
    """A kernel that is written as a `leg`, since it carries work from one step to the next."""

    @abstractmethod
    def leg(
        self, chains: Chains, betas: Sequence[float], first: int, watch: Watch = None
    ) -> tuple[Chains, Path]:
        """`watch`, if given, is called with each step's `Move` for all chains."""

    @torch.no_grad()
    def step(self, bits: Tensor, beta: float, index: int) -> Tensor:
        return self.leg(Chains(bits.bool()), [beta], index)[0].bits.to(bits.dtype)

    @torch.no_grad()
    def inspect(self, chains: Chains, beta: float, index: int, chain: int) -> Move | None:
        seen: list[Move] = []
        self.leg(chains, [beta], index, lambda move: seen.append(move.of(chain)))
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
