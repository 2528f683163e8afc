"""Bases as the tokens 0 to 3, and the mask as 4."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from jumpscope.api import Colour
from jumpscope.diffusion.alphabet import Alphabet

BASES = "ACGT"
MASK = 4
MIN_LENGTH, MAX_LENGTH = 4, 128
BASE_COLOURS: tuple[Colour, ...] = ("green", "blue", "amber", "red")
DNA = Alphabet(BASES, BASE_COLOURS, blank="-")
IS_GC = np.array([False, True, True, False, False])

Tokens = NDArray[np.integer[Any]]
Floats = NDArray[np.float64]

_LETTERS = np.frombuffer(b"ACGT-", np.uint8)
_TOKENS = np.full(256, MASK, np.uint8)
_TOKENS[_LETTERS] = range(len(_LETTERS))


def encode(sequences: Sequence[str]) -> Tokens:
    """Sequences of one length to [N, L]. Anything but A, C, G and T becomes the mask."""
    letters = np.frombuffer("".join(sequences).encode("ascii", "replace"), np.uint8)
    return _TOKENS[letters].reshape(len(sequences), -1)


def as_keys(tokens: Tokens) -> NDArray[np.bytes_]:
    """[N, L] to N byte strings, which sort and compare as wholes."""
    return np.ascontiguousarray(_LETTERS[tokens]).view(f"S{tokens.shape[1]}")[:, 0]


def decode(tokens: Tokens) -> list[str]:
    """[N, L] to text, with "-" for the mask."""
    return list(as_keys(tokens).astype(str).tolist())


def word_numbers(tokens: Tokens, size: int) -> Tokens:
    """Each run of `size` bases in unmasked [N, L], read in base 4: [N, L - size + 1]."""
    words = np.lib.stride_tricks.sliding_window_view(tokens, size, axis=1)
    numbers = np.zeros(words.shape[:2], np.int32)
    for place in range(size):
        numbers = 4 * numbers + words[..., place]
    return numbers


def gc_counts(tokens: Tokens) -> Tokens:
    return np.asarray(IS_GC[tokens].sum(-1))
