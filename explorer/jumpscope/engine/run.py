"""Carries out a recipe, to any step, forward or back. Importing this imports torch."""

import copy
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import torch

from jumpscope.api import Context, Experiment, Params, Selection
from jumpscope.api.selection import DECISION
from jumpscope.engine import devices
from jumpscope.engine.catalog import Catalog
from jumpscope.engine.choice_settings import bound
from jumpscope.engine.history import History
from jumpscope.engine.recipe import Edit, Recipe
from jumpscope.engine.scene import END
from jumpscope.engine.settings import settings_of
from jumpscope.engine.training.keeper import files_of
from jumpscope.kit.decisions import Imposer
from jumpscope.kit.draws import Draws
from jumpscope.kit.training import Training

STRIDE_SECONDS, FULL_SPEED_STRIDE_SECONDS = 0.015, 0.035
"""Steps are taken in strides of about this long, between which the caller can change its mind."""

Begin = Callable[[Experiment[Any, Any]], tuple[int, Any]]
"""Gives the step and the state that a run begins at."""


def afresh(experiment: Experiment[Any, Any]) -> tuple[int, Any]:
    return 0, experiment.start()


def build(recipe: Recipe, params: Params, catalog: Catalog) -> Experiment[Any, Any]:
    experiment = catalog.experiment(recipe.experiment)
    chosen = {
        name: bound(catalog.slots[setting.control.slot][getattr(params, name)].value, params)
        for name, setting in settings_of(experiment, catalog).items()
        if setting.control.slot
    }
    device = devices.resolve(recipe.device)
    return experiment(params, Context(device, Draws(recipe.seed, device), chosen))


def retuned(
    training: Experiment[Any, Any], recipe: Recipe, params: Params, catalog: Catalog
) -> Experiment[Any, Any]:
    """Training under other live settings, on the data that it began with."""
    changed = {name for name, value in params if value != getattr(training.params, name)}
    settings = settings_of(type(training), catalog)
    files = files_of(training)
    if changed & files.keys() or not all(settings[name].control.live for name in changed):
        return build(recipe, params, catalog)
    if isinstance(training, Training) and not changed & training.prepared_from():
        other: Experiment[Any, Any] = copy.copy(training)
    else:
        with files.as_they_were() as copies:
            other = build(recipe, params.model_copy(update=copies), catalog)
    vars(other).update(params=params, data_files=files)
    return other


