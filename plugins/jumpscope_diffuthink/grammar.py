"""A language small enough to list, so that the exact posterior of any template is a sum.

    The king near the geese has lost his hat.
    The men behind the girl have lost their hat.

The verb and the possessive agree with the subject, across a noun that they must ignore.
"""

from functools import cache, lru_cache
from itertools import product

import torch
from torch import Tensor

from jumpscope_diffuthink.network import BYTES, MASK

SUBJECTS = {  # by possessive, with weights
    "his": {"king": 5, "boy": 3, "man": 2},
    "her": {"girl": 3, "lady": 1, "nun": 1, "queen": 2},
    "its": {"duck": 1, "cat": 2, "goose": 1},
    "their": {"men": 2, "boys": 2, "geese": 1, "girls": 2},
}
NEIGHBOURS = ("king", "girl", "cat", "men", "boys", "geese")
PLACES = {"": 6} | {f" {at} the {noun}": 1 for at in ("near", "behind") for noun in NEIGHBOURS}
VERBS = {
    ("has lost", "have lost"): 3,
    ("likes", "like"): 2,
    ("hides", "hide"): 1,
    ("is eating", "are eating"): 1,
}
THINGS = {"hat": 7, "key": 3, "book": 2, "cake": 4, "apple": 2, "purée": 1, "éclair": 1}
FOOD = ("cake", "apple", "purée", "éclair")

NEVER = -1e4
"""The logit of an impossible byte: finite, in case every possible one is banned."""


@cache
def sentences() -> dict[bytes, int]:
    """Every sentence, with its weight."""
    weights = {}
    for possessive, subjects in SUBJECTS.items():
        for subject, place, verbs, thing in product(subjects, PLACES, VERBS, THINGS):
            verb = verbs[possessive == "their"]
            if thing in FOOD or "eating" not in verb:
                text = f"The {subject}{place} {verb} {possessive} {thing}."
                weight = subjects[subject] * PLACES[place] * VERBS[verbs] * THINGS[thing]
                weights[text.encode()] = weight
    return weights


class Posterior:
    """The law of the sentences that fit a template: `texts` [S, L] and `probabilities` [S].

    Called, it is the exact denoiser, a `Predictor`.
    """

    def __init__(self, texts: Tensor, weights: Tensor) -> None:
        self.texts, self.probabilities = texts, weights / weights.sum()

    def mismatches(self, tokens: Tensor) -> Tensor:
        """The bytes of each row of `tokens` [B, L] that each sentence contradicts: [B, S]."""
        if len(tokens) == 1:
            return ((tokens != self.texts) & (tokens != MASK)).sum(1)[None]
        # A column at a time, since [B, S, L] would not fit in memory.
        counts = self.texts.new_zeros(len(tokens), len(self.texts))
        for seen, written in zip(tokens.T[:, :, None], self.texts.T, strict=True):
            counts += (seen != written) & (seen != MASK)
        return counts

    def given(self, tokens: Tensor) -> "Posterior | None":
        """This law, conditioned on the known bytes of `tokens` [L]; None if no sentence fits."""
        fits = self.mismatches(tokens[None])[0] == 0
        return Posterior(self.texts[fits], self.probabilities[fits]) if fits.any() else None

    def __call__(self, tokens: Tensor, holes: Tensor) -> Tensor:
        """A row that no sentence fits, as after a parallel reveal, follows the nearest ones."""
        mismatches = self.mismatches(tokens)
        weights = self.probabilities * (mismatches == mismatches.amin(1, keepdim=True))
        marginals = weights.new_zeros(*holes.shape, BYTES)
        for slot, positions in enumerate(holes.T):
            marginals[:, slot].scatter_add_(1, self.texts.T[positions].long(), weights)
        return (marginals / weights.sum(1)[:, None, None]).log().clamp(min=NEVER)


@lru_cache(maxsize=64)
def _prior(length: int, device: torch.device) -> Posterior | None:
    """The law of the sentences with this many bytes."""
    law = {text: weight for text, weight in sentences().items() if len(text) == length}
    if not law:
        return None
    texts = torch.tensor(list(map(list, law)), dtype=torch.int16, device=device)
    return Posterior(texts, torch.tensor(list(law.values()), device=device))


def posterior(template: Tensor) -> Posterior | None:
    """None if no sentence fits `template` [L]."""
    prior = _prior(len(template), template.device)
    return prior.given(template) if prior else None


def best_guesses(noisy: Tensor) -> Tensor:
    """`noisy` [L], a masked sentence, with each hole's likeliest byte: no model can do better."""
    holes = (noisy == MASK).nonzero().T
    law = posterior(noisy)
    assert law is not None, "a masked sentence fits itself"
    return noisy.scatter(0, holes[0], law(noisy[None], holes)[0].argmax(1).to(noisy.dtype))
