"""Keeps any sampler's fills to valid UTF-8, from behind the model."""

import math

from torch import Tensor

from jumpscope.diffusion import Model
from jumpscope.diffusion.exact import Exact
from jumpscope.diffusion.networks import Denoiser
from jumpscope.diffusion.orders import temper
from jumpscope.diffusion.state import Proposal
from jumpscope.kit.arrays import as_array, as_tensor, library, perhaps_any, row_numbers
from jumpscope.kit.draws import pick
from jumpscope_diffuthink.network import BYTES, HOLE
from jumpscope_diffuthink.utf8 import Utf8

NEVER = -1e4
"""The logit of a byte that the true law rules out: finite, in case every other is banned."""


class ValidText(Denoiser):
    def __init__(self, denoiser: Denoiser, template: Tensor) -> None:
        super().__init__(BYTES)
        self._denoiser, self.utf8 = denoiser, Utf8(template)

    def logits(self, tokens: Tensor, holes: Tensor) -> Tensor:
        logits = self._denoiser.logits(tokens, holes)
        if isinstance(self._denoiser, Exact):
            logits = logits.clamp(min=NEVER)
        return as_tensor(as_array(logits) + self.utf8.penalties(as_array(tokens), as_array(holes)))

    def mend(
        self,
        model: Model,
        before: Tensor,
        after: Tensor,
        proposal: Proposal | None,
        temperature: float,
    ) -> Tensor:
        """Bytes that are each valid may not be so together. The lower-ranked is drawn again."""
        new = as_array(after)
        fresh, xp = (as_array(before) == HOLE) & (new != HOLE), library(new)
        if not perhaps_any(new & 0x80) or (most := int(fresh.sum(1).max())) < 2:
            return after  # ASCII cannot clash, nor can one byte alone.
        rows, places = row_numbers(new), as_array(holes := model.holes(before))
        kept, guesses = fresh[rows, places], new[rows, places] % BYTES
        if not perhaps_any(kept & self.utf8.bans(new, places, guesses)):
            return after
        ranked = proposal is not None and proposal.scores.shape == kept.shape
        scores = as_array(proposal.scores) if proposal and ranked else 1.0 * kept
        ranking = xp.where(kept, -scores, math.inf).argsort(stable=True)
        logits, mended = as_array(model.logits(before, holes)), xp.where(fresh, HOLE, new)
        spare = as_array(model.draws.uniform("second guess", model.index, *before.shape))
        for slots in ranking[:, :most].T:
            turn = rows, slots[:, None]
            place, guess = places[turn], guesses[turn]
            if perhaps_any(clash := kept[turn] & self.utf8.bans(mended, place, guess)):
                allowed = as_tensor(logits[turn] + self.utf8.penalties(mended, place))
                again = pick(temper(allowed, temperature), as_tensor(spare[rows, place]))
                guess = xp.where(clash, as_array(again), guess)
            mended[rows, place] = xp.where(kept[turn], guess, mended[rows, place])
        return as_tensor(mended)
