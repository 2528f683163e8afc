"""The panels that show one sample as text."""

from dataclasses import replace
from typing import Any

import numpy as np
import torch

from jumpscope.api import Axis, Colour, Heatmap, Ink, Message, TokenGrid, View
from jumpscope_diffuthink.glyphs import SPACE, byte_name, glyphs
from jumpscope_diffuthink.infill.focus import Focus, Row, Turn
from jumpscope_diffuthink.infill.page import (
    COMMITTED,
    DISCARDED,
    PALETTE,
    PROPOSED,
    SHADED,
    Cells,
    page,
    wrap,
)
from jumpscope_diffuthink.network import MASK, Denoiser

MOST_ROWS = 48
WIDE, NARROW = 33, 17
"""Bytes in a line."""
LEGEND: dict[str, tuple[Ink, Colour]] = {
    "given": (Ink.PLAIN, "accent"),
    "proposed": (Ink.SOFT, PALETTE[PROPOSED]),
    "committed": (Ink.SOLID, PALETTE[COMMITTED]),
    "discarded": (Ink.STRUCK, PALETTE[DISCARDED]),
}
ONE_HOLE = Message("This takes two holes, and the template has one.")


def _names(tokens: Row) -> list[str]:
    return ["" if token == MASK else byte_name(token) for token in tokens.tolist()]


def _tips(tokens: Row, notes: Any) -> list[str]:
    entries = enumerate(zip(_names(tokens), np.broadcast_to(notes, len(tokens)), strict=True))
    return [f"byte {place + 1}: {name or 'a hole'}, {note}" for place, (name, note) in entries]


def _ranks(turn: Turn, verb: str) -> list[str]:
    ranks = {position: rank + 1 for rank, position in enumerate(turn.ranking)}
    return [f"{verb}, ranked {ranks.get(n)} of {len(ranks)}" for n in range(len(turn.before))]


def text(focus: Focus) -> TokenGrid:
    """The text with each hole's present guess, and under it the guess just thrown away."""
    template, coming = focus.turns[0].before, focus.turns[-1]
    given, open_now = template != MASK, focus.tokens == MASK
    shown = coming.guessed
    committed_at = np.sum([turn.open for turn in focus.turns], 0)
    notes = [f"committed in step {step}" if step else "given" for step in committed_at]
    upper = Cells(
        np.where(open_now, _names(shown), glyphs(focus.tokens.tolist())),
        np.select([given, open_now], [Ink.PLAIN, Ink.SOFT], Ink.SOLID),
        np.where(open_now, PROPOSED, COMMITTED),
        _tips(shown, np.where(open_now, _ranks(coming, "proposed"), notes)),
        (np.arange(len(shown)) == focus.position) & (focus.pinned is not None or open_now),
    )
    last = focus.turns[max(focus.taken - 1, 0)]
    lost = open_now & (focus.taken > 0)
    lower = Cells(
        np.where(lost, _names(last.guessed), ""),
        np.where(lost, Ink.STRUCK, Ink.NONE),
        DISCARDED,
        _tips(last.guessed, _ranks(last, "discarded")),
    )
    whole = page(wrap(template.tolist(), WIDE), [upper, lower], focus.holes, "hole", LEGEND)
    legend = {name: look for name, look in LEGEND.items() if look[0] != Ink.STRUCK}
    line = page([range(len(given))], [upper], focus.holes, "hole", legend)
    return replace(whole, line=line)


def reveal_order(focus: Focus, steps: int) -> TokenGrid:
    """A row a step and a column a hole, with a blank between gaps; on a long run, the latest."""
    first = max(len(focus.turns) - MOST_ROWS, 0)
    shape = max(min(steps, MOST_ROWS), len(focus.turns) - first), len(focus.holes)
    names = np.full(shape, "", "U2")
    inks, colours = np.full(shape, Ink.HOLE), np.full(shape, COMMITTED)
    for row, turn in enumerate(focus.turns[first:]):
        done = first + row < focus.taken
        was_open, kept = turn.open[focus.holes], turn.kept[focus.holes] & done
        names[row] = _names(turn.guessed[focus.holes])
        inks[row] = np.where(kept, Ink.SOLID, Ink.SOFT)
        colours[row, was_open & ~kept] = PROPOSED
    breaks = np.flatnonzero(np.diff(focus.holes) > 1) + 1
    ids = np.insert(np.arange(len(focus.holes)), breaks, -1)
    ticks = ["" if hole < 0 else str(focus.holes[hole] + 1) for hole in ids]
    return TokenGrid(
        np.insert(np.where(names == SPACE, "", names), breaks, "", 1),
        np.insert(inks, breaks, Ink.NONE, 1),
        np.insert(colours, breaks, COMMITTED, 1),
        PALETTE,
        Axis("step", offset=first),
        Axis("position", ticks=ticks, selected=ids.tolist().index(focus.hole)),
        ids=np.tile(ids, (len(names), 1)),
        selects="hole",
    )


def _shaded(
    focus: Focus, tokens: Row, values: Row, notes: list[str], ringed: list[int], selects: str
) -> TokenGrid:
    """`tokens`, with the bytes of the largest `values` [L] picked out."""
    share = values / max(values.max(), 1e-3)
    plain = np.where(tokens == MASK, Ink.HOLE, Ink.PLAIN)
    cells = Cells(
        glyphs(tokens.tolist()),
        np.select([share >= 0.5, share >= 0.15], [Ink.SOLID, Ink.SOFT], plain),
        SHADED,
        _tips(tokens, notes),
        np.isin(range(len(tokens)), ringed),
    )
    legend = {"most": (Ink.SOLID, PALETTE[SHADED]), "some": (Ink.SOFT, PALETTE[SHADED])}
    lines = wrap(focus.turns[0].before.tolist(), NARROW)
    return page(lines, [cells], focus.holes, selects, legend)


def _attention_weights(focus: Focus, network: Denoiser) -> Row:
    """Where the hole looks, as a mean over the heads: [layers, L], less the boundary's share."""
    frame, length = network.config.frame, len(focus.tokens)
    framed = [*frame, *focus.turn.before.tolist(), *frame]
    tokens = torch.tensor([framed], device=network.head.weight.device)
    hole = len(frame) + focus.position
    weights = network.attention(tokens, (tokens == MASK).float().mean(1), slice(hole, hole + 1))
    from_hole = weights[:, 0, :, 0].mean(1)
    return from_hole.narrow(1, len(frame), length).numpy(force=True)


def attention(focus: Focus, network: Denoiser) -> TokenGrid:
    weights = _attention_weights(focus, network).mean(0)
    notes = [f"{weight:.1%} of the attention" for weight in weights]
    weights[focus.position] = 0
    return _shaded(focus, focus.turn.before, weights, notes, [focus.position], "hole")


def attention_by_layer(focus: Focus, network: Denoiser) -> Heatmap:
    return Heatmap(
        _attention_weights(focus, network),
        Axis("layer"),
        Axis("position", selected=focus.position),
        label="attention",
        scale="log",
        limits=(0.003, 1),
    )


def dependence(focus: Focus) -> View:
    if len(focus.holes) < 2:
        return ONE_HOLE
    tokens, first, second = focus.pair
    bits = focus.beliefs.dependence(tokens, first).mutual_information().numpy()
    notes = [f"shares {value:.3f} bits with byte {first + 1}" for value in bits]
    return _shaded(focus, tokens, bits, notes, [first, second], "partner")
