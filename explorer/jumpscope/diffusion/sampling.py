"""Runs a sampler: gives it its model and its settings, and keeps the past for the panels."""

import inspect
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from typing import Any

import torch
from pydantic.fields import FieldInfo
from torch import Tensor

from jumpscope.api import Flaw
from jumpscope.diffusion import guidance
from jumpscope.diffusion.forcing import Forcer, put_first
from jumpscope.diffusion.model import Model
from jumpscope.diffusion.networks import Classifier, Denoiser, Target
from jumpscope.diffusion.orders import ORDERS, Holes, Order
from jumpscope.diffusion.samplers.events import events
from jumpscope.diffusion.samplers.smc import smc
from jumpscope.diffusion.samplers.unmask import unmask
from jumpscope.diffusion.state import Proposal, State, Step, Timetable
from jumpscope.kit.arrays import as_array
from jumpscope.kit.draws import Draws

GIVEN = ("steps", "order", "budget", "temperature")
MOST_LOGITS, MOST_LOGITS_AT_HOLES, MOST_TOKENS, MOST_PAST = 2**25, 2**26, 2**24, 2**29
"""Over all the samples. The last is in bytes."""

_signature = lru_cache(maxsize=64)(inspect.signature)


@dataclass(frozen=True, eq=False)
class Sampling:
    """All that decides the law of the samples. `template` [L] has the mask at each of its holes."""

    denoiser: Denoiser
    template: Tensor
    samples: int
    sampler: Callable[..., State | Tensor] = events
    classifier: Classifier | None = None
    target: Target | None = None
    rule: Callable[[Model, Tensor, Tensor], Tensor] = guidance.exact
    gamma: float = 1.0
    grid: int | None = None
    """The setting `steps`."""
    order: Order = ORDERS["confidence"]
    budget: float = 0.5
    temperature: float = 1.0

    @cached_property
    def free(self) -> Tensor:
        return self.template == self.denoiser.size

    @cached_property
    def holes(self) -> list[int]:
        return list(self.free.nonzero()[:, 0].tolist())

    @property
    def blanks(self) -> int:
        return len(self.holes)

    @cached_property
    def guided(self) -> bool:
        """Without a target, only a plugin's rule can change anything."""
        idle = self.rule in guidance.RULES and self.classifier is None
        return self.rule is not guidance.none and not idle

    @property
    def function(self) -> Callable[..., Any]:
        return self.sampler.func if isinstance(self.sampler, partial) else self.sampler

    @cached_property
    def timetable(self) -> Timetable:
        return getattr(self.function, "timetable", Timetable())

    @cached_property
    def steps(self) -> int:
        """Those that the sampler is told of, which its extra ones follow."""
        asked = self.grid if "steps" in _signature(self.function).parameters else None
        steps = asked or self.timetable.steps or self.blanks
        return min(steps, self.blanks) if self.timetable.until_full else steps

    @property
    def length(self) -> int:
        return self.steps + self.timetable.extra

    @cached_property
    def _one_a_step(self) -> bool:
        in_turn = self.function is unmask and self.steps == self.blanks and not self.order.count
        return in_turn or self.function is events

    @cached_property
    def settings(self) -> dict[str, Any]:
        """Those that the sampler names, with the defaults of its own where it was given none."""
        named = _signature(self.function).parameters.items()
        own = {name: p.default.default for name, p in named if isinstance(p.default, FieldInfo)}
        given = {name: getattr(self, name) for name, _ in named if name in GIVEN}
        return own | getattr(self.sampler, "keywords", {}) | given

    @property
    def most_samples(self) -> int:
        length, size = len(self.template), self.denoiser.size
        at_holes = self.timetable.until_full and not self.guided
        tables = MOST_LOGITS_AT_HOLES // self.blanks if at_holes else MOST_LOGITS // length
        # An order's proposal takes eight bytes for each open hole: half of them, on average.
        step = length * self._compact.itemsize + 4 * self.blanks * ("order" in self.settings) + 12
        return min(tables // size, MOST_TOKENS // length, MOST_PAST // (step * self.length))

    @cached_property
    def _compact(self) -> torch.dtype:
        size = self.denoiser.size
        return torch.uint8 if size < 2**8 else torch.int16 if size < 2**15 else torch.int32

    def start(self) -> State:
        zeros = torch.zeros(self.samples, device=self.template.device)
        state = State(self.template.repeat(self.samples, 1), zeros + 1, zeros, zeros)
        return replace(state, last_weights=zeros.softmax(0)) if self.function is smc else state

    def step(self, state: State, draws: Draws) -> State:
        index, before, proposals = len(state.past), state.tokens, list[Proposal]()
        model = Model(self, draws, index, vars(self).get("_batch"))
        settings, version = self.settings, before._version
        if "order" in settings:
            settings = settings | {"order": self._noting(state, proposals)}
        with draws.handled(Forcer(state, model.size)) if state.forced else nullcontext():
            moved = self.sampler(model, state, draws, index, **settings)
        vars(self)["_batch"] = model.batch  # Rows that stay as they are need no second call.
        calls, evaluated = model.calls, model.sequences_evaluated
        moved, tokens = (moved, moved.tokens) if isinstance(moved, State) else (state, moved)
        if before._version != version:
            raise Flaw("the sampler changes state.tokens, which the timeline keeps; clone it first")
        _require_tokens(tokens, before.shape, model.mask)
        tokens = tokens.long().where(self.free, self.template)
        proposal = proposals[-1] if proposals else None
        for sample, position, token in state.forced if proposal else ():
            tokens[sample, position] = token
        parents = None if moved.parents is state.parents else moved.parents
        if parents is None and not self._one_a_step:
            temperature = settings.get("temperature", 1.0)
            tokens = self.denoiser.mend(model, before, tokens, proposal, temperature)
        weights = None if parents is None else moved.last_weights
        ess = None if weights is None else (1 / weights.square().sum()).nan_to_num(posinf=0)
        time = None if moved.time is state.time else moved.time
        return replace(
            moved,
            tokens=tokens,
            past=(*state.past, Step(before.to(self._compact), time, parents, ess, proposal)),
            calls=state.calls + calls,
            sequences_evaluated=state.sequences_evaluated + evaluated,
            forced=(),
        )

    def _noting(self, state: State, proposals: list[Proposal]) -> Order:
        order = put_first(self.order, state.forced) if state.forced else self.order

        def score(holes: Holes) -> Tensor:
            scores = order.score(holes)
            proposals.append(
                Proposal(holes.positions.short(), holes.guesses.to(self._compact), scores)
            )
            return scores

        return Order(score, order.summary, order.tex, order.count)

    def is_over(self, state: State) -> bool:
        """Only an order with a budget can be early, so no other makes a GPU wait to tell."""
        may_be_early = self.timetable.until_full and (state.tokens.is_cpu or self.order.count)
        if may_be_early and not (as_array(state.tokens) == self.denoiser.size).any():
            return True
        return len(state.past) >= self.length

    def finish(self, draws: Draws) -> State:
        state = self.start()
        while not self.is_over(state):
            state = self.step(state, draws)
        return state


def _require_tokens(tokens: object, shape: torch.Size, mask: int) -> None:
    if not isinstance(tokens, Tensor) or tokens.shape != shape:
        got = list(tokens.shape) if isinstance(tokens, Tensor) else type(tokens).__name__
        raise Flaw(f"a sampler must give tokens of shape {list(shape)}, or a State; got {got}")
    if tokens.is_cpu:
        low, high = (values := tokens.numpy(force=True)).min(), values.max()
        if not 0 <= low <= high <= mask:
            raise Flaw(f"a sampler must give tokens from 0 to {mask}; got {low} to {high}")
