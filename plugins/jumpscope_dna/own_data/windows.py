"""Cuts sequences into windows of one length, and holds some out so that nothing leaks."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from jumpscope.api import InputError
from jumpscope_dna.alphabet import MASK, MAX_LENGTH, MIN_LENGTH, Floats, Tokens, as_keys, encode
from jumpscope_dna.datasets import HELD_OUT, HELD_OUT_SHARE, MAX_BASES, TRAINING, UNUSED

USUAL_LENGTH = 32
SHORTEST_OVERLAPPING = 12
"""Shorter windows recur by chance, so no stretch of a sequence could be kept unseen."""
LONGEST_STRETCH, FEWEST_STRETCHES = 1000, 50
FEWEST_WHOLE_RECORDS = 20
LEAST_KEPT, LEAST_AT_A_GIVEN_LENGTH = 0.5, 0.1
"""The share of the bases that must lie in sequences that give a window."""
_COMPLEMENT = str.maketrans("ACGT", "TGCA")

Indices = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Windows:
    """Window n is `tokens[n]`, from `starts[n]` of sequence `records[n]`, on side `sides[n]`."""

    tokens: Tokens
    records: Indices
    starts: Indices
    sides: Tokens
    stride: int | None
    """None where every window is a whole sequence."""
    left_out: dict[str, int]


def natural_length(lengths: Indices) -> int:
    """One that keeps nine tenths of the bases; long sequences get short windows."""
    usable = lengths[lengths >= MIN_LENGTH]
    if not len(usable):
        raise InputError(f"its sequences are all shorter than {MIN_LENGTH} bases", "data")
    reached, median = np.quantile(usable, [0.1, 0.5], weights=usable, method="inverted_cdf")
    return int(reached if median <= MAX_LENGTH else min(reached, USUAL_LENGTH))


def cut(sequences: list[str], length: int | None, values: Floats | None = None) -> Windows:
    """With `values`, the sequences' labels, those without one are left out."""
    lengths = np.fromiter(map(len, sequences), np.intp, len(sequences))
    labelled = np.ones(len(lengths), bool) if values is None else ~np.isnan(values)
    if 2 * labelled.sum() < len(labelled):
        raise InputError(
            f"only {labelled.sum():,} of its {len(labelled):,} sequences have a label; "
            "remove the others, or set target to gc",
            "target",
            ["gc"],
        )
    least = LEAST_AT_A_GIVEN_LENGTH if length else LEAST_KEPT
    length = length or natural_length(lengths[labelled])
    if (longest := lengths[labelled].max()) < length:
        raise InputError(f"length is {length}, but its longest sequence has {longest}", "length")
    source = _Source(sequences, lengths, labelled, length, values, least)
    places = int((lengths - length + 1)[labelled].clip(0).sum())
    if longest > length >= SHORTEST_OVERLAPPING:
        stride = min(math.ceil(places / (MAX_BASES // length)), length)
        windows = source.windows(stride, by_place=True)
        if np.isin([TRAINING, HELD_OUT], windows.sides).all():
            return windows
    windows = source.windows(length, by_place=False)
    if TRAINING not in windows.sides:
        raise InputError(
            f"it gives only one distinct sequence of {length} bases, too few to learn from", "data"
        )
    return windows


def _every_tenth(count: int, strata: Floats | None) -> NDArray[np.bool_]:
    """At least one of `count` things, at random but evenly over their `strata`."""
    order = np.random.default_rng(0).permutation(count)
    if strata is not None:
        order = order[strata[order].argsort(kind="stable")]
    chosen = np.zeros(count, bool)
    picks = max(round(count * HELD_OUT_SHARE), 1)
    chosen[order[((np.arange(picks) + 0.5) * count / picks).astype(int)]] = True
    return chosen


def _bases(text: str) -> str:
    """One capital for each letter, with RNA as DNA."""
    return text.encode("ascii", "replace").upper().replace(b"U", b"T").decode()


def _either_strand(tokens: Tokens) -> NDArray[np.bytes_]:
    """A key for each window, which it shares with its reverse complement if that is there."""
    forward, backward = as_keys(tokens), as_keys(3 - tokens[:, ::-1])
    return np.where((backward < forward) & np.isin(backward, forward), backward, forward)


@dataclass(frozen=True, eq=False)
class _Source:
    sequences: list[str]
    lengths: Indices
    labelled: NDArray[np.bool_]
    length: int
    values: Floats | None
    least: float

    def windows(self, stride: int, by_place: bool) -> Windows:
        lengths, length = self.lengths, self.length
        counts = ((lengths - length) // stride + 1).clip(0) * self.labelled
        records = np.repeat(np.arange(len(counts)), counts)
        starts = (np.arange(len(records)) - (counts.cumsum() - counts)[records]) * stride
        joined = encode([_bases("".join(self.sequences))])[0]
        tokens = sliding_window_view(joined, length)[(lengths.cumsum() - lengths)[records] + starts]
        kept = clean = np.flatnonzero(tokens.max(1) < MASK)
        self._refuse_a_remnant(np.flatnonzero(np.bincount(records[clean])))
        if len(clean) > (most := MAX_BASES // length):
            kept = np.sort(np.random.default_rng(0).choice(clean, most, replace=False))
        whole = lengths[self.labelled].max() == length
        things = "sequences" if whole else "windows"
        left_out = {
            "sequences with no label": int((~self.labelled).sum()),
            f"sequences under {length} bases": int((self.labelled & (lengths < length)).sum()),
            f"{things} with an ambiguity code": len(tokens) - len(clean),
            f"{things}, at random, past the limit of {most:,}": len(clean) - len(kept),
        }
        tokens, records, starts = tokens[kept], records[kept], starts[kept]
        sides = (
            self._by_place(tokens, records, starts) if by_place else self._by_text(tokens, records)
        )
        return Windows(tokens, records, starts, sides, None if whole else stride, left_out)

    def _refuse_a_remnant(self, used: Indices) -> None:
        if self.lengths[used].sum() < self.least * self.lengths[self.labelled].sum():
            raise InputError(
                f"only {len(used):,} of its {self.labelled.sum():,} sequences have {self.length} "
                "bases in a row with no ambiguity code; set a shorter length",
                "length",
            )

    def _strata(self, records: Indices) -> Floats | None:
        return None if self.values is None else self.values[records]

    def _by_text(self, tokens: Tokens, records: Indices) -> Tokens:
        """For windows that do not overlap: all copies of one go the same way."""
        _, first, copy_of = np.unique(
            _either_strand(tokens), return_index=True, return_inverse=True
        )
        held = _every_tenth(len(first), self._strata(records[first]))
        return np.where(held[copy_of], HELD_OUT, TRAINING).astype(np.uint8)

    def _by_place(self, tokens: Tokens, records: Indices, starts: Indices) -> Tokens:
        """Holds out stretches of the sequences, or whole ones where they carry the labels."""
        originals: dict[str, int] = {}  # Copies of a record, on either strand, count as the first.
        used, inverse = np.unique(records, return_inverse=True)
        firsts, turned = [], []
        for record in used.tolist():
            forward = _bases(self.sequences[record])
            backward = forward.translate(_COMPLEMENT)[::-1]
            turned.append(forward not in originals and backward in originals)
            firsts.append(originals.setdefault(backward if turned[-1] else forward, record))
        mirrored = self.lengths[records] - self.length - starts
        records, starts = (
            np.array(firsts)[inverse],
            np.where(np.array(turned)[inverse], mirrored, starts),
        )
        span = longest = int(self.lengths.max())
        if self.values is None or len(originals) < FEWEST_WHOLE_RECORDS:
            even = sum(map(len, originals)) // FEWEST_STRETCHES
            span = max(min(even, LONGEST_STRETCH), 4 * self.length)
        # The stretch in which each window starts, and the one in which it ends: [2, N].
        ends = records * longest + np.stack([starts, starts + self.length - 1]) // span
        stretches, stretch_of = np.unique(ends.ravel(), return_inverse=True)
        held = _every_tenth(len(stretches), self._strata(stretches // longest))
        head, tail = held[stretch_of.reshape(2, -1)]
        keys, training = _either_strand(tokens), ~head & ~tail
        unseen = head & tail & ~np.isin(keys, keys[training])
        return np.select([training, unseen], [TRAINING, HELD_OUT], UNUSED).astype(np.uint8)
