"""The grammar's exact posterior as a teacher: which states to learn from, and the answers there.

Sampling meets few of the states that random masks make. People hide whole words, and the
confidence order then fills in all that is certain before it makes each choice.
"""

import torch
from torch import Tensor

from jumpscope.kit.draws import Draws
from jumpscope_diffuthink.network import BYTES, MASK, PAD
from jumpscope_diffuthink.objective import corrupt
from jumpscope_diffuthink.training.corpus import is_text

CHOICES = 4
"""The most choices of the confidence order that a state lies beyond its template."""
CERTAIN = 1 - 1e-5


class Teacher:
    """Knows a whole language: framed and padded `sentences` [S, L], and their `weights` [S]."""

    def __init__(self, sentences: Tensor, weights: Tensor) -> None:
        self._sentences, self._weights = sentences.short(), weights.float()
        self._lengths = (sentences != PAD).sum(1)

    def _candidates(self, noisy: Tensor) -> Tensor:
        """Pairs [N, 2] of a row and a sentence of its length."""
        return ((noisy != PAD).sum(1, keepdim=True) == self._lengths).nonzero()

    def _fitting(self, noisy: Tensor, pairs: Tensor) -> Tensor:
        seen = noisy.short().index_select(0, pairs[:, 0])
        written = self._sentences[:, : noisy.shape[1]].index_select(0, pairs[:, 1])
        return pairs[((seen == written) | (seen == MASK)).all(1)]

    def _marginals(self, noisy: Tensor, pairs: Tensor) -> Tensor:
        (count, length), (rows, fits) = noisy.shape, pairs.T
        weights = self._weights[fits]
        weights = weights / weights.new_zeros(count).index_add_(0, rows, weights)[rows]
        places = rows[:, None] * length + torch.arange(length, device=noisy.device)
        cells = places * BYTES + self._sentences[fits, :length] % BYTES
        table = weights.new_zeros(count * length * BYTES)
        table.index_add_(0, cells.flatten(), weights.repeat_interleave(length))
        return table.view(count, length, BYTES)

    def posterior(self, noisy: Tensor) -> Tensor:
        """p(x_i | noisy) [B, L, 256], for masked sentences [B, L]."""
        return self._marginals(noisy, self._fitting(noisy, self._candidates(noisy)))

    def lesson(
        self, clean: Tensor, scattered: Tensor, draws: Draws, index: int
    ) -> tuple[Tensor, Tensor]:
        """States on the way to `clean` [B, L], and the posterior at each.

        A row starts from its `scattered` masks, or from hidden words. It may then follow the
        confidence order through some choices, and part of the way to the next.
        """
        by_word, share, scope, choices, filled = draws.uniform("lesson", index, 5, len(clean), 1)
        by_byte, for_words = draws.uniform("lesson bytes", index, 2, *clean.shape)
        spaces = (clean == ord(" ")) | (clean == ord("."))
        words = for_words.gather(1, spaces.cumsum(1))
        hideable = is_text(clean) & (~spaces | (scope < 0.3))
        hidden_words = corrupt(clean, hideable, 0.3 + 0.8 * share[:, 0], words)
        noisy = hidden_words.where(by_word < 0.5, scattered)

        choices = (choices * 2 - 1) * CHOICES  # Half of the rows make none.
        pairs = self._fitting(noisy, self._candidates(noisy))
        for made in range(CHOICES):
            confidence = self._marginals(noisy, pairs).amax(2)
            best, place = confidence.where(confidence < CERTAIN, 0.0).max(1, keepdim=True)
            chosen = noisy.scatter(1, place, clean.gather(1, place))
            left = torch.bincount(self._fitting(chosen, pairs)[:, 0], minlength=len(clean))
            # The last choice stays open, as it is the one to learn from.
            noisy = chosen.where((made < choices) & (best > 0) & (left[:, None] > 1), noisy)
            pairs = self._fitting(noisy, pairs)
        # Filling in what is certain leaves the posterior as it is.
        posterior = self._marginals(noisy, pairs)
        certain = posterior.amax(2) >= CERTAIN
        shown = certain & (by_byte < filled * 3 - 1) & ~certain.all(1, keepdim=True)
        return clean.where(shown, noisy), posterior
