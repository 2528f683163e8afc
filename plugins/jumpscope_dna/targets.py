"""The properties that guidance aims at. `met` takes sequences [N, L] and answers [N]."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from jumpscope_dna.alphabet import Tokens, as_keys, gc_counts


@dataclass(frozen=True)
class GCTarget:
    fraction: float

    @property
    def label(self) -> str:
        return f"GC ≥ {self.fraction:g}"

    def count(self, length: int) -> int:
        """The fewest G and C that will do."""
        return math.ceil(round(self.fraction * length, 9))

    def met(self, tokens: Tokens) -> NDArray[np.bool_]:
        return gc_counts(tokens) >= self.count(tokens.shape[1])


@dataclass(frozen=True)
class MotifTarget:
    motif: str

    @property
    def label(self) -> str:
        return f"contains {self.motif}"

    def met(self, tokens: Tokens) -> NDArray[np.bool_]:
        return np.asarray(np.strings.find(as_keys(tokens), self.motif.encode()) >= 0)


@dataclass(frozen=True, eq=False)
class MeasuredTarget:
    """Met by the `members` alone, so a sequence that was never measured is a miss."""

    label: str
    members: Tokens

    def met(self, tokens: Tokens) -> NDArray[np.bool_]:
        return np.isin(as_keys(tokens), as_keys(self.members))


Target = GCTarget | MotifTarget | MeasuredTarget
