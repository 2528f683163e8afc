"""What is remembered of chains of any length, in bounded memory and the same however it arrives."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from jumpscope_ebm.diagnostics import Estimate, Floats, estimate
from jumpscope_ebm.kernels.records import Trajectory

ENERGY, MAGNETISATION = 0, 1
MARKS = np.unique(np.geomspace(1, 1e12, 161).astype(np.int64))
"""The step counts at which the distance to the truth is taken."""
LONG = 2**16
"""Past this many steps a trace keeps fewer, which leaves room for more snapshots to scrub to."""


@dataclass(frozen=True)
class Trace:
    """Every `thin`th of `count` steps: `values` [kept, 2, chains], energy then magnetisation.

    `sums` holds the running totals at those steps and `total` the latest, so that means lose
    nothing to thinning. When it is full, every other step is dropped and `thin` doubles.
    """

    values: Floats
    sums: Floats
    total: Floats
    count: int = 0
    thin: int = 1

    @classmethod
    def empty(cls, chains: int) -> "Trace":
        return cls(np.empty((0, 2, chains)), np.empty((0, 2, chains)), np.zeros((2, chains)))

    @property
    def steps(self) -> NDArray[np.int64]:
        return self.thin * np.arange(1, len(self.values) + 1)

    def extended(self, new: Floats) -> "Trace":
        count, thin, values, sums = self.count + len(new), self.thin, self.values, self.sums
        capacity = min(max(2**15 // new.shape[2], 64), 1024 if count <= LONG else 256)
        while count // thin > capacity:
            thin, values, sums = 2 * thin, values[1::2], sums[1::2]
        totals = _accumulated(np.concatenate([self.total[None], new]))[1:]
        kept = slice(-(self.count + 1) % thin, None, thin)
        if len(new[kept]):
            values = np.concatenate([values, new[kept]], dtype=np.float32)
            sums = np.concatenate([sums, totals[kept]])
        return Trace(values, sums, totals[-1].copy(), count, thin)

    def block_means(self, quantity: int) -> Floats:
        return np.diff(self.sums[:, quantity], axis=0, prepend=0) / self.thin

    @cached_property
    def estimates(self) -> list[Estimate]:
        """Of the energy and the magnetisation."""
        return [
            estimate(
                self.values[:, q].astype(float),
                self.block_means(q),
                self.total[q] / max(self.count, 1),
            )
            for q in (ENERGY, MAGNETISATION)
        ]


def _accumulated(rows: Floats) -> Floats:
    """Running totals, in place. NumPy sums down each column in turn, which is slow for many."""
    if rows[0].size < 128:
        return np.cumsum(rows, 0, out=rows)
    for earlier, row in pairwise(rows):
        row += earlier
    return rows


def observe(trajectory: Trajectory, bits: int) -> Floats:
    """A trajectory as a trace takes it: [steps, 2, chains]."""
    values = np.stack([trajectory.energies.numpy(), trajectory.ones.numpy()], 1)
    values[:, MAGNETISATION] *= -2 / bits
    values[:, MAGNETISATION] += 1
    return values


@dataclass(frozen=True)
class Tally:
    """The steps that count. For few bits, `visits` [2^n] counts each bitstring, and `distances`
    holds the total variation distance to the true law at each of `MARKS` so far."""

    trace: Trace
    accepted: int = 0
    flips: int = 0
    visits: NDArray[np.int64] | None = None
    distances: tuple[float, ...] = ()

    @property
    def transitions(self) -> int:
        return self.trace.count * len(self.trace.total[ENERGY])

    def extended(self, trajectory: Trajectory, values: Floats, law: Floats | None) -> "Tally":
        accepted = self.accepted + int(np.count_nonzero(trajectory.accepted.numpy()))
        flips = self.flips + int(trajectory.flips.numpy().sum(dtype=np.int64))
        longer = replace(self, trace=self.trace.extended(values), accepted=accepted, flips=flips)
        if law is None or trajectory.states is None:
            return longer
        visits = np.zeros(len(law), np.int64) if self.visits is None else self.visits.copy()
        due = MARKS[(self.trace.count < MARKS) & (longer.trace.count >= MARKS)]
        distances = list(self.distances)
        for number, part in enumerate(np.split(trajectory.states.numpy(), due - self.trace.count)):
            visits += np.bincount(part.ravel(), minlength=len(law))
            if number < len(due):
                distances.append(total_variation(visits, law))
        return replace(longer, visits=visits, distances=tuple(distances))


def total_variation(weights: NDArray[np.generic], law: Floats) -> float:
    """The total variation distance from normalised `weights` to `law`."""
    shares = weights.astype(np.float64)
    return float(np.abs(shares / shares.sum() - law).sum() / 2)


def noise_floor(law: Floats, draws: Floats) -> Floats:
    """About the distance that this many independent draws from `law` itself would show."""
    variance = (law * (1 - law))[:, None]
    floor: Floats = np.minimum(np.sqrt(variance / (2 * np.pi * draws)), variance).sum(0)
    return floor
