"""The panels of the particle sampler: weights, effective size and ancestry."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from jumpscope.api import Axis, Histogram, Layer, Lines, Notice, Panel, Plot, Rule, Shown
from jumpscope.diffusion.focus import Focus, lineage
from jumpscope.diffusion.networks import Tokens
from jumpscope.diffusion.samplers.smc import RESAMPLE_BELOW
from jumpscope.diffusion.state import State
from jumpscope.kit.arrays import to_host

TITLES = "Weights", "Effective sample size", "Family tree"
LINEAGES_DRAWN = 32
COLLAPSED_SHARE, COLLAPSED_SIZE = 0.01, 30
WEIGHT_EDGES = np.linspace(-3, 3, 38)


def warning(size: float, count: int) -> str | None:
    if size == 0:
        return "No particle meets the target, so these are not samples of the conditional."
    if size < max(COLLAPSED_SHARE * count, min(COLLAPSED_SIZE, count / 8)):
        return (
            f"The weights have collapsed: {count:,} particles are worth about {size:.0f} "
            "independent samples. Use more particles, or a γ nearer 1."
        )
    return None


def _worth(state: State) -> Tensor:
    """How many independent samples the particles are worth, counting a family as one."""
    weights = state.log_weights.softmax(0)
    founders = lineage(state, torch.arange(len(weights), device=weights.device))[0]
    families = torch.zeros_like(weights).index_add(0, founders, weights)
    assert state.last_weights is not None
    return state.last_weights.any() / families.square().sum()


def figures(state: State) -> dict[str, float]:
    if state.last_weights is None:
        return {}
    size = float(_worth(state))
    return {"ess": size, "weights_collapsed": warning(size, len(state.tokens)) is not None}


def _weights(weights: Tensor) -> Plot:
    count = len(weights)
    logs = (count * weights).log10().numpy().clip(WEIGHT_EDGES[0], WEIGHT_EDGES[-1])
    layers = [
        Histogram(10**WEIGHT_EDGES, np.histogram(logs, WEIGHT_EDGES)[0] / count),
        Rule(x=1, label="a perfect proposal", colour="truth"),
    ]
    x = Axis("weight over the mean", (1e-3, 1e3), log=True)
    return Plot(layers, x, Axis("share of particles", (0, 1.02)))


def _effective_size(shares: list[float], steps: int) -> Plot:
    layers: list[Layer] = [
        Rule(y=RESAMPLE_BELOW, label="resample below", colour="data"),
        Lines(range(len(shares)), shares),
    ]
    return Plot(layers, Axis("step", (0, steps)), Axis("share of particles", (0, 1.02)))


def _family_tree(ancestors: Tokens, living: range, sample: int, steps: int) -> Plot:
    # Resampling keeps kin side by side, so each ancestor can stand amid its descendants.
    kin = ancestors[:, :, None] == ancestors[:, None]
    places = (kin @ np.add(living, 1) / kin.sum(2)).T
    when = range(len(ancestors))
    layers = [
        Lines(when, places, colour="accent"),
        Lines(when, places[living.index(sample)], label=f"sample {sample + 1}"),
    ]
    return Plot(layers, Axis("step", (0, steps)), Axis("particle", (living.start, living.stop + 1)))


def panels(focus: Focus) -> Iterator[Shown]:
    state, sample, steps = focus.state, focus.sample, focus.sampling.length
    if state.last_weights is None:
        return
    count, first = len(state.tokens), sample // LINEAGES_DRAWN * LINEAGES_DRAWN
    living = range(first, min(first + LINEAGES_DRAWN, count))
    full = state.time.new_full((), count)
    family_ess, ess, weights, ancestors = to_host(
        _worth(state),
        torch.stack([full, *(full if step.ess is None else step.ess for step in state.past)]),
        state.last_weights,
        torch.stack(lineage(state, torch.tensor(living, device=full.device))),
    )
    if text := warning(float(family_ess), count):
        yield Notice(text)
    yield Panel(TITLES[0], lambda: _weights(weights), "Before resampling; narrow is good.")
    yield Panel(
        TITLES[1],
        lambda: _effective_size((ess / count).tolist(), steps),
        "Each step's; resampling restores it.",
    )
    yield Panel(
        TITLES[2],
        lambda: _family_tree(ancestors.numpy(), living, sample, steps),
        "Traced back, kin join at their ancestor.",
    )