class Run:
    """`state` is the state at `step`, with that step's edits made; `experiment` holds there."""

    @torch.no_grad()
    def __init__(
        self,
        recipe: Recipe,
        catalog: Catalog,
        relative: "Run | None" = None,
        rewinds: bool = True,
        begin: Begin = afresh,
    ) -> None:
        """Start afresh, or from what a `relative` has already worked out of the same past.

        One that never `rewinds` keeps no snapshots.
        """
        self.recipe = recipe
        self._catalog = catalog
        self._stride: int = 1
        self._history: History[Any] = History()
        self._ended_at: int | None = None
        self._spent: tuple[float, int] = 0.0, 0  # seconds, and the steps taken in them
        self._trains = catalog.experiment(recipe.experiment).kind == "training"
        self._in_step = False
        self.replays = rewinds and not self._trains
        parting = recipe.parts_from(relative.recipe) if relative else None
        if relative is None or parting is None:
            self.experiment = build(recipe, recipe.params, catalog)
            if self._trains:
                files_of(self.experiment)
            self._arrive(*begin(self.experiment))
        elif self.replays:
            self.experiment, self._stride = relative.experiment, relative._stride
            self._spent = relative._spent
            # Snapshots are from before their step's edits, so the one at the parting holds too.
            self._history = relative._history.before(parting + 1)
            self._return_to(parting)
        else:
            self.step: int = relative.step
            self.experiment = relative.experiment
            self._use(recipe.params_at())
            self.state: Any = self.experiment.adopt(relative.state, self.step)

    @property
    def seconds(self) -> float:
        """The time that the steps so far take, at the mean pace of all that were worked out."""
        seconds, steps = self._spent
        return self.step * seconds / max(steps, 1)

    @property
    def steps(self) -> int:
        """The run's length, which may turn out to be less than was planned."""
        planned = self.experiment.steps
        return planned if self._ended_at is None else min(self._ended_at, planned)

    @torch.no_grad()
    def approach(self, target: int) -> bool:
        """Take one stride toward `target`, and say whether the run is there or at its end."""
        if self.replays:
            self._return_to(target, unless_nearer=True)
        if self._remaining(target) > 0:
            edits = [edit.step - self.step for edit in self.recipe.edits if edit.step > self.step]
            count = 1 if self._imposed else min(self._stride, self._remaining(target), *edits)
            began = time.perf_counter()
            step, state = self.step + count, self._advance(count)
            seconds = max(time.perf_counter() - began, 1e-6)
            pace = count / seconds
            self._spent = self._spent[0] + seconds, self._spent[1] + count
            allowed = FULL_SPEED_STRIDE_SECONDS if target == END else STRIDE_SECONDS
            self._stride = max(1, min(int(pace * allowed), 4 * self._stride))
            self._arrive(step, state)
        return self._remaining(target) <= 0

    @property
    def _imposed(self) -> list[Selection]:
        """The outcomes that the user has forced on the coming step's random choices."""
        forced = (edit.forced for edit in self.recipe.edits if edit.step == self.step)
        return [choice for choice in forced if choice and DECISION in choice]

    def next_state(self, count: int = 1) -> Any:
        """The state after `count` steps, or after the one that is forced. The run stays here."""
        if not (choices := self._imposed):
            return self.experiment.advance(self.state, self.step, count)
        with self.experiment.draws.handled(imposer := Imposer(choices)):
            state = self.experiment.advance(self.state, self.step, 1)
        imposer.require_all_made()
        return state

    def _advance(self, count: int) -> Any:
        if not self._trains:
            return self.next_state(count)
        for _ in range(count):  # Its state changes in place, so a break must not lose count.
            self._in_step = True
            self.state = self.next_state()
            self.step, self._in_step = self.step + 1, False
        return self.state

    def twin(self) -> "Run":
        """A copy. A step of training that never came back may yet write to its state."""
        other = copy.copy(self)
        if self._in_step:
            with suppress(Exception):  # What cannot be copied is better shared than lost.
                other.state, other._in_step = copy.deepcopy(self.state), False
        return other

    def note_shown(self) -> None:
        self._history.shown.append(self.step)

    def seek(self, target: int) -> None:
        while not self.approach(target):
            pass

    def _remaining(self, target: int) -> int:
        return (target if self.experiment.endless else min(target, self.steps)) - self.step

    def _return_to(self, target: int, unless_nearer: bool = False) -> None:
        """Go to the latest snapshot that is not past `target`."""
        found = self._history.at_or_before(target)
        assert found is not None, "step 0 is always kept"
        step, state = found
        if not (unless_nearer and step <= self.step <= target):
            self._use(self.recipe.params_at(step - 1))
            self._arrive(step, state)

    def _arrive(self, step: int, state: Any) -> None:
        if (end := self.experiment.ended_at(state)) is not None:
            self._ended_at = step = min(step, end)
        if self.replays:
            self._history.add(step, state)
        for edit in self.recipe.edits:
            if edit.step == step:
                state = self._apply(edit, state)
        self.step, self.state = step, state

    def _apply(self, edit: Edit, state: Any) -> Any:
        if edit.params is not None:
            self._use(edit.params)
            state = self.experiment.adopt(state, edit.step)
        if edit.forced is not None and DECISION not in edit.forced:
            state = self.experiment.force(state, edit.step, edit.forced)
        return state

    def _use(self, params: Params) -> None:
        if params == self.experiment.params:
            return
        if self._trains:
            self.experiment = retuned(self.experiment, self.recipe, params, self._catalog)
        else:
            self.experiment = build(self.recipe, params, self._catalog)
