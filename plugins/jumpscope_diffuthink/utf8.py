"""Which bytes a hole may take, if the fills are to be valid UTF-8 without control characters.

UTF-8 is a small automaton. A byte is allowed where it leads from a state that the bytes on its
left can reach to one from which the bytes on its right can finish. Four bytes on either side
settle both, and few stretches of four differ in their effect, so it all comes down to tables.
"""

from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from jumpscope.kit.arrays import Array, distinct_rows, on_device, row_numbers
from jumpscope_diffuthink.network import BYTES, HOLE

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
DOUBLINGS = 2
REACH = 2**DOUBLINGS
AROUND = np.r_[-REACH:0, 1 : REACH + 1]


class Tables(NamedTuple):
    """A stretch's effect is the moves that it can make; stretches with one effect are one kind."""

    kinds: Array
    """The kind of each token; then again for tokens that were given, which count as spaces."""
    joins: list[Array]
    """[left, right]: the kind of two stretches side by side, each of one byte, then of two."""
    rules: Array
    """[left, right]: the row of `penalties` for a hole between two stretches of four."""
    penalties: Array
    """[rule, 256]: 0, or -inf for a banned byte."""


def _effects() -> NDArray[np.bool_]:
    """[token, from, to]. A mask can be any byte."""
    states = list(MOVES)
    effects = np.zeros((HOLE + 1, len(states), len(states)), bool)
    for start, moves in enumerate(MOVES.values()):
        for first, last, end in moves:
            effects[[*range(first, last + 1), HOLE], start, states.index(end)] = True
    return effects


def _distinct(items: NDArray[np.bool_], rank: int) -> tuple[NDArray[np.bool_], NDArray[Any]]:
    """The distinct items, each of `rank` dimensions, and the number of each among those."""
    flat = items.reshape(-1, *items.shape[-rank:])
    first, numbers = distinct_rows(np.packbits(flat.reshape(len(flat), -1), axis=1))
    return flat[first], numbers.reshape(items.shape[:-rank])


@cache
def _tables(device: torch.device) -> Tables:
    placed = partial(on_device, device=device)
    effects, kinds = _distinct(_effects(), 2)
    stretches, joins = effects, []
    for _ in range(DOUBLINGS):
        # Moves compose as a product of boolean matrices.
        stretches, join = _distinct(stretches[:, None] @ stretches, 2)
        joins.append(placed(join))
    reached, finishing = stretches.any(1), stretches.any(2)
    fits = reached @ effects @ finishing.T  # [byte's kind, left, right]
    allowed, rules = _distinct(fits.transpose(1, 2, 0).copy(), 1)
    penalties = np.where(allowed[:, kinds[:BYTES]], 0, -np.inf).astype(np.float32)
    kinds = np.append(kinds, np.full_like(kinds, kinds[ord(" ")]))
    return Tables(placed(kinds), joins, placed(rules), placed(penalties))


class Utf8:
    """The rule for one template [L]. Its given bytes are whole characters, and may be any."""

    def __init__(self, template: Tensor) -> None:
        self._tables, device = _tables(template.device), template.device
        places = np.arange(len(template))[:, None] + AROUND
        # Beyond either end is as good as given.
        given = np.append(template.numpy(force=True) != HOLE, [True] * REACH)
        self._near = on_device(places % len(template), device)
        self._shift = on_device(given[places] * (HOLE + 1), device)

    def _rules(self, tokens: Array, places: Array) -> Array:
        near = tokens[row_numbers(tokens)[..., None], self._near[places]]
        kinds = self._tables.kinds[near + self._shift[places]]
        for join in self._tables.joins:
            kinds = join[kinds[..., ::2], kinds[..., 1::2]]
        return self._tables.rules[kinds[..., 0], kinds[..., 1]]

    def penalties(self, tokens: Array, places: Array) -> Array:
        """[B, K, 256] to add to the logits at `places` [B, K] of `tokens` [B, L]."""
        return self._tables.penalties[self._rules(tokens, places)]

    def bans(self, tokens: Array, places: Array, wanted: Array) -> Array:
        """[B, K]: whether the rest of the row rules out the byte `wanted` at each place."""
        return self._tables.penalties[self._rules(tokens, places), wanted] < 0
