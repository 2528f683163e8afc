"""How well a network does on held-out text, with the same masks every time."""

from itertools import cycle, islice

import torch
from torch import Tensor

from jumpscope.kit.draws import Draws
from jumpscope.kit.precision import mixed_precision
from jumpscope_diffuthink import grammar
from jumpscope_diffuthink.models import TYPICAL_AT_MOST
from jumpscope_diffuthink.network import Denoiser
from jumpscope_diffuthink.objective import accuracy, corrupt, masked_loss, predict
from jumpscope_diffuthink.training.corpus import Corpus, is_text

PERCENTS = (25, 50, 75)
QUICK_ROWS = 128


class Evaluation:
    def __init__(self, corpus: Corpus, draws: Draws) -> None:
        self.clean, self._noise = corpus.held_out, corpus.noise
        self._uniform = draws.uniform("held-out masks", 0, *self.clean.shape)

    @property
    def typical_length(self) -> int:
        return min(int(is_text(self.clean).sum(1).median()), TYPICAL_AT_MOST)

    def typical_lengths(self, count: int) -> list[int]:
        """The median of the examples' lengths, the lower quartile and the upper, in turn."""
        lengths = is_text(self.clean).sum(1).sort().values.clamp(max=TYPICAL_AT_MOST).tolist()
        quartiles = [lengths[len(lengths) * quarter // 4] for quarter in (2, 1, 3)]
        return list(islice(cycle(quartiles), count))

    def _masked(self, noise: Tensor) -> Tensor:
        """The first rows, one for each of `noise`."""
        clean, uniform = self.clean[: len(noise)], self._uniform[: len(noise)]
        return corrupt(clean, is_text(clean), noise, uniform)

    def masked(self, percent: int, rows: int) -> Tensor:
        return self._masked(self._uniform.new_full((rows,), percent / 100))

    def _logits(self, network: Denoiser, noisy: Tensor) -> Tensor:
        with mixed_precision(noisy.device):
            return predict(network, noisy)

    def loss(self, network: Denoiser) -> float:
        """Over all noise levels, as in training."""
        spread = torch.linspace(0, 1, QUICK_ROWS, device=self.clean.device)
        noisy = self._masked(self._noise(spread))
        logits = self._logits(network, noisy)
        return float(masked_loss(logits, self.clean[:QUICK_ROWS], noisy, by_row=True))

    def guesses(self, network: Denoiser, noisy: Tensor) -> Tensor:
        parts = noisy.split(QUICK_ROWS)
        return torch.cat([self._logits(network, part).argmax(-1) for part in parts])

    def accuracy(self, network: Denoiser, percent: int, rows: int) -> float:
        noisy = self.masked(percent, rows)
        return accuracy(self.guesses(network, noisy), self.clean[:rows], noisy)

    def best_accuracy(self, percent: int, rows: int) -> float:
        """For the grammar: the accuracy of its exact posterior, on the same masks."""
        clean, noisy = self.clean[:rows], self.masked(percent, rows)
        guesses = noisy.clone()
        for row, text in zip(guesses, is_text(clean), strict=True):
            row[text] = grammar.best_guesses(row[text])
        return accuracy(guesses, clean, noisy)
