"""Tokens in cells."""

import numpy as np

from jumpscope.api import Axis, Ink, TokenGrid
from jumpscope.diffusion.alphabet import Alphabet
from jumpscope.diffusion.focus import Row

MOST_LETTERED = 20
"""Longer sequences have cells too small for letters, and get a legend."""


def position_axis(selected: int | None = None) -> Axis:
    return Axis("position", selects="position", selected=selected)


def token_grid(
    alphabet: Alphabet,
    tokens: Row,
    inks: Row,
    rows: Axis,
    columns: Axis,
    guessed: Row | bool = False,
    **more: Row,
) -> TokenGrid:
    """Tokens have their alphabet's colours, if any. Those that are only `guessed` stand apart."""
    own = alphabet.colours
    names = np.array([*(name.strip("␣") for name in alphabet.names), ""])
    inks = np.where(guessed, Ink.STRUCK if own else Ink.SOFT, inks)
    inks = np.where((tokens == alphabet.size) & (inks != Ink.NONE), Ink.HOLE, inks)
    palette = (*own, "data") if own else ("accent", "amber")
    colours = np.where(guessed, len(palette) - 1, tokens if own else np.zeros_like(tokens))
    named = zip(alphabet.names, own, strict=False) if tokens.shape[1] > MOST_LETTERED else ()
    return TokenGrid(
        np.where(inks == Ink.NONE, "", names[tokens]),
        inks,
        colours,
        palette,
        rows,
        columns,
        ringed=more.get("ringed"),
        ids=more.get("ids"),
        selects="position" if "ids" in more else None,
        legend={name: (Ink.SOLID, colour) for name, colour in named},
    )
