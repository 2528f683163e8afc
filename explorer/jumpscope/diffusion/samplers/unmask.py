import math

from torch import Tensor

from jumpscope.diffusion.model import Model
from jumpscope.diffusion.orders import Holes, Order, temper
from jumpscope.diffusion.state import State, timetable
from jumpscope.kit.draws import Draws


@timetable(until_full=True)
def unmask(
    model: Model,
    state: State,
    draws: Draws,
    index: int,
    *,
    steps: int,
    order: Order,
    budget: float,
    temperature: float,
) -> Tensor:
    """Guess at every hole, keep the guesses that `order` scores highest, and drop the rest.

        guess_i ~ softmax(logits_i / T)

    Guesses that are kept together were drawn independently, so only one a step is exact.
    """
    tokens, holes = state.tokens, model.holes(state.tokens)  # [B, L], [B, K]
    logits = model.logits(tokens, holes)  # [B, K, V]
    weights = temper(logits, temperature)
    guesses = draws.choose("guess", index, weights, at=holes, among=tokens.shape[1])

    def uniform() -> Tensor:
        return draws.uniform("order", index, *tokens.shape).gather(1, holes)

    present = tokens.gather(1, holes)
    is_open = present == model.mask  # A row with fewer than K holes is padded.
    scores = order.score(Holes(holes, logits, weights, guesses, uniform))
    ranked, ranking = scores.where(is_open, -math.inf).sort(descending=True, stable=True)
    left = model.blanks * max(steps - index - 1, 0) // steps  # It falls evenly to 0.
    count = (is_open.sum(1) - left).clamp(min=1)
    if order.count:
        count = count.maximum(order.count(ranked, budget))
    kept = is_open & (ranking.argsort() < count[:, None])
    return tokens.scatter(1, holes, guesses.where(kept, present))
