"""One step's guesses, before it is settled which are committed."""

from dataclasses import dataclass

import torch
from torch import Tensor

from jumpscope.kit.arrays import Array, as_array, as_tensor, library, perhaps_any, row_numbers
from jumpscope.kit.draws import pick
from jumpscope_diffuthink.utf8 import Utf8

COLDEST = 1e-6


def temper(logits: Tensor, temperature: float) -> Tensor:
    """q = softmax(logits / T), which at T = 0 is all on the likeliest byte."""
    if temperature < COLDEST:
        return torch.zeros_like(logits).scatter_(-1, logits.argmax(-1, keepdim=True), 1.0)
    scaled = logits / temperature
    return torch.softmax(scaled, -1, out=scaled)


@dataclass
class Draft:
    """`guesses` [B, K] for the `holes` [B, K] of `tokens` [B, L].

    Each was picked by its `uniform` [B, K] from its `weights`, the tempered `logits` [B, K, 256].
    """

    tokens: Array
    holes: Array
    logits: Tensor
    weights: Tensor
    uniform: Tensor
    guesses: Array

    def written(self, kept: Array) -> Array:
        """The tokens with the `kept` [B, K] guesses in their holes."""
        xp, places = library(kept), (row_numbers(kept), self.holes)
        after = xp.asarray(self.tokens, device=kept.device, copy=True)
        filled = xp.where(kept, self.guesses, after[places])
        after[places] = xp.asarray(filled, dtype=after.dtype, device=kept.device)
        return after

    def redraw_clashes(
        self, utf8: Utf8, kept: Array, ranking: Array, temperature: float, spare: Tensor
    ) -> None:
        """Bytes that are each valid UTF-8 may not be so together. Redraw those, in rank order.

        `ranking` [B, R] indexes the holes, best first, and `spare` [B, K] holds the second draws.
        """
        xp, rows = library(kept), row_numbers(kept)
        logits, weights, uniform = map(as_array, (self.logits, self.weights, self.uniform))
        settled = xp.zeros_like(kept)
        for slots in ranking.T:
            turn, so_far = (rows, slots[:, None]), self.written(settled)
            clash = kept[turn] & utf8.bans(so_far, self.holes[turn], self.guesses[turn])
            settled[turn] = kept[turn]
            if perhaps_any(clash):
                allowed = logits[turn] + utf8.penalties(so_far, self.holes[turn])
                again = as_array(temper(as_tensor(allowed), temperature))
                weights[turn] = xp.where(clash[..., None], again, weights[turn])
                uniform[turn] = xp.where(clash, as_array(spare)[turn], uniform[turn])
                redrawn = as_array(pick(as_tensor(again), as_tensor(uniform[turn])))
                self.guesses[turn] = xp.where(clash, redrawn, self.guesses[turn])
