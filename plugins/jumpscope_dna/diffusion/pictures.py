"""Pictures of a batch of sequences, for sampling and training alike."""

import numpy as np

from jumpscope.api import Axis, Colour, Histogram, Ink, Logo, Panel, Plot, TokenGrid
from jumpscope_dna.alphabet import BASE_COLOURS, BASES, MASK, Tokens
from jumpscope_dna.diffusion.figures import Reference, gc_law, letter_counts
from jumpscope_dna.targets import Target

SAMPLES_A_PAGE = 12
MOST_LETTERED = 20
"""Longer sequences have cells too small for letters, and get a legend."""
_SYMBOLS = np.array([*BASES, ""])
_PALETTE: tuple[Colour, ...] = (*BASE_COLOURS, "data")


def position_axis(selected: int | None = None) -> Axis:
    return Axis("position", selects="position", selected=selected)


def base_grid(
    tokens: Tokens, faded: np.ndarray, rows: Axis, columns: Axis, ringed: np.ndarray | None = None
) -> TokenGrid:
    inks = np.where(tokens == MASK, Ink.HOLE, np.where(faded, Ink.SOFT, Ink.SOLID))
    lettered = tokens.shape[1] <= MOST_LETTERED
    legend = {} if lettered else {b: (Ink.SOLID, c) for b, c in zip(BASES, _PALETTE, strict=False)}
    return TokenGrid(
        _SYMBOLS[tokens], inks, tokens, _PALETTE, rows, columns, ringed=ringed, legend=legend
    )


def sample_grid(
    tokens: Tokens, target: Target, sample: int | None = None, position: int | None = None
) -> TokenGrid:
    """The page of samples that holds `sample`. Finished ones that miss the target are faded."""
    first = (sample or 0) // SAMPLES_A_PAGE * SAMPLES_A_PAGE
    page = tokens[first : first + SAMPLES_A_PAGE]
    missed = (page != MASK).all(1) & ~target.met(page)
    names = [f"miss  {n}" if miss else str(n) for n, miss in enumerate(missed, first + 1)]
    rows = Axis("sample", ticks=names, selects="sample", selected=sample, offset=first)
    return base_grid(page, missed[:, None], rows, position_axis(position))


def gc_panel(tokens: Tokens, truth: Reference | None) -> Panel:
    def plot() -> Plot:
        length = tokens.shape[1]
        edges = (np.arange(length + 2) - 0.5) / length
        samples = Histogram(edges, gc_law(tokens), label="samples")
        x = Axis("GC fraction", (edges[0], edges[-1]))
        if truth is None:
            return Plot([samples], x, Axis("share", (0, min(1.05, 1.6 / length**0.5))))
        tallest = max(truth.data.gc_law.max(), truth.conditional.gc_law.max())
        layers = [
            Histogram(edges, truth.data.gc_law, label="data", colour="data"),
            samples,
            Histogram(edges, truth.conditional.gc_law, label="exact target", colour="truth"),
        ]
        return Plot(layers, x, Axis("share", (0, min(1.05, 1.7 * tallest))))

    caption = "G and C so far; it should end on the outline." if truth else "G and C so far."
    return Panel("GC histogram", plot, caption)


def logo_panel(
    tokens: Tokens, truth: Reference | None, position: int | None = None, extra: bool = False
) -> Panel:
    def logo() -> Logo:
        counts = letter_counts(tokens)
        # A mask counts as a quarter of each base, so the logo rises as bases are written.
        frequencies = (counts + (len(tokens) - counts.sum(1, keepdims=True)) / 4) / len(tokens)
        exact = truth.conditional.letters if truth else None
        return Logo(frequencies, BASES, BASE_COLOURS, position_axis(position), exact)

    return Panel(
        "Sequence logo", logo, "Tall letters are the ones the samples agree on.", extra=extra
    )
