"""The panels that count over all the samples."""

from itertools import islice

import numpy as np
from torch import Tensor

from jumpscope.api import Axis, Bars, Layer, Plot, Table
from jumpscope_diffuthink.glyphs import SPACE, decode, printable
from jumpscope_diffuthink.grammar import Posterior
from jumpscope_diffuthink.infill.figures import Fill, exact_tally, tally
from jumpscope_diffuthink.network import MASK

MOST_BARS = 6
LETTERS_ON_AXIS = 42
"""About how many fit under the bars."""
MOST_ROWS = 200


def _spelled(fill: Fill) -> str:
    text = printable(decode(fill, "_"))
    return "".join(SPACE if c == " " and n in (0, len(text) - 1) else c for n, c in enumerate(text))


def gap_tally(tokens: Tensor, gap: list[int], posterior: Posterior | None) -> Plot:
    """Against the exact law the bars hold their places, and count only the finished fills."""
    drawn = tally(tokens, gap)
    exact = exact_tally(posterior, gap) if posterior else {}
    room = min(max(LETTERS_ON_AXIS // (len(gap) + 1), 2), MOST_BARS)
    shown = list(islice(exact or drawn, room))
    names, heights = list(map(_spelled, shown)), [drawn.get(fill, 0.0) for fill in shown]
    if not exact:
        bars = Bars(heights, colours=["amber" if MASK in fill else "accent" for fill in shown])
        return Plot([bars], Axis(ticks=names), Axis("share", (0, 1.08 * heights[0])))
    truths = [exact[fill] for fill in shown]
    if rest := exact.keys() - set(shown):
        names.append("other")
        heights.append(sum(drawn.get(fill, 0.0) for fill in rest))
        truths.append(sum(exact[fill] for fill in rest))
    wrong = sum(share for fill, share in drawn.items() if fill not in exact and MASK not in fill)
    layers: list[Layer] = [
        Bars([*heights, 0], label="samples"),
        Bars([*np.zeros(len(heights)), wrong], colour="red"),
        Bars([*truths, 0], label="exact", colour="truth"),
    ]
    top = 1.1 * max(*heights, *truths, wrong)
    return Plot(layers, Axis(ticks=[*names, "wrong"]), Axis("share", (0, top)))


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
