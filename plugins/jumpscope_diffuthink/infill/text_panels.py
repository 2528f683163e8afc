"""The panels that show one sample as text."""

from dataclasses import replace
from typing import Any

import numpy as np
import torch

from jumpscope.api import Axis, Colour, Heatmap, Ink, TokenGrid
from jumpscope.diffusion.focus import Focus, Row, Turn
from jumpscope_diffuthink.glyphs import byte_name, glyphs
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
from jumpscope_diffuthink.network import HOLE, MASK, Denoiser

WIDE, NARROW = 33, 17
"""Bytes in a line."""
LEGEND: dict[str, tuple[Ink, Colour]] = {
    "given": (Ink.PLAIN, "accent"),
    "proposed": (Ink.SOFT, PALETTE[PROPOSED]),
    "committed": (Ink.SOLID, PALETTE[COMMITTED]),
    "discarded": (Ink.STRUCK, PALETTE[DISCARDED]),
}


def _names(tokens: Row) -> list[str]:
    return ["" if token == HOLE else byte_name(token) for token in tokens.tolist()]


def _tips(tokens: Row, notes: Any) -> list[str]:
    entries = enumerate(zip(_names(tokens), np.broadcast_to(notes, len(tokens)), strict=True))
    return [f"byte {place + 1}: {name or 'a hole'}, {note}" for place, (name, note) in entries]


def _ranks(turn: Turn, verb: str) -> list[str]:
    ranks = {position: rank + 1 for rank, position in enumerate(turn.ranking)}
    notes = {n: f", ranked {rank} of {len(ranks)}" for n, rank in ranks.items()}
    return [verb + notes.get(n, "") * (turn.scores is not None) for n in range(len(turn.before))]


def text(focus: Focus) -> TokenGrid:
    """The text with each hole's present guess, and under it the guess just thrown away."""
    template, coming = focus.history[0], focus.turns[-1] if focus.turns else focus.turn
    given, open_now = template != HOLE, focus.tokens == HOLE
    shown = np.where(open_now, coming.guessed, focus.tokens)
    holes_until = np.arange(1, focus.taken + 2)[:, None] * (
        focus.history[: focus.taken + 1] == HOLE
    )
    committed_at = holes_until.max(0)
    notes = [f"committed in step {step}" if step else "given" for step in committed_at]
    upper = Cells(
        np.where(open_now, _names(shown), glyphs(focus.tokens.tolist())),
        np.select([given, shown == HOLE, open_now], [Ink.PLAIN, Ink.HOLE, Ink.SOFT], Ink.SOLID),
        np.where(open_now, PROPOSED, COMMITTED),
        _tips(shown, np.where(open_now, _ranks(coming, "proposed"), notes)),
        (np.arange(len(shown)) == focus.position) & (focus.pinned is not None or open_now),
    )
    last = focus.turns[focus.taken - 1] if focus.taken else coming
    dropped = np.where(last.open, last.guessed, last.before)  # a guess, or a byte masked again
    lost = open_now & (dropped != HOLE) & (focus.taken > 0)
    lower = Cells(
        np.where(lost, _names(dropped), ""),
        np.where(lost, Ink.STRUCK, Ink.NONE),
        DISCARDED,
        _tips(dropped, _ranks(last, "discarded")),
    )
    whole = page(wrap(template.tolist(), WIDE), [upper, lower], focus.holes, "hole", LEGEND)
    legend = {name: look for name, look in LEGEND.items() if look[0] != Ink.STRUCK}
    line = page([range(len(given))], [upper], focus.holes, "hole", legend)
    return replace(whole, line=line)


def shaded(
    focus: Focus, tokens: Row, values: Row, notes: list[str], ringed: list[int], selects: str
) -> TokenGrid:
    """`tokens`, with the bytes of the largest `values` [L] picked out."""
    share = values / max(values.max(), 1e-3)
    plain = np.where(tokens == HOLE, Ink.HOLE, Ink.PLAIN)
    cells = Cells(
        glyphs(tokens.tolist()),
        np.select([share >= 0.5, share >= 0.15], [Ink.SOLID, Ink.SOFT], plain),
        SHADED,
        _tips(tokens, notes),
        np.isin(range(len(tokens)), ringed),
    )
    legend = {"most": (Ink.SOLID, PALETTE[SHADED]), "some": (Ink.SOFT, PALETTE[SHADED])}
    lines = wrap(focus.history[0].tolist(), NARROW)
    return page(lines, [cells], focus.holes, selects, legend)


def _attention_weights(focus: Focus, network: Denoiser) -> Row:
    """Where the hole looks, as a mean over the heads: [layers, L], less the boundary's share."""
    frame, length = network.config.frame, len(focus.tokens)
    framed = [*frame, *np.where(focus.turn.open, MASK, focus.turn.before).tolist(), *frame]
    tokens = torch.tensor([framed], device=network.head.weight.device)
    hole = len(frame) + focus.position
    weights = network.attention(tokens, (tokens == MASK).float().mean(1), slice(hole, hole + 1))
    from_hole = weights[:, 0, :, 0].mean(1)
    return from_hole.narrow(1, len(frame), length).numpy(force=True)


def attention(focus: Focus, network: Denoiser) -> TokenGrid:
    weights = _attention_weights(focus, network).mean(0)
    notes = [f"{weight:.1%} of the attention" for weight in weights]
    weights[focus.position] = 0
    return shaded(focus, focus.turn.before, weights, notes, [focus.position], "hole")


def attention_by_layer(focus: Focus, network: Denoiser) -> Heatmap:
    return Heatmap(
        _attention_weights(focus, network),
        Axis("layer"),
        Axis("position", selected=focus.position),
        label="attention",
        scale="log",
        limits=(0.003, 1),
    )
