"""The panels that show how two holes depend on each other."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from jumpscope.api import Axis, Heatmap, Message, Selection, View
from jumpscope.diffusion.exact import FiniteLaw
from jumpscope.diffusion.figures import exact_tally
from jumpscope.diffusion.focus import Beliefs, Focus, Row
from jumpscope_diffuthink.glyphs import byte_name
from jumpscope_diffuthink.infill.text_panels import shaded
from jumpscope_diffuthink.network import BYTES
from jumpscope_diffuthink.pairs import Dependence

ONE_HOLE = Message("This takes two holes at once, and there has been only one.")
PAIR_BYTES = 4
NEGLIGIBLE = 0.01
"""A pair is impossible if its joint is under this share of its product."""


class Pair(NamedTuple):
    """Two positions, the latest `tokens` in which both were holes, and the `first` one's ties."""

    tokens: Row
    first: int
    second: int
    found: Dependence


@lru_cache(maxsize=4)
def _dependence(beliefs: Beliefs, row: tuple[int, ...], position: int) -> Dependence:
    return Dependence.of(beliefs.chances_of_rows, np.array(row), position)


def _pair(focus: Focus, selection: Selection) -> Pair | None:
    """Unless chosen, they are the most uncertain hole and the one that depends on it most."""
    first, partner = focus.pinned, selection.get("partner", -1)
    second = focus.holes[partner] if 0 <= partner < len(focus.holes) else None
    if not (crowded := [turn for turn in focus.turns if turn.open.sum() > 1]):
        return None
    if first is None:
        first = int(focus.beliefs.summary(crowded[-1].before)["entropy"].argmax())
        first = first if crowded[-1].open[first] else crowded[-1].ranking[0]
    if second is None or second == first:
        turn = next(turn for turn in reversed(crowded) if turn.open[first])
        found = _dependence(focus.beliefs, tuple(turn.before.tolist()), first)
        shared = found.mutual_information().tolist()
        second = max((n for n in turn.ranking if n != first), key=shared.__getitem__)
    tokens = focus.turns[focus.last_open(first, second)].before
    return Pair(tokens, first, second, _dependence(focus.beliefs, tuple(tokens.tolist()), first))


def ties(focus: Focus, selection: Selection) -> View:
    if (pair := _pair(focus, selection)) is None:
        return ONE_HOLE
    bits = pair.found.mutual_information().numpy()
    notes = [f"shares {value:.3f} bits with byte {pair.first + 1}" for value in bits]
    return shaded(focus, pair.tokens, bits, notes, [pair.first, pair.second], "partner")


def two_holes(focus: Focus, selection: Selection, posterior: FiniteLaw | None) -> View:
    """The joint and the product of the marginals side by side, and any `posterior`'s joint."""
    if (pair := _pair(focus, selection)) is None:
        return ONE_HOLE
    tokens, first, second, found = pair
    rows = found.bytes[:PAIR_BYTES]
    likeliest = found.marginals[second].topk(PAIR_BYTES)
    columns = likeliest.indices[likeliest.values > 0]
    tables = {"joint": found.joint(second), "product": found.product(second)}
    if exact := exact_tally(posterior, [first, second], tokens):
        truth = found.chances.new_zeros(BYTES, BYTES)
        for both, share in exact.items():
            truth[both] = share
        tables = {"exact": truth[rows], **tables}
    blocks = [table[: len(rows), columns].numpy() for table in tables.values()]
    gap = np.full((len(rows), 1), np.nan)
    values = np.hstack([part for block in blocks for part in (gap, block)][1:])
    ringed = np.zeros(values.shape, bool)
    ringed[:, -len(columns) :] = (blocks[0] < NEGLIGIBLE * blocks[-1]) & (blocks[-1] > NEGLIGIBLE)
    names = ["", *map(byte_name, columns.tolist())] * len(blocks)
    stride = len(columns) + 1
    return Heatmap(
        values,
        Axis(f"byte {first + 1}", ticks=[byte_name(byte) for byte in rows.tolist()]),
        Axis(f"byte {second + 1}", ticks=names[1:]),
        label="probability",
        limits=(0, float(np.nanmax(values))),
        ringed=ringed,
        headings={n * stride + stride / 2 - 1: title for n, title in enumerate(tables)},
    )
