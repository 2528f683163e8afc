import math
from dataclasses import replace

import torch

from jumpscope.diffusion.model import Model
from jumpscope.diffusion.state import State, timetable
from jumpscope.kit.draws import Draws

END = 1e-3
"""Where the grid stops, since the rates grow as 1 / t."""


@timetable(steps=32, extra=1)
def euler(model: Model, state: State, draws: Draws, index: int, *, steps: int) -> State:
    """A grid of times, on which each mask decides alone. One more step fills what is left.

        P(the mask at i becomes a) = R(i, a) Δt,  scaled down if those add up to over 1

    Reveals in one step do not see each other, which biases it even with the true denoiser.
    """
    time = max(1 - (1 - END) * index / steps, END)
    log_span = math.log((1 - END) / steps / time) if index < steps else math.inf  # Δt / t
    log_rates = model.log_rates(state.tokens)  # [B, L, V], -inf off the masks
    total = log_rates.logsumexp(2, keepdim=True)
    reveal = (total + log_span).clamp(max=0).exp().nan_to_num(0)
    chances = torch.cat([reveal * (log_rates - total).exp().nan_to_num(0), 1 - reveal], 2)
    drawn = draws.choose("reveal", index, chances)  # The last outcome is the mask.
    tokens = drawn.where(state.tokens == model.mask, state.tokens)
    return replace(state, tokens=tokens, time=torch.full_like(state.time, time))
