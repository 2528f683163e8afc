"""Iterative unmasking. Each step guesses a byte for every hole, ranks the holes, commits the best
guesses and throws the rest away.

    p_i = softmax(logits_i)        q_i = softmax(logits_i / T)        guess_i ~ q_i

Bytes committed in the same step are drawn independently, so only one byte a step is exact.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor

from jumpscope.kit.draws import Draws, pick
from jumpscope_diffuthink.network import BYTES, MASK
from jumpscope_diffuthink.orders import Holes, Order
from jumpscope_diffuthink.utf8 import Utf8

Predictor = Callable[[Tensor, Tensor], Tensor]
"""Tokens [B, L] and positions [B, K] to the logits at those positions, [B, K, 256]."""

COLDEST = 1e-6


class Forced(NamedTuple):
    """The user's own guess, which is ranked first."""

    sample: int
    position: int
    byte: int


class Round(NamedTuple):
    """One step's tokens [B, L]: going in, with every guess, and with those that were committed."""

    before: Tensor
    guessed: Tensor
    after: Tensor
    scores: Tensor
    """[B, K], for each row's holes from the left. Rows with fewer than K end in padding."""
    forced: tuple[Forced, ...]


class Proposal(NamedTuple):
    """A round, and the numbers behind its guesses."""

    round: Round
    weights: Tensor
    """[B, K, 256]: what each guess was drawn from."""
    uniform: Tensor
    """[B, K]: the number that drew it."""


class State(NamedTuple):
    """`tokens` [B, L], the rounds behind them, and the next one, unless no hole is left."""

    tokens: Tensor
    trail: tuple[Round, ...]
    coming: Round | None


def temper(logits: Tensor, temperature: float) -> Tensor:
    if temperature < COLDEST:
        return torch.zeros_like(logits).scatter_(-1, logits.argmax(-1, keepdim=True), 1.0)
    scaled = logits / temperature
    return torch.softmax(scaled, -1, out=scaled)


def open_holes(tokens: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Each row's holes from the left [B, K], which of those are not padding, and how many [B]."""
    real, holes = (tokens == MASK).sort(dim=1, descending=True, stable=True)
    counts = real.sum(1)
    most = max(counts.tolist())
    return holes.narrow(1, 0, most), real.narrow(1, 0, most), counts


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
        self, tokens: Tensor, trail: tuple[Round, ...] = (), forced: tuple[Forced, ...] = ()
    ) -> State:
        proposal = self.propose(tokens, len(trail), forced)
        return State(tokens, trail, proposal.round if proposal else None)

    def step(self, state: State) -> State:
        if state.coming is None:
            return state
        return self.state(state.coming.after, (*state.trail, state.coming))

    def finish(self, state: State) -> State:
        while state.coming:
            state = self.step(state)
        return state

    def logits(self, tokens: Tensor, holes: Tensor) -> Tensor:
        """[B, K, 256] at `open_holes`, with -inf for banned bytes. Equal rows are done once."""
        numbers: dict[bytes, int] = {}
        rows = enumerate(tokens.numpy(force=True))
        firsts = [numbers.setdefault(row.tobytes(), number) for number, row in rows]
        if len(numbers) < len(firsts):
            distinct, copies = holes.new_tensor(firsts).unique(return_inverse=True)
            return self.logits(tokens[distinct], holes[distinct]).index_select(0, copies)
        logits = self.predictor(tokens, holes)
        if self.utf8 is None:
            return logits
        return logits.add_(self.utf8.penalties(tokens, holes.shape[1]))

    def read(self, tokens: Tensor) -> Tensor:
        """Untempered probabilities by position [B, L, 256]; 0 where the byte is known."""
        holes, real, _ = open_holes(tokens)
        table = torch.zeros(*tokens.shape, BYTES, device=tokens.device)
        if holes.shape[1]:
            table[tokens == MASK] = self.logits(tokens, holes).softmax(-1)[real]
        return table

    @torch.inference_mode()
    def propose(
        self, tokens: Tensor, index: int, forced: tuple[Forced, ...] = ()
    ) -> Proposal | None:
        """Work out step `index`."""
        holes, real, counts = open_holes(tokens)
        if not holes.shape[1]:
            return None

        def draw(stream: str) -> Tensor:
            return self.draws.uniform(stream, index, *tokens.shape).gather(1, holes)

        logits = self.logits(tokens, holes)
        weights, uniform = temper(logits, self.temperature), draw("guess")
        guesses = pick(weights, uniform)
        scores = self.order.score(Holes(holes, logits, weights, guesses, lambda: draw("order")))
        scores = priority = scores.where(real, -torch.inf)
        for sample, position, byte in forced:
            chosen, priority = holes[sample] == position, priority.clone()
            guesses[sample, chosen], priority[sample, chosen] = byte, torch.inf
        ranking = priority.argsort(dim=1, descending=True, stable=True)

        left_after = self.total * max(self.steps - index - 1, 0) // self.steps
        quota = (counts - left_after).clamp_(min=1)
        if self.order.count:
            quota = quota.maximum(self.order.count(scores.gather(1, ranking), self.budget))
        if forced:
            quota = quota.maximum(priority.isposinf().sum(1))

        present = tokens.gather(1, holes)
        guesses = guesses.to(tokens.dtype).where(real, present)
        committed = guesses.where(ranking.argsort(1) < quota.unsqueeze(1), present)
        guessed, after = tokens.scatter(1, holes, guesses), tokens.scatter(1, holes, committed)
        proposal = Proposal(Round(tokens, guessed, after, scores, forced), weights, uniform)
        if self.utf8 and (broken := self.utf8.broken(after)):
            spare = draw("second guess")
            for row in broken:
                ranked = ranking[row, : min(quota[row], counts[row])]
                slots = dict(zip(holes[row, ranked].tolist(), ranked.tolist(), strict=True))
                self._mend(proposal, row, slots, logits[row], spare[row])
        return proposal

    def _mend(
        self, proposal: Proposal, row: int, slots: dict[int, int], logits: Tensor, spare: Tensor
    ) -> None:
        """Bytes that are each allowed can clash. Commit in rank order, redrawing any that do."""
        assert self.utf8 is not None
        before, guessed, after, *_ = proposal.round
        tokens, wanted = before[row].tolist(), after[row].tolist()
        for position, slot in slots.items():
            penalty = self.utf8.penalty_at(tokens, position)
            tokens[position] = wanted[position]
            if penalty[wanted[position]]:
                allowed = logits[slot] + torch.from_numpy(penalty).to(logits.device)
                weights = temper(allowed, self.temperature)
                proposal.weights[row, slot], proposal.uniform[row, slot] = weights, spare[slot]
                tokens[position] = int(pick(weights, spare[slot]))
                guessed[row, position] = after[row, position] = tokens[position]
