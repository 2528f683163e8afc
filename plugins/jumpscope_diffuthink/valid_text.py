"""Keeps any sampler's fills to valid UTF-8, from behind the model."""

import math

from torch import Tensor

from jumpscope.diffusion import Model
from jumpscope.diffusion.exact import Exact
from jumpscope.diffusion.networks import Denoiser, at
from jumpscope.diffusion.orders import temper
from jumpscope.diffusion.state import Proposal
from jumpscope.kit.arrays import as_array, as_tensor, perhaps_any
from jumpscope.kit.draws import pick
from jumpscope_diffuthink.network import BYTES, HOLE
from jumpscope_diffuthink.utf8 import Utf8

NEVER = -1e4
"""The logit of a byte that the true law rules out: finite, in case every other is banned."""


class ValidText(Denoiser):
    def __init__(self, denoiser: Denoiser, template: Tensor) -> None:
        super().__init__(BYTES)
        self._denoiser, self._utf8 = denoiser, Utf8(template)

    def logits(self, tokens: Tensor, holes: Tensor) -> Tensor:
        logits = self._denoiser.logits(tokens, holes)
        if isinstance(self._denoiser, Exact):
            logits = logits.clamp(min=NEVER)
        return logits.add_(self._penalties(tokens, holes))

    def mend(
        self,
        model: Model,
        before: Tensor,
        after: Tensor,
        proposal: Proposal | None,
        temperature: float,
    ) -> Tensor:
        """Bytes that are each valid may not be so together. The lower-ranked is drawn again."""
        fresh = (before == HOLE) & (after != HOLE)
        if (most := int(fresh.sum(1).max())) < 2:
            return after
        holes = model.holes(before)
        kept, guesses = fresh.gather(1, holes), after.gather(1, holes) % BYTES
        if not perhaps_any(as_array(kept & self.bans(after, holes, guesses))):
            return after
        ranked = proposal is not None and proposal.scores.shape == kept.shape
        scores = proposal.scores if proposal and ranked else kept.float()
        ranking = scores.where(kept, -math.inf).argsort(descending=True, stable=True)
        logits, mended = model.logits(before, holes), after.masked_fill(fresh, HOLE)
        spare = model.draws.uniform("second guess", model.index, *before.shape)
        for slot in ranking[:, :most].split(1, 1):
            place, guess, keep = (part.gather(1, slot) for part in (holes, guesses, kept))
            if perhaps_any(as_array(clash := keep & self.bans(mended, place, guess))):
                weights = temper(at(logits, slot) + self._penalties(mended, place), temperature)
                guess = pick(weights, spare.gather(1, place)).where(clash, guess)
            mended.scatter_(1, place, guess.where(keep, mended.gather(1, place)))
        return mended

    def _penalties(self, tokens: Tensor, places: Tensor) -> Tensor:
        return as_tensor(self._utf8.penalties(as_array(tokens), as_array(places)))

    def bans(self, tokens: Tensor, places: Tensor, wanted: Tensor) -> Tensor:
        return as_tensor(self._utf8.bans(*map(as_array, (tokens, places, wanted))))
