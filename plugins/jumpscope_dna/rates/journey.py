"""The four processes of `dna.rates`, each from its start to its end."""

from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Literal

import numpy as np

from jumpscope_dna.alphabet import Floats
from jumpscope_dna.rates.process import (
    NOISE,
    UNIFORM,
    chance_of_target,
    h_transform,
    noised,
    transition,
)

Process = Literal["guided", "reverse", "forward", "fixed"]

STEPS = 100
SUBSTEPS = 16


@dataclass(frozen=True, eq=False)
class Journey:
    """Time runs from 1 to 0 for the reverse and guided processes, and from 0 to 1 otherwise."""

    process: Process
    data: Floats
    classifier: Floats
    fixed_h: Floats
    gamma: float

    @cached_property
    def times(self) -> Floats:
        times = np.linspace(0, 1, STEPS + 1)
        return times[::-1] if self.process in ("guided", "reverse") else times

    def marginal_h(self, t: Floats | float) -> Floats:
        """h_t = p_t / pi, whose h-transform is the time reversal of the noise."""
        return np.asarray(noised(self.data, t) / UNIFORM)

    def target_h(self, t: Floats | float) -> Floats:
        return chance_of_target(self.data, self.classifier, t)

    def rates(self, process: Process, t: Floats | float) -> Floats:
        """[..., from, to] at each t. All but the first are h-transforms of the noise."""
        forward = np.broadcast_to(NOISE, (*np.shape(t), *NOISE.shape))
        if process == "forward":
            return forward
        if process == "fixed":
            return h_transform(forward, self.fixed_h, self.gamma)
        reverse = h_transform(forward, self.marginal_h(t))
        if process == "reverse":
            return reverse
        return h_transform(reverse, self.target_h(t), self.gamma)

    @cached_property
    def transitions(self) -> Floats:
        """[STEPS, from, to], from rates held constant over substeps that shrink toward t = 0."""
        roots = np.linspace(np.sqrt(self.times[:-1]), np.sqrt(self.times[1:]), SUBSTEPS + 1)
        middles, durations = ((roots[1:] + roots[:-1]) / 2) ** 2, np.abs(np.diff(roots**2, axis=0))
        pieces = transition(self.rates(self.process, middles), durations)
        return np.asarray(reduce(np.matmul, pieces))

    @cached_property
    def marginals(self) -> Floats:
        """[STEPS + 1, K]: the exact law at each of `times`."""
        law = UNIFORM if self.process == "fixed" else noised(self.data, self.times[0])
        if self.process == "guided":
            law = _tilted(law, self.target_h(1.0), self.gamma)
        laws = [law]
        for matrix in self.transitions:
            laws.append(laws[-1] @ matrix)
        return np.array(laws)

    @property
    def goal(self) -> Floats:
        """The law that the process is meant to reach."""
        if self.process == "guided":
            return _tilted(self.data, self.classifier, 1)
        if self.process == "fixed":
            return _tilted(UNIFORM, self.fixed_h, 2 * self.gamma)
        return self.data if self.process == "reverse" else UNIFORM


def _tilted(law: Floats, h: Floats, power: float) -> Floats:
    """law h^power, normalised; the law itself if h leaves nothing of it."""
    weights = law * (h / (h.max() or 1)) ** power
    return weights / weights.sum() if weights.sum() > 0 else law
