"""The panels that count over all the samples."""

import re
from itertools import islice
from typing import Any

import numpy as np
from torch import Tensor

from jumpscope.api import Axis, Bars, Colour, Plot, Table
from jumpscope_diffuthink.glyphs import SPACE, decode, printable
from jumpscope_diffuthink.grammar import Posterior
from jumpscope_diffuthink.infill.figures import Fill, Law, exact_tally, tally
from jumpscope_diffuthink.network import MASK
from jumpscope_diffuthink.sampler import State

MOST_BARS = 6
LETTERS_ON_AXIS = 48
"""About how many fit under the bars."""
MOST_ROWS = 200


def _labels(fills: list[Fill], bars: int) -> list[str]:
    """Spaces at the ends are made visible, and a fill too long for its bar loses its middle."""
    half = LETTERS_ON_AXIS // bars // 2
    texts = (re.sub("^ | $", SPACE, printable(decode(fill, "_"))) for fill in fills)
    return [
        text if len(text) <= 2 * half else f"{text[: half - 1]}…{text[-half:]}" for text in texts
    ]


def gap_tally(state: State, gap: list[int], posterior: Posterior | None) -> Plot:
    """The commonest fills of `gap`; or, where the exact law is known, its own commonest."""
    drawn = tally(state.tokens, gap)
    room = min(max(LETTERS_ON_AXIS // (len(gap) + 1), 2), MOST_BARS)
    if posterior is None:
        shown = list(islice(drawn, room))
        colours: list[Colour] = ["amber" if MASK in fill else "accent" for fill in shown]
        bars = Bars([drawn[fill] for fill in shown], colours=colours)
        names = [*_labels(shown, room), *[""] * (room - len(shown))]
        return Plot([bars], Axis(ticks=names), Axis("share", (0, 1.08 * drawn[shown[0]])))

    exact = exact_tally(posterior, gap)
    shown = list(islice(exact, room))
    bins = {fill: min(place, len(shown)) for place, fill in enumerate(exact)}
    rest = ["other", "wrong"] if len(exact) > len(shown) else ["wrong"]
    names = [*_labels(shown, len(shown) + len(rest)), *rest]

    def binned(law: Law) -> Any:
        shares = [share * (MASK not in fill) for fill, share in law.items()]
        return np.bincount([bins.get(fill, len(names) - 1) for fill in law], shares, len(names))

    finished, truth = binned(drawn), binned(exact)
    guessed = binned(tally(state.coming.guessed, gap)) if state.coming else finished
    layers = [
        Bars(guessed, base=finished, label="proposed", colour="amber"),
        Bars(finished, label="committed"),
        Bars(finished * (truth == 0), colour="red"),
        Bars(truth, label="exact", colour="truth"),
    ]
    return Plot(layers, Axis(ticks=names), Axis("share", (0, 1.08 * max(*guessed, *truth))))


def whole_fills(tokens: Tensor, posterior: Posterior | None) -> Table:
    everywhere = list(range(tokens.shape[1]))
    laws = [tally(tokens, everywhere)]
    if posterior:
        laws.append(exact_tally(posterior, everywhere))
    fills = dict.fromkeys(fill for law in laws for fill in law)
    shown = sorted(fills, key=lambda fill: -max(law.get(fill, 0) for law in laws))[:MOST_ROWS]
    rows: list[list[str | float]] = [
        [printable(decode(fill, "_")), *(law.get(fill, 0.0) for law in laws)] for fill in shown
    ]
    return Table(["text", "samples", "exact"][: len(laws) + 1], rows)


def samples(tokens: Tensor, selected: int) -> Table:
    rows = [[printable(decode(row, "_"))] for row in tokens[:MOST_ROWS].tolist()]
    return Table(["text"], rows, selects="sample", selected=selected)
