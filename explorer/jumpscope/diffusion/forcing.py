"""Has any sampler write the user's token, by finding the random choice that decides it."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import torch
from torch import Tensor

from jumpscope.diffusion.orders import Holes, Order
from jumpscope.diffusion.state import Forced, State
from jumpscope.kit.draws import Decision, Handler

Kind = Literal["reveal", "tokens", "position", "token"]


def kind_of(decision: Decision, tokens: Tensor, size: int) -> Kind | None:
    """What a choice is among, going by its shape."""
    (count, length), shape = tokens.shape, decision.weights.shape
    places = length if decision.at is None else decision.at.shape[1]
    kinds: dict[tuple[int, ...], Kind | None] = {
        (count, length): "position",
        (count, size): None if size == length else "token",
        (count, length * size): "reveal",
        (count, places, size): "tokens",
        (count, places, size + 1): "tokens",
    }
    return None if decision.accepts else kinds.get(tuple(shape))


class Forcer(Handler):
    def __init__(self, state: State, size: int) -> None:
        self._state, self._size = state, size

    def decide(self, decision: Decision) -> None:
        kind, outcome = kind_of(decision, self._state.tokens, self._size), decision.outcome.clone()
        for sample, position, token in self._state.forced:
            if kind == "tokens" and token < decision.weights.shape[2]:
                here = position if decision.at is None else decision.at[sample] == position
                outcome[sample, here] = token
            elif kind and kind != "tokens" and token < self._size:
                reveal = position * self._size + token
                outcome[sample] = {"reveal": reveal, "position": position, "token": token}[kind]
        decision.outcome = outcome


def put_first(order: Order, forced: Sequence[Forced]) -> Order:
    """With an infinite score for each forced hole, which yet spends its own share of a budget."""
    own: list[Tensor] = []

    def score(holes: Holes) -> Tensor:
        scores = order.score(holes)
        first = torch.zeros_like(holes.positions, dtype=torch.bool)
        for sample, position, _ in forced:
            first[sample] |= holes.positions[sample] == position
        own[:] = [scores.gather(1, (~first).byte().argsort(dim=1, stable=True))]
        return scores.masked_fill(first, math.inf)

    def count(ranked: Tensor, budget: float) -> Tensor:
        assert order.count is not None
        return order.count(ranked.where(ranked < math.inf, own[0]), budget)

    return replace(order, score=score, count=order.count and count)
