"""Low-confidence remasking in blocks, the rule that LLaDA (Nie et al., 2025) samples with.

Every hole is guessed, and the guesses that the model finds least likely are masked again. The text
is cut into blocks, which are finished from left to right, so no guess is kept far from its context.

    score_i = p_i(guess_i) - 2 floor(i / BLOCK)

Like any rule that looks at the guess, it favours likely bytes: 70/30 comes out above 70.
"""

from torch import Tensor

from jumpscope.api import Choice, hookimpl
from jumpscope.diffusion import Holes, Order

JUMPSCOPE_API = 1
BLOCK = 16


def score(holes: Holes) -> Tensor:
    confidence = holes.probabilities.gather(2, holes.guesses.unsqueeze(2)).squeeze(2)
    return confidence - 2 * (holes.positions // BLOCK)


@hookimpl
def jumpscope_choices() -> list[Choice]:
    summary = "Masks the least likely guesses again, finishing one block before the next."
    order = Order(score, summary, rf"p_i(\hat{{x}}_i) - 2 \lfloor i / {BLOCK} \rfloor")
    return [Choice("text.order", "block_remasking", order, summary)]
