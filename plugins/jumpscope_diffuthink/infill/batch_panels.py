"""The panels that count over all the samples."""

import re
from itertools import islice
from typing import Any

import numpy as np

from jumpscope.api import Axis, Bars, Plot, Table
from jumpscope_diffuthink.glyphs import SPACE, decode, printable
from jumpscope_diffuthink.grammar import Posterior
from jumpscope_diffuthink.infill.figures import Fill, Law, exact_tally, tally
from jumpscope_diffuthink.infill.focus import Focus, Row
from jumpscope_diffuthink.network import MASK

MOST_BARS = 6
LETTERS_ON_AXIS = 48
"""About how many fit under the bars."""
LONGEST_LABEL = 12
MOST_ROWS = 200
WRONG = "(all that are not sentences)"


def _labels(fills: list[Fill], bars: int) -> list[str]:
    """Spaces at the ends are made visible, and a fill too long for its bar loses its middle."""
    half = min(LETTERS_ON_AXIS // bars, LONGEST_LABEL) // 2
    texts = (re.sub("^ | $", SPACE, printable(decode(fill))) for fill in fills)
    return [
        text if len(text) <= 2 * half else f"{text[: half - 1]}…{text[-half:]}" for text in texts
    ]


def gap_tally(focus: Focus, posterior: Posterior | None) -> Plot:
    """The commonest fills of the gap, guesses included; or the exact law's, where it is known."""
    gap = focus.gap
    drawn, guessed = tally(focus.batch, gap), tally(focus.proposed, gap)
    exact = exact_tally(posterior, gap)
    room = min(max(LETTERS_ON_AXIS // (len(gap) + 1), 2), MOST_BARS)
    shown = list(islice(exact or guessed, room))
    if exact:
        rest = ["other", "wrong"] if len(exact) > room else ["wrong"]
    else:
        rest = [""] * (room - len(shown))  # so that the axis holds still
    names = [*_labels(shown, len(shown) + len(rest)), *rest]
    bins = {fill: min(place, room) for place, fill in enumerate(exact or shown)}

    def binned(law: Law) -> Any:
        counted = [fill for fill in law if fill in bins or (exact and MASK not in fill)]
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
    return Plot(layers, Axis(ticks=names), Axis("share", (0, 1.08 * max(*proposed, *truth))))


def _percent(share: float) -> float:
    """To one decimal, unless that would make it 0."""
    return round(100 * share, 1) or float(f"{100 * share:.1g}")


def whole_fills(tokens: Row, posterior: Posterior | None) -> Table:
    everywhere = list(range(tokens.shape[1]))
    drawn, exact = tally(tokens, everywhere), exact_tally(posterior, everywhere)
    laws = [drawn, exact] if exact else [drawn]
    fills = dict.fromkeys(fill for law in laws for fill in law)
    shown = sorted(fills, key=lambda fill: -max(law.get(fill, 0) for law in laws))[:MOST_ROWS]
    rows: list[list[str | float]] = [
        [printable(decode(fill, "_")), *(_percent(law.get(fill, 0)) for law in laws)]
        for fill in shown
    ]
    wrong = sum(share for fill, share in drawn.items() if fill not in exact and MASK not in fill)
    if exact and wrong:
        rows.insert(0, [WRONG, _percent(wrong), 0.0])
    return Table(["text", "% of samples", "exact %"][: len(laws) + 1], rows)


def samples(tokens: Row, selected: int) -> Table:
    rows = [[printable(decode(row, "_"))] for row in tokens[:MOST_ROWS].tolist()]
    return Table(["text"], rows, selects="sample", selected=selected)
