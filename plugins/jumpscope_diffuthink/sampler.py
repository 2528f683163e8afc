"""Iterative unmasking. Each step guesses a byte for every hole, ranks the holes, commits the best
guesses and throws the rest away.

    p_i = softmax(logits_i)        q_i = softmax(logits_i / T)        guess_i ~ q_i

Bytes committed in the same step are drawn independently, so only one byte a step is exact.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from jumpscope.kit.arrays import (
    Array,
    as_array,
    as_tensor,
    distinct_rows,
    library,
    on_device,
    perhaps_any,
    row_numbers,
)
from jumpscope.kit.draws import Draws, pick
from jumpscope_diffuthink.draft import Draft, temper
from jumpscope_diffuthink.network import BYTES, MASK
from jumpscope_diffuthink.orders import Holes, Order
from jumpscope_diffuthink.utf8 import Utf8

Predictor = Callable[[Tensor, Tensor], Tensor]
"""Tokens [B, L] and positions [B, K] to the logits at those positions, [B, K, 256]."""


class Forced(NamedTuple):
    """The user's own guess, which is ranked first."""

    sample: int
    position: int
    byte: int


class Round(NamedTuple):
    """One step: tokens [B, L] `before` and `after`, and each hole's guess and score [B, K].

    Holes go from the left, and rows with fewer than K end in padding.
    """

    before: Tensor
    after: Tensor
    guesses: Tensor
    scores: Tensor
    forced: tuple[Forced, ...]

    @property
    def width(self) -> int:
        return self.scores.shape[1]


class State(NamedTuple):
    """`tokens` [B, L], the rounds behind them, and the next one, unless no hole is left."""

    tokens: Tensor
    trail: tuple[Round, ...]
    coming: Round | None


def most_holes(tokens: Tensor) -> int:
    """In any one row. Asking stalls a GPU, so a step works it out from the schedule if it can."""
    return int((as_array(tokens) == MASK).sum(1).max())


def open_holes(tokens: Array, width: int) -> Array:
    """Each row's holes from the left [B, width]. A row with fewer is padded with known places."""
    # MASK is the largest token, so the key is -1 at a hole and 0 elsewhere.
    return (-(tokens // MASK)).argsort(stable=True)[:, :width]


@dataclass(frozen=True)
class Sampler:
    """Fills `total` holes in at most `steps` steps. Without `utf8`, any byte may be drawn."""

    predictor: Predictor
    order: Order
    draws: Draws
    total: int
    steps: int
    temperature: float = 1.0
    budget: float = 0.0
    utf8: Utf8 | None = None

    def state(
        self,
        tokens: Tensor,
        trail: tuple[Round, ...] = (),
        forced: tuple[Forced, ...] = (),
        width: int | None = None,
    ) -> State:
        """`tokens` with their coming step worked out. `width` is `most_holes`, if known."""
        width = most_holes(tokens) if width is None else width
        coming = self.propose(tokens, len(trail), width, forced)[0] if width else None
        return State(tokens, trail, coming)

    def step(self, state: State) -> State:
        if (taken := state.coming) is None:
            return state
        width = min(taken.width - 1, self._left_after(len(state.trail)))
        scheduled = not (taken.forced or self.order.count)
        return self.state(taken.after, (*state.trail, taken), width=width if scheduled else None)

    def finish(self, state: State) -> State:
        while state.coming:
            state = self.step(state)
        return state

    def _left_after(self, index: int) -> int:
        """The schedule: the most holes that step `index` may leave, falling linearly to 0."""
        return self.total * max(self.steps - index - 1, 0) // self.steps

    def logits(self, tokens: Tensor, holes: Array) -> Tensor:
        """[B, K, 256] at `open_holes`, with -inf for banned bytes."""
        known = as_array(tokens)
        if tokens.is_cpu and len(known) > 1:  # Equal rows are done once.
            first, copies = distinct_rows(known)
            if len(first) < len(known):
                distinct = self.logits(as_tensor(known[first]), holes[first])
                return distinct.index_select(0, as_tensor(copies))
        logits = self.predictor(tokens, as_tensor(holes))
        return logits.add_(as_tensor(self.utf8.penalties(known, holes))) if self.utf8 else logits

    def read(self, rows: NDArray[np.int16]) -> Tensor:
        """For display: untempered probabilities [B, L, 256] on the CPU, 0 where a byte is known.

        The `rows` [B, L] all have their holes in the same places.
        """
        holes, device = np.flatnonzero(rows[0] == MASK), self.draws.device
        tokens = torch.tensor(rows, device=device)
        logits = self.logits(tokens, on_device(np.tile(holes, (len(rows), 1)), device))
        found = logits.softmax(-1).cpu()
        table = found.new_zeros(*rows.shape, BYTES)
        table[:, holes] = found
        return table

    @torch.inference_mode()
    def propose(
        self, tokens: Tensor, index: int, width: int, forced: tuple[Forced, ...] = ()
    ) -> tuple[Round, Draft]:
        """Work out step `index`, for rows of at most `width` holes."""
        before = as_array(tokens)
        rows, holes, where = row_numbers(before), open_holes(before, width), library(before).where
        is_hole = before[rows, holes] == MASK

        def draw(stream: str) -> Tensor:
            uniform = self.draws.uniform(stream, index, *before.shape)
            return as_tensor(as_array(uniform)[rows, holes])

        # Guess at every hole, and score it.
        logits = self.logits(tokens, holes)
        weights, uniform = temper(logits, self.temperature), draw("guess")
        drawn = pick(weights, uniform)
        seen = Holes(as_tensor(holes), logits, weights, drawn, lambda: draw("order"))
        scores = priority = where(is_hole, as_array(self.order.score(seen)), -math.inf)
        guesses = as_array(drawn)
        for sample, position, byte in forced:
            chosen = (rows == sample) & (holes == position)
            guesses, priority = where(chosen, byte, guesses), where(chosen, math.inf, priority)

        # Keep the best: one at least, and enough to stay on schedule.
        ranking = (-priority).argsort(stable=True)
        ranks, left_after = ranking.argsort(), self._left_after(index)
        kept = (ranks == 0) | (ranks < is_hole.sum(1)[:, None] - left_after)
        if self.order.count:
            counts = self.order.count(as_tensor(scores[rows, ranking]), self.budget)
            kept |= ranks < as_array(counts)[:, None]
        if forced:
            kept |= priority == math.inf
        kept &= is_hole

        # Write them in.
        draft = Draft(before, holes, logits, weights, uniform, guesses)
        after = draft.written(kept)
        most = int(kept.sum(1).max()) if forced or self.order.count else width - left_after
        if self.utf8 and most > 1 and perhaps_any(kept & self.utf8.bans(after, holes, guesses)):
            spare = draw("second guess")
            draft.redraw_clashes(self.utf8, kept, ranking[:, :most], self.temperature, spare)
            after = draft.written(kept)
        guess_bytes = as_tensor(guesses).byte()
        return Round(tokens, as_tensor(after), guess_bytes, as_tensor(scores), forced), draft
