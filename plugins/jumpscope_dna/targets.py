"""The properties that guidance aims at. `met` takes sequences [N, L] and answers [N]."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from Bio.Data.IUPACData import ambiguous_dna_values
from numpy.typing import NDArray

from jumpscope_dna.alphabet import BASES, MASK, Tokens, as_keys, gc_counts
from jumpscope_dna.predictor import Predictor


@dataclass(frozen=True)
class GCTarget:
    fraction: float
    below: bool = False

    @property
    def label(self) -> str:
        return f"GC {'≤' if self.below else '≥'} {self.fraction:g}"

    def count(self, length: int) -> int:
        """The fewest G and C that will do; with `below`, the most."""
        return (math.floor if self.below else math.ceil)(round(self.fraction * length, 9))

    def met(self, tokens: Tokens) -> NDArray[np.bool_]:
        counts, wanted = gc_counts(tokens), self.count(tokens.shape[1])
        if self.below:  # A mask may yet become G or C.
            return np.asarray(counts + (tokens == MASK).sum(1) <= wanted)
        return counts >= wanted


@dataclass(frozen=True)
class MotifTarget:
    """`motif` may hold IUPAC codes, such as W for A or T."""

    motif: str

    def __post_init__(self) -> None:
        if not self.motif or set(self.motif) - set(ambiguous_dna_values):
            raise ValueError("a motif is made of A, C, G, T and IUPAC codes")

    @property
    def label(self) -> str:
        return f"contains {self.motif}"

    def met(self, tokens: Tokens) -> NDArray[np.bool_]:
        places = max(tokens.shape[1] - len(self.motif) + 1, 0)
        found = np.ones((len(tokens), places), bool)
        for offset, code in enumerate(self.motif):
            allowed = np.array([base in ambiguous_dna_values[code] for base in f"{BASES}-"])
            found &= allowed[tokens[:, offset : offset + places]]
        return np.asarray(found.any(1))


@dataclass(frozen=True, eq=False)
class MeasuredTarget:
    """Met by the `members` alone, so a sequence that was never measured is a miss."""

    label: str
    members: Tokens

    def met(self, tokens: Tokens) -> NDArray[np.bool_]:
        return np.isin(as_keys(tokens), as_keys(self.members))


class Verdicts(NamedTuple):
    """On held-out data a predictor passes `hits` of the `members`, and `errors` of the `others`."""

    hits: int
    members: int
    errors: int
    others: int

    @classmethod
    def of(cls, predictor: Predictor, held_out: Tokens, met: NDArray[np.bool_]) -> "Verdicts":
        passed = predictor.passes(held_out)
        return cls(*(int(group.sum()) for group in (passed & met, met, passed & ~met, ~met)))


@dataclass(frozen=True, eq=False)
class LabelledTarget:
    """Known for `sequences` [N, L], as `outcomes` [N]; for any other, `predictor` decides.

    A sampler seldom writes a long sequence that was measured, so counting all others as misses
    would call a perfect one a failure.
    """

    label: str
    sequences: Tokens
    outcomes: NDArray[np.bool_]
    predictor: Predictor
    verdicts: Verdicts

    @cached_property
    def _known(self) -> dict[bytes, bool]:
        return dict(zip(as_keys(self.sequences).tolist(), self.outcomes.tolist(), strict=True))

    def _predicted(self, tokens: Tokens) -> NDArray[np.bool_]:
        measured = np.array([key in self._known for key in as_keys(tokens).tolist()], bool)
        return np.asarray(~measured & (tokens != MASK).all(1))

    def met(self, tokens: Tokens) -> NDArray[np.bool_]:
        met = np.array([self._known.get(key, False) for key in as_keys(tokens).tolist()], bool)
        predicted = self._predicted(tokens)
        met[predicted] = self.predictor.passes(tokens[predicted])
        return met

    def figures(self, tokens: Tokens) -> dict[str, float]:
        """How much of `target_rate` is prediction, and how far to trust that."""
        hits, members, errors, others = self.verdicts
        shares = {
            "predicted_fraction": (int(self._predicted(tokens).sum()), len(tokens)),
            "predictor_hit_rate": (hits, members),
            "predictor_false_rate": (errors, others),
        }
        return {name: count / total for name, (count, total) in shares.items() if total}

    @property
    def caveat(self) -> str:
        hits, members, errors, others = (f"{count:,}" for count in self.verdicts)
        return (
            f"New sequences were never measured, so {self.label} is a prediction. On held-out data "
            f"the predictor accepts {hits} of {members} that meet it, and {errors} of {others} "
            "that do not."
        )


Target = GCTarget | MotifTarget | MeasuredTarget | LabelledTarget
