"""`dna.guidance`: guided masked diffusion, beside the exact conditional."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

import numpy as np

from jumpscope.api import Experiment, InputError, Panel, Selection, Shown, Table
from jumpscope.kit.draws import Draws
from jumpscope_dna.alphabet import MASK, decode
from jumpscope_dna.diffusion import diagnostics, guidance, panels, particle_panels, pictures
from jumpscope_dna.diffusion.figures import FIGURES, Reference, measure
from jumpscope_dna.diffusion.focus import Focus
from jumpscope_dna.diffusion.guidance import Guide
from jumpscope_dna.diffusion.model import load_model
from jumpscope_dna.diffusion.networks import Networks
from jumpscope_dna.diffusion.params import MAX_BASES, PRESETS, GuidanceParams
from jumpscope_dna.diffusion.samplers import Euler, Events, Paths, Reveal, Sampler
from jumpscope_dna.diffusion.smc import SMC, Particles

SECONDS_A_RUN = 9
COMPARED_SAMPLES = 256


class Guidance(Experiment[GuidanceParams, Paths]):
    id = "dna.guidance"
    group = "DNA"
    name = "Guidance"
    title = "Guiding DNA toward a target"
    Params = GuidanceParams
    presets = PRESETS

    def prepare(self) -> None:
        params = self.params
        self.model = load_model(params.model, self.device)
        data = self.model.data
        if params.samples * data.law.length > MAX_BASES:
            most = MAX_BASES // data.law.length
            raise InputError(
                f"samples must be at most {most:,} for sequences of {data.law.length} bases; "
                f"got {params.samples:,}",
                "samples",
            )
        self.target_name = params.target if params.target in data.targets else next(iter(data.targets))
        self.target = data.targets[self.target_name]
        self.truth = Networks.true(data.law, self.target)
        self.networks = self.truth
        if params.networks == "learned":
            self.networks = Networks.learned(self.model, self.target_name, params.classifier)
        self.sampler = self._sampler(self.chosen["guidance"], self.draws, params.samples)
        self.steps = self.sampler.steps
        self.pace = max(self.steps / SECONDS_A_RUN, 1)

    def _sampler(self, rule: guidance.Rule, draws: Draws, count: int) -> Sampler:
        basics = Guide(self.networks, rule, self.params.gamma), draws, count, self.model.data.law.length
        if self.params.sampler == "euler":
            return Euler(*basics, self.params.steps)
        return SMC(*basics, self.target) if self.params.sampler == "smc" else Events(*basics)

    def start(self) -> Paths:
        return self.sampler.start()

    def step(self, state: Paths, index: int) -> Paths:
        return self.sampler.step(state)

    def samples(self, state: Paths) -> list[str]:
        return decode(state.tokens.numpy(force=True))

    def network_calls(self, state: Paths) -> int:
        return state.calls

    def force(self, state: Paths, index: int, choice: Selection) -> Paths:
        reveal = Reveal(choice["sample"], choice["position"], choice["base"])
        if state.tokens[reveal.sample, reveal.position] != MASK:
            raise InputError(f"position {reveal.position + 1} is already revealed at step {index}")
        return replace(state, forced=reveal)

    @cached_property
    def _reference(self) -> Reference:
        return Reference.of(self.model.data, self.target_name)

    @cached_property
    def _ratio_pairs(self) -> diagnostics.RatioPairs:
        return diagnostics.RatioPairs.on_data(self.networks, self.model, self.device)

    @cached_property
    def _losses(self) -> dict[str, float]:
        return diagnostics.losses(self.model, self.target_name, self.params.classifier, self.device)

    def _measure(self, paths: Paths) -> dict[str, float]:
        return measure(paths.tokens.numpy(force=True), self.model.data.motif, self.target)

    def report(self, state: Paths) -> dict[str, float]:
        truth = self._reference
        return {
            **self._measure(state),
            **({"ess": state.effective_size} if isinstance(state, Particles) else {}),
            **{f"exact_{name}": value for name, value in truth.conditional.figures.items()},
            **{f"data_{name}": value for name, value in truth.data.figures.items()},
            "log_ratio_gap": self._ratio_pairs.gap,
            **self._losses,
            "network_calls": state.calls,
        }

    def _report_table(self, state: Paths) -> Table:
        report = self.report(state)
        rows = [
            [label, *(report.get(prefix + name, np.nan) for prefix in ("", "exact_", "data_"))]
            for name, label in FIGURES.items()
            if name in report
        ]
        return Table(["", "samples", "exact", "data"], [*rows, ["γ", self.params.gamma, 1, np.nan]])

    @cached_property
    def _four_ways(self) -> Table:
        count = min(self.params.samples, COMPARED_SAMPLES)
        shown = ("target_rate", "gc_fraction", "motif_fraction", "distinct_fraction")
        results = {
            choice.name: self._measure(self._sampler(choice.value, self.draws, count).finish())
            for choice in guidance.CHOICES
        }
        results["the truth"] = self._reference.conditional.figures
        rows = [[way, *(found.get(name, np.nan) for name in shown)] for way, found in results.items()]
        return Table(["guidance", "on target", "GC", "motif", "distinct"], rows)

    def show(self, state: Paths, selection: Selection) -> Iterable[Shown]:
        focus, tokens = Focus(self.sampler, state, selection), state.tokens.numpy(force=True)
        guided, weighted = self.params.guidance != "none", isinstance(state, Particles)
        truth, aim = self._reference, self.target.label
        # A logo says something only where the target favours some letters at some places.
        patterned = np.ptp(truth.conditional.letters, axis=0).max() > 0.25
        yield panels.guided_rate(focus, self.params.gamma, guided)
        yield Panel(
            "Reveal order",
            lambda: panels.reveal_order(focus),
            "One sample, a row a step; the newest base is ringed.",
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
            lambda: self._four_ways,
            f"Finished runs of up to {COMPARED_SAMPLES}, on the same draws.",
            extra=True,
        )
