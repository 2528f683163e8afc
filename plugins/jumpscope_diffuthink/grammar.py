"""A language small enough to list, so that the exact posterior of any template is a sum.

    The king near the geese has lost his hat.
    The men behind the girl have lost their hat.

The verb and the possessive agree with the subject, across a noun that they must ignore.
"""

from functools import cache, lru_cache
from itertools import product

import numpy as np
import torch
from torch import Tensor

from jumpscope.diffusion.exact import FiniteLaw
from jumpscope_diffuthink.network import BYTES, HOLE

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


@lru_cache(maxsize=64)
def law(length: int) -> FiniteLaw:
    """Of the sentences with this many bytes, of which there may be none."""
    own = {text: weight for text, weight in sentences().items() if len(text) == length}
    texts = np.frombuffer(b"".join(own), np.uint8).reshape(len(own), length).astype(np.int16)
    return FiniteLaw(texts, BYTES, np.array(list(own.values()), float))


def best_guesses(noisy: Tensor) -> Tensor:
    """`noisy` [L], a masked sentence, with each hole's likeliest byte: no model can do better."""
    masses = law(len(noisy)).mass(noisy.clamp(max=HOLE).numpy(force=True)[None]).after[0]
    return torch.from_numpy(masses.argmax(1)).to(noisy)
