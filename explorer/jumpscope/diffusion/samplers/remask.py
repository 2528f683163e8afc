import torch
from torch import Tensor

from jumpscope.api import param
from jumpscope.diffusion.model import Model
from jumpscope.diffusion.state import State, timetable
from jumpscope.kit.draws import Draws


@timetable(steps=32)
def remask(
    model: Model,
    state: State,
    draws: Draws,
    index: int,
    *,
    steps: int,
    eta: float = param(
        0.2, "The chance that a token is masked again in a step.", low=0, high=1, live=True
    ),
) -> Tensor:
    """ReMDM (Wang et al., 2025): a token may be masked again, and so a mistake may be mended.

    A share α of the tokens should be clean. On the way from α_t to α_s,

        a token is masked with chance  σ = min(η, (1 - α_s) / α_t)
        a mask is revealed with chance  (α_s - (1 - σ) α_t) / (1 - α_t)
    """
    now, then = min(index, steps - 1) / steps, min((index + 1) / steps, 1)  # α_t, α_s
    sigma = min(eta, (1 - then) / now) if now else 0.0
    masked = state.tokens == model.mask
    chance = torch.where(masked, (then - (1 - sigma) * now) / (1 - now), sigma * model.free)
    changes = draws.accept("change", index, chance)
    guesses = draws.choose("guess", index, model.probabilities(state.tokens))
    return guesses.where(masked, model.mask).where(changes, state.tokens)
