"""Both estimators of log Z, each cut into the same number of rounds and worked out on demand."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor

from jumpscope.kit.arrays import to_host
from jumpscope_ebm.energies.base import precise
from jumpscope_ebm.partition import (
    Ais,
    AisState,
    LogZEstimate,
    importance_estimate,
    uniform_energies,
)

ROUNDS = 100


@dataclass(frozen=True)
class Rung:
    """The annealed chains at the end of a round. `bits` holds the first few."""

    beta: float
    estimate: LogZEstimate
    log_weights: Tensor
    energies: Tensor
    bits: Tensor


class Race:
    """Each round's result is kept, so asking again, or for an earlier one, costs nothing."""

    def __init__(self, ais: Ais, draws: int, exact_mean_energy: float) -> None:
        self.ais, self.kernel, self.beta, self.draws = ais, ais.kernel, ais.betas[-1], draws
        self._exact_mean_energy = exact_mean_energy
        self._state: AisState | None = None
        self._rungs: list[Rung] = []
        self._energies: list[Tensor] = []
        self._uniform: list[LogZEstimate] = []

    def ladder_step(self, round_: int) -> int:
        return self.ais.steps * round_ // ROUNDS

    def drawn(self, round_: int) -> int:
        """Uniform draws so far: two at first, then growing geometrically."""
        return round(2 * math.pow(self.draws / 2, round_ / ROUNDS))

    def annealed(self, last: int) -> list[Rung]:
        """For rounds 0 to `last`."""
        if rounds := range(len(self._rungs), last + 1):
            self._rungs += self._anneal([self.ladder_step(round_) for round_ in rounds])
        return self._rungs[: last + 1]

    def _anneal(self, stops: list[int]) -> Iterator[Rung]:
        """Go on to each of these steps, and then fetch them all in one transfer."""
        ais, size = self.ais, self.kernel.energy.bits
        shown = max(min(2**14 // size, 16), 1)
        state, numbers, bits = self._state or ais.start(), [], []
        for stop in stops:
            state = ais.advance(state, stop - state.done)
            numbers.append(
                torch.stack([state.log_weights, state.energies, ais.mean_energies(state)])
            )
            bits.append(state.chains.bits[:shown].clone())
        self._state = state
        fetched = to_host(torch.stack(numbers), torch.stack(bits))
        for stop, own_numbers, own_bits in zip(stops, *fetched, strict=True):
            log_weights, energies, mean_energies = own_numbers.double()
            estimate = importance_estimate(log_weights, mean_energies, size, ais.betas[stop])
            yield Rung(ais.betas[stop], estimate, log_weights, energies, own_bits)

    @cached_property
    def _mean_energy(self) -> float:
        """The exact one, or else that of a short anneal."""
        if self.beta == 0:
            return 0.0  # It is only ever multiplied by beta.
        if not math.isnan(self._exact_mean_energy):
            return self._exact_mean_energy
        found = Ais(self.kernel, self.beta, 32, max(self.ais.rungs // 4, 50)).complete()
        return (found.entropy - found.log_z) / self.beta

    def uniform(self, last: int) -> list[LogZEstimate]:
        """At the final beta, for rounds 0 to `last`.

        The entropy is this log Z plus beta times the model's own mean energy, so it inherits the
        whole error of log Z, and can come out negative.
        """
        so_far, beta = self.uniform_energies(last), self.beta
        for round_ in range(len(self._uniform), last + 1):
            energies = so_far[: self.drawn(round_)]
            found = importance_estimate(-beta * energies, energies, self.kernel.energy.bits, beta)
            entropy = found.log_z + beta * self._mean_energy
            self._uniform.append(found._replace(entropy=entropy, entropy_error=found.log_z_error))
        return self._uniform[: last + 1]

    def uniform_energies(self, last: int) -> Tensor:
        """Of the draws up to round `last`. Those that are new are fetched in one transfer."""
        energy, fresh, have = self.kernel.energy, [], sum(map(len, self._energies))
        for round_ in range(len(self._uniform), last + 1):
            if (more := self.drawn(round_) - have) > 0:
                fresh.append(uniform_energies(energy, self.kernel.draws, more, f"uniform {round_}"))
                have += more
        if fresh:
            self._energies.append(precise(torch.cat(fresh)))
        return torch.cat(self._energies)[: self.drawn(last)]
