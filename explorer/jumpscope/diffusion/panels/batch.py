"""The panels that show many samples."""

import numpy as np

from jumpscope.api import Axis, Ink, Table, TokenGrid
from jumpscope.diffusion.alphabet import Alphabet
from jumpscope.diffusion.exact import FiniteLaw
from jumpscope.diffusion.figures import exact_tally, tally
from jumpscope.diffusion.focus import Focus, Row
from jumpscope.diffusion.networks import Target
from jumpscope.diffusion.panels.grids import position_axis, token_grid

SAMPLES_A_PAGE, MOST_ROWS = 12, 200
WRONG = "(all that are impossible)"


def sample_grid(
    alphabet: Alphabet,
    tokens: Row,
    target: Target | FiniteLaw | None,
    sample: int | None = None,
    position: int | None = None,
) -> TokenGrid:
    """The page of samples that holds `sample`. Finished ones that miss the target are faded."""
    first = (sample or 0) // SAMPLES_A_PAGE * SAMPLES_A_PAGE
    page = tokens[first : first + SAMPLES_A_PAGE]
    missed = (page != alphabet.size).all(1) & (~target.met(page) if target else False)
    names = [f"miss  {n}" if miss else str(n) for n, miss in enumerate(missed, first + 1)]
    rows = Axis("sample", ticks=names, selects="sample", selected=sample, offset=first)
    inks = np.where(missed[:, None], Ink.SOFT, np.full(page.shape, Ink.SOLID))
    return token_grid(alphabet, page, inks, rows, position_axis(position))


def board(focus: Focus, columns: int) -> TokenGrid:
    """One sample, in rows of so many `columns`."""
    length = len(focus.tokens)
    ids = np.pad(np.arange(length), (0, -length % columns), constant_values=-1).reshape(-1, columns)
    fresh = focus.turns[focus.taken - 1].changed[ids] if focus.taken else False
    inks = np.select(
        [ids < 0, ~np.isin(ids, focus.holes), fresh], [Ink.NONE, Ink.PLAIN, Ink.SOLID], Ink.SOFT
    )
    bare, ringed = Axis(ticks=()), ids == focus.pinned
    return token_grid(focus.alphabet, focus.tokens[ids], inks, bare, bare, ringed=ringed, ids=ids)


def _percent(share: float) -> float:
    """To one decimal, unless that would make it 0."""
    return round(100 * share, 1) or float(f"{100 * share:.1g}")


def whole_fills(focus: Focus, goal: FiniteLaw | None) -> Table:
    everywhere = list(range(len(focus.tokens)))
    drawn, exact = tally(focus.batch, everywhere), exact_tally(goal, everywhere)
    laws = [drawn, exact] if exact else [drawn]
    fills = dict.fromkeys(fill for law in laws for fill in law)
    shown = sorted(fills, key=lambda fill: -max(law.get(fill, 0) for law in laws))[:MOST_ROWS]
    rows: list[list[str | float]] = [
        [focus.alphabet.spell(fill, "_"), *(_percent(law.get(fill, 0)) for law in laws)]
        for fill in shown
    ]
    wrong = sum(p for fill, p in drawn.items() if fill not in exact and focus.mask not in fill)
    if exact and wrong:
        rows.insert(0, [WRONG, _percent(wrong), 0.0])
    return Table(["text", "% of samples", "exact %"][: len(laws) + 1], rows)
