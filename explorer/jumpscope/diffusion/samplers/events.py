from dataclasses import replace

from jumpscope.diffusion.model import Model
from jumpscope.diffusion.state import State
from jumpscope.kit.draws import Draws


def events(model: Model, state: State, draws: Draws, index: int) -> State:
    """Gillespie's exact simulation: one (position, token) a step, in proportion to its rate.

    The rates add up to W / t, so the next event comes at t' = t u^(1 / W), for uniform u.
    """
    log_rates = model.log_rates(state.tokens).flatten(1)  # [B, L × V]
    event = draws.choose("reveal", index, log_rates.softmax(1))
    position, token = event // model.size, event % model.size
    tokens = state.tokens.scatter(1, position[:, None], token[:, None])
    total = log_rates.logsumexp(1).exp()
    time = state.time * draws.uniform("time", index, len(tokens)) ** (1 / total)
    return replace(state, tokens=tokens, time=time)
