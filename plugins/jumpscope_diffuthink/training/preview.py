"""What one set of weights can do, in pictures."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from torch import Tensor

from jumpscope.api import Axis, Bars, Ink, Layer, Plot, TokenGrid
from jumpscope.diffusion.samplers.unmask import unmask
from jumpscope.diffusion.sampling import Sampling
from jumpscope.kit.draws import Draws
from jumpscope_diffuthink.fused import FusedDenoiser
from jumpscope_diffuthink.glyphs import decode, glyphs, printable
from jumpscope_diffuthink.network import HOLE, MASK, Denoiser
from jumpscope_diffuthink.training.corpus import is_text
from jumpscope_diffuthink.training.evaluation import PERCENTS, QUICK_ROWS, Evaluation
from jumpscope_diffuthink.valid_text import ValidText

ROWS = 7
COLUMNS = 40


def examples(clean: Tensor) -> list[str]:
    """The first rows as text, less any character that a window cuts in two."""
    texts = (bytes(row[is_text(row)].tolist()).decode(errors="ignore") for row in clean[:ROWS])
    return [printable(text) for text in dict.fromkeys(texts)]


class Preview:
    def __init__(self, network: Denoiser, evaluation: Evaluation, draws: Draws) -> None:
        self.network, self._evaluation, self._draws = network, evaluation, draws

    @cached_property
    def written(self) -> list[str]:
        """Samples of a few typical lengths, since one length may allow very few sentences."""
        predictor, count = (
            FusedDenoiser(self.network),
            Counter(self._evaluation.typical_lengths(ROWS)),
        )
        return [text for size in count for text in self._write(predictor, size, count[size])]

    def _write(self, predictor: FusedDenoiser, length: int, rows: int) -> list[str]:
        blank = self._evaluation.clean.new_full((length,), HOLE)
        finished = Sampling(ValidText(predictor, blank), blank, rows, unmask).finish(self._draws)
        return [decode(row) for row in finished.tokens.tolist()]

    @cached_property
    def _accuracies(self) -> list[float]:
        return [
            self._evaluation.accuracy(self.network, percent, QUICK_ROWS) for percent in PERCENTS
        ]

    def accuracy_bars(self, ceiling: Sequence[float]) -> Plot:
        layers: list[Layer] = [Bars(self._accuracies, numbered=True, label="model")]
        if ceiling:
            layers.append(Bars(ceiling, label="best possible", colour="truth"))
        masked = Axis("bytes masked", ticks=[f"{percent}%" for percent in PERCENTS])
        return Plot(layers, masked, Axis("accuracy", (0, 1.15)))

    @cached_property
    def guesses(self) -> TokenGrid:
        noisy = self._evaluation.masked(50, ROWS)
        filled = self._evaluation.guesses(self.network, noisy).where(noisy == MASK, noisy)
        clean = self._evaluation.clean[:ROWS]
        parts = filled, is_text(clean), noisy == MASK, filled != clean
        tokens, present, hidden, wrong = (t[:, 1:-1][:, :COLUMNS].numpy(force=True) for t in parts)
        return TokenGrid(
            np.where(present, [glyphs(row) for row in tokens.clip(max=255).tolist()], ""),
            np.select([~present, wrong, hidden], [Ink.NONE, Ink.SOLID, Ink.SOFT], Ink.PLAIN),
            wrong.astype(int),
            ("accent", "red"),
            Axis(ticks=()),
            Axis(ticks=()),
            legend={
                "given": (Ink.PLAIN, "accent"),
                "right": (Ink.SOFT, "accent"),
                "wrong": (Ink.SOLID, "red"),
            },
        )
