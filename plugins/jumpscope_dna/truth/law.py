"""What every exact law of DNA can answer, on the CPU and in float64."""

from typing import Protocol

import numpy as np

from jumpscope.diffusion import exact
from jumpscope_dna.alphabet import MASK, Floats, Tokens, gc_counts
from jumpscope_dna.targets import MotifTarget, Target


class Law(exact.Law, Protocol):
    length: int

    def gc_motif_law(self, motif: str, target: Target | None = None) -> Floats:
        """P(GC count, whether it contains `motif`, and it meets the target): [L + 1, 2]."""


def gc_motif_counts(sequences: Tokens, motif: str) -> Tokens:
    """[L + 1, 2]: how many of `sequences` [N, L] have each GC count, without `motif` and with."""
    cells = 2 * gc_counts(sequences) + MotifTarget(motif).met(sequences)
    return np.bincount(cells, minlength=2 * sequences.shape[1] + 2).reshape(-1, 2)


def any_base(tokens: Tokens) -> Floats:
    """Off the data, every base is as good as another."""
    return np.full((*tokens.shape, MASK), 1 / MASK)


class Empirical(exact.FiniteLaw):
    """A finite data set as its own law."""

    astray = staticmethod(any_base)

    def __init__(self, sequences: Tokens) -> None:
        super().__init__(sequences, MASK)

    def gc_motif_law(self, motif: str, target: Target | None = None) -> Floats:
        return gc_motif_counts(self.given(None, target).sequences, motif) / len(self.sequences)
