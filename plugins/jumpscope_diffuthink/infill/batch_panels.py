"""The panels that count over all the samples."""

import re
from itertools import islice
from typing import Any

import numpy as np

from jumpscope.api import Axis, Bars, Plot, Table
from jumpscope.diffusion.exact import FiniteLaw
from jumpscope.diffusion.figures import Fill, Shares, exact_tally, tally
from jumpscope.diffusion.focus import Focus, Row
from jumpscope_diffuthink.glyphs import SPACE, decode, printable
from jumpscope_diffuthink.network import HOLE

MOST_BARS = 6
LETTERS_ON_AXIS = 48
"""About how many fit under the bars."""
LONGEST_LABEL = 12
MOST_ROWS = 200


def _labels(fills: list[Fill], bars: int) -> list[str]:
    """Spaces at the ends are made visible, and a fill too long for its bar loses its middle."""
    half = min(LETTERS_ON_AXIS // bars, LONGEST_LABEL) // 2
    texts = (re.sub("^ | $", SPACE, printable(decode(fill))) for fill in fills)
    return [
        text if len(text) <= 2 * half else f"{text[: half - 1]}…{text[-half:]}" for text in texts
    ]


def gap_of(focus: Focus) -> list[int]:
    """The run of holes that the followed one is in. A sampler without an order hops too much."""
    follows = focus.pinned is not None or "order" in focus.sampling.settings
    runs = np.split(focus.holes, np.flatnonzero(np.diff(focus.holes) > 1) + 1)
    return next(list(run.tolist()) for run in runs if not follows or focus.position in run)


def gap_tally(focus: Focus, posterior: FiniteLaw | None) -> Plot:
    """The commonest fills of the gap, guesses included; or the exact law's, where it is known."""
    gap = gap_of(focus)
    drawn, guessed = tally(focus.batch, gap), tally(focus.proposed, gap)
    exact = exact_tally(posterior, gap)
    room = min(max(LETTERS_ON_AXIS // (len(gap) + 1), 2), MOST_BARS)
    shown = list(islice(exact or (fill for fill in guessed if HOLE not in fill), room))
    if exact:
        rest = ["other", "wrong"] if len(exact) > room else ["wrong"]
    else:
        rest = [""] * (room - len(shown))  # so that the axis holds still
    names = [*_labels(shown, len(shown) + len(rest)), *rest]
    bins = {fill: min(place, room) for place, fill in enumerate(exact or shown)}

    def binned(law: Shares) -> Any:
        counted = [fill for fill in law if fill in bins or (exact and HOLE not in fill)]
        places = np.array([bins.get(fill, len(names) - 1) for fill in counted], int)
        return np.bincount(places, [law[fill] for fill in counted], len(names))

    finished, proposed, truth = binned(drawn), binned(guessed), binned(exact)
    layers = [
        Bars(proposed, base=finished, label="proposed", colour="amber"),
        Bars(finished, label="committed"),
    ]
    if exact:
        layers.append(Bars(finished * (truth == 0), colour="red"))
        layers.append(Bars(truth, label="exact", colour="truth"))
    return Plot(layers, Axis(ticks=names), Axis("share", (0, 1.08 * max(*proposed, *truth) or 1)))


def samples(tokens: Row, selected: int) -> Table:
    rows = [[printable(decode(row, "_"))] for row in tokens[:MOST_ROWS].tolist()]
    return Table(["text"], rows, selects="sample", selected=selected)
