"""Pictures of a batch of sequences, for sampling and training alike."""

import numpy as np

from jumpscope.api import Axis, Histogram, Logo, Panel, Plot
from jumpscope.diffusion.panels.grids import position_axis
from jumpscope_dna.alphabet import BASE_COLOURS, BASES, Tokens
from jumpscope_dna.diffusion.figures import Reference, gc_law, letter_counts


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


def logo_panel(tokens: Tokens, truth: Reference | None, position: int | None = None) -> Panel:
    def logo() -> Logo:
        counts = letter_counts(tokens)
        # A mask counts as a quarter of each base, so the logo rises as bases are written.
        frequencies = (counts + (len(tokens) - counts.sum(1, keepdims=True)) / 4) / len(tokens)
        exact = truth.conditional.letters if truth else None
        return Logo(frequencies, BASES, BASE_COLOURS, position_axis(position), exact)

    return Panel("Sequence logo", logo, "Tall letters are the ones the samples agree on.")
