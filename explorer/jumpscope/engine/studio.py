"""Holds the runs that a scene needs, moves them along and composes their frames. Imports torch."""

import copy
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import torch

from jumpscope.engine.catalog import Catalog
from jumpscope.engine.composer import Composer, rearranged
from jumpscope.engine.divergence import Divergence
from jumpscope.engine.frames import Frame
from jumpscope.engine.lane import Lane
from jumpscope.engine.prefetch import Prefetcher
from jumpscope.engine.recipe import Recipe
from jumpscope.engine.scene import Scene


class Studio:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._composer = Composer(catalog)
        self.ahead = Prefetcher(catalog, self._composer)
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
        lanes = self.lanes(scene)
        there = [lane.approach(scene.step) for lane in lanes]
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
    def save(self, experiment: str) -> Path:
        run = self._training[experiment].run
        assert run is not None
        return run.experiment.save(run.state)

    def understudy(self) -> "Studio":
        """A studio that starts from what this one has worked out, and moves without moving it."""
        other = Studio(self._catalog)
        other._composer.slow_panels = self._composer.slow_panels.finished()
        other._lanes = [copy.copy(lane) for lane in self._lanes]
        for lane in other._lanes:
            lane.run = copy.copy(lane.run)
        return other

    def lanes(self, scene: Scene) -> list[Lane]:
        """One for each recipe: one that is here already, or begun from its closest relative."""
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
        lane = Lane(recipe, self._catalog, _closest_relative(recipe, known))
        if lane.run and not lane.run.replays:
            self._training[recipe.experiment] = lane
        return lane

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
