"""How well a network does: on a batch, and on held-out text with the same masks every time."""

from itertools import cycle, islice

import torch
from torch import Tensor
from torch.utils.checkpoint import checkpoint

from jumpscope.diffusion import masked_loss
from jumpscope.kit.draws import Draws
from jumpscope.kit.precision import mixed_precision
from jumpscope_diffuthink import grammar
from jumpscope_diffuthink.models import TYPICAL_AT_MOST
from jumpscope_diffuthink.network import MASK, Denoiser
from jumpscope_diffuthink.objective import accuracy, corrupt, predict, taught_loss
from jumpscope_diffuthink.training.corpus import is_text
from jumpscope_diffuthink.training.memory import Memory
from jumpscope_diffuthink.training.source import Source

PERCENTS = (25, 50, 75)
QUICK_ROWS = 128
HELD_OUT = -1
"""In place of a step's index, for draws that no step makes."""


class Evaluation:
    def __init__(self, source: Source, draws: Draws, memory: Memory) -> None:
        self.clean, self._noise = source.corpus.held_out, source.corpus.noise
        self._teacher, self._draws, self._memory = source.teacher, draws, memory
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

    def batch_loss(self, network: Denoiser, clean: Tensor, noisy: Tensor, index: int) -> Tensor:
        """Too large a batch goes in parts, whose activations are made again for the gradient."""
        targets = clean
        if self._teacher:
            noisy, targets = self._teacher.lesson(clean, noisy, self._draws, index)

        def loss(noisy: Tensor, targets: Tensor) -> Tensor:
            with mixed_precision(noisy.device):
                if self._teacher:
                    return taught_loss(network, noisy, targets)
                logits = predict(network, noisy)
            return masked_loss(logits, targets, noisy == MASK)

        rows = self._memory.rows_at_once(noisy.shape[1])
        if len(noisy) <= rows:
            return loss(noisy, targets)
        parts = zip(noisy.split(rows), targets.split(rows), strict=True)
        sums = [len(part[0]) * checkpoint(loss, *part, use_reentrant=False) for part in parts]
        return torch.stack(sums).sum() / len(noisy)

    @torch.no_grad()
    def loss(self, network: Denoiser) -> float:
        """Over all noise levels, as in training."""
        noisy = self._masked(
            self._noise(torch.linspace(0, 1, QUICK_ROWS, device=self.clean.device))
        )
        return float(self.batch_loss(network, self.clean[:QUICK_ROWS], noisy, HELD_OUT))

    def guesses(self, network: Denoiser, noisy: Tensor) -> Tensor:
        parts = noisy.split(min(self._memory.rows_at_once(noisy.shape[1]), QUICK_ROWS))
        with mixed_precision(noisy.device):
            return torch.cat([predict(network, part).argmax(-1) for part in parts])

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
