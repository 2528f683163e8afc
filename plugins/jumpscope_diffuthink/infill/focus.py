"""The sample and the hole that the panels follow."""

from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from jumpscope.api import Axis, Selection
from jumpscope.kit.arrays import to_host
from jumpscope_diffuthink.network import MASK
from jumpscope_diffuthink.orders import entropy_bits
from jumpscope_diffuthink.pairs import Dependence
from jumpscope_diffuthink.sampler import Sampler, State

Row = NDArray[Any]


def by_position(tokens: Row, values: Row, elsewhere: Row | float) -> Row:
    """`values` [..., K], one for each hole from the left, in their places in `tokens` [..., L]."""
    holes = tokens == MASK
    slots = (holes.cumsum(-1) - 1).clip(0)
    return np.where(holes, np.take_along_axis(values, slots, -1), elsewhere)


class Turn(NamedTuple):
    """One sample's part of a round, by position [L]."""

    before: Row
    guessed: Row
    after: Row
    priorities: Row
    """The scores, with NaN where there was no hole and inf where the guess was forced."""

    @classmethod
    def of(cls, before: Row, after: Row, guesses: Row, scores: Row, forced: list[int]) -> "Turn":
        priorities = by_position(before, scores, np.nan)
        priorities[forced] = np.inf
        return cls(before, by_position(before, guesses, before), after, priorities)

    @property
    def open(self) -> Row:
        return np.equal(self.before, MASK)

    @property
    def kept(self) -> Row:
        return np.not_equal(self.before, self.after)

    @property
    def ranking(self) -> list[int]:
        """The open positions, best first."""
        return list(np.argsort(-self.priorities, kind="stable")[: self.open.sum()].tolist())


class Beliefs:
    """The model's probabilities for single rows. A row takes one call, and is then remembered."""

    def __init__(self, sampler: Sampler) -> None:
        self.sampler = sampler
        self._table = lru_cache(maxsize=16)(lambda row: sampler.read(np.array([row], np.int16))[0])
        self._summary = lru_cache(maxsize=4096)(self._summarise)
        self._dependence = lru_cache(maxsize=4)(
            lambda row, position: Dependence.of(sampler.read, np.array(row, np.int16), position)
        )

    def _summarise(self, row: tuple[int, ...]) -> dict[str, Row]:
        table = self._table(row)
        return {"confidence": table.amax(1).numpy(), "entropy": entropy_bits(table).numpy()}

    def table(self, row: Row) -> Tensor:
        """[L, 256], on the CPU."""
        return self._table(tuple(row.tolist()))

    def summary(self, row: Row) -> dict[str, Row]:
        """Each position's "confidence" and "entropy", [L]."""
        return self._summary(tuple(row.tolist()))

    def dependence(self, row: Row, position: int) -> Dependence:
        return self._dependence(tuple(row.tolist()), position)


class Focus:
    """Until a hole is selected, it follows whichever is committed next.

    `holes` are the template's positions; a selection's "hole" and "partner" index them. What it
    needs of the state comes to the CPU in one transfer. `batch` [B, L] is every sample's tokens.
    """

    def __init__(
        self, beliefs: Beliefs, holes: list[int], state: State, selection: Selection
    ) -> None:
        self.beliefs, self.holes, self._selection = beliefs, holes, selection
        self.sample = min(selection.get("sample", 0), len(state.tokens) - 1)
        rounds = (*state.trail, state.coming) if state.coming else state.trail
        own = [
            part[self.sample]
            for each in rounds
            for part in (each.before, each.after, each.guesses, each.scores)
        ]
        self.batch, self._guesses, *parts = (
            part.numpy() for part in to_host(state.tokens, rounds[-1].guesses, *own)
        )
        self.tokens = self.batch[self.sample]
        turns = []
        for number, each in enumerate(rounds):
            before, after, guesses, scores = parts[4 * number : 4 * number + 4]
            forced = [guess.position for guess in each.forced if guess.sample == self.sample]
            turns.append(Turn.of(before, after, guesses, scores, forced))
        self.turns = [turn for turn in turns if turn.open.any()]
        """Those taken, then the coming one, if a hole is left."""
        self.finished = MASK not in self.tokens
        self.taken = len(self.turns) - (not self.finished)
        self.pinned = self._selected("hole")
        self.position = self.turns[-1].ranking[0] if self.pinned is None else self.pinned
        self.hole = holes.index(self.position)

    def _selected(self, name: str) -> int | None:
        index = self._selection.get(name, -1)
        return self.holes[index] if 0 <= index < len(self.holes) else None

    def last_open(self, *positions: int) -> int:
        """The index of the latest turn at which all of `positions` were holes."""
        return max(n for n, turn in enumerate(self.turns) if turn.open[list(positions)].all())

    @cached_property
    def turn(self) -> Turn:
        """The coming turn, or the one that committed the hole."""
        return self.turns[self.last_open(self.position)]

    @property
    def proposed(self) -> Row:
        """`batch`, with the coming step's guesses in its holes."""
        return by_position(self.batch, self._guesses, self.batch)

    @property
    def axis(self) -> Axis:
        """A place for each hole."""
        positions = [str(position + 1) for position in self.holes]
        return Axis("position", ticks=positions, selects="hole", selected=self.hole)

    @property
    def gap(self) -> list[int]:
        """The run of holes that this one is in."""
        runs = np.split(self.holes, np.flatnonzero(np.diff(self.holes) > 1) + 1)
        return next(list(run.tolist()) for run in runs if self.position in run)

    @cached_property
    def pair(self) -> tuple[Row, int, int]:
        """The latest tokens in which two holes were open, and their positions.

        Unless chosen, they are the most uncertain hole and the one that depends on it most.
        """
        first, second = self.pinned, self._selected("partner")
        crowded = [turn for turn in self.turns if turn.open.sum() > 1]
        if first is None:
            first = int(self.beliefs.summary(crowded[-1].before)["entropy"].argmax())
            first = first if crowded[-1].open[first] else crowded[-1].ranking[0]
        if second in (None, first):
            turn = next(turn for turn in reversed(crowded) if turn.open[first])
            shared = self.beliefs.dependence(turn.before, first).mutual_information().tolist()
            second = max((n for n in turn.ranking if n != first), key=shared.__getitem__)
        assert second is not None
        return self.turns[self.last_open(first, second)].before, first, second
