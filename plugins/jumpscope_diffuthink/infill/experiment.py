"""`text.infill`: fill a template's holes, beside the exact posterior where one is known."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np
import torch

from jumpscope.api import Experiment, Explanation, InputError, Notice, Selection, Shown
from jumpscope.kit.arrays import as_array, on_device, to_host
from jumpscope.kit.template import to_bytes
from jumpscope_diffuthink import grammar, models
from jumpscope_diffuthink.glyphs import byte_name, decode
from jumpscope_diffuthink.infill import explanation, layout
from jumpscope_diffuthink.infill.figures import HEADLINES, measure
from jumpscope_diffuthink.infill.focus import Beliefs, Focus
from jumpscope_diffuthink.infill.params import (
    COMPARISONS,
    MAX_BYTES,
    MAX_HOLES,
    MAX_TOKENS,
    MAX_TRAIL,
    PRESETS,
    SWEEPS,
    InfillParams,
)
from jumpscope_diffuthink.network import BYTES, MASK
from jumpscope_diffuthink.orders import Order
from jumpscope_diffuthink.sampler import Forced, Predictor, Sampler, State
from jumpscope_diffuthink.utf8 import Utf8

SECONDS_A_RUN = 12
NO_FIT = "no sentence of the grammar fits this template"


class Infill(Experiment[InfillParams, State]):
    id = "text.infill"
    group = "Text"
    name = "Infill"
    title = "Filling the holes in a text"
    Params = InfillParams
    presets = PRESETS
    comparisons = COMPARISONS
    sweeps = SWEEPS
    headlines = HEADLINES

    def prepare(self) -> None:
        params = self.params
        self.model = models.find(params.model, self.device)
        template = self._checked_template()
        self.holes = [position for position, token in enumerate(template) if token == MASK]
        self.steps = min(params.steps or len(self.holes), len(self.holes))
        self._limit_samples(len(template), len(self.holes))
        self.template = torch.tensor(template, dtype=torch.int16, device=self.device)
        exact = grammar.posterior(self.template) if self.model.knows_grammar else None
        # The figures and panels read a copy on the CPU.
        self.posterior = exact and grammar.Posterior(*to_host(exact.texts, exact.probabilities))
        self.pace = max(self.steps / SECONDS_A_RUN, 0.7)
        self.sampler = Sampler(
            self._predictor(exact),
            Order.of(self.chosen["order"]),
            self.draws,
            len(self.holes),
            self.steps,
            params.temperature,
            params.budget,
            Utf8(self.template) if params.valid_utf8 else None,
        )

    def _checked_template(self) -> list[int]:
        text = self.params.template
        limit = min(self.model.network.config.longest_text, MAX_BYTES)
        # No byte takes more than two characters to write, so a long paste need not be parsed.
        template = to_bytes(text, MASK) if len(text) <= 2 * MAX_BYTES else None
        if not template or len(template) > limit:
            size = len(text.encode(errors="replace") if template is None else template)
            raise InputError(
                f"the template has {size:,} bytes; this model takes 1 to {limit}", "template"
            )
        if MASK not in template:
            raise InputError(
                "the template has no holes; drag across words, or type ~ for each missing byte",
                "template",
            )
        return template

    def _limit_samples(self, length: int, holes: int) -> None:
        """A step keeps two bytes a token, and five for each open hole: half of them, on average."""
        trail = self.steps * (4 * length + 5 * holes) // 2
        most = min(MAX_HOLES // holes, MAX_TOKENS // length, MAX_TRAIL // trail)
        if self.params.samples > most:
            raise InputError(
                f"samples must be at most {most:,} for {holes} holes in {length:,} bytes; "
                f"got {self.params.samples:,}",
                "samples",
            )

    def _predictor(self, exact: grammar.Posterior | None) -> Predictor:
        params = self.params
        if params.networks == "learned":
            tokens = params.samples * len(self.template)
            return self.model.predictor(tokens if params.precision == "auto" else 0)
        if not self.model.knows_grammar:
            raise InputError("networks can be true only for a model of the grammar", "networks")
        if exact is None:
            raise InputError(
                f"{NO_FIT}; for your own text, choose the learned network and the stories model",
                "template",
            )
        return exact

    def resolved(self) -> dict[str, float]:
        return {"steps": self.steps}

    def start(self) -> State:
        return self.sampler.state(self.template.repeat(self.params.samples, 1))

    def step(self, state: State, index: int) -> State:
        return self.sampler.step(state)

    def ended_at(self, state: State) -> int | None:
        return None if state.coming else len(state.trail)

    def adopt(self, state: State, index: int) -> State:
        """Propose the coming step afresh. If the new schedule is already over, so is the run."""
        forced = state.coming.forced if state.coming else ()
        state = self.sampler.state(state.tokens, state.trail, forced)
        return self.sampler.finish(state) if index >= self.steps else state

    def force(self, state: State, index: int, choice: Selection) -> State:
        """Make `byte` the guess at `position` of `sample`, and have the coming step commit it."""
        new = Forced(choice.get("sample", 0), choice.get("position", -1), choice.get("byte", -1))
        sizes = *state.tokens.shape, BYTES
        if not all(0 <= n < size for n, size in zip(new, sizes, strict=True)):
            raise InputError(f"this run has no such sample, position or byte: {dict(choice)}")
        row, place = as_array(state.tokens[new.sample, None]), f"byte {new.position + 1}"
        if state.coming is None or row[0, new.position] != MASK:
            raise InputError(f"{place} is not a hole at step {index}")
        position, byte = (on_device(np.array([[number]]), self.device) for number in new[1:])
        if self.sampler.utf8 and self.sampler.utf8.bans(row, position, byte).any():
            raise InputError(f"{byte_name(new.byte)} at {place} would not be valid text")
        others = (old for old in state.coming.forced if old[:2] != new[:2])
        return self.sampler.state(state.tokens, state.trail, (*others, new))

    def samples(self, state: State) -> list[str]:
        return [decode(row) for row in state.tokens.tolist()]

    def network_calls(self, state: State) -> int:
        return len(state.trail)

    def report(self, state: State) -> dict[str, float]:
        figures = measure(state.tokens.numpy(force=True), self.holes, self.posterior)
        return {"network_calls": self.network_calls(state), **figures}

    @cached_property
    def _beliefs(self) -> Beliefs:
        return Beliefs(self.sampler)

    def _focus(self, state: State, selection: Selection) -> Focus:
        return Focus(self._beliefs, self.holes, state, selection)

    def event_step(self, state: State, selection: Selection) -> int | None:
        focus = self._focus(state, selection)
        if focus.pinned is None:
            return focus.taken - 1 if focus.taken else None
        return None if focus.tokens[focus.pinned] == MASK else focus.last_open(focus.pinned)

    def explain(
        self, before: State, after: State, index: int, selection: Selection
    ) -> Explanation | None:
        focus = self._focus(before, selection)
        if focus.tokens[focus.position] != MASK or len(after.trail) == len(before.trail):
            return None
        # States keep no probabilities, which are large; the same call gives the same numbers.
        taken = after.trail[-1]
        _, draft = self.sampler.propose(before.tokens, len(before.trail), taken.width, taken.forced)
        turn = self._focus(after, selection).turns[len(before.trail)]
        return explanation.explain(self.sampler.order, turn, draft, focus.sample, focus.position)

    def show(self, state: State, selection: Selection) -> Iterable[Shown]:
        focus = self._focus(state, selection)
        if self.model.knows_grammar and self.posterior is None:
            yield Notice(f"There is no exact answer: {NO_FIT}. For your own text, choose stories.")
        yield explanation.header(focus)
        network = self.model.network if self.params.networks == "learned" else None
        yield from layout.panels(focus, network, self.posterior)
