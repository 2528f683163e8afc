"""What every masked diffusion experiment shares: the samplers, the panels and the inspector."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from types import MappingProxyType
from typing import Any, TypeVar

import numpy as np
import torch

from jumpscope.api import (
    Experiment,
    Explanation,
    InputError,
    Notice,
    Panel,
    Selection,
    Shown,
)
from jumpscope.api.selection import MOMENT
from jumpscope.diffusion import equations, figures
from jumpscope.diffusion.alphabet import Alphabet
from jumpscope.diffusion.exact import Exact, FiniteLaw, Law
from jumpscope.diffusion.focus import Beliefs, Focus
from jumpscope.diffusion.networks import Classifier, Denoiser, Target
from jumpscope.diffusion.orders import Order
from jumpscope.diffusion.panels import particles, sample
from jumpscope.diffusion.params import DiffusionParams
from jumpscope.diffusion.sampling import Sampling
from jumpscope.diffusion.state import Forced, State
from jumpscope.kit.draws import Decision

P = TypeVar("P", bound=DiffusionParams)

SECONDS_A_RUN = 10
COST = {"sequences_evaluated": "sequences evaluated"}


class SequenceExperiment(Experiment[P, State]):
    """`prepare` sets `symbols`, `learned` and any of the next three, and calls `assemble`."""

    symbols: Alphabet
    learned: Denoiser
    classifier: Classifier | None = None
    law: Law | None = None
    target: Target | None = None
    token_key = "token"
    """What a forced choice calls its token."""
    looks_ahead = False
    """Whether the panels show the step that is coming."""
    alarms = MappingProxyType({"weights_collapsed": "weights collapsed"})
    _latest: tuple[State, State] | None = None

    def read_template(self, length: int) -> list[int]:
        text = self.params.template
        template = self.symbols.read(text, "template") if text else [self.symbols.size] * length
        if len(template) != length:
            message = f"the template has {len(template):,} tokens, and this model takes {length:,}"
            raise InputError(message, "template")
        return template

    def assemble(self, template: Sequence[int]) -> None:
        params, law, size = self.params, self.law, self.symbols.size
        if size not in template:
            raise InputError("the template has no holes; type ~ for each missing token", "template")
        self.truth = Exact(law, self.target) if law else None
        self._template = np.array(template)
        true = params.networks == "true"
        if true and law is None:
            raise InputError("networks can be true only where the data's law is known", "networks")
        if true and law and not law.mass(self._template[None], self.target).here[0]:
            raise InputError("none of the data fits this template", "template")
        self.sampling = sampling = Sampling(
            self.constrained(self.truth if true and self.truth else self.learned, template),
            torch.tensor(template, device=self.device),
            params.samples,
            self.chosen["sampler"],
            self.truth if true and self.target else self.classifier,
            self.target,
            self.chosen["guidance"],
            params.gamma,
            params.steps,
            Order.of(self.chosen["order"]),
            params.budget,
            params.temperature,
        )
        if params.samples > sampling.most_samples:
            job = f"{sampling.blanks:,} holes in {len(template):,} {self.symbols.place}s"
            message = f"samples must be at most {sampling.most_samples:,} for {job}"
            raise InputError(f"{message} with this sampler; got {params.samples:,}", "samples")
        self.steps = sampling.length
        self.pace = max(self.steps / SECONDS_A_RUN, 0.8)

    @cached_property
    def goal(self) -> FiniteLaw | None:
        """The law that the samples should have, if that is a finite one."""
        goal = (
            self.law.given(self._template, self.target) if isinstance(self.law, FiniteLaw) else None
        )
        return goal if goal and len(goal.weights) else None

    def constrained(self, denoiser: Denoiser, template: Sequence[int]) -> Denoiser:
        """The denoiser, with any rules on which tokens may stand where."""
        return denoiser

    def resolved(self) -> Mapping[str, float]:
        return {"steps": self.sampling.steps}

    def algorithm(self) -> Callable[..., Any]:
        return self.sampling.function

    def start(self) -> State:
        return self.sampling.start()

    def step(self, state: State, index: int) -> State:
        """A step that was shown coming is not worked out twice, unless it is being watched."""
        if self.sampling.timetable.until_full and self.sampling.is_over(state):
            return state
        if self._latest and self._latest[0] is state and not self.draws.handlers:
            return self._latest[1]
        return self.sampling.step(state, self.draws)

    def ended_at(self, state: State) -> int | None:
        return len(state.past) if self.sampling.is_over(state) else None

    def adopt(self, state: State, index: int) -> State:
        """If the new run is already over, one step fills what is left."""
        late = index >= self.steps and (state.tokens == self.symbols.size).any()
        return self.sampling.step(state, self.draws) if late else state

    def force(self, state: State, index: int, choice: Selection) -> State:
        """Have the coming step write a token at `position` of `sample`."""
        new = Forced(
            choice.get("sample", 0), choice.get("position", -1), choice.get(self.token_key, -1)
        )
        may_stay = "steps" in self.sampling.settings and not self.sampling.timetable.until_full
        sizes = *state.tokens.shape, self.symbols.size + may_stay
        if not all(0 <= n < size for n, size in zip(new, sizes, strict=True)):
            raise InputError(
                f"this run has no such sample, position or {self.token_key}: {dict(choice)}"
            )
        if state.tokens[new.sample, new.position] != self.symbols.size:
            raise InputError(
                f"{self.symbols.place} {new.position + 1} is not a hole at step {index}"
            )
        return replace(state, forced=(*(old for old in state.forced if old[:2] != new[:2]), new))

    def samples(self, state: State) -> list[str]:
        return [self.symbols.spell(row) for row in state.tokens.tolist()]

    def network_calls(self, state: State) -> int:
        return state.calls

    def report(self, state: State) -> dict[str, float]:
        cost = {
            "network_calls": state.calls,
            "sequences_evaluated": float(state.sequences_evaluated),
        }
        return self.figures(state.tokens.numpy(force=True)) | particles.figures(state) | cost

    def figures(self, tokens: Any) -> dict[str, float]:
        """Of the samples [B, L], as a NumPy array."""
        return figures.measure(tokens, self.sampling.holes, self.goal)

    @cached_property
    def _beliefs(self) -> Beliefs:
        return Beliefs(self.sampling, self.draws)

    def focus(self, state: State, selection: Selection, ahead: bool = False) -> Focus:
        """A selection names a `position`, or which `hole` it is; whichever came last."""
        holes, pinned, coming = self.sampling.holes, None, None
        for name, number in selection.items():
            if name == "position" or (name == "hole" and 0 <= number < len(holes)):
                pinned = number if name == "position" else holes[number]
        if ahead and not self.sampling.is_over(state):
            self._latest = _, coming = state, self.step(state, len(state.past))
        chosen = selection.get("sample", 0)
        return Focus(self.sampling, self._beliefs, self.symbols, state, chosen, pinned, coming)

    def event_step(self, state: State, selection: Selection) -> int | None:
        focus = self.focus(state, selection)
        if focus.pinned is None:
            return None
        changes = [n for n, turn in enumerate(focus.turns) if turn.changed[focus.pinned]]
        by_then = [n for n in changes if n < selection.get(MOMENT, focus.taken)] or changes[:1]
        latest = max(by_then, default=None)
        # Resampling renumbers the particles, so only their last step is at hand.
        return focus.taken - 1 if latest is not None and state.parents is not None else latest

    def interpret(
        self, before: State, after: State, decisions: Sequence[Decision], selection: Selection
    ) -> Explanation | None:
        return equations.interpret(
            self.focus(after, selection), decisions, selection, self.token_key
        )

    def show(self, state: State, selection: Selection) -> Iterable[Shown]:
        focus = self.focus(state, selection, self.looks_ahead)
        shown = [
            *sample.panels(focus, self.law),
            *particles.panels(focus),
            *self.panels(focus, selection),
        ]
        yield equations.header(focus)
        if self.sampling.is_over(state) and (focus.batch == focus.mask).any():
            yield Notice("The sampler left masks. Its last step must reveal them all.")
        yield from (item for item in shown if not isinstance(item, Panel))
        panels = {item.title: item for item in shown if isinstance(item, Panel)}
        first = [title for title in self.opened(focus) if title in panels]
        yield from (replace(panels.pop(title), extra=False) for title in first)
        yield from (replace(panel, extra=True) for panel in panels.values())

    @abstractmethod
    def panels(self, focus: Focus, selection: Selection) -> Iterable[Shown]:
        """Those of its own. One takes the place of a shared panel of the same title."""

    @abstractmethod
    def opened(self, focus: Focus) -> Sequence[str]:
        """The titles of the panels that start open, in order."""
