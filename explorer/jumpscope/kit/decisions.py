"""Three ways to take a step again, for code that decides by `draws.choose` and `draws.accept`.

Recorder       keeps each choice, with its chances and its line of source: why
Imposer        replaces one outcome: what if
every_branch   takes each outcome in turn, with its chance: the exact law of the step
"""

import inspect
import math
from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor

from jumpscope.api import Explanation, Flaw, Formula, InputError, Selection, Term
from jumpscope.api.selection import CELL, DECISION, OUTCOME, PLACES, selected_row
from jumpscope.kit.arrays import to_host
from jumpscope.kit.draws import YES, Decision, Draws, Handler, Names, pick

T = TypeVar("T")

MOST_BRANCHES = 20_000


class Recorder(Handler):
    """`unseen` names the streams from which plain numbers were drawn."""

    def __init__(self) -> None:
        self.decisions: list[Decision] = []
        self.unseen: list[str] = []

    def decide(self, decision: Decision) -> None:
        weights = decision.weights
        if bool((weights < 0).any() | (weights == 0).all()) and weights.numel():
            raise Flaw(
                f"The weights of {decision.stream!r} are negative, or all 0. draws.choose takes "
                "chances: for logits, give logits.softmax(-1)."
            )
        frame, own = inspect.currentframe(), (__name__, type(self).__module__, Draws.__module__)
        while frame and frame.f_globals.get("__name__") in own:
            frame = frame.f_back
        decision.frame = frame
        self.decisions.append(decision)

    def drew(self, stream: str) -> None:
        self.unseen.append(stream)


class Imposer(Handler):
    """Each choice gives one `CELL`, counted row by row, of the step's nth `DECISION` an outcome."""

    def __init__(self, choices: Sequence[Selection]) -> None:
        self._choices, self._made = choices, 0

    def decide(self, decision: Decision) -> None:
        for choice in self._choices:
            if choice[DECISION] == self._made:
                cell, outcome = choice.get(CELL, -1), choice.get(OUTCOME, -1)
                cells, outcomes = decision.outcome.numel(), decision.weights.shape[-1]
                if not (0 <= cell < cells and 0 <= outcome < outcomes):
                    raise InputError(f"this step has no such choice to make: {dict(choice)}")
                decision.outcome = decision.outcome.contiguous().clone()
                decision.outcome.view(-1)[cell] = outcome
        self._made += 1

    def require_all_made(self) -> None:
        for choice in self._choices:
            if not 0 <= choice[DECISION] < self._made:
                raise InputError(f"this step has no such choice to make: {dict(choice)}")


class TooManyBranches(Exception):
    """The step has too many outcomes to take them all."""


class _Branch(Handler):
    """Follows `path`, an outcome for each decision, and then takes the first of any further ones.

    Every row of the batch gets the same outcomes. `chances` [B] are each row's of getting them.
    """

    def __init__(
        self, path: tuple[Tensor, ...], rows: int, untried: list[tuple[Tensor, ...]]
    ) -> None:
        self._path, self._untried, self._made = path, untried, 0
        self.chances = torch.ones(rows, dtype=torch.float64, device="cpu")

    def decide(self, decision: Decision) -> None:
        weights, rows = decision.weights.cpu().double().nan_to_num(0), len(self.chances)
        if weights.ndim < 2 or len(weights) != rows:  # One choice that the whole batch shares.
            shared, weights = True, weights.expand(rows, *weights.shape)
        else:
            shared = False
        weights = weights.reshape(rows, -1, weights.shape[-1]).clone()
        weights[..., -1] += weights.sum(-1) == 0  # as `pick` has it
        chances = weights / weights.sum(-1, keepdim=True)
        if self._made == len(self._path):
            possible = (chances[self.chances > 0] > 0).any(0)
            options = [cell.nonzero()[:, 0].tolist() or [0] for cell in possible]
            if math.prod(map(len, options)) > MOST_BRANCHES:
                raise TooManyBranches
            first, *others = (torch.tensor(each, device="cpu") for each in product(*options))
            self._untried += [(*self._path, other) for other in others]
            self._path += (first,)
        wanted = self._path[self._made].expand(rows, -1)
        each = chances.gather(2, wanted[..., None])[..., 0]
        self.chances, self._made = self.chances * each.prod(1), self._made + 1
        # A row that cannot go this way has a chance of 0, and is given an outcome that it can have.
        outcome = wanted.where(each > 0, chances.argmax(-1))
        decision.outcome = (
            (outcome[0] if shared else outcome).reshape_as(decision.outcome).to(decision.outcome)
        )


