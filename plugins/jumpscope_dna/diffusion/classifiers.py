"""Noisy classifiers, whose sigmoid estimates h(z) = P(target | partly masked z).

Each scores all L x 4 one-step reveals of z at far less than the cost of L x 4 evaluations.
"""

from abc import ABC, abstractmethod

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from jumpscope_dna.alphabet import MASK
from jumpscope_dna.diffusion.denoiser import worth_computing

SYMBOLS = MASK + 1


def one_hot(tokens: Tensor) -> Tensor:
    return F.one_hot(tokens, SYMBOLS).float()


class Classifier(nn.Module, ABC):
    @abstractmethod
    def forward(self, x: Tensor) -> Tensor:
        """One-hot [B, L, 5] to logits [B], differentiably."""

    @abstractmethod
    def candidate_logits(self, tokens: Tensor) -> Tensor:
        """[B, L, 4]: the logit once masked position i is set to base a."""

    def logits(self, tokens: Tensor) -> Tensor:
        return self.forward(one_hot(tokens))


def _body(width: int) -> nn.Sequential:
    return nn.Sequential(nn.SiLU(), nn.Linear(width, width), nn.SiLU(), nn.Linear(width, 1))


class MLPClassifier(Classifier):
    """Two hidden layers over the whole sequence, so it sees how positions interact.

    The masked fraction is linear in the input, so time needs no input of its own.
    """

    def __init__(self, length: int, width: int = 128) -> None:
        super().__init__()
        self.first = nn.Linear(length * SYMBOLS, width)
        self.body = _body(width)

    def forward(self, x: Tensor) -> Tensor:
        logits: Tensor = self.body(self.first(x.flatten(1)))[:, 0]
        return logits

    def candidate_logits(self, tokens: Tensor) -> Tensor:
        # The first layer is a sum over positions, so a reveal swaps one of its terms.
        length = tokens.shape[1]
        terms = self.first.weight.T.reshape(length, SYMBOLS, -1)
        swaps = (terms[:, :MASK] - terms[:, MASK:]).contiguous()  # [L, 4, W]
        holes = worth_computing(tokens == MASK)
        here = self.first(one_hot(tokens).flatten(1)).index_select(0, holes // length)
        after = swaps.index_select(0, holes % length).add_(here[:, None])  # [holes, 4, W]
        logits: Tensor = self.body(after)[..., 0]
        return logits.new_zeros(tokens.numel(), 4).index_copy_(0, holes, logits).view(-1, length, 4)


class PooledClassifier(Classifier):
    """The sum of one score a position, so it can count bases but cannot see a pattern."""

    def __init__(self, length: int, width: int = 32) -> None:
        super().__init__()
        self.symbol = nn.Linear(SYMBOLS, width)
        self.position = nn.Embedding(length, width)
        self.time = nn.Linear(1, width)
        self.body = _body(width)

    def _scores(self, x: Tensor, masked_fraction: Tensor) -> Tensor:
        """[..., L, 5] and [..., 1, 1] to each position's share of the logit, [..., L]."""
        features = self.symbol(x) + self.position.weight + self.time(masked_fraction)
        scores: Tensor = self.body(4 * features)[..., 0]
        return scores

    def forward(self, x: Tensor) -> Tensor:
        return self._scores(x, x[..., MASK:].detach().mean(1, keepdim=True)).sum(1)

    def _table(self) -> Tensor:
        """Every score there is: [number of masks, symbol, L]."""
        length, device = len(self.position.weight), self.position.weight.device
        fractions = torch.linspace(0, 1, length + 1, device=device).view(-1, 1, 1, 1)
        return self._scores(torch.eye(SYMBOLS, device=device)[:, None], fractions)

    def logits(self, tokens: Tensor) -> Tensor:
        return self._table()[(tokens == MASK).sum(1)].gather(1, tokens[:, None]).sum((1, 2))

    def candidate_logits(self, tokens: Tensor) -> Tensor:
        scores = self._table()[((tokens == MASK).sum(1) - 1).clamp(min=0)]  # [B, 5, L]
        present = scores.gather(1, tokens[:, None])
        return (present.sum(2, keepdim=True) - present + scores[:, :MASK]).transpose(1, 2)


CLASSIFIERS: dict[str, type[MLPClassifier | PooledClassifier]] = {
    "mlp": MLPClassifier,
    "pooled": PooledClassifier,
}
