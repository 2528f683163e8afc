"""Holds the runs that a scene needs, moves them along and composes their frames. Imports torch."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import torch

from jumpscope.api import Experiment
from jumpscope.engine.algorithm.functions import keep_sources
from jumpscope.engine.catalog import Catalog
from jumpscope.engine.composer import Composer, rearranged
from jumpscope.engine.divergence import Divergence
from jumpscope.engine.frames import Frame
from jumpscope.engine.lane import Lane
from jumpscope.engine.prefetch import Prefetcher
from jumpscope.engine.recipe import Recipe
from jumpscope.engine.scene import Scene
from jumpscope.engine.stuck import end_if_left_behind
from jumpscope.engine.training.keeper import Keeper, learns_alike, require_destination


class Studio:
    def __init__(self, catalog: Catalog, keepers: dict[str, Keeper] | None = None) -> None:
        """Given somewhere to put its `keepers`, it keeps training on disk."""
        self._catalog, self._keepers = catalog, keepers
        keep_sources(catalog)
        self._composer = Composer(catalog)
        self.ahead = Prefetcher(catalog, self._composer)
        self._lanes: list[Lane] = []
        self._forks: dict[Lane, tuple[Lane, Divergence]] = {}
        # The latest of each kind of training, which outlives a visit to another experiment.
        self._training: dict[str, Lane] = {}
        self._unsaved: set[str] = set()  # those of them that have steps worth keeping

    def successor(self, catalog: Catalog) -> "Studio":
        """A studio for reloaded plugins or another thread, with only the training that goes on."""
        other = Studio(catalog, self._keepers)
        for key, lane in list(self._training.items()):
            if catalog.experiments.get(key) is self._catalog.experiments[key]:
                other._training[key] = lane.twin()
        other._unsaved = self._unsaved & other._training.keys()
        return other

    def approach(self, scene: Scene) -> bool:
        """Take one stride toward the scene, and say whether every lane is there."""
        self.keep_training(but=scene.experiment)  # before any other plugin has a chance to hang
        lanes = self.lanes(scene)
        training = lanes[0].run if lanes[0] is self._training.get(scene.experiment) else None
        if training and not scene.from_lesson and training.step < min(scene.step, training.steps):
            self._unsaved.add(scene.experiment)
        there = [lane.approach(scene.step) for lane in lanes]
        if training and self._keepers and self._keepers[scene.experiment].due:
            self.keep_training()
        self._watch_forks(lanes)
        there += [search.approach(fork.shot.step) for fork, (_, search) in self._forks.items()]
        return all(there)

    @torch.no_grad()
    def shoot(self, scene: Scene, arrived: bool = True, hurried: bool = False) -> Frame:
        """The lanes as they stand. If `hurried`, slow figures may lag a little."""
        lanes = self.lanes(scene)
        first = lanes[0]
        recorded = first.run is not None and not first.run.replays
        past = first.recording.at_or_before(scene.step) if scene.step < first.shot.step else None
        if recorded and past:
            shot = replace(first.shot, step=past[0])
            return Frame(scene, (shot,), rearranged(past[1], scene), arrived)
        sheet = self._composer.compose(scene, lanes, hurried)
        if recorded and sheet.panels:
            first.recording.add(first.shot.step, sheet)
            sheet = rearranged(sheet, scene)
        if (keeper := (self._keepers or {}).get(scene.experiment)) and keeper.trouble and recorded:
            warning = f"This training is not being kept, so save it often: {keeper.trouble}"
            sheet = replace(sheet, notices=(warning, *sheet.notices), calm=False)
        differs_at = {fork: search.step for fork, (_, search) in self._forks.items()}
        shots = tuple(replace(lane.shot, differs_at=differs_at.get(lane)) for lane in lanes)
        return Frame(scene, shots, sheet, arrived)

    @property
    def has_slow_work(self) -> bool:
        """Whether a panel of the last frame is still filling in."""
        return self._composer.slow_panels.pending

    @torch.no_grad()
    def do_slow_work(self) -> None:
        self._composer.slow_panels.advance()

    def finish(self, scene: Scene) -> Frame:
        """The scene's frame with nothing left to do, however long that takes."""
        while not self.approach(scene):
            pass
        frame = self.shoot(scene)
        while self.has_slow_work:
            self.do_slow_work()
        return self.shoot(scene) if frame.busy else frame

    @torch.no_grad()
    def figure_names(self, scene: Scene) -> list[str]:
        run = self.lanes(scene)[scene.active].run
        return list(run.experiment.report(run.state)) if run else []

    @torch.no_grad()
    def save(self, recipe: Recipe) -> Path:
        """Write the model of the recipe's training, whose settings say where."""
        key = recipe.experiment
        if recipe.begins_as(self._training[key].recipe):
            self._lane(recipe, [self._training[key]])
        run = self._training[key].run
        assert run is not None
        self.keep_training()  # in case this fails, or never ends
        path = run.experiment.save(run.state)
        end_if_left_behind()
        self._unsaved.discard(key)
        if self._keepers:
            self._keepers[key].saved()
        return path

    @torch.no_grad()
    def keep_training(self, but: str | None = None) -> bool:
        """Put unsaved training on disk as it stands, and say whether all of it is there."""
        end_if_left_behind()
        kept = True
        for key in self._unsaved & self._training.keys() - {but}:
            run, keeper = self._training[key].run, (self._keepers or {}).get(key)
            if run and keeper and run.step:
                keeper.keep(run.experiment, run.state, run.step)
                kept &= keeper.step == run.step
        return kept

    def understudy(self) -> "Studio":
        """A studio that starts from what this one has worked out, and moves without moving it."""
        other = Studio(self._catalog)
        other._composer.slow_panels = self._composer.slow_panels.finished()
        other._lanes = [lane.twin() for lane in self._lanes]
        return other

    def lanes(self, scene: Scene) -> list[Lane]:
        """One for each recipe: one that is here already, or begun from its closest relative."""
        lanes: list[Lane] = []
        known = [*self._training.values(), *self.ahead.hand_over(scene), *self._lanes]
        for recipe in scene.recipes:
            lanes.append(self._lane(recipe, [*known, *lanes], scene.from_lesson))
        # While a setting is refused, the last good runs stay to go on from.
        spare = [] if all(lane.run for lane in lanes) else self._lanes
        spare = [lane for lane in spare if lane.run and lane not in lanes]
        self._lanes = lanes + spare[: len(lanes)]
        return lanes

    def _lane(self, recipe: Recipe, known: list[Lane], from_lesson: bool = False) -> Lane:
        if same := next((lane for lane in known if lane.recipe == recipe), None):
            return same
        key = recipe.experiment
        if key in self._training:  # Only the latest has the weights as they are now.
            known = [self._training[key]]
        relative, experiment = _closest_relative(recipe, known), self._catalog.experiments.get(key)
        if not (experiment and experiment.kind == "training"):
            return Lane(recipe, self._catalog, relative)
        begin = partial(self._begin_training, recipe, from_lesson)
        lane = Lane(recipe, self._catalog, relative, begin)
        if lane.run:
            self._training[key] = lane
            if self._keepers:
                edits = (edit.params for edit in recipe.edits if edit.params)
                self._keepers[key].tuned |= not all(learns_alike(recipe.params, p) for p in edits)
        return lane

    def _begin_training(
        self, recipe: Recipe, from_lesson: bool, experiment: Experiment[Any, Any]
    ) -> tuple[int, Any]:
        if self._keepers is None:
            return 0, experiment.start()
        key, keeper = recipe.experiment, Keeper(self._catalog.code_of(experiment))
        if recipe.resumes:
            if key in self._keepers:  # It may hold this very run, from an attempt before.
                self._keepers[key].release()
            step, state = keeper.resume(recipe.resumes, experiment)
        else:
            step, state = 0, experiment.start()
            if not from_lesson:
                require_destination(experiment, state)
        end_if_left_behind()
        if key in self._keepers:
            self._keepers[key].release()
        self._keepers[key] = keeper
        self._training.pop(key, None)
        self._unsaved = self._unsaved | {key} if recipe.resumes else self._unsaved - {key}
        return step, state

    def _watch_forks(self, lanes: list[Lane]) -> None:
        """Keep up each fork's search for the step at which it first differs from its parent."""
        watched, self._forks = self._forks, {}
        for place, fork in enumerate(lanes):
            at = fork.recipe.forked_at
            parent = None if at is None else _closest_relative(fork.recipe, lanes[:place])
            if fork in watched and watched[fork][0] is parent:
                self._forks[fork] = watched[fork]
            elif parent and parent.run and fork.run:
                parting = fork.recipe.parts_from(parent.recipe) or 0
                self._forks[fork] = parent, Divergence(parent.run, fork.run, parting)


def _closest_relative(recipe: Recipe, lanes: Iterable[Lane]) -> Lane | None:
    """The lane that shares the longest past with `recipe`."""
    partings = {lane: recipe.parts_from(lane.recipe) for lane in lanes if lane.run}
    related = {lane: step for lane, step in partings.items() if step is not None}
    return max(related, key=lambda lane: related[lane], default=None)
