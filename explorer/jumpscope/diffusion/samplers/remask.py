from torch import Tensor

from jumpscope.api import param
from jumpscope.diffusion.model import Model
from jumpscope.diffusion.state import State, timetable
from jumpscope.kit.draws import Draws

REVEAL = r"\frac{\alpha_s - (1 - \sigma) \alpha_t}{1 - \alpha_t}"


@timetable(steps=32)
def remask(
    model: Model,
    state: State,
    draws: Draws,
    index: int,
    *,
    steps: int,
    eta: float = param(
        0.2,
        "A token's chance of being masked again.",
        low=0,
        high=1,
        label="Remasking η",
        live=True,
    ),
) -> Tensor:
    """ReMDM (Wang et al., 2025): a token may be masked again, and so a mistake may be mended.

    A share α of the tokens should be clean. On the way from α_t to α_s,

        a token is masked with chance  σ = min(η, (1 - α_s) / α_t)
        a mask is revealed with chance  (α_s - (1 - σ) α_t) / (1 - α_t)
    """
    now, then = min(index, steps - 1) / steps, min((index + 1) / steps, 1)  # α_t, α_s
    sigma = min(eta, (1 - then) / now) if now else 0.0
    chance, masked = (then - (1 - sigma) * now) / (1 - now), state.tokens == model.mask
    hide = draws.accept("remask", index, sigma * (model.free & ~masked), equation=r"\sigma")
    reveal = draws.accept("reveal", index, chance * masked, equation=REVEAL)
    guesses = draws.choose("guess", index, model.probabilities(state.tokens))
    return guesses.where(reveal, state.tokens).masked_fill(hide, model.mask)
