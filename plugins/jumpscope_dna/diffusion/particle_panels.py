"""The panels of the particle sampler: weights, effective size and ancestry."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from jumpscope.api import Axis, Histogram, Layer, Lines, Notice, Panel, Plot, Rule, Shown
from jumpscope.kit.arrays import to_host
from jumpscope_dna.alphabet import Tokens
from jumpscope_dna.diffusion.smc import RESAMPLE_BELOW, Particles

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


def figures(particles: Particles) -> dict[str, float]:
    size = float(particles.family_ess())
    return {"ess": size, "weights_collapsed": warning(size, len(particles.tokens)) is not None}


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


def _ancestors(particles: Particles, living: range) -> Tensor:
    """[steps + 1, living]: the particle that each descends from, at each step."""
    lineage = [torch.tensor(living, device=particles.tokens.device)]
    for parents in reversed(particles.parents):
        lineage.append(parents[lineage[-1]])
    return torch.stack(lineage[::-1])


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


def panels(particles: Particles, steps: int, sample: int) -> Iterator[Shown]:
    count, first = len(particles.tokens), sample // LINEAGES_DRAWN * LINEAGES_DRAWN
    living = range(first, min(first + LINEAGES_DRAWN, count))
    family_ess, ess, weights, ancestors = to_host(
        particles.family_ess(),
        torch.stack(particles.ess),
        particles.last_weights,
        _ancestors(particles, living),
    )
    if text := warning(float(family_ess), count):
        yield Notice(text)
    yield Panel("Weights", lambda: _weights(weights), "Before resampling; narrow is good.")
    yield Panel(
        "Effective sample size",
        lambda: _effective_size((ess / count).tolist(), steps),
        "Each step's; resampling restores it.",
    )
    yield Panel(
        "Family tree",
        lambda: _family_tree(ancestors.numpy(), living, sample, steps),
        "Traced back, kin join at their ancestor.",
    )
