"""Finds the first step at which a fork's samples are not its parent's. Imports torch."""

import copy

from jumpscope.engine.failure import PLUGIN_ERRORS
from jumpscope.engine.run import Run

SPACING = 32
"""Probes are one step apart near the fork, and then a 32nd of the distance from it."""


class Divergence:
    def __init__(self, parent: Run, fork: Run, parting: int) -> None:
        self._runs = copy.copy(parent), copy.copy(fork)
        self._parting = parting
        self._alike = parting - 1  # the latest step known to be the same
        self._apart: int | None = None  # the earliest known to differ
        self._given_up = parent.recipe.changes == fork.recipe.changes

    @property
    def step(self) -> int | None:
        return self._apart if self._apart == self._alike + 1 else None

    def approach(self, horizon: int) -> bool:
        """Search a little further, and say whether all is known up to `horizon`."""
        if self._given_up or self.step is not None:
            return True
        if self._apart is not None:
            probe = (self._alike + self._apart) // 2
        elif self._alike < horizon:
            probe = min(self._alike + 1 + max(self._alike - self._parting, 0) // SPACING, horizon)
        else:
            return True
        try:
            arrived = [run.approach(probe) for run in self._runs]
            if all(arrived):
                ours, theirs = (run.experiment.samples(run.state) for run in self._runs)
                if ours == theirs:
                    self._alike = probe
                else:
                    self._apart = probe
        except PLUGIN_ERRORS:  # The lane itself reports it.
            self._given_up = True
        return False
