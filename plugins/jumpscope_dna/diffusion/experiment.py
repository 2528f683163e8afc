"""`dna.guidance`: guided masked diffusion, beside the exact conditional."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from jumpscope.api import InputError, Message, Notice, Panel, Selection, Shown, Table, Work
from jumpscope.diffusion.experiment import SequenceExperiment
from jumpscope.diffusion.focus import Focus
from jumpscope.diffusion.panels import particles
from jumpscope.diffusion.panels.batch import sample_grid
from jumpscope.diffusion.panels.sample import CANDIDATES, PATH, RATES, RATIOS, REVEALS
from jumpscope.diffusion.state import State
from jumpscope_dna.alphabet import DNA, Tokens, decode
from jumpscope_dna.diffusion import diagnostics, pictures
from jumpscope_dna.diffusion.figures import FIGURES, HEADLINES, Reference, measure
from jumpscope_dna.diffusion.model import load_model
from jumpscope_dna.diffusion.networks import Learned
from jumpscope_dna.diffusion.params import COMPARISONS, PRESETS, SWEEPS, GuidanceParams
from jumpscope_dna.diffusion.studies import error_split, four_ways
from jumpscope_dna.targets import LabelledTarget, MotifTarget, Target


class Guidance(SequenceExperiment[GuidanceParams]):
    id = "dna.guidance"
    group = "DNA"
    name = "Guidance"
    title = "Guiding DNA toward a target"
    Params = GuidanceParams
    presets = PRESETS
    comparisons = COMPARISONS
    sweeps = SWEEPS
    headlines = HEADLINES
    symbols = DNA
    token_key = "base"
    target: Target

    def prepare(self) -> None:
        params = self.params
        self.model = load_model(params.model, self.device)
        data, self.lacks = self.model.data, self.model.lacks
        self.target_name = params.target if params.target in data.targets else data.default_target
        self.law, self.target = data.law, data.targets[self.target_name]
        if params.target == "motif" and not isinstance(self.target, MotifTarget):
            raise InputError(f"{params.model} was not trained toward a motif", "target", ["gc"])
        if self.lacks and params.networks == "true":
            message = f"the true networks need this model's training sequences, but {self.lacks}"
            raise InputError(message, "networks", ["learned"])
        self.learned = self.classifier = Learned(self.model, self.target_name, params.classifier)
        self.assemble(self.read_template(data.length))
        if self.sampling.blanks < data.length:
            self.lacks = self.lacks or "a template fixes some of its bases"

    def samples(self, state: State) -> list[str]:
        return decode(state.tokens.numpy(force=True))

    @cached_property
    def _reference(self) -> Reference | None:
        return None if self.lacks else Reference.of(self.model.data, self.target_name)

    @cached_property
    def _ratio_pairs(self) -> diagnostics.RatioPairs | None:
        h = self.sampling.classifier
        return (
            diagnostics.RatioPairs.on_data(h, self.model, self.device) if h and self.law else None
        )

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

    def figures(self, tokens: Tokens) -> dict[str, float]:
        return measure(tokens, self.model.data.motif, self.target) | self._figures_on_data

    def _report_table(self, state: State) -> Table:
        report = self.report(state)
        rows: list[list[str | float]] = [
            [label, *(report.get(prefix + name, np.nan) for prefix in ("", "exact_", "data_"))]
            for name, label in FIGURES.items()
            if name in report
        ]
        return Table(["", "samples", "exact", "data"], [*rows, ["γ", self.params.gamma, 1, np.nan]])

    def opened(self, focus: Focus) -> Sequence[str]:
        # A logo says something only where the target favours some letters at some places.
        truth = self._reference
        patterned = truth is not None and np.ptp(truth.conditional.letters, axis=0).max() > 0.25
        usual = (CANDIDATES if "order" in self.sampling.settings else RATES), RATIOS, PATH
        last = usual if focus.state.last_weights is None else particles.TITLES
        return REVEALS, "Sequence logo" if patterned else "Samples", "GC histogram", *last

    def panels(self, focus: Focus, selection: Selection) -> Iterable[Shown]:
        tokens, truth, data, target = focus.batch, self._reference, self.model.data, self.target
        sampling, true, draws = self.sampling, self.truth, self.draws
        if self.lacks:
            what = "for the samples as a whole" if self.law else "for this model"
            yield Notice(f"No exact answer is shown {what}, since {self.lacks}.", calm=True)
        if isinstance(target, LabelledTarget) and self.params.networks == "learned":
            yield Notice(target.caveat, calm=True)
        yield pictures.logo_panel(tokens, truth, focus.pinned)
        yield Panel(
            "Samples",
            lambda: sample_grid(DNA, tokens, target, focus.sample, focus.pinned),
            f"Click one to follow it. The target: {target.label}.",
        )
        yield pictures.gc_panel(tokens, truth)
        yield Panel(
            "Exact against gradient",
            lambda: diagnostics.exact_against_gradient(focus, self._ratio_pairs),
            "Off the diagonal, the approximation is wrong.",
        )
        yield Panel(
            "Report", lambda: self._report_table(focus.state), f"So far. The motif is {data.motif}."
        )
        yield Panel(
            "Four kinds of guidance",
            Work(lambda: four_ways(sampling, data.motif, target, truth, draws)),
            "Finished runs, on the same draws.",
        )
        yield Panel(
            "Where the error comes from",
            Work(lambda: error_split(sampling, true, data, target, draws))
            if truth and true
            else Message(f"This needs the exact answer, but {self.lacks}."),
            "From the exact sampler to yours, swapping in one approximation at a time.",
            width=2,
        )
