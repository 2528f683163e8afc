"""The panels that need every bitstring: the whole law, and the kernel as a matrix."""

import numpy as np

from jumpscope.api import Axis, Bars, Heatmap, Layer, Lines, Message, Plot, Rule, Scatter, View
from jumpscope_ebm.diagnostics import Floats
from jumpscope_ebm.sampling.figures import transition_matrix
from jumpscope_ebm.sampling.focus import Focus
from jumpscope_ebm.sampling.tally import MARKS, noise_floor, total_variation
from jumpscope_ebm.sampling.traces import BURNING_IN

BARS = 64
NAMED_BITS = 4


def _sampled(focus: Focus, law: Floats) -> Floats:
    visits = focus.walk.tally.visits
    return np.zeros_like(law) if visits is None else visits / visits.sum()


def _states(focus: Focus, label: str) -> Axis:
    bits = focus.energy.bits
    names = [f"{state:0{bits}b}" for state in range(2**bits)] if bits <= NAMED_BITS else None
    return Axis(label, ticks=names, first=0)


def probabilities(focus: Focus, law: Floats) -> Plot:
    """Every state in order, or the likeliest few if there are many."""
    shown, across = np.arange(len(law)), _states(focus, "state")
    if len(law) > BARS:
        shown, across = np.argsort(-law)[:BARS], Axis(f"the {BARS} likeliest states")
    layers = [
        Bars(_sampled(focus, law)[shown], label="chains"),
        Bars(law[shown], label="exact", colour="truth"),
    ]
    return Plot(layers, across, Axis("probability", (0, min(1.4 * float(law.max()), 1.05))))


def boltzmann(focus: Focus, law: Floats) -> Plot:
    """log p is a straight line in E, of slope -beta."""
    energies, sampled = focus.truth.spectrum.energies.numpy(), _sampled(focus, law)
    ends = [energies.argmin(), energies.argmax()]
    layers = [
        Lines(energies[ends], law[ends].clip(1e-300), label="exp(−βE) / Z", colour="truth"),
        Scatter(energies[sampled > 0], sampled[sampled > 0], label="chains"),
    ]
    limits = max(float(law.min()) / 3, 1e-7), min(3 * float(law.max()), 1.5)
    return Plot(layers, Axis("energy"), Axis("probability", limits, log=True))


def distances(focus: Focus, law: Floats) -> View:
    found = focus.walk.tally.distances
    if not found:
        return BURNING_IN
    reach = max(focus.schedule.steps, focus.walk.tally.trace.count, 10)
    marks = np.geomspace(1, reach, 24)
    floor = noise_floor(law, marks * len(focus.walk.chains.bits))
    layers: list[Layer] = [
        Lines(marks, floor, label="exact draws", colour="truth"),
        Lines(MARKS[: len(found)], found, label="chains"),
    ]
    if not focus.kernel.tuning.corrected and (known := transition_matrix(focus.kernel, focus.beta)):
        bias = total_variation(known[1].stationary.numpy(), law)
        layers.append(Rule(y=bias, label="its limit", colour="warning"))
    low = max(float(floor[-1]) / 3, 1e-6)
    across = Axis("transitions", (1, reach), log=True)
    return Plot(layers, across, Axis("total variation", (low, 1), log=True))


def matrix(focus: Focus) -> View:
    known = transition_matrix(focus.kernel, focus.beta)
    if known is None:
        return Message("This sampler does not give its exact matrix.")
    chances, mixing = known
    return Heatmap(
        chances.where(chances > 0, np.nan),
        _states(focus, "from"),
        _states(focus, "to"),
        label="chance",
        scale="log",
        limits=(1e-3, 1),
        headings={(len(chances) - 1) / 2: f"spectral gap {mixing.gap:.3g}"},
    )


def weights(theta: tuple[float, ...], names: list[str]) -> Plot:
    reach = max(2.0, 1.2 * max(map(abs, theta)))
    bars = Bars(theta, edits="theta", numbered=len(theta) <= 8)
    return Plot([bars], Axis("spins in the term", ticks=names), Axis("θ", (-reach, reach)))
