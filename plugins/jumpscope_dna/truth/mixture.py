"""A mixture of product distributions: a GC level, times where a motif is planted, or nowhere.

Given the component, positions are independent, so every conditional is a needed weighted sum.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from jumpscope.diffusion.exact import Mass
from jumpscope_dna.alphabet import BASES, IS_GC, MASK, Floats, Tokens, encode, gc_counts
from jumpscope_dna.targets import GCTarget, MotifTarget, Target
from jumpscope_dna.truth.law import any_base


class Mixture:
    """Component c has weight `weights` [C], and writes base a at i with `letters` [C, L, 4]."""

    size = MASK
    astray = staticmethod(any_base)

    def __init__(self, length: int, levels: Sequence[float], motif: str, planted: float) -> None:
        self.length, self.motif = length, motif
        starts = [None, *range(length - len(motif) + 1)]
        components = [(gc, start) for gc in levels for start in starts]
        shares = [1 - planted] + [planted / (len(starts) - 1)] * (len(starts) - 1)
        self.weights = np.tile(shares, len(levels)) / len(levels)
        self.letters = np.empty((len(components), length, 4))
        self._free = np.ones((len(components), length), bool)  # outside the planted motif
        for c, (gc, start) in enumerate(components):
            self.letters[c] = np.where(IS_GC[:4], gc, 1 - gc) / 2
            if start is not None:
                self.letters[c, start : start + len(motif)] = np.eye(4)[encode([motif])[0]]
                self._free[c, start : start + len(motif)] = False
        self._tails = np.stack([_binomial_tails(length, gc) for gc in levels])
        self._level = np.repeat(np.arange(len(levels)), len(starts))

    def draw(self, count: int, generator: np.random.Generator) -> Tokens:
        cumulative = self.letters.cumsum(-1)[:, :, :3]
        components = generator.choice(len(self.weights), count, p=self.weights)
        drawn = generator.random((count, self.length, 1)) >= cumulative[components]
        return np.asarray(drawn.sum(-1), np.uint8)

    def mass(self, tokens: Tokens, target: Any = None) -> Mass:
        # A mask agrees with every base, so it has probability 1.
        agreement = np.insert(self.letters, MASK, 1, axis=2).transpose(1, 2, 0)  # [L, 5, C]
        joint = np.tile(self.weights, (len(tokens), 1))  # [B, C]: P(c, the revealed bases)
        for position in range(self.length):
            joint *= agreement[position, tokens[:, position]]
        if target is None:
            return Mass(joint.sum(1), np.tensordot(joint, self.letters, 1))
        if isinstance(target, GCTarget):
            return self._mass_with_gc(tokens, joint, target.count(self.length))
        assert target == MotifTarget(self.motif), "the closed form is for the planted motif"
        return self._mass_with_motif(tokens, joint)

    def _mass_with_gc(self, tokens: Tokens, joint: Floats, wanted: int) -> Mass:
        """Given c, the G and C yet to come are the motif's own plus a binomial."""
        masked = (tokens == MASK).astype(float)
        planted_gc = self.letters[..., IS_GC[:4]].sum(-1) * ~self._free
        free = (masked @ self._free.T).astype(int)
        needed = wanted - gc_counts(tokens)[:, None] - (masked @ planted_gc.T).astype(int)

        def reaching(trials: Tokens, successes: Tokens) -> Floats:
            """[B, C]: `joint`, times the chance that `trials` free masks give enough G and C."""
            return np.asarray(joint * self._tails[self._level, trials.clip(0), successes.clip(0)])

        here, is_free = reaching(free, needed), self._free[..., None]
        after = np.tensordot(here, self.letters * ~is_free, 1)
        for gained in (0, 1):
            letters = self.letters * is_free * (IS_GC[:4] == gained)
            after += np.tensordot(reaching(free - 1, needed - gained), letters, 1)
        return Mass(here.sum(1), after)

    def _mass_with_motif(self, tokens: Tokens, joint: Floats) -> Mass:
        """Planted components always have it; for the rest, forward-backward on its automaton."""
        unplanted = self._free.all(1)
        here = joint[:, ~unplanted].sum(1)
        after = np.tensordot(joint[:, ~unplanted], self.letters[~unplanted], 1)
        moves = _automaton(self.motif)
        allowed = np.vstack([np.eye(4), np.ones(4)])
        for weight, letters in zip(
            self.weights[unplanted], self.letters[unplanted, 0], strict=True
        ):
            transfer = np.tensordot(allowed * letters, moves, 1)[tokens.T]  # [L, B, S, S]
            forward = np.zeros((self.length + 1, len(tokens), moves.shape[1]))
            backward = np.zeros_like(forward)
            forward[0, :, 0], backward[-1, :, -1] = weight, 1
            for i in range(self.length):
                forward[i + 1] = np.einsum("bs,bst->bt", forward[i], transfer[i])
                backward[-2 - i] = np.einsum("bst,bt->bs", transfer[-1 - i], backward[-1 - i])
            here += forward[-1, :, -1]
            onward = backward[1:, :, moves.argmax(2).T]  # [L, B, S, 4]: from s, once a is read
            after += letters * np.einsum("ibs,ibsa->bia", forward[:-1], onward)
        return Mass(here, after)

    def gc_motif_law(self, motif: str, target: Target | None = None) -> Floats:
        moves = _automaton(motif)
        law = np.zeros((len(self.weights), self.length + 1, moves.shape[1]))  # [C, GC count, S]
        law[:, 0, 0] = self.weights
        for letters in self.letters.transpose(1, 2, 0):
            # Reading base a moves the automaton, and adds 1 to the count if it is G or C.
            moved = [np.roll(law @ moves[a], int(IS_GC[a]), axis=1) for a in range(4)]
            law = np.einsum("ac,acgs->cgs", letters, moved)
        table: Floats = np.stack([law[..., :-1].sum((0, 2)), law[..., -1].sum(0)], 1)
        if isinstance(target, GCTarget):
            table[: target.count(self.length)] = 0
        elif target is not None:
            assert target == MotifTarget(motif)
            table[:, 0] = 0
        return table


def _binomial_tails(length: int, p: float) -> Floats:
    """[n, k]: the chance of at least k successes in n trials."""
    counts = range(length + 1)
    exactly = np.array(
        [[math.comb(n, k) * p**k * (1 - p) ** (n - k) for k in counts] for n in counts]
    )
    return np.asarray(exactly[:, ::-1].cumsum(1)[:, ::-1])


def _automaton(motif: str) -> Floats:
    """[base, s, s']: state s has matched the motif's first s letters; the last is never left."""
    moves = np.zeros((4, len(motif) + 1, len(motif) + 1))
    moves[:, -1, -1] = 1
    for matched in range(len(motif)):
        for a, base in enumerate(BASES):
            text = motif[:matched] + base
            moves[a, matched, max(n for n in range(matched + 2) if text.endswith(motif[:n]))] = 1
    return moves
