"""Fits stacked lines of text into fewer columns, so that their letters stay legible."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from jumpscope.api import Axis, Ink, TokenGrid

ELLIPSIS = "…"


def _mapped(view: TokenGrid, change: Callable[[str, NDArray[Any]], NDArray[Any]]) -> TokenGrid:
    arrays: Any = {n: change(n, v) for n, v in vars(view).items() if isinstance(v, np.ndarray)}
    return replace(view, **arrays)


def abridged(view: TokenGrid, most: int) -> TokenGrid:
    """The plain text farthest from any other ink gives way to ellipses, down to `most` columns."""
    marked = np.flatnonzero(~np.isin(view.inks, (Ink.PLAIN, Ink.NONE)).all(0))
    places = np.arange(view.text.shape[1])
    if len(places) <= most or not len(marked):
        return view
    after = np.searchsorted(marked, places).clip(max=len(marked) - 1)
    away = np.minimum(abs(places - marked[after]), abs(places - marked[(after - 1).clip(0)]))
    for reach in range(most, -1, -1):
        cut = away > reach
        follows, precedes = np.r_[False, cut[:-1]], np.r_[cut[1:], False]
        kept = ~(cut & follows)
        if kept.sum() <= most:
            break
    text = np.where(cut & precedes, ELLIPSIS, view.text)
    return _mapped(replace(view, text=text), lambda _, cells: cells[:, kept])


def folded(view: TokenGrid, bands: int) -> TokenGrid:
    """The columns in `bands` equal parts, one under another."""
    width = math.ceil(view.text.shape[1] / bands)

    def fold(name: str, cells: NDArray[Any]) -> NDArray[Any]:
        padded = np.zeros((len(cells), width * bands), cells.dtype)
        if name == "ids":
            padded[:] = -1
        padded[:, : cells.shape[1]] = cells
        return np.vstack(np.hsplit(padded, bands))

    return replace(_mapped(view, fold), rows=Axis(ticks=list(view.rows.ticks or ()) * bands))
