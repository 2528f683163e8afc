"""Holds the runs that a scene needs, moves them along and takes their pictures. Imports torch."""

import copy
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import torch

from jumpscope.engine.ahead import Ahead
from jumpscope.engine.catalog import Catalog
from jumpscope.engine.composer import Composer, rearranged
from jumpscope.engine.divergence import Divergence
from jumpscope.engine.frames import Frame
from jumpscope.engine.lane import Lane
from jumpscope.engine.recipe import Recipe
from jumpscope.engine.scene import Scene


class Studio:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._composer = Composer(catalog)
        self.ahead = Ahead(catalog, self._composer)
        self._lanes: list[Lane] = []
        self._forks: dict[Lane, tuple[Lane, Divergence]] = {}
        # The latest of each kind of training, which outlives a visit to another experiment.
        self._training: dict[str, Lane] = {}

    def successor(self, catalog: Catalog) -> "Studio":
        """A studio for reloaded plugins, which keeps only the training of unchanged experiments."""
        other = Studio(catalog)
        for key, lane in self._training.items():
            if catalog.experiments.get(key) is self._catalog.experiments[key]:
                other._training[key] = lane
        return other

    def approach(self, scene: Scene) -> bool:
        """Take one stride toward the scene, and say whether every lane is there."""
        lanes = self._lanes_of(scene)
        there = [lane.approach(scene.step) for lane in lanes]
        self._watch_forks(lanes)
        there += [search.approach(fork.shot.step) for fork, (_, search) in self._forks.items()]
        return all(there)

    @torch.no_grad()
    def shoot(self, scene: Scene, arrived: bool = True, hurried: bool = False) -> Frame:
        """The lanes as they stand. If `hurried`, slow figures may lag a little."""
        lanes = self._lanes_of(scene)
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
        shots = tuple(
            replace(
                lane.shot, differs_at=self._forks[lane][1].step if lane in self._forks else None
            )
            for lane in lanes
        )
        return Frame(scene, shots, sheet, arrived)

    @property
    def has_chores(self) -> bool:
        """Whether a panel of the last frame is still filling in."""
        return self._composer.chores.pending

    @torch.no_grad()
    def do_chore(self) -> None:
        self._composer.chores.advance()

    def finish(self, scene: Scene) -> Frame:
        """The scene's frame with nothing left to do, however long that takes."""
        while not self.approach(scene):
            pass
        frame = self.shoot(scene)
        while self.has_chores:
            self.do_chore()
        return self.shoot(scene) if frame.busy else frame

    @torch.no_grad()
    def figure_names(self, scene: Scene) -> list[str]:
        run = self._lanes_of(scene)[scene.active].run
        return list(run.experiment.report(run.state)) if run else []

    @torch.no_grad()
    def save(self, experiment: str) -> Path:
        run = self._training[experiment].run
        assert run is not None
        return run.experiment.save(run.state)

    def lanes(self, scene: Scene) -> list[Lane]:
        return self._lanes_of(scene)

    def understudy(self) -> "Studio":
        """A studio that starts from what this one has worked out, and moves without moving it."""
        other = Studio(self._catalog)
        other._composer.chores = self._composer.chores.finished()
        other._lanes = [copy.copy(lane) for lane in self._lanes]
        for lane in other._lanes:
            lane.run = copy.copy(lane.run)
        return other

    def _lanes_of(self, scene: Scene) -> list[Lane]:
        lanes: list[Lane] = []
        known = [*self._training.values(), *self.ahead.hand_over(scene), *self._lanes]
        for recipe in scene.recipes:
            lanes.append(self._lane(recipe, [*known, *lanes]))
        # While a setting is refused, the last good runs stay to go on from.
        spare = [] if all(lane.run for lane in lanes) else self._lanes
        spare = [lane for lane in spare if lane.run and lane not in lanes]
        self._lanes = lanes + spare[: len(lanes)]
        return lanes

    def _lane(self, recipe: Recipe, known: list[Lane]) -> Lane:
        if same := next((lane for lane in known if lane.recipe == recipe), None):
            return same
        if recipe.experiment in self._training:  # Only the latest has the weights as they are now.
            known = [self._training[recipe.experiment]]
        lane = Lane(recipe, self._catalog, _nearest_kin(recipe, known))
        if lane.run and not lane.run.replays:
            self._training[recipe.experiment] = lane
        return lane

    def _watch_forks(self, lanes: list[Lane]) -> None:
        watched, self._forks = self._forks, {}
        for place, fork in enumerate(lanes):
            at = fork.recipe.forked_at
            parent = None if at is None else _nearest_kin(fork.recipe, lanes[:place])
            if fork in watched and watched[fork][0] is parent:
                self._forks[fork] = watched[fork]
            elif parent and parent.run and fork.run:
                parting = fork.recipe.parts_from(parent.recipe) or 0
                self._forks[fork] = parent, Divergence(parent.run, fork.run, parting)


def _nearest_kin(recipe: Recipe, lanes: Iterable[Lane]) -> Lane | None:
    """The lane that shares the longest past with `recipe`."""
    partings = {lane: recipe.parts_from(lane.recipe) for lane in lanes if lane.run}
    kin = {lane: step for lane, step in partings.items() if step is not None}
    return max(kin, key=kin.__getitem__, default=None)
