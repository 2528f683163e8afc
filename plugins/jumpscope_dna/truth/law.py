"""What every exact law can answer, on the CPU and in float64."""

from typing import NamedTuple, Protocol

from jumpscope_dna.alphabet import Floats, Tokens
from jumpscope_dna.targets import Target


class Mass(NamedTuple):
    """The probability of a clean x that agrees with z wherever z is revealed (and meets a target).

    `here` [B] is for z itself; `after` [B, L, 4] is for z with masked position i set to base a.
    """

    here: Floats
    after: Floats


class Law(Protocol):
    length: int

    def mass(self, tokens: Tokens, target: Target | None = None) -> Mass:
        """For partly masked `tokens` [B, L]. Entries at revealed positions mean nothing."""

    def gc_motif_law(self, motif: str, target: Target | None = None) -> Floats:
        """P(GC count, whether it contains `motif`, and it meets the target): [L + 1, 2]."""
