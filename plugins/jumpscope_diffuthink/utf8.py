"""Which bytes a hole may take, if the fills are to be valid UTF-8 without control characters.

UTF-8 is a small automaton. A byte is allowed where it leads from a state that the bytes on its
left can reach to one from which the bytes on its right can finish.
"""

from functools import cache, lru_cache
from itertools import accumulate, chain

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
def _penalty(reached: States, finishing: States) -> bytes:
    """256 float32s to add to a hole's logits: 0, or -inf for a banned byte."""
    allowed = [bool(_forward(reached, byte) & finishing) for byte in _SPELLING[:BYTES].tolist()]
    return np.where(allowed, 0, -np.inf).astype(np.float32).tobytes()


@lru_cache(maxsize=4096)
def _penalties(stretch: bytes) -> tuple[bytes, ...] | None:
    """For each hole of a stretch between whole characters; None if it has no fill."""
    reached = list(accumulate(stretch, _forward, initial=ENDS))
    if READY not in reached[-1]:
        return None
    finishing = list(accumulate(reversed(stretch), _backward, initial=ENDS))[::-1]
    holes = (place for place, byte in enumerate(stretch) if byte == HOLE)
    return tuple(_penalty(reached[place], finishing[place + 1]) for place in holes)


class Utf8:
    """The rule for one template [L]. Its given bytes are whole characters, and may be any."""

    def __init__(self, template: Tensor) -> None:
        self._given = template.numpy(force=True) != MASK

    def _scan(self, tokens: ArrayLike) -> list[list[tuple[bytes, ...] | None]]:
        spelled = _SPELLING.take(np.asarray(tokens))
        np.copyto(spelled, SPACE, where=self._given)
        rows = (filter(None, row.tobytes().split(b" ")) for row in spelled)
        return [list(map(_penalties, stretches)) for stretches in rows]

    def broken(self, tokens: Tensor) -> list[int]:
        """The rows of `tokens` [B, L] that no fill of their holes can make valid."""
        scanned = self._scan(tokens.numpy(force=True))
        return [row for row, stretches in enumerate(scanned) if None in stretches]

    def _by_hole(self, tokens: ArrayLike) -> list[list[bytes]]:
        return [list(chain(*filter(None, stretches))) for stretches in self._scan(tokens)]

    def penalty_at(self, tokens: list[int], position: int) -> NDArray[np.float32]:
        """[256] for one hole of one row."""
        penalty = self._by_hole([tokens])[0][tokens[:position].count(MASK)]
        return np.frombuffer(penalty, np.float32).copy()

    def penalties(self, tokens: Tensor, holes: int) -> Tensor:
        """[B, holes, 256] for the holes of each row from the left, then padding."""
        rows, padding = self._by_hole(tokens.numpy(force=True)), [_penalty(ENDS, ENDS)]
        packed = bytearray().join(chain(*(row + padding * (holes - len(row)) for row in rows)))
        table = np.frombuffer(packed, np.float32).reshape(-1, holes, BYTES)
        return torch.from_numpy(table).to(tokens.device)