def every_branch(step: Callable[[], T], draws: Draws, rows: int) -> Iterator[tuple[Tensor, T]]:
    """Each way that `step` can go: its chance [rows], in float64, for each row, and the result.

    The rows of the batch must not affect each other. Plain numbers are drawn as usual.
    """
    untried: list[tuple[Tensor, ...]] = [()]
    for _ in range(MOST_BRANCHES):
        if not untried:
            return
        branch = _Branch(untried.pop(), rows, untried)
        with draws.handled(branch):
            result = step()
        yield branch.chances, result
    if untried:
        raise TooManyBranches


def transition_matrix(
    step: Callable[[Tensor], Tensor], states: Tensor, draws: Draws
) -> tuple[Tensor, Tensor]:
    """For `states` [S, n], all that a step can lead to [T, n], sorted, and the chances [S, T]."""
    branches = every_branch(lambda: step(states.clone()).cpu(), draws, len(states))
    chances, results = map(torch.cat, zip(*branches, strict=True))
    rows = torch.arange(len(chances), device="cpu") % len(states)
    reached, columns = results[chances > 0].unique(dim=0, return_inverse=True)
    matrix = chances.new_zeros(len(states), len(reached))
    places = rows[chances > 0], columns
    return reached.to(states.device), matrix.index_put_(places, chances[chances > 0], True)


def selected_cell(decision: Decision, selection: Selection) -> tuple[int, ...]:
    """The selected sample's draw; of several, the selected position's, or else the first yes."""
    shape = decision.outcome.shape
    if not shape:
        return ()
    row = min(selected_row(selection), shape[0] - 1)
    place = next((selection[name] for name in PLACES if name in selection), None)
    places = range(shape[1:].numel()) if decision.at is None else decision.at[row].tolist()
    if place is not None and place in places:
        flat = places.index(place)
    else:
        flat = int((decision.outcome[row] == YES).byte().argmax()) if decision.accepts else 0
    return row, *map(int, np.unravel_index(flat, shape[1:]) if shape[1:] else ())


def explained(
    decisions: Sequence[Decision], number: int, cell: tuple[int, ...], names: Names = None
) -> Explanation:
    """One draw of one decision. `names` stand in for any that its call did not give."""
    decision = decisions[number]
    parts = decision.weights[cell], decision.uniform[cell], decision.outcome[cell]
    weights, uniform, outcome = to_host(*parts)
    chances, taken = (weights / weights.sum()).nan_to_num(0).tolist(), int(outcome)
    possible = [n for n, chance in enumerate(chances) if chance or n == taken or decision.accepts]
    names = names if decision.names is None else decision.names
    name = str if names is None else names if callable(names) else names.__getitem__
    place = cell[1:] if decision.at is None else (int(decision.at[cell]),)
    whose = ", ".join(
        f"{axis} {n + 1}" for axis, n in zip(("Sample", "position"), cell[:1] + place, strict=False)
    )
    title = f"“{decision.stream}” came out {name(taken)}"
    forced = int(pick(weights, uniform)) != taken
    meaning = "The chance of this outcome."
    terms = [Term(decision.equation or r"P(\mathrm{outcome})", f"{chances[taken]:.3g}", meaning)]
    note = "You forced it." if forced else "The draw fell in this outcome's share of 0 to 1."
    flat = int(np.ravel_multi_index(cell, decision.outcome.shape)) if cell else 0
    return Explanation(
        f"{whose}: {title}" if whose else title,
        Formula(terms, note),
        [str(name(n)) for n in possible],
        [chances[n] for n in possible],
        possible.index(taken),
        float(uniform),
        [{DECISION: number, CELL: flat, OUTCOME: n} for n in possible],
        number,
        cell,
    )
