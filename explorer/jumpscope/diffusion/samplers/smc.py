import math
from dataclasses import replace

import torch

from jumpscope.diffusion.model import Model
from jumpscope.diffusion.samplers.events import events
from jumpscope.diffusion.state import State
from jumpscope.kit.draws import Draws

RESAMPLE_BELOW = 0.5
"""The effective sample size, as a share of the particles."""


def smc(model: Model, state: State, draws: Draws, index: int) -> State:
    """Sequential Monte Carlo: guided events propose, and weights repair what they get wrong.

    The goal is the denoiser's law under a random order of reveals, given the target. A reveal
    z → y that was proposed with chance q multiplies its particle's weight by

        d(a | z, i) / q  ×  h(y) / h(z)

    At the end, h is whether the target is met. So a poor h costs particles, but brings no bias.
    """
    moved = events(model, state, draws, index)
    count, last = len(moved.tokens), index + 1 == model.blanks
    position = (moved.tokens != state.tokens).byte().argmax(1, keepdim=True)
    event = position * model.size + moved.tokens.gather(1, position)
    log_q = model.log_rates(state.tokens).flatten(1).log_softmax(1).gather(1, event)[:, 0]
    log_d = model.log_denoiser(state.tokens).flatten(1).gather(1, event)[:, 0]
    log_h = model.log_met(moved.tokens) if last else model.log_h(moved.tokens)
    log_weights = state.log_weights + (log_d - log_q) + log_h - state.log_h
    log_weights = log_weights.nan_to_num(-math.inf, -math.inf, -math.inf)
    weights = log_weights.softmax(0).nan_to_num(0)

    # Resample by an evenly spaced comb. If every weight is 0, they all go on unweighted.
    alive, size = weights.amax() > 0, 1 / weights.square().sum()
    resample = alive & (size < (math.inf if last else RESAMPLE_BELOW * count))
    everyone, cumulative = torch.arange(count, device=weights.device), weights.cumsum(0)
    comb = ((everyone + 1 - draws.uniform("resample", index, 1)) / count).clamp(max=1)
    parents = torch.searchsorted(cumulative, comb * cumulative[-1]).where(resample, everyone)
    return replace(
        state,
        tokens=moved.tokens[parents],
        time=moved.time[parents],
        log_weights=log_weights.where(alive & ~resample, 0.0),
        log_h=log_h[parents],
        parents=parents,
        last_weights=weights,
    )
