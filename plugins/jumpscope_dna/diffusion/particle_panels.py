"""The panels of the particle sampler: weights, effective size and ancestry."""

from collections.abc import Iterator

import numpy as np
import torch

from jumpscope.api import Axis, Histogram, Layer, Lines, Notice, Panel, Plot, Rule, Shown
from jumpscope.kit.arrays import to_host
from jumpscope_dna.diffusion.smc import RESAMPLE_BELOW, Particles

LINEAGES_DRAWN = 32
COLLAPSED_SHARE, COLLAPSED_SIZE = 0.01, 30
WEIGHT_EDGES = np.linspace(-3, 3, 38)


def warning(particles: Particles) -> str | None:
    size, count = particles.effective_size, len(particles.tokens)
    if size == 0:
        return "No particle meets the target, so these are not samples of the conditional."
    if size < max(COLLAPSED_SHARE * count, min(COLLAPSED_SIZE, count / 8)):
        return (
            f"The weights have collapsed: {count:,} particles are worth about {size:.0f} "
            "independent samples. Use more particles, or a γ nearer 1."
        )
    return None


def figures(particles: Particles) -> dict[str, float]:
    return {"ess": particles.effective_size, "weights_collapsed": warning(particles) is not None}


def _weights(particles: Particles) -> Plot:
    count = len(particles.tokens)
    weights = particles.log_weights.softmax(0) if particles.weighed is None else particles.weighed
    logs = (count * weights).log10().numpy(force=True).clip(*WEIGHT_EDGES[[0, -1]])
    layers = [
        Histogram(10**WEIGHT_EDGES, np.histogram(logs, WEIGHT_EDGES)[0] / count),
        Rule(x=1, label="a perfect proposal", colour="truth"),
    ]
    x = Axis("weight over the mean", (1e-3, 1e3), log=True)
    return Plot(layers, x, Axis("share of particles", (0, 1.02)))


def _effective_size(particles: Particles, steps: int) -> Plot:
    count = len(particles.tokens)
    shares = [1.0, *(float(size) / count for size in to_host(*particles.sizes))]
    layers: list[Layer] = [
        Rule(y=RESAMPLE_BELOW, label="resample below", colour="data"),
        Lines(range(len(shares)), shares),
    ]
    return Plot(layers, Axis("step", (0, steps)), Axis("share of particles", (0, 1.02)))


def _family_tree(particles: Particles, steps: int, sample: int) -> Plot:
    count = len(particles.tokens)
    first = sample // LINEAGES_DRAWN * LINEAGES_DRAWN
    living = np.arange(first, min(first + LINEAGES_DRAWN, count))
    lineage = [torch.tensor(living, device=particles.tokens.device)]
    for parents in reversed(particles.parents):
        lineage.append(parents[lineage[-1]])
    # Resampling keeps kin side by side, so each ancestor can stand amid its descendants.
    ancestors = torch.stack(lineage[::-1]).numpy(force=True)
    kin = ancestors[:, :, None] == ancestors[:, None]
    places = (kin @ (living + 1) / kin.sum(2)).T
    when = range(len(lineage))
    layers = [
        Lines(when, places, colour="accent"),
        Lines(when, places[sample - first], label=f"sample {sample + 1}"),
    ]
    return Plot(layers, Axis("step", (0, steps)), Axis("particle", (first, living[-1] + 2)))


def panels(particles: Particles, steps: int, sample: int) -> Iterator[Shown]:
    if text := warning(particles):
        yield Notice(text)
    yield Panel("Weights", lambda: _weights(particles), "Before resampling; narrow is good.")
    yield Panel(
        "Effective sample size",
        lambda: _effective_size(particles, steps),
        "Each step's; resampling restores it.",
    )
    yield Panel(
        "Family tree",
        lambda: _family_tree(particles, steps, sample),
        "Traced back, kin join at their ancestor.",
    )
