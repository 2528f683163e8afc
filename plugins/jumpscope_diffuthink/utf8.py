"""Which bytes a hole may take, if the fills are to be valid UTF-8 without control characters.

UTF-8 is a small automaton. A byte is allowed where it leads from a state that the bytes on its
left can reach to one from which the bytes on its right can finish.
"""

from functools import cache, lru_cache
from itertools import accumulate

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from torch import Tensor

from jumpscope_diffuthink.network import BYTES, MASK

READY = "ready"
MOVES: dict[str, list[tuple[int, int, str]]] = {  # state: (first byte, last byte, next state)
    READY: [
        (0x20, 0x7E, READY),
        (0xC2, 0xC2, "after C2"),
        (0xC3, 0xDF, "one more"),
        (0xE0, 0xE0, "after E0"),
        (0xE1, 0xEC, "two more"),
        (0xED, 0xED, "after ED"),
        (0xEE, 0xEF, "two more"),
        (0xF0, 0xF0, "after F0"),
        (0xF1, 0xF3, "three more"),
        (0xF4, 0xF4, "after F4"),
    ],
    "one more": [(0x80, 0xBF, READY)],
    "two more": [(0x80, 0xBF, "one more")],
    "three more": [(0x80, 0xBF, "two more")],
    "after C2": [(0xA0, 0xBF, READY)],  # below are control characters
    "after E0": [(0xA0, 0xBF, "one more")],  # below are overlong forms
    "after ED": [(0x80, 0x9F, "one more")],  # above are surrogates
    "after F0": [(0x90, 0xBF, "two more")],
    "after F4": [(0x80, 0x8F, "two more")],  # above is past U+10FFFF
}
EDGES = [(state, *move) for state, moves in MOVES.items() for move in moves]
ENDS = frozenset([READY])

# Bytes that the automaton cannot tell apart are spelled alike, so that few patterns ever arise.
SPACE, HOLE = 0x20, 0xFF
_CUTS = np.unique([0, *(cut for _, first, last, _ in EDGES for cut in (first, last + 1))])
_SPELLING = np.append(_CUTS[_CUTS.searchsorted(range(MASK), "right") - 1], HOLE).astype(np.uint8)

States = frozenset[str]


@cache
def _forward(states: States, byte: int) -> States:
    edges = (edge for edge in EDGES if byte == HOLE or edge[1] <= byte <= edge[2])
    return frozenset(end for start, _, _, end in edges if start in states)


@cache
def _backward(states: States, byte: int) -> States:
    return frozenset(start for start in MOVES if _forward(frozenset([start]), byte) & states)


@cache
def _banned_between(reached: States, finishing: States) -> bytes:
    return bytes(not _forward(reached, int(_SPELLING[byte])) & finishing for byte in range(BYTES))


@lru_cache(maxsize=4096)
def _banned_in(stretch: bytes) -> bytes | None:
    """256 flags for each hole of a stretch between whole characters; None if it has no fill."""
    reached = list(accumulate(stretch, _forward, initial=ENDS))
    if READY not in reached[-1]:
        return None
    finishing = list(accumulate(reversed(stretch), _backward, initial=ENDS))[::-1]
    holes = (place for place, byte in enumerate(stretch) if byte == HOLE)
    return b"".join(_banned_between(reached[place], finishing[place + 1]) for place in holes)


class Utf8:
    """The rule for one template [L]. Its given bytes are whole characters, and may be any."""

    def __init__(self, template: Tensor) -> None:
        self._given = template.numpy(force=True) != MASK

    def _scan(self, tokens: ArrayLike) -> list[list[bytes | None]]:
        spelled = _SPELLING.take(np.asarray(tokens))
        np.copyto(spelled, SPACE, where=self._given)
        rows = (filter(None, row.tobytes().split(b" ")) for row in spelled)
        return [list(map(_banned_in, stretches)) for stretches in rows]

    def broken(self, tokens: Tensor) -> list[int]:
        """The rows of `tokens` [B, L] that no fill of their holes can make valid."""
        scanned = self._scan(tokens.numpy(force=True))
        return [row for row, stretches in enumerate(scanned) if None in stretches]

    def banned_at(self, tokens: list[int], position: int) -> NDArray[np.bool_]:
        """[256] for one hole of one row."""
        flags = bytearray().join(filter(None, self._scan([tokens])[0]))
        return np.frombuffer(flags, np.bool_, BYTES, BYTES * tokens[:position].count(MASK))

    def banned(self, tokens: Tensor, holes: int) -> Tensor:
        """[B, holes, 256] for the holes of each row from the left, then padding that bans none."""
        rows = (b"".join(filter(None, row)) for row in self._scan(tokens.numpy(force=True)))
        flags = bytearray().join(row.ljust(holes * BYTES, b"\0") for row in rows)
        banned = np.frombuffer(flags, np.bool_).reshape(-1, holes, BYTES)
        return torch.from_numpy(banned).to(tokens.device)
