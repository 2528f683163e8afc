"""The figures of a batch of sequences, and their exact counterparts."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from jumpscope.diffusion.experiment import COST
from jumpscope_dna.alphabet import MASK, Floats, Tokens, as_keys, gc_counts
from jumpscope_dna.datasets import Dataset
from jumpscope_dna.targets import LabelledTarget, MotifTarget, Target

FIGURES = {
    "target_rate": "on target",
    "predicted_fraction": "judged by prediction",
    "gc_fraction": "GC fraction",
    "motif_fraction": "has motif",
    "distinct_fraction": "distinct",
    "letter_entropy": "letter entropy",
    "ess": "effective size",
    "log_ratio_gap": "gradient's log gap",
    "denoiser_loss": "denoiser loss",
    "classifier_loss": "classifier loss",
    "network_calls": "network calls",
    "sequences_evaluated": "sequences evaluated",
}
"""The report's keys, as a table names them."""
HEADLINES = {
    key: FIGURES[key]
    for key in ("target_rate", "gc_fraction", "motif_fraction", "distinct_fraction", "ess")
} | COST


def letter_counts(tokens: Tokens) -> Floats:
    """[L, 4]: how often each base has been written at each position."""
    return np.stack([(tokens == base).sum(0) for base in range(4)], 1).astype(float)


def gc_law(tokens: Tokens) -> Floats:
    """[L + 1]: the share of sequences with each count of G and C."""
    return np.bincount(gc_counts(tokens), minlength=tokens.shape[1] + 1) / len(tokens)


def _entropy(counts: Floats) -> float:
    shares = counts[counts > 0] / counts.sum()
    return float((shares * np.log(1 / shares)).sum())


def measure(tokens: Tokens, motif: str, target: Target) -> dict[str, float]:
    return {
        "target_rate": float(target.met(tokens).mean()),
        "gc_fraction": float(gc_counts(tokens).mean() / tokens.shape[1]),
        "motif_fraction": float(MotifTarget(motif).met(tokens).mean()),
        "distinct_fraction": len(np.unique(as_keys(tokens))) / len(tokens),
        "letter_entropy": _entropy(letter_counts(tokens).sum(0)),
        **(target.figures(tokens) if isinstance(target, LabelledTarget) else {}),
    }


@dataclass(frozen=True, eq=False)
class Summary:
    """An exact law's GC counts [L + 1], letters [L, 4], and those of `measure`'s figures it has."""

    gc_law: Floats
    letters: Floats
    figures: dict[str, float]


@dataclass(frozen=True, eq=False)
class Reference:
    """The data's law, and that law conditioned on the target."""

    target: Target
    data: Summary
    conditional: Summary

    @staticmethod
    @lru_cache(maxsize=16)
    def of(data: Dataset, target_name: str) -> "Reference":
        law, target = data.law, data.targets[target_name]
        assert law is not None
        target_mass = law.gc_motif_law(data.motif, target).sum()

        def summary(given: Target | None) -> Summary:
            joint = law.gc_motif_law(data.motif, given)
            total = joint.sum()
            gc = joint.sum(1) / total
            letters = law.mass(np.full((1, law.length), MASK), given).after[0] / total
            figures = {
                "gc_fraction": gc @ np.linspace(0, 1, law.length + 1),
                "motif_fraction": joint[:, 1].sum() / total,
                "letter_entropy": _entropy(letters.sum(0)),
                "target_rate": target_mass / total,
            }
            return Summary(gc, letters, {name: float(value) for name, value in figures.items()})

        return Reference(target, summary(None), summary(target))
