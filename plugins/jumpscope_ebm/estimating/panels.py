"""The panels of `ebm.partition`."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np

from jumpscope.api import (
    Axis,
    Band,
    Colour,
    Formula,
    Histogram,
    Images,
    Layer,
    Lines,
    Panel,
    Plot,
    Rule,
    Shown,
    Table,
    Term,
)
from jumpscope_ebm.display.axes import level_edges, round_limits, shares_in
from jumpscope_ebm.display.numerals import give_or_take, signed
from jumpscope_ebm.display.pictures import first_few
from jumpscope_ebm.display.reading import reading
from jumpscope_ebm.energies.base import Solution
from jumpscope_ebm.estimating.race import ROUNDS, Race, Rung
from jumpscope_ebm.partition import LogZEstimate
from jumpscope_ebm.truth import Truth

Figure = Literal["log_z", "entropy"]
NAMES = {"log_z": "log Z", "entropy": "entropy"}
LADDER, DRAWS = "Annealed log Z", "Uniform log Z"
UNIFORM: Colour = "amber"


def _exact(solution: Solution, figure: Figure, beta: float) -> float:
    return solution.log_z if figure == "log_z" else solution.entropy(beta)


def _with_errors(
    x: list[float], found: list[LogZEstimate], figure: Figure, label: str, colour: Colour
) -> list[Layer]:
    values = np.array([getattr(each, figure) for each in found])
    errors = 2 * np.array([getattr(each, f"{figure}_error") for each in found])
    band = Band(x, values - errors, values + errors, colour=colour)
    return [band, Lines(x, values, label=label, colour=colour)]


def _fitted(figure: Figure, layers: list[Layer]) -> Axis:
    """An axis that holds these layers, whatever an earlier run has stretched it to."""
    heights = [[band.low, band.high] for band in layers if isinstance(band, Band)]
    curves = [layer.y for layer in layers if isinstance(layer, Lines | Rule)]
    return Axis(NAMES[figure], round_limits(*(np.asarray(y, float) for y in heights + curves)))


@dataclass(frozen=True)
class _Moment:
    race: Race
    round: int
    truth: Truth
    exact: Solution

    @property
    def rung(self) -> Rung:
        return self.race.annealed(self.round)[-1]

    def _goal(self, figure: Figure) -> list[Layer]:
        value = _exact(self.exact, figure, self.race.beta)
        return [] if math.isnan(value) else [Rule(y=value, label="exact", colour="truth")]

    def ladder(self, figure: Figure) -> Plot:
        rungs, top = self.race.annealed(self.round), self.race.beta
        betas = [rung.beta for rung in rungs]
        layers = _with_errors(betas, [rung.estimate for rung in rungs], figure, "AIS", "accent")
        places = np.linspace(0, top, 33).tolist()
        curve = [_exact(self.truth.at(beta), figure, beta) for beta in places]
        whole = [Lines(places, curve, label="exact", colour="truth")]
        layers += self._goal(figure) if np.isnan(curve).any() else whole
        return Plot(layers, Axis("β", (0, top or 1)), _fitted(figure, layers))

    def draws(self, figure: Figure) -> Plot:
        counts = [float(self.race.drawn(n)) for n in range(self.round + 1)]
        layers = _with_errors(counts, self.race.uniform(self.round), figure, "uniform", UNIFORM)
        across = Axis("draws", (2, max(self.race.draws, 10)), log=True)
        layers += self._goal(figure)
        return Plot(layers, across, _fitted(figure, layers))

    def energies(self) -> Plot:
        uniform, rung = self.race.uniform_energies(self.round).numpy(), self.rung
        annealed, shares = rung.energies.numpy(), rung.log_weights.softmax(0).numpy()
        edges = level_edges(np.concatenate([uniform, annealed]))
        layers: list[Layer] = [
            Histogram(edges, shares_in(edges, uniform), label="uniform", colour=UNIFORM),
            Histogram(edges, shares_in(edges, annealed, shares), label="AIS"),
        ]
        if not math.isnan(self.exact.mean_energy):
            layers.append(Rule(x=self.exact.mean_energy, label="exact mean", colour="truth"))
        across = Axis("energy", round_limits(edges, self.exact.mean_energy))
        return Plot(layers, across, Axis("share", (0, 0.6)))

    def effective(self) -> Plot:
        race, rounds = self.race, range(self.round + 1)
        annealed = [r.estimate.ess / len(r.energies) for r in race.annealed(self.round)]
        uniform = [u.ess / race.drawn(n) for n, u in enumerate(race.uniform(self.round))]
        layers = [
            Lines(rounds, annealed, label="AIS"),
            Lines(rounds, uniform, label="uniform", colour=UNIFORM),
        ]
        limits = 0.5 / max(race.draws, len(self.rung.energies)), 1.5
        return Plot(layers, Axis("round", (0, ROUNDS)), Axis("effective share", limits, log=True))

    def table(self) -> Table:
        beta = self.race.beta
        found = {"uniform": self.race.uniform(self.round)[-1]}
        if self.rung.beta == beta:
            found["AIS"] = self.rung.estimate
        rows = [
            [name, give_or_take(w.log_z, w.log_z_error), give_or_take(w.entropy, w.entropy_error)]
            for name, w in found.items()
        ]
        if "AIS" not in found:
            rows.append(["AIS", "climbing", ""])
        exact = self.exact.log_z, self.exact.entropy(beta)
        rows.append(["exact", *("unknown" if math.isnan(v) else signed(v, 6) for v in exact)])
        return Table(["", "log Z", "entropy"], rows)

    def equation(self, uniform: bool) -> Formula:
        found = self.race.uniform(self.round)[-1] if uniform else self.rung.estimate
        flat, panel = self.truth.energy.bits * math.log(2), DRAWS if uniform else LADDER
        weight = r"e^{-\beta E(x)}" if uniform else r"\Pi_k \, e^{-\Delta\beta_k E(x_k)}"
        mean = "The log of the draws' mean importance weight."
        terms = [
            Term(r"\log Z", signed(found.log_z, 5), "The estimate so far.", panel),
            Term(r"\approx", "≈"),
            Term(r"n \log 2", signed(flat, 5), "log Z at β = 0, where all states weigh the same."),
            Term("+", "+"),
            Term(rf"\log \langle {weight} \rangle", signed(found.log_z - flat, 5), mean, panel),
        ]
        if uniform:
            note = f"{self.race.drawn(self.round):,} uniform draws, at β = {self.race.beta:.4g}"
        else:
            note = f"{len(self.rung.energies):,} annealed chains, now at β = {self.rung.beta:.4g}"
        return Formula(terms, note)


def show(race: Race, round_: int, truth: Truth, exact: Solution, uniform: bool) -> Iterator[Shown]:
    now = _Moment(race, round_, truth, exact)
    yield now.equation(uniform)
    yield from reading(truth.energy)
    estimators = [
        Panel(LADDER, partial(now.ladder, "log_z"), "Small steps in β stay on the truth."),
        Panel(DRAWS, partial(now.draws, "log_z"), "One leap; the band is ± two errors."),
    ]
    yield from reversed(estimators) if uniform else estimators
    yield Panel("Answers", now.table, "Each with its own standard error.")
    entropies = [
        Panel("Annealed entropy", partial(now.ladder, "entropy"), "log Z + β × mean energy."),
        Panel("Uniform entropy", partial(now.draws, "entropy"), "No true entropy is below 0."),
    ]
    for panel in reversed(entropies) if uniform else entropies:
        yield replace(panel, extra=truth.energy.problem)  # Its own panel takes their room.
    yield Panel("Energies seen", now.energies, "Z is carried by states near the exact mean.")
    yield Panel("Effective draws", now.effective, "The share that carry the weight.", extra=True)
    yield Panel(
        "Annealed chains",
        lambda: Images(first_few(now.rung.bits, truth.energy.shape), label="bit"),
        "They start as noise and are cooled.",
        extra=True,
    )
