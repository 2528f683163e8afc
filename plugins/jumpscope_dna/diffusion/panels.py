"""The panels that follow one sample: its reveals, its rates and its h."""

import math

import numpy as np
import torch

from jumpscope.api import Axis, Formula, Heatmap, Layer, Lines, Plot, Scatter, Term, TokenGrid
from jumpscope.kit.arrays import to_host
from jumpscope_dna.alphabet import BASES, MASK
from jumpscope_dna.diffusion.focus import Focus
from jumpscope_dna.diffusion.networks import Exact
from jumpscope_dna.diffusion.pictures import base_grid, position_axis

RATES, RATIOS, PATH = "Rates now", "h ratios", "h along the path"
PATHS_DRAWN = 48
POINTS_A_PATH = 65
MOST_ROWS = 66
BASE_AXIS = Axis(ticks=BASES)


def reveal_order(focus: Focus) -> TokenGrid:
    """A row a step, or a window of them on a long grid; rows to come stay blank."""
    steps, now = focus.sampler.steps, focus.paths.step
    first = max(now + 1 - MOST_ROWS, 0)
    tokens = np.full((min(steps + 1, MOST_ROWS), focus.sampler.length), MASK)
    tokens[: now + 1 - first] = focus.history[first:]
    fresh = np.zeros(tokens.shape, bool)
    fresh[1:] = (tokens[1:] != tokens[:-1]) & (tokens[1:] != MASK)
    step = np.arange(first, first + len(tokens))[:, None]
    rows = Axis("step", first=0, offset=first)
    faded = ~fresh & (step != now)
    return base_grid(tokens, faded, rows, position_axis(focus.position), fresh & (step == now))


def rates_now(focus: Focus) -> Heatmap:
    return Heatmap(
        focus.table(focus.rates.guided) / focus.time,
        BASE_AXIS,
        position_axis(focus.position),
        label="rate",
        scale="log",
        limits=(0.01, 100),
        ringed=focus.taken,
    )


def h_ratios(focus: Focus, guided: bool) -> Heatmap:
    """Unguided, the classifier's ratios are shown all the same."""
    networks = focus.sampler.guide.networks
    return Heatmap(
        focus.table(focus.rates.ratio if guided else networks.log_h_ratios(focus.before)),
        BASE_AXIS,
        position_axis(focus.position),
        label="h(y) / h(x)",
        scale="ratio",
        limits=(0.25, 4),
        ringed=focus.taken,
    )


def h_along_paths(focus: Focus, truth: Exact | None) -> Plot:
    """It calls the classifier, and so makes a transfer of its own, but only while on screen."""
    paths, networks = focus.paths, focus.sampler.guide.networks
    stride = math.ceil(focus.sampler.steps / (POINTS_A_PATH - 1))
    steps = np.unique([*range(0, paths.step, stride), paths.step])
    when = torch.tensor(steps, device=paths.tokens.device)
    states = paths.at(slice(PATHS_DRAWN), when[:, None, None])  # [steps, samples, L]
    bundle = networks.log_h(states.flatten(0, 1)).exp().view(len(steps), -1).T
    own = networks.log_h(paths.at(focus.sample, when[:, None])).exp()
    bundle, own = to_host(bundle, own)
    layers: list[Layer] = [
        Lines(steps, bundle, colour="data", selects="sample"),
        Lines(steps, own, label=f"sample {focus.sample + 1}"),
    ]
    if truth:
        true_h = truth.h_where_defined(focus.history[steps])
        layers.append(Lines(steps, true_h, label="true h", colour="truth"))
    layers.append(Scatter(steps[-1:], own[-1:]))
    return Plot(layers, Axis("step", (0, focus.sampler.steps)), Axis("h", (0, 1.02)))


def guided_rate(
    focus: Focus, gamma: float, guided: bool, reveal: tuple[int, int] | None = None
) -> Formula:
    cell = base, position = reveal or focus.reveal
    plain = focus.table(focus.rates.denoiser)[cell] / focus.time
    rate = focus.table(focus.rates.guided)[cell] / focus.time
    ratio = focus.table(focus.rates.ratio)[cell]
    terms = [
        Term("R^h(x, y)", f"{rate:.3g}", "The guided rate of this reveal.", RATES),
        Term("=", "="),
        Term(
            r"\frac{d(a \mid x)}{t}",
            f"{plain:.3g}",
            "The unguided rate: the denoiser's probability of this base, over the time left.",
        ),
    ]
    hopeless = not np.nansum(focus.table(focus.rates.ratio)[:, position])
    if guided and not hopeless:
        meaning = "By what factor this reveal changes the chance of meeting the target."
        terms += [
            Term(r"\times", "×"),
            Term(
                r"\left(\frac{h(y)}{h(x)}\right)^\gamma", f"{ratio:.3g}^{gamma:g}", meaning, RATIOS
            ),
        ]
    verb = "becomes" if focus.taken[cell] else "could become"
    note = f"Sample {focus.sample + 1}: position {position + 1} {verb} {BASES[base]}"
    note += f" at t = {focus.time:.3g}"
    if guided and hopeless:
        note += ". h is 0, so it goes on unguided."
    return Formula(terms, note)
