"""Which panels `ebm.sample` has, and which of them open first."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import combinations

from jumpscope.api import Panel, Shown
from jumpscope_ebm.diagnostics import Floats
from jumpscope_ebm.display.numerals import in_full, signed
from jumpscope_ebm.display.reading import PROBLEM, reading
from jumpscope_ebm.energies.problem import Problem
from jumpscope_ebm.kernels.matrices import MATRIX_BITS
from jumpscope_ebm.sampling import explanation, few_bits, figures, moves, traces
from jumpscope_ebm.sampling.focus import ACCEPTANCE, GRADIENT, PROPOSAL, REVERSE, STAGES, Focus
from jumpscope_ebm.sampling.params import SampleParams
from jumpscope_ebm.sampling.tally import ENERGY, MAGNETISATION

CHAINS, ENERGIES, MAGNETISATIONS = "Chains", "Energy", "Magnetisation"
HISTOGRAM, LOWEST, TAYLOR = "Energy histogram", "Lowest state", "Taylor against true"
BY_STEP, BY_COST = "Error by step", "Error by cost"
LAW, BOLTZMANN, DISTANCE = "Probabilities", "Energy to probability", "Distance to the truth"
MATRIX, WEIGHTS, SOLUTION = "Transition matrix", "Weights", "Solution"
EDITED_WEIGHTS = 16


def show(focus: Focus, params: SampleParams, law: Floats | None) -> Iterator[Shown]:
    yield explanation.equation(focus)
    if notice := figures.warning(focus):
        yield notice
    panels = {panel.title: panel for panel in _panels(focus, params, law)}
    first = _first(focus, params, law is not None, WEIGHTS in panels)
    yield from (panels.pop(title) for title in first if title in panels)
    yield from (replace(panel, extra=True) for panel in panels.values())


def _first(focus: Focus, params: SampleParams, few: bool, editable: bool) -> list[str]:
    proposal = [PROPOSAL] if focus.move else []
    if focus.slow:
        return [CHAINS, *STAGES, ENERGIES]
    if params.race:
        return [CHAINS, BY_STEP, BY_COST, ENERGIES]
    if isinstance(focus.energy, Problem):
        return [PROBLEM, SOLUTION, CHAINS, LOWEST, ENERGIES]
    if focus.schedule.anneals:
        return [CHAINS, LOWEST, ENERGIES, HISTOGRAM]
    if not few:
        return [CHAINS, *proposal, ENERGIES, MAGNETISATIONS, HISTOGRAM]
    if editable:
        return [WEIGHTS, BOLTZMANN, LAW, CHAINS, MATRIX, DISTANCE]
    return [
        CHAINS,
        *proposal,
        TAYLOR if params.energy == "mlp" else BOLTZMANN,
        ENERGIES,
        LAW,
        DISTANCE,
    ]


def _panels(focus: Focus, params: SampleParams, law: Floats | None) -> Iterator[Panel]:
    chain = f"Chain {focus.chain + 1}"
    width = 1.0 if focus.slow or law is not None else 1.6
    yield Panel(CHAINS, partial(moves.chains, focus), "Click a bit to flip it.", width=width)
    proposal = f"Marked: what {chain.lower()} will try next."
    if focus.kernel.sweeps:
        proposal = f"{chain}'s next sweep, bit by bit."
    captions = {
        GRADIENT: f"{chain}: below 0, a flip goes downhill.",
        PROPOSAL: proposal,
        REVERSE: "The same, seen from the proposed state.",
        ACCEPTANCE: "Taken if the draw falls below the bar.",
    }
    if focus.move:
        for name in STAGES if focus.slow else (GRADIENT, PROPOSAL):
            yield Panel(name, partial(moves.stage, focus, name), captions[name])
    for title, quantity in ((ENERGIES, ENERGY), (MAGNETISATIONS, MAGNETISATION)):
        yield Panel(title, partial(traces.trace, focus, quantity), traces.verdict(focus, quantity))
    yield Panel(HISTOGRAM, partial(traces.histogram, focus), "Where the chains spend their time.")
    yield Panel(TAYLOR, partial(moves.taylor, focus), "Off the line, the gradient misleads.")
    if not focus.kernel.sweeps:
        yield Panel("Latest flips", partial(moves.latest_flips, focus), "Click one to ask why.")
    if focus.schedule.anneals or focus.energy.problem:
        yield Panel(LOWEST, partial(moves.lowest, focus), _best(focus))
    yield from reading(focus.energy)
    if isinstance(problem := focus.energy, Problem):
        caption = f"{_best(focus)} Right-click to copy its state."
        yield Panel(SOLUTION, partial(moves.solution, focus, problem), caption, width=0.8)
    yield Panel(BY_STEP, partial(traces.error, focus, False), "One chain's typical error.")
    yield Panel(BY_COST, partial(traces.error, focus, True), "A gradient costs two evaluations.")
    if law is not None:
        yield Panel(LAW, partial(few_bits.probabilities, focus, law), "Bars should fill outlines.")
        yield Panel(BOLTZMANN, partial(few_bits.boltzmann, focus, law), "A dot a state; slope −β.")
        yield Panel(
            DISTANCE, partial(few_bits.distances, focus, law), "A right sampler keeps falling."
        )
    if focus.energy.bits <= MATRIX_BITS:
        yield Panel(MATRIX, partial(few_bits.matrix, focus), "Mixing takes about 1 / gap steps.")
    if params.energy in ("bernoulli", "kobe") and 0 < len(params.theta) <= EDITED_WEIGHTS:
        sites = [str(site + 1) for site in range(focus.energy.bits)]
        orders = range(1, (params.order if params.energy == "kobe" else 1) + 1)
        names = ["·".join(term) for order in orders for term in combinations(sites, order)]
        yield Panel(WEIGHTS, few_bits.weights(params.theta, names), "Drag a bar to change E.")
    yield Panel("Report", partial(figures.table, focus, law), "Errors come from all the chains.")


def _best(focus: Focus) -> str:
    lowest, energy = focus.walk.lowest, focus.energy
    if lowest is None:
        return "The best that any chain has seen."
    if isinstance(energy, Problem):
        return f"The best {energy.figure} so far is {in_full(energy.sign * lowest.exact_energy)}."
    return f"The lowest energy so far is {signed(lowest.energy, 6)}."
