"""The sample and the position that the panels follow."""

from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from jumpscope.diffusion.alphabet import Alphabet
from jumpscope.diffusion.model import Model, Rates
from jumpscope.diffusion.orders import entropy_bits
from jumpscope.diffusion.sampling import Sampling
from jumpscope.diffusion.state import State
from jumpscope.kit.arrays import to_host
from jumpscope.kit.draws import Draws

Row = NDArray[Any]
EARLIEST = 1e-9


class Turn(NamedTuple):
    """One sample's part of a step, by position [L].

    `guessed` is `after`, with any guesses that were dropped. `scores` are its order's, if any.
    """

    before: Row
    after: Row
    open: Row
    guessed: Row
    scores: Row | None
    time: float

    @property
    def changed(self) -> Row:
        return np.not_equal(self.before, self.after)

    @property
    def ranking(self) -> list[int]:
        """The open positions, best first."""
        scores = self.changed if self.scores is None else self.scores
        order = np.argsort(-np.where(self.open, scores, np.nan), kind="stable")
        return list(order[: self.open.sum()].tolist())


class Beliefs:
    """What the model says of single rows, on the CPU. A row is asked once, and then remembered."""

    def __init__(self, sampling: Sampling, draws: Draws) -> None:
        self._sampling, self._draws = sampling, draws
        self._rates = lru_cache(maxsize=16)(lambda row: self.of_rows(np.array([row])))
        self._summary = lru_cache(maxsize=4096)(self._summarise)

    def model(self) -> Model:
        return Model(self._sampling, self._draws)

    def on_device(self, rows: Row) -> Tensor:
        return torch.tensor(rows, dtype=torch.long, device=self._draws.device)

    def of_rows(self, rows: Row) -> Rates:
        """Unguided, the classifier's ratios are given all the same."""
        model, tokens = self.model(), self.on_device(rows)
        rates = model.rates(tokens)
        ratio = rates.ratio if self._sampling.guided else model.log_h_ratios(tokens)
        return Rates(*to_host(rates.denoiser, ratio, rates.guided))

    def chances_of_rows(self, rows: Row) -> Tensor:
        """[B, L, V]: the guided chances at each mask, and 0 elsewhere."""
        return self.of_rows(rows).guided.softmax(2).nan_to_num(0)

    def rates(self, row: Row) -> Rates:
        """Plain numbers [L, V] in float64, not logarithms, with NaN where there is no mask."""
        known = torch.from_numpy(row != self._sampling.denoiser.size)[:, None]
        logs = self._rates(tuple(row.tolist()))
        return Rates(*(t[0].double().clamp(max=700).exp().masked_fill(known, np.nan) for t in logs))

    def chances(self, row: Row) -> Tensor:
        """[L, V]: the guided chances at each mask, and 0 elsewhere."""
        return self._rates(tuple(row.tolist())).guided[0].softmax(1).nan_to_num(0)

    def summary(self, row: Row) -> dict[str, Row]:
        """Each position's "confidence" and "entropy", [L]."""
        return self._summary(tuple(row.tolist()))

    def _summarise(self, row: tuple[int, ...]) -> dict[str, Row]:
        chances = self.chances(np.array(row))
        return {"confidence": chances.amax(1).numpy(), "entropy": entropy_bits(chances).numpy()}


def lineage(state: State, rows: Tensor) -> list[Tensor]:
    """The rows that these descend from, at the start and after each step."""
    found = [rows]
    for step in reversed(state.past):
        found.append(found[-1] if step.parents is None else step.parents[found[-1]])
    return found[::-1]


