"""Lays a text's bytes out in cells, wrapped between words."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from jumpscope.api import Axis, Colour, Ink, TokenGrid

PALETTE: tuple[Colour, ...] = ("accent", "amber", "data", "sky")
COMMITTED, PROPOSED, DISCARDED, SHADED = range(4)
NARROWEST = 12


class Cells(NamedTuple):
    """One entry for each byte, or one value for all."""

    text: Any
    inks: Any
    colours: Any
    tips: Any
    ringed: Any = False


def wrap(template: Sequence[int], longest: int) -> list[range]:
    """Lines of positions, of even length and about `longest` at most."""
    count = math.ceil(len(template) / longest)
    width = math.ceil(len(template) / count)
    spaces = [place + 1 for place, byte in enumerate(template) if byte == ord(" ")]
    cuts = [0]
    for line in range(1, count):
        near = [place for place in spaces if abs(place - line * width) <= width // 5]
        cuts.append(min(near, key=lambda place: abs(place - line * width), default=line * width))
    return [range(*ends) for ends in zip(cuts, [*cuts[1:], len(template)], strict=True)]


def page(
    lines: Sequence[Sequence[int]],
    rows: Sequence[Cells],
    holes: Sequence[int],
    selects: str,
    legend: Mapping[str, tuple[Ink, Colour]],
) -> TokenGrid:
    """Each line takes one row of cells for each of `rows`. A click on a hole `selects` it."""
    length, width = len(rows[0].text), max(NARROWEST, *map(len, lines))
    places = np.full((len(lines), width), length)
    for place, line in zip(places, lines, strict=True):
        place[: len(line)] = line

    def laid_out(values: Sequence[Any], blank: Any) -> Any:
        padded = [np.append(np.broadcast_to(value, length), blank) for value in values]
        return np.stack([row[places] for row in padded], 1).reshape(-1, width)

    ids = np.full(length, -1)
    ids[holes] = range(len(holes))
    blanks = Cells("", Ink.NONE, 0, "")
    text, inks, colours, tips, ringed = map(laid_out, zip(*rows, strict=True), blanks)
    return TokenGrid(
        text,
        inks,
        colours,
        PALETTE,
        Axis(ticks=()),
        Axis(ticks=()),
        ringed=ringed,
        ids=laid_out([ids] * len(rows), -1),
        selects=selects,
        tips=tips,
        legend=legend,
    )
