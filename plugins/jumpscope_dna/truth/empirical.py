"""A finite data set as its own law, where every probability is a count."""

import numpy as np
import torch
from torch.nn import functional as F

from jumpscope.kit.arrays import distinct_rows
from jumpscope_dna.alphabet import MASK, Floats, Tokens, gc_counts
from jumpscope_dna.targets import MotifTarget, Target
from jumpscope_dna.truth.law import Mass

PAIRS_AT_ONCE = 2**24


def gc_motif_counts(sequences: Tokens, motif: str) -> Tokens:
    """[L + 1, 2]: how many of `sequences` [N, L] have each GC count, without `motif` and with."""
    cells = 2 * gc_counts(sequences) + MotifTarget(motif).met(sequences)
    return np.bincount(cells, minlength=2 * sequences.shape[1] + 2).reshape(-1, 2)


class Empirical:
    def __init__(self, sequences: Tokens) -> None:
        self.sequences = sequences
        self.length = sequences.shape[1]
        self._counters: dict[Target | None, _Counter] = {}

    def _meeting(self, target: Target | None) -> Tokens:
        return self.sequences if target is None else self.sequences[target.met(self.sequences)]

    def mass(self, tokens: Tokens, target: Target | None = None) -> Mass:
        if target not in self._counters:
            self._counters[target] = _Counter(self._meeting(target))
        first, inverse = distinct_rows(tokens.astype(np.uint8))
        pairs = len(first) * len(self.sequences)
        chunks = np.array_split(tokens[first], 1 + pairs // PAIRS_AT_ONCE)
        counts = np.concatenate([self._counters[target].letters(chunk) for chunk in chunks])
        after = counts[inverse] / len(self.sequences)
        return Mass(after[:, 0].sum(-1), after)

    def gc_motif_law(self, motif: str, target: Target | None = None) -> Floats:
        return gc_motif_counts(self._meeting(target), motif) / len(self.sequences)


class _Counter:
    """Finds the sequences that agree with a pattern by intersecting bit sets."""

    def __init__(self, sequences: Tokens) -> None:
        has = sequences[:, :, None] == np.arange(4)  # [N, L, 4]
        self._one_hot = torch.from_numpy(has.reshape(-1, has.shape[1] * 4).astype(np.float32))
        agrees = np.insert(has, MASK, True, axis=2).transpose(1, 2, 0)  # [L, 5, N]
        padded = np.pad(agrees, [(0, 0), (0, 0), (0, -len(sequences) % 64)])
        self._bits = np.packbits(np.ascontiguousarray(padded), axis=2).view(np.uint64)

    def letters(self, tokens: Tokens) -> Floats:
        """How many agreeing sequences have each base at each position: [B, L, 4]."""
        agreeing = self._bits[0, tokens[:, 0]]
        for position in range(1, tokens.shape[1]):
            agreeing &= self._bits[position, tokens[:, position]]
        # Few sequences agree, so only the 64-bit words that are not 0 are unpacked.
        rows, words = np.nonzero(agreeing)
        hits = np.flatnonzero(np.unpackbits(agreeing[rows, words].view(np.uint8)).view(bool))
        members = torch.from_numpy(words[hits >> 6] * 64 + (hits & 63))
        starts = torch.from_numpy(np.searchsorted(rows[hits >> 6], np.arange(len(tokens))))
        counts = F.embedding_bag(members, self._one_hot, starts, mode="sum")
        return counts.numpy().astype(float).reshape(*tokens.shape, 4)