class Focus:
    """`turns` are the `taken` steps of one sample, and then the `coming` one if that is shown.

    Until a position is `pinned`, it follows the best of the latest turn. `batch` [B, L] is every
    sample's tokens. All of it comes to the CPU in one transfer.
    """

    def __init__(
        self,
        sampling: Sampling,
        beliefs: Beliefs,
        alphabet: Alphabet,
        state: State,
        sample: int,
        pinned: int | None,
        coming: State | None = None,
    ) -> None:
        self.sampling, self.beliefs, self.alphabet, self.state = sampling, beliefs, alphabet, state
        self.holes, self.mask, self.taken = sampling.holes, alphabet.size, len(state.past)
        self.sample = min(sample, len(state.tokens) - 1)
        self.pinned = pinned if pinned in self.holes else None
        self._coming = coming if coming and coming.past[-1].parents is None else None
        last = self._coming or state
        rows = lineage(last, torch.full((1,), self.sample, device=last.tokens.device))
        wanted = [state.tokens, last.tokens[rows[-1]]]
        for step, row, then in zip(last.past, rows, rows[1:], strict=False):
            wanted += [part[row] for part in (step.before, *(step.proposal or ()))]
            wanted += [] if step.time is None else [step.time[then]]
        if self._coming:
            wanted += [last.tokens, *(last.past[-1].proposal or ())[:2]]
        arrived = (part.numpy() for part in to_host(*wanted))
        self.batch, end = next(arrived), next(arrived)[0]
        self.tokens = self.batch[self.sample]
        steps = [
            (
                next(arrived)[0].astype(int),
                [next(arrived)[0] for _ in step.proposal or ()],
                1 - index / sampling.length if step.time is None else float(next(arrived)[0]),
            )
            for index, step in enumerate(last.past)
        ]
        self._ahead = list(arrived)
        self.history = np.array([*(before for before, _, _ in steps), end])
        self.turns = [
            self._turn(*step, after) for step, after in zip(steps, self.history[1:], strict=True)
        ]

    def _turn(self, before: Row, proposal: list[Row], time: float, after: Row) -> Turn:
        is_open, guessed, scores = before == self.mask, after.copy(), None
        if proposal:
            positions, guesses, own = proposal
            scores = np.full(len(before), np.nan)
            guessed[positions], scores[positions] = guesses, own
        guessed = np.where(after == self.mask, guessed, after)
        return Turn(before, after, is_open, guessed, scores, max(time, EARLIEST))

    def last_open(self, *positions: int) -> int:
        """The index of the latest turn at which all of `positions` were masks; or else any was."""
        fitting = (
            n for n, t in enumerate(self.turns) if t.open[list(positions)].all() and t.open.any()
        )
        return max(fitting, default=0)

    @cached_property
    def turn(self) -> Turn:
        """The latest with a mask. Where steps are shown coming, the latest with the pinned one."""
        if not self.turns:
            return self._turn(self.tokens, [], 1.0, self.tokens)
        follows = self.pinned is not None and (self._coming or self.turns[-1].scores is not None)
        return self.turns[self.last_open(*[self.pinned or 0] * bool(follows))]

    @property
    def done(self) -> bool:
        """Whether that turn has been taken."""
        return any(turn is self.turn for turn in self.turns[: self.taken])

    @cached_property
    def position(self) -> int:
        turn = self.turn
        if self.pinned is not None and turn.open[self.pinned]:
            return self.pinned
        if turn.scores is None and not (turn.changed & turn.open).any():
            return int(self.beliefs.rates(turn.before).guided.nan_to_num(-1).amax(1).argmax())
        return turn.ranking[0]

    @cached_property
    def token(self) -> int:
        """The one that was drawn there, or else the likeliest."""
        drawn = int(self.turn.guessed[self.position])
        likeliest = self.beliefs.chances(self.turn.before)[self.position].argmax()
        return drawn if drawn != self.mask else int(likeliest)

    @property
    def proposed(self) -> Row:
        """`batch`, with the coming step's guesses in its holes."""
        after, *proposal = self._ahead or [self.batch]
        guessed = after.copy()
        if proposal:
            np.put_along_axis(guessed, proposal[0].astype(int), proposal[1], 1)
        return np.where(self.batch == self.mask, guessed, self.batch)
