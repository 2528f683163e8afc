"""`text.infill`: fill a template's holes, beside the exact posterior where one is known."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray

from jumpscope.api import InputError, Notice, Panel, Selection, Shown
from jumpscope.diffusion.exact import Exact
from jumpscope.diffusion.experiment import COST, SequenceExperiment
from jumpscope.diffusion.focus import Focus
from jumpscope.diffusion.networks import Denoiser, Tokens
from jumpscope.diffusion.panels.batch import whole_fills
from jumpscope.diffusion.panels.sample import CANDIDATES, CONFIDENCE, ENTROPY, REVEALS
from jumpscope.diffusion.state import State
from jumpscope.kit.arrays import as_array
from jumpscope.kit.template import to_bytes
from jumpscope_diffuthink import grammar, models
from jumpscope_diffuthink.glyphs import ALPHABET, byte_name, decode
from jumpscope_diffuthink.infill import batch_panels, dependence, text_panels
from jumpscope_diffuthink.infill.params import COMPARISONS, MAX_BYTES, PRESETS, SWEEPS, InfillParams
from jumpscope_diffuthink.network import HOLE
from jumpscope_diffuthink.valid_text import ValidText

NO_FIT = "no sentence of the grammar fits this template"
HEADLINES = {
    "accuracy": "accuracy",
    "distance": "distance",
    "target_rate": "on target",
    "distinct_fraction": "distinct fills",
    "utf8_fraction": "valid UTF-8",
} | COST


@dataclass(frozen=True)
class Contains:
    words: str

    @property
    def label(self) -> str:
        return f"“{self.words}”"

    def met(self, tokens: Tokens) -> NDArray[np.bool_]:
        return np.array([self.words in decode(row, "\0") for row in tokens.tolist()], bool)


class Infill(SequenceExperiment[InfillParams]):
    id = "text.infill"
    group = "Text"
    name = "Infill"
    title = "Filling the holes in a text"
    Params = InfillParams
    presets = PRESETS
    comparisons = COMPARISONS
    sweeps = SWEEPS
    headlines = HEADLINES
    symbols = ALPHABET
    token_key = "byte"
    looks_ahead = True

    def prepare(self) -> None:
        params = self.params
        self.model = models.find(params.model, self.device)
        template = self._checked_template()
        tokens = params.samples * len(template)
        self.learned = self.model.predictor(tokens if params.precision == "auto" else 0)
        if self.model.knows_grammar:
            self.law = grammar.law(len(template))
        elif params.networks == "true":
            raise InputError("networks can be true only for a model of the grammar", "networks")
        if params.contains:
            self._aim_at(Contains(params.contains), template)
        if params.networks == "true" and not len(
            grammar.law(len(template)).given(np.array(template)).weights
        ):
            advice = "for your own text, choose the learned network and the stories model"
            raise InputError(f"{NO_FIT}; {advice}", "template")
        self.assemble(template)

    def _aim_at(self, target: Contains, template: list[int]) -> None:
        if self.law is None:
            raise InputError("contains needs a model of the grammar, whose h is known", "contains")
        if not self.law.mass(np.array([template]), target).here[0]:
            raise InputError(f"{NO_FIT} and contains {target.label}", "contains")
        self.target, self.classifier = target, Exact(self.law, target)

    def _checked_template(self) -> list[int]:
        text = self.params.template
        limit = min(self.model.network.config.longest_text, MAX_BYTES)
        # No byte takes more than two characters to write, so a long paste need not be parsed.
        template = to_bytes(text, HOLE) if len(text) <= 2 * MAX_BYTES else None
        if not template or len(template) > limit:
            size = len(text.encode(errors="replace") if template is None else template)
            raise InputError(
                f"the template has {size:,} bytes; this model takes 1 to {limit}", "template"
            )
        if HOLE not in template:
            raise InputError(
                "the template has no holes; drag across words, or type ~ for each missing byte",
                "template",
            )
        return template

    def constrained(self, denoiser: Denoiser, template: Sequence[int]) -> Denoiser:
        valid = self.params.valid_utf8
        return (
            ValidText(denoiser, torch.tensor(template, device=self.device)) if valid else denoiser
        )

    def force(self, state: State, index: int, choice: Selection) -> State:
        state, denoiser = super().force(state, index, choice), self.sampling.denoiser
        sample, position, byte = state.forced[-1]
        if isinstance(denoiser, ValidText) and byte != HOLE:
            place, wanted = (as_array(state.tokens.new_tensor([[n]])) for n in (position, byte))
            if denoiser.utf8.bans(as_array(state.tokens[sample, None]), place, wanted):
                raise InputError(
                    f"{byte_name(byte)} at byte {position + 1} would not be valid text"
                )
        return state

    def samples(self, state: State) -> list[str]:
        return [decode(row) for row in state.tokens.tolist()]

    def figures(self, tokens: Tokens) -> dict[str, float]:
        figures = super().figures(tokens)
        if finished := [bytes(row) for row in tokens.tolist() if HOLE not in row]:
            valid = [text.decode(errors="ignore").encode() == text for text in finished]
            figures["utf8_fraction"] = sum(valid) / len(valid)
        if self.target:
            figures |= {
                "target_rate": float(self.target.met(tokens).mean()),
                "exact_target_rate": 1,
            }
        return figures

    def opened(self, focus: Focus) -> Sequence[str]:
        sampling = self.sampling
        if self.goal and sampling.timetable.until_full and sampling.steps < sampling.blanks:
            return "Text", "Tally", "Two holes", "Dependence", CANDIDATES
        return "Text", "Tally", REVEALS, ENTROPY if sampling.order.count else CONFIDENCE, CANDIDATES

    def panels(self, focus: Focus, selection: Selection) -> Iterable[Shown]:
        goal, network = self.goal, self.model.network if self.params.networks == "learned" else None
        if self.law and goal is None:
            yield Notice(f"There is no exact answer: {NO_FIT}. For your own text, choose stories.")
        gap, ordered = batch_panels.gap_of(focus), "order" in self.sampling.settings
        guesses = "Every hole gets a guess; only the best are kept. " if ordered else ""
        yield Panel(
            "Text",
            lambda: text_panels.text(focus),
            f"{guesses}Click a hole to follow it.",
            width=2.2,
        )
        yield Panel(
            "Tally",
            lambda: batch_panels.gap_tally(focus, goal),
            f"The gap at byte {gap[0] + 1}, in {len(focus.batch):,} samples.",
            width=1.3,
        )
        yield Panel(
            "Two holes",
            lambda: dependence.two_holes(focus, selection, goal if network else None),
            "One step draws from the product; ringed pairs are impossible.",
            width=1.5,
        )
        yield Panel(
            "Dependence",
            lambda: dependence.ties(focus, selection),
            "Holes tied to this one. Click one to pair them.",
            width=1.1,
        )
        if network:
            yield Panel(
                "Attention",
                lambda: text_panels.attention(focus, network),
                "What the ringed hole looks at.",
                width=1.1,
            )
            yield Panel(
                "Layers",
                lambda: text_panels.attention_by_layer(focus, network),
                "The hole's attention, layer by layer.",
                width=1.5,
            )
        yield Panel(
            "Whole fills",
            lambda: whole_fills(focus, goal),
            "Each distinct text, and its share of the samples.",
            width=1.8,
        )
        yield Panel(
            "Samples",
            lambda: batch_panels.samples(focus.batch, focus.sample),
            "Click one to follow it.",
            width=1.6,
        )
