"""`dna.guidance`: guided masked diffusion, beside the exact conditional."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from types import MappingProxyType

import numpy as np

from jumpscope.api import (
    Experiment,
    Explanation,
    InputError,
    Message,
    Notice,
    Panel,
    Selection,
    Shown,
    Table,
    Work,
)
from jumpscope_dna.alphabet import MASK, decode
from jumpscope_dna.diffusion import diagnostics, panels, particle_panels, pictures
from jumpscope_dna.diffusion.assembly import Assembly
from jumpscope_dna.diffusion.explanation import explain
from jumpscope_dna.diffusion.figures import FIGURES, HEADLINES, Reference, measure
from jumpscope_dna.diffusion.focus import Focus, selected
from jumpscope_dna.diffusion.model import load_model
from jumpscope_dna.diffusion.networks import Exact
from jumpscope_dna.diffusion.params import COMPARISONS, MAX_BASES, PRESETS, SWEEPS, GuidanceParams
from jumpscope_dna.diffusion.samplers import GridPaths, Paths, Reveal
from jumpscope_dna.diffusion.smc import Particles
from jumpscope_dna.diffusion.studies import error_split, four_ways
from jumpscope_dna.targets import LabelledTarget, MotifTarget

SECONDS_A_RUN = 9


class Guidance(Experiment[GuidanceParams, Paths]):
    id = "dna.guidance"
    group = "DNA"
    name = "Guidance"
    title = "Guiding DNA toward a target"
    Params = GuidanceParams
    presets = PRESETS
    comparisons = COMPARISONS
    sweeps = SWEEPS
    alarms = MappingProxyType({"weights_collapsed": "weights collapsed"})
    headlines = HEADLINES

    def prepare(self) -> None:
        params = self.params
        self.model = load_model(params.model, self.device)
        data = self.model.data
        if params.samples * data.length > MAX_BASES:
            most = MAX_BASES // data.length
            raise InputError(
                f"samples must be at most {most:,} for sequences of {data.length} bases; "
                f"got {params.samples:,}",
                "samples",
            )
        self.target_name = params.target if params.target in data.targets else data.default_target
        self.target = data.targets[self.target_name]
        if params.target == "motif" and not isinstance(self.target, MotifTarget):
            raise InputError(f"{params.model} was not trained toward a motif", "target", ["gc"])
        self.truth = Exact(data.law, self.target) if data.law else None
        self.assembly = Assembly.of(params, self.model, self.target_name, self.chosen["guidance"])
        self.sampler = self.assembly.sampler(self.draws)
        self.networks = self.sampler.guide.networks
        self.steps = self.sampler.steps
        self.pace = max(self.steps / SECONDS_A_RUN, 1)

    def start(self) -> Paths:
        return self.sampler.start()

    def step(self, state: Paths, index: int) -> Paths:
        return self.sampler.step(state)

    def samples(self, state: Paths) -> list[str]:
        return decode(state.tokens.numpy(force=True))

    def network_calls(self, state: Paths) -> int:
        return state.calls

    def adopt(self, state: Paths, index: int) -> Paths:
        return replace(state, log_rates=None) if isinstance(state, GridPaths) else state

    def event_step(self, state: Paths, selection: Selection) -> int | None:
        sample, position = selected(selection, state)
        if position is None or state.tokens[sample, position] == MASK:
            return None
        # Resampling renumbers the particles, so only their last step is at hand.
        if isinstance(state, Particles):
            return state.step - 1
        return int(state.revealed_at[sample, position]) - 1

    def explain(
        self, before: Paths, after: Paths, index: int, selection: Selection
    ) -> Explanation | None:
        return explain(Focus(self.sampler, after, selection), before, self.params)

    def force(self, state: Paths, index: int, choice: Selection) -> Paths:
        """Have the coming step write `base` at `position` of `sample`."""
        reveal = Reveal(*(choice.get(name, -1) for name in Reveal._fields))
        outcomes = MASK + 1 if self.params.sampler == "euler" else MASK  # there it may stay masked
        sizes = *state.tokens.shape, outcomes
        if not all(0 <= n < size for n, size in zip(reveal, sizes, strict=True)):
            raise InputError(f"this run has no such sample, position or base: {dict(choice)}")
        if state.tokens[reveal.sample, reveal.position] != MASK:
            raise InputError(f"position {reveal.position + 1} is already revealed at step {index}")
        return replace(state, forced=reveal)

    @cached_property
    def _reference(self) -> Reference | None:
        return Reference.of(self.model.data, self.target_name) if self.truth else None

    @cached_property
    def _ratio_pairs(self) -> diagnostics.RatioPairs | None:
        if self.truth is None:
            return None
        return diagnostics.RatioPairs.on_data(self.networks, self.model, self.device)

    @cached_property
    def _figures_on_data(self) -> dict[str, float]:
        truth, pairs, classifier = self._reference, self._ratio_pairs, self.params.classifier
        if truth is None or pairs is None:
            return {}
        return {
            **{f"exact_{name}": value for name, value in truth.conditional.figures.items()},
            **{f"data_{name}": value for name, value in truth.data.figures.items()},
            "log_ratio_gap": pairs.gap,
            **diagnostics.losses(self.model, self.target_name, classifier, self.device),
        }

    def report(self, state: Paths) -> dict[str, float]:
        return {
            **measure(state.tokens.numpy(force=True), self.model.data.motif, self.target),
            **(particle_panels.figures(state) if isinstance(state, Particles) else {}),
            **self._figures_on_data,
            "network_calls": state.calls,
        }

    def _report_table(self, state: Paths) -> Table:
        report = self.report(state)
        rows: list[list[str | float]] = [
            [label, *(report.get(prefix + name, np.nan) for prefix in ("", "exact_", "data_"))]
            for name, label in FIGURES.items()
            if name in report
        ]
        return Table(["", "samples", "exact", "data"], [*rows, ["γ", self.params.gamma, 1, np.nan]])

    def show(self, state: Paths, selection: Selection) -> Iterable[Shown]:
        focus = Focus(self.sampler, state, selection)
        guided, weighted = self.params.guidance != "none", isinstance(state, Particles)
        tokens, truth, aim = focus.tokens, self._reference, self.target.label
        # A logo says something only where the target favours some letters at some places.
        patterned = truth is not None and np.ptp(truth.conditional.letters, axis=0).max() > 0.25
        if lacks := self.model.lacks:
            yield Notice(f"No exact answer is shown for this model, since {lacks}.", calm=True)
        if isinstance(self.target, LabelledTarget) and self.params.networks == "learned":
            yield Notice(self.target.caveat, calm=True)
        yield panels.guided_rate(focus, self.params.gamma, guided)
        yield Panel(
            "Reveal order",
            lambda: panels.reveal_order(focus),
            "One sample, a row a step; older bases fade.",
        )
        yield pictures.logo_panel(tokens, truth, focus.position, extra=not patterned)
        yield Panel(
            "Samples",
            lambda: pictures.sample_grid(tokens, self.target, focus.sample, focus.position),
            f"Click one to follow it. The target: {aim}.",
            extra=bool(patterned),
        )
        yield pictures.gc_panel(tokens, truth)
        if isinstance(state, Particles):
            yield from particle_panels.panels(state, self.steps, focus.sample)
        yield Panel(
            panels.RATES,
            lambda: panels.rates_now(focus),
            "The race between reveals; the ringed one won.",
            extra=weighted,
        )
        yield Panel(
            panels.RATIOS,
            lambda: panels.h_ratios(focus, guided),
            "Above 1, a base helps the target." + ("" if guided else " Not applied."),
            extra=weighted,
        )
        yield Panel(
            panels.PATH,
            lambda: panels.h_along_paths(focus, self.truth),
            f"The chance of {aim}, as bases appear.",
            extra=weighted,
        )
        yield Panel(
            "Exact against gradient",
            lambda: diagnostics.exact_against_gradient(focus, self._ratio_pairs),
            "Off the diagonal, the approximation is wrong.",
            extra=True,
        )
        yield Panel(
            "Report",
            lambda: self._report_table(state),
            f"So far. The motif is {self.model.data.motif}.",
            extra=True,
        )
        yield Panel(
            "Four kinds of guidance",
            Work(lambda: four_ways(self.assembly, truth, self.draws)),
            "Finished runs, on the same draws.",
            extra=True,
        )
        yield Panel(
            "Where the error comes from",
            Work(lambda: error_split(self.assembly, truth, self.draws))
            if truth
            else Message(f"This needs the exact answer, but {lacks}."),
            "From the exact sampler to yours, swapping in one approximation at a time.",
            width=2,
            extra=True,
        )
