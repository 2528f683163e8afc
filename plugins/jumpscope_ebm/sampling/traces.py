"""The panels that follow the chains over time."""

import math

import numpy as np

from jumpscope.api import Axis, Histogram, Layer, Lines, Message, Plot, Rule, Scatter, View
from jumpscope_ebm.diagnostics import Floats, autocorrelation_error
from jumpscope_ebm.display.axes import level_edges, round_limits, shares_in
from jumpscope_ebm.display.numerals import give_or_take, signed
from jumpscope_ebm.sampling.figures import FAR_APART, QUANTITIES
from jumpscope_ebm.sampling.focus import Focus
from jumpscope_ebm.sampling.tally import ENERGY, MAGNETISATION

CHAINS_DRAWN = 16
CHAINS_STRESSED = 8
POINTS = 256
SPECTRUM_BITS = 16
BURNING_IN = Message("The chains are still burning in.")


def _span(focus: Focus) -> int:
    """The run's length, doubled as often as playing on has needed."""
    planned = focus.schedule.transitions
    return planned << max(math.ceil(math.log2(max(focus.walk.done, 1) / planned)), 0)


def _exact(focus: Focus, quantity: int, beta: float) -> float:
    solution = focus.exact_at(beta)
    return solution.mean_energy if quantity == ENERGY else solution.magnetisation


def _far_apart(focus: Focus, quantity: int) -> bool:
    if focus.schedule.anneals or not focus.had_time:
        return False
    return focus.estimates[quantity].r_hat > FAR_APART


def trace(focus: Focus, quantity: int) -> Plot:
    walk, schedule, span = focus.walk, focus.schedule, _span(focus)
    stride = math.ceil(span / walk.trace.thin / POINTS)
    steps = np.append(walk.trace.steps[::stride], walk.done)
    values = np.vstack([walk.trace.values[::stride, quantity], focus.now[quantity]]).T
    own = values[focus.chain]
    stressed = CHAINS_STRESSED if _far_apart(focus, quantity) else 0
    layers: list[Layer] = [
        Lines(steps, values[:CHAINS_DRAWN], colour="data", selects="chain"),
        *(Lines(steps, other, colour="data") for other in values[:stressed]),
        Lines(steps, own, label=f"chain {focus.chain + 1}"),
        Scatter(steps[-1:], own[-1:]),
    ]
    if walk.counted_from:
        layers.append(Rule(x=walk.counted_from, label="burn-in ends", colour="amber"))
    if not math.isnan(exact := _exact(focus, quantity, focus.beta)):
        places = np.linspace(0, span, 41).astype(int)
        curve = [exact] * len(places)
        if schedule.anneals:
            curve = [_exact(focus, quantity, schedule.beta(place)) for place in places]
        layers.append(Lines(places, curve, label="exact mean", colour="truth"))
    limits = (-1.05, 1.05) if quantity == MAGNETISATION else None
    if quantity == ENERGY and walk.tally.trace.count and not schedule.anneals:
        # Fitted to all but the first burn-in, which starts far off.
        limits = round_limits(values[:, steps >= min(schedule.burn_in, walk.done)], exact)
    return Plot(layers, Axis("transition", (0, span)), Axis(QUANTITIES[quantity], limits))


def verdict(focus: Focus, quantity: int) -> str:
    """The caption of a trace: the estimate beside the truth, or beside one chain's false claim."""
    counted, found = focus.walk.tally.trace, focus.estimates[quantity]
    if focus.schedule.anneals:
        if focus.walk.done >= focus.schedule.transitions:
            return f"Annealed from β = {focus.schedule.first:.3g} to {focus.beta:.3g}."
        if focus.beta == focus.schedule.last:
            return f"Annealing: β has reached {focus.beta:.3g}."
        return f"Annealing: β is {focus.beta:.3g}, on its way to {focus.schedule.last:.3g}."
    if not counted.count:
        burning = focus.walk.counted_from > 0
        return "Burning in: these steps are not counted." if burning else "No steps yet."
    exact = _exact(focus, quantity, focus.beta)
    truly = "" if math.isnan(exact) else f"; exactly {signed(round(exact, 9), 4)}"
    if _far_apart(focus, quantity) and not math.isnan(exact):
        alone = counted.block_means(quantity)[:, [focus.chain]]
        claim = give_or_take(float(alone.mean()), autocorrelation_error(alone))
        return f"Chain {focus.chain + 1} alone claims {claim}{truly}."
    return f"Mean {give_or_take(found.mean, found.error)}{truly}."


def histogram(focus: Focus) -> View:
    sampled = focus.now[ENERGY]
    if not focus.schedule.anneals and focus.walk.tally.trace.count:
        sampled = focus.walk.tally.trace.values[:, ENERGY].ravel()
    if focus.energy.bits > SPECTRUM_BITS or not focus.truth.quick:
        edges = level_edges(sampled)
        shares = shares_in(edges, sampled)
        layers: list[Layer] = [Histogram(edges, shares, label="chains")]
        if not math.isnan(focus.exact.mean_energy):
            layers.append(Rule(x=focus.exact.mean_energy, label="exact mean", colour="truth"))
        across = Axis("energy", round_limits(edges, focus.exact.mean_energy))
        return Plot(layers, across, Axis("share", (0, round_limits(shares)[1])))
    spectrum = focus.truth.spectrum
    energies, law = spectrum.energies.numpy(), spectrum.probabilities(focus.beta).numpy()
    edges = level_edges(energies)
    layers = [
        Histogram(edges, shares_in(edges, energies), label="all states", colour="data"),
        Histogram(edges, shares_in(edges, sampled), label="chains"),
        Histogram(edges, shares_in(edges, energies, law), label="exact", colour="truth"),
    ]
    return Plot(layers, Axis("energy", (edges[0], edges[-1])), Axis("share"))


def error(focus: Focus, by_cost: bool) -> View:
    """How far one chain's mean energy typically is from the exact one, or from all chains' mean."""
    counted, exact = focus.walk.tally.trace, focus.exact.mean_energy
    if focus.schedule.anneals:
        return Message("An anneal has no one mean to converge on.")
    if not len(counted.sums):
        return BURNING_IN
    kept = np.unique(np.geomspace(1, len(counted.sums), 64).round().astype(int)) - 1
    steps = counted.steps[kept]
    means: Floats = counted.sums[kept, ENERGY] / steps[:, None]
    centre = means.mean(1, keepdims=True) if math.isnan(exact) else exact
    errors = np.sqrt(np.square(means - centre).mean(1))
    cost = focus.kernel.evaluations if by_cost else 1
    reach = _span(focus) * (max(cost, 2) if by_cost else 1)
    across = Axis("evaluations" if by_cost else "transitions", (1, max(reach, 10)), log=True)
    line = Lines(steps * cost, np.where(errors > 0, errors, np.nan))
    return Plot([line], across, Axis("error of mean energy", log=True))
