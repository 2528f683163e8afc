"""Which holes to commit next: the `text.order` slot.

An order is a function from `Holes` to a score for each, [B, K]; the highest are committed.
Another plugin adds one by giving such a function as the value of a `Choice` in the slot.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor

COLDEST = 1e-6


def temper(logits: Tensor, temperature: float) -> Tensor:
    """q = softmax(logits / T), which at T = 0 is all on the likeliest token."""
    if temperature < COLDEST:
        return torch.zeros_like(logits).scatter_(-1, logits.argmax(-1, keepdim=True), 1.0)
    scaled = logits / temperature
    return torch.softmax(scaled, -1, out=scaled)


@dataclass(frozen=True)
class Holes:
    """The K open holes of each of B samples, from left to right."""

    positions: Tensor
    """[B, K]"""
    logits: Tensor
    """[B, K, V]"""
    weights: Tensor
    """[B, K, V]: the probabilities at the sampling temperature."""
    guesses: Tensor
    """[B, K]: a token drawn from `weights`."""
    uniform: Callable[[], Tensor]
    """Gives random numbers [B, K], independent of the guesses."""

    @cached_property
    def probabilities(self) -> Tensor:
        """[B, K, V], untempered."""
        return self.logits.softmax(-1)


def entropy_bits(probabilities: Tensor) -> Tensor:
    return -(probabilities * probabilities.clamp(min=1e-30).log2()).sum(-1)


def confidence(holes: Holes) -> Tensor:
    """max p. It never sees the guess, so at one token a step each follows the model."""
    return holes.probabilities.amax(-1)


def diffuthink(holes: Holes) -> Tensor:
    """The tempered probability of the guess. Unlikely guesses lose, and get another try."""
    return holes.weights.gather(2, holes.guesses.unsqueeze(2)).squeeze(2)


def margin(holes: Holes) -> Tensor:
    first, second = holes.probabilities.topk(2).values.unbind(-1)
    return first - second


def entropy(holes: Holes) -> Tensor:
    return -entropy_bits(holes.probabilities)


def within_budget(ranked_scores: Tensor, budget: float) -> Tensor:
    """How many holes [B] fit in: sum of H - max of H <= budget.

    That bounds the information that the holes share, which a parallel reveal ignores.
    """
    return 1 + (-ranked_scores[:, :-1].cumsum(1) <= budget).sum(1)


def random(holes: Holes) -> Tensor:
    return holes.uniform()


def left_to_right(holes: Holes) -> Tensor:
    return -1.0 - holes.positions


@dataclass(frozen=True)
class Order:
    """A score and its formula. `count` may commit more in a step than the schedule asks."""

    score: Callable[[Holes], Tensor]
    summary: str = "Commits the holes with the highest score."
    tex: str = "s_i"
    count: Callable[[Tensor, float], Tensor] | None = None

    @classmethod
    def of(cls, value: "Order | Callable[[Holes], Tensor]") -> "Order":
        """A choice's value may be the score alone."""
        return value if isinstance(value, Order) else cls(value)


ORDERS = {
    "confidence": Order(
        confidence,
        "The hole whose likeliest token is likeliest; the token is drawn afterwards.",
        r"\max\, p_i",
    ),
    "diffuthink": Order(
        diffuthink,
        "DiffuThink's rule: guess everywhere, keep the likeliest guesses. It distorts the law.",
        r"q_i(\hat{x}_i)",
    ),
    "margin": Order(
        margin, "The hole with the widest gap between its top two tokens.", r"p_i^{(1)} - p_i^{(2)}"
    ),
    "entropy": Order(
        entropy,
        "The holes of least entropy, as many in a step as the budget allows.",
        r"-H(p_i)",
        within_budget,
    ),
    "random": Order(random, "Any hole, as in the reverse diffusion itself.", r"u_i"),
    "left_to_right": Order(left_to_right, "The first hole, as a language model would.", r"-i"),
}
