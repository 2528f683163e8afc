"""Both estimators of log Z, each cut into the same number of rounds and worked out on demand."""

import math
from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor

from jumpscope_ebm.partition import Ais, Climb, Weighed, uniform_energies, weigh

ROUNDS = 100


@dataclass(frozen=True)
class Rung:
    """The annealed chains at the end of a round. `bits` holds the first few."""

    beta: float
    estimate: Weighed
    log_weights: Tensor
    energies: Tensor
    bits: Tensor


class Race:
    """Each round's result is kept, so asking again, or for an earlier one, costs nothing."""

    def __init__(self, ais: Ais, draws: int, exact_mean_energy: float) -> None:
        self.ais, self.kernel, self.beta, self.draws = ais, ais.kernel, ais.betas[-1], draws
        self._exact_mean_energy = exact_mean_energy
        self._climb: Climb | None = None
        self._rungs: list[Rung] = []
        self._energies: list[Tensor] = []
        self._uniform: list[Weighed] = []

    def ladder_step(self, round_: int) -> int:
        return self.ais.steps * round_ // ROUNDS

    def drawn(self, round_: int) -> int:
        """Uniform draws so far: two at first, then growing geometrically."""
        return round(2 * math.pow(self.draws / 2, round_ / ROUNDS))

    def annealed(self, last: int) -> list[Rung]:
        """For rounds 0 to `last`."""
        shown = max(min(2**14 // self.kernel.energy.bits, 16), 1)
        while len(self._rungs) <= last:
            climb = self._climb or self.ais.start()
            climb = self.ais.advance(climb, self.ladder_step(len(self._rungs)) - climb.done)
            found = self.ais.betas[climb.done], self.ais.estimate(climb)
            bits = climb.chains.bits[:shown].clone()
            self._rungs.append(Rung(*found, climb.log_weights, climb.energies, bits))
            self._climb = climb
        return self._rungs[: last + 1]

    @cached_property
    def _mean_energy(self) -> float:
        """The exact one, or else that of a short anneal."""
        if not math.isnan(self._exact_mean_energy) or not self.beta:
            return self._exact_mean_energy if self.beta else 0.0
        found = Ais(self.kernel, self.beta, 32, max(self.ais.rungs // 4, 50)).complete()
        return (found.entropy - found.log_z) / self.beta

    def uniform(self, last: int) -> list[Weighed]:
        """At the final beta, for rounds 0 to `last`.

        The entropy is this log Z plus beta times the model's own mean energy, so it inherits the
        whole error of log Z, and can come out negative.
        """
        energy = self.kernel.energy
        while (round_ := len(self._uniform)) <= last:
            if more := self.drawn(round_) - sum(map(len, self._energies)):
                stream = f"uniform {round_}"
                self._energies.append(uniform_energies(energy, self.kernel.draws, more, stream))
            energies = torch.cat(self._energies)
            found = weigh(-self.beta * energies, energies, energy.bits, self.beta)
            entropy = found.log_z + self.beta * self._mean_energy
            self._uniform.append(found._replace(entropy=entropy, entropy_error=found.log_z_error))
        return self._uniform[: last + 1]

    def uniform_energies(self, last: int) -> Tensor:
        self.uniform(last)
        return torch.cat(self._energies)[: self.drawn(last)]
