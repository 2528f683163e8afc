"""The state that every sampler takes, and how long a sampler runs."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

from torch import Tensor

F = TypeVar("F", bound=Callable[..., Any])


class Forced(NamedTuple):
    """A token that the user has the coming step write."""

    sample: int
    position: int
    token: int


class Proposal(NamedTuple):
    """What an order was shown and what it answered, each [B, K]."""

    positions: Tensor
    guesses: Tensor
    scores: Tensor


class Step(NamedTuple):
    """What the panels need of a step: the tokens [B, L] `before` it, and its part of the state."""

    before: Tensor
    time: Tensor | None
    parents: Tensor | None
    ess: Tensor | None
    proposal: Proposal | None


@dataclass(frozen=True)
class State:
    """A batch of sequences. A sampler returns new tokens, or a `replace`d copy of this."""

    tokens: Tensor
    """[B, L]"""
    time: Tensor
    """[B], from 1 down to 0."""
    log_weights: Tensor
    """[B], all 0 unless the samples are weighted particles."""
    log_h: Tensor
    """[B]: what particles were last weighted by."""
    parents: Tensor | None = None
    """[B]: the row that each came from, if the last step could resample."""
    last_weights: Tensor | None = None
    """[B]: normalised, from before that."""
    past: tuple[Step, ...] = ()
    calls: int = 0
    sequences_evaluated: int | Tensor = 0
    forced: tuple[Forced, ...] = ()


class Timetable(NamedTuple):
    steps: int | None = None
    extra: int = 0
    until_full: bool = False


def timetable(
    steps: int | None = None, extra: int = 0, until_full: bool = False
) -> Callable[[F], F]:
    """Say how long a sampler runs. Without this, it takes one step for each hole, or `steps`.

    Args:
        steps: The number to take when the user sets none.
        extra: Steps that follow those.
        until_full: It reveals something at every step, and is over once no mask is left.
    """

    def mark(sampler: F) -> F:
        vars(sampler)["timetable"] = Timetable(steps, extra, until_full)
        return sampler

    return mark
