"""The panels of `dna.rates`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from jumpscope.api import (
    Axis,
    Bars,
    Formula,
    Heatmap,
    Ink,
    Layer,
    Lines,
    Panel,
    Plot,
    Shown,
    StateGraph,
    Term,
    TokenGrid,
)
from jumpscope_dna.alphabet import BASE_COLOURS, BASES, Floats, Tokens
from jumpscope_dna.rates.journey import STEPS, Journey, Process
from jumpscope_dna.rates.params import LARGEST, RatesParams
from jumpscope_dna.rates.process import STATES, destinations, exit_rates, noised

MATRICES = "Rate matrices"
CHAIN: dict[Process, tuple[Process, ...]] = {
    "forward": ("forward", "reverse"),
    "reverse": ("forward", "reverse"),
    "guided": ("forward", "reverse", "guided"),
    "fixed": ("forward", "fixed"),
}
GOALS = {
    "guided": "the conditional",
    "reverse": "the data's law",
    "forward": "pure noise",
    "fixed": "the stationary law",
}


@dataclass(frozen=True, eq=False)
class Moment:
    """The paths so far, seen from `base`: `shares` [steps + 1, 4], `trails` [steps + 1, paths]."""

    journey: Journey
    shares: Floats
    trails: Tokens
    base: int

    @property
    def step(self) -> int:
        return len(self.shares) - 1

    @property
    def t(self) -> float:
        return float(self.journey.times[self.step])

    @cached_property
    def rates(self) -> Floats:
        return self.journey.rates(self.journey.process, self.t)


def _bars(
    heights: Sequence[float] | Floats,
    label: str,
    top: float | None = None,
    edits: str | None = None,
    truth: Bars | None = None,
) -> Plot:
    bars = Bars(heights, colours=BASE_COLOURS, numbered=truth is None, edits=edits)
    y = Axis(label, (0, top) if top else None)
    return Plot([bars, truth] if truth else [bars], Axis(ticks=BASES, selects="base"), y)


def _matrices(moment: Moment) -> Heatmap:
    """Side by side on one scale, with a blank column between. The diagonal is off the scale."""
    processes = CHAIN[moment.journey.process]
    gap = np.full((STATES, 1), np.nan)
    blocks = [part for name in processes for part in (gap, moment.journey.rates(name, moment.t))]
    return Heatmap(
        np.hstack(blocks[1:]),
        Axis("from", ticks=BASES, selects="base", selected=moment.base),
        Axis("to", ticks=[*BASES, ""] * (len(processes) - 1) + [*BASES]),
        label="rate",
        scale="ratio",
        limits=(0.1, 10),
        headings={5 * place + 1.5: name for place, name in enumerate(processes)},
    )


def _through_time(moment: Moment) -> Plot:
    journey, steps = moment.journey, np.arange(STEPS + 1)
    layers: list[Layer] = [
        Lines(steps[: moment.step + 1], shares, colour=colour, label=base)
        for base, colour, shares in zip(BASES, BASE_COLOURS, moment.shares.T, strict=True)
    ]
    layers += [Lines(steps, exact, colour="truth", label="exact") for exact in journey.marginals.T]
    top = min(1.02, 1.25 * journey.marginals.max())
    return Plot(layers, Axis("step", (0, STEPS)), Axis("share of paths", (0, top)))


def _trails(moment: Moment) -> TokenGrid:
    bases = np.zeros((moment.trails.shape[1], STEPS + 1), int)
    bases[:, : moment.step + 1] = moment.trails.T
    inks = np.full(bases.shape, Ink.HOLE)
    inks[:, : moment.step + 1] = Ink.SOLID
    text = np.where(inks == Ink.SOLID, np.array([*BASES])[bases], "")
    legend = {base: (Ink.SOLID, colour) for base, colour in zip(BASES, BASE_COLOURS, strict=True)}
    return TokenGrid(
        text, inks, bases, BASE_COLOURS, Axis("path"), Axis("step", first=0), legend=legend
    )


def _formula(moment: Moment) -> Formula:
    journey, x, t = moment.journey, moment.base, moment.t
    y = int(np.where(np.arange(STATES) == x, -1, moment.rates[x]).argmax())

    def factor(tex: str, h: Floats, power: str, meaning: str, panel: str) -> list[Term]:
        value = f"({h[y]:.3g} / {h[x]:.3g})^{power}" if h[x] else "1"
        return [Term(r"\times", "×"), Term(tex, value, meaning, panel)]

    terms = [
        Term("R^h(x, y)", f"{moment.rates[x, y]:.3g}", "The rate of this jump now.", MATRICES),
        Term("=", "="),
        Term("R(x, y)", "1", "The noise process jumps everywhere at rate 1.", MATRICES),
    ]
    powered = r"\left(\frac{h(y)}{h(x)}\right)^\gamma"
    if journey.process in ("reverse", "guided"):
        meaning = "Reversal: toward what the noised data favours."
        terms += factor(r"\frac{p_t(y)}{p_t(x)}", noised(journey.data, t), "", meaning, "Data")
    if journey.process == "guided":
        meaning = "Guidance: toward what makes the target likelier."
        terms += factor(powered, journey.target_h(t), f"{journey.gamma:g}", meaning, "Classifier")
    if journey.process == "fixed":
        terms += factor(powered, journey.fixed_h, f"{journey.gamma:g}", "Your own h.", "Fixed h")
    return Formula(terms, f"The fastest jump out of {BASES[x]}, to {BASES[y]}, at t = {t:.2f}")


def show(moment: Moment, params: RatesParams) -> Iterator[Shown]:
    journey, rates, name = moment.journey, moment.rates, BASES[moment.base]
    exact, exits = journey.marginals[moment.step], exit_rates(rates)
    yield _formula(moment)
    yield Panel(
        "State graph",
        StateGraph(BASES, BASE_COLOURS, rates, exact, selects="base", selected=moment.base),
        "Thick arrows are fast jumps. Click a base.",
    )
    yield Panel(
        MATRICES,
        lambda: _matrices(moment),
        "Each is the one before it times an h ratio. Every row sums to zero.",
        width=2,
    )
    if journey.process == "fixed":
        bars = _bars(params.h, "h", LARGEST["h"], "h")
        yield Panel("Fixed h", bars, "Drag the bars. Paths settle on h to the power 2γ.", width=0.8)
    else:
        bars = _bars(params.data, "weight", 1, "data")
        yield Panel("Data", bars, "Drag the bars: h = p / π follows.", width=0.7)
    if journey.process == "guided":
        bars = _bars(params.classifier, "P(target | base)", 1, "classifier")
        yield Panel("Classifier", bars, "Drag the bars to set the target.", width=0.7)
    goal = Bars(journey.goal, colour="truth", label=GOALS[journey.process])
    yield Panel(
        "Paths now",
        lambda: _bars(moment.shares[-1], "share of paths", 1, truth=goal),
        "Where they are, and their goal.",
        width=0.7,
    )
    yield Panel(
        "Paths through time",
        lambda: _through_time(moment),
        "Simulation follows the exact marginal.",
    )
    yield Panel(
        "Destinations",
        _bars(destinations(rates)[moment.base], "share"),
        f"Where a jump from {name} lands.",
        width=0.7,
        extra=journey.process == "guided",
    )
    holding = np.divide(1, exits, out=np.full(STATES, np.inf), where=exits > 0)
    other_h = {"guided": journey.target_h(moment.t), "fixed": journey.fixed_h}
    h = other_h.get(journey.process, journey.marginal_h(moment.t))
    for title, bars, caption in (
        ("Exit rates", _bars(exits, "rate"), "The sum of the rates out of each base."),
        ("Holding times", _bars(holding, "mean time"), "One over the exit rate."),
        ("h now", _bars(h, "h"), "Jumps climb toward high h."),
    ):
        yield Panel(title, bars, caption, width=0.7, extra=True)
    yield Panel(
        "Single paths", lambda: _trails(moment), "Each row is one base's history.", extra=True
    )
