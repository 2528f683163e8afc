"""How two holes depend on each other.

One call gives each hole's marginal, and bytes committed together are drawn from the product
p(a) p(b). Their joint is p(a) p(b | a), which takes a second call with `a` filled in.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from jumpscope.diffusion.orders import entropy_bits

Reader = Callable[[NDArray[np.int16]], Tensor]
"""Tokens [B, L] to each position's probabilities [B, L, 256], which are 0 where a byte is known."""

MOST_BYTES = 12


@dataclass(frozen=True)
class Dependence:
    """The likeliest `bytes` [A] of one hole, and every other hole's law once each is filled in."""

    marginals: Tensor
    """[L, 256]"""
    bytes: Tensor
    chances: Tensor
    """[A]: p(a)."""
    conditionals: Tensor
    """[A, L, 256]: p(b | a)."""

    @classmethod
    def of(cls, read: Reader, tokens: NDArray[np.int16], position: int) -> "Dependence":
        marginals = read(tokens[None])[0]
        chances, likeliest = marginals[position].topk(MOST_BYTES)
        chances, likeliest = chances[chances > 0], likeliest[chances > 0]
        filled = np.tile(tokens, (len(likeliest), 1))
        filled[:, position] = likeliest.numpy()
        return cls(marginals, likeliest, chances, read(filled))

    def joint(self, partner: int) -> Tensor:
        """[A, 256]"""
        return self.chances[:, None] * self.conditionals[:, partner]

    def product(self, partner: int) -> Tensor:
        """[A, 256]"""
        return torch.outer(self.chances, self.marginals[partner])

    def mutual_information(self) -> Tensor:
        """[L]: the bits that each hole shares with this one, I(a; b) = H(b) - H(b | a)."""
        shares = self.chances / self.chances.sum()
        mixture = torch.tensordot(shares, self.conditionals, 1)
        return (entropy_bits(mixture) - shares @ entropy_bits(self.conditionals)).clamp(min=0)
