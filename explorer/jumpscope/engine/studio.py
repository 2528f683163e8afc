"""Holds the runs that a scene needs, moves them along and takes their pictures. Imports torch."""

from dataclasses import replace
from pathlib import Path

import torch

from jumpscope.api import Formula, Message, Notice, Panel, View
from jumpscope.engine.catalog import Catalog, Failure
from jumpscope.engine.frames import Drawn, Shot
from jumpscope.engine.history import History
from jumpscope.engine.recipe import Recipe
from jumpscope.engine.run import Run
from jumpscope.engine.scene import Scene
from jumpscope.engine.typeset import typeset

PLUGIN_ERRORS = (Exception, SystemExit)


class Lane:
    """One recipe's run. Whatever its plugin raises stops this lane alone."""

    def __init__(self, recipe: Recipe, catalog: Catalog, relative: "Lane | None") -> None:
        self.recipe = recipe
        self.run: Run | None = None
        self.failure: Failure | None = None
        self.recording: History[Shot] = relative.recording if relative else History()
        try:
            self.run = Run(recipe, catalog, relative.run if relative else None)
        except PLUGIN_ERRORS as error:
            self.failure = Failure.of(error)

    def approach(self, step: int) -> bool:
        if self.run is None:
            return True
        self.failure = None
        try:
            return self.run.approach(step)
        except PLUGIN_ERRORS as error:
            self.failure = Failure.of(error)
            return True

    @torch.no_grad()
    def shoot(self, scene: Scene) -> Shot:
        if self.run is None:
            return Shot(failure=self.failure)
        run, experiment = self.run, self.run.experiment
        if scene.step < run.step and (recorded := self.recording.at_or_before(scene.step)):
            return _rearranged(recorded[1], scene)
        shot = Shot(run.step, experiment.steps, experiment.endless, experiment.pace)
        try:
            shot = _with_pictures(shot, run, scene)
        except PLUGIN_ERRORS as error:
            return replace(shot, failure=self.failure or Failure.of(error))
        if not run.replays:
            self.recording.add(run.step, shot)
            shot = _rearranged(shot, scene)
        return replace(shot, failure=self.failure)


def _with_pictures(shot: Shot, run: Run, scene: Scene) -> Shot:
    shown = list(run.experiment.show(run.state, scene.selection))
    for item in shown:
        if not isinstance(item, Panel | Formula | Notice):
            raise TypeError(f"show gave a {type(item).__name__}; put each view in a Panel")
    panels = [item for item in shown if isinstance(item, Panel)]
    formula = next((item for item in shown if isinstance(item, Formula)), None)
    # A recording cannot be asked later for a panel that it left out.
    wanted = {panel.title for panel in (scene.on_screen(panels) if run.replays else panels)}
    drawn = tuple(
        Drawn(p.title, p.caption, p.width, scene.is_open(p), _view(p) if p.title in wanted else None)
        for p in panels
    )
    for view in (formula, *(panel.view for panel in drawn)):
        for term in view.terms if isinstance(view, Formula) else ():
            typeset(term.tex)  # Slow the first time, so done here and not by the window.
    notices = tuple(item.text for item in shown if isinstance(item, Notice))
    return replace(shot, panels=drawn, formula=formula, notices=notices)


def _view(panel: Panel) -> View:
    try:
        return panel.view if isinstance(panel.view, View) else panel.view()
    except PLUGIN_ERRORS as error:
        return Message(f"This panel failed. {Failure.of(error).summary}")


def _rearranged(shot: Shot, scene: Scene) -> Shot:
    """A shot that has every view, as the scene's layout shows it."""
    panels = [Panel(p.title, Message(""), extra=not p.is_open) for p in shot.panels]
    wanted = {panel.title for panel in scene.on_screen(panels)}
    drawn = (
        replace(old, is_open=scene.is_open(new), view=old.view if old.title in wanted else None)
        for old, new in zip(shot.panels, panels, strict=True)
    )
    return replace(shot, panels=tuple(drawn))


class Studio:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._lanes: list[Lane] = []
        # The latest of each kind of training, which outlives a visit to another experiment.
        self._training: dict[str, Lane] = {}

    def approach(self, scene: Scene) -> bool:
        """Take one stride toward the scene, and say whether every lane is there."""
        lanes = [self._lane(recipe) for recipe in scene.recipes]
        # While a setting is refused, the last good runs stay to go on from.
        spare = [] if all(lane.run for lane in lanes) else self._lanes
        self._lanes = lanes + [lane for lane in spare if lane.run and lane not in lanes]
        return all([lane.approach(scene.step) for lane in lanes])  # noqa: C419  (all must move)

    def shoot(self, scene: Scene) -> tuple[Shot, ...]:
        return tuple(self._lane(recipe).shoot(scene) for recipe in scene.recipes)

    @torch.no_grad()
    def save(self, experiment: str) -> Path:
        run = self._training[experiment].run
        assert run is not None
        return run.experiment.save(run.state)

    def _lane(self, recipe: Recipe) -> Lane:
        known = [*self._training.values(), *self._lanes]
        if same := next((lane for lane in known if lane.recipe == recipe), None):
            return same
        partings = {lane: recipe.parts_from(lane.recipe) for lane in known if lane.run}
        kin = {lane: step for lane, step in partings.items() if step is not None}
        lane = Lane(recipe, self._catalog, max(kin, key=kin.__getitem__, default=None))
        if lane.run and not lane.run.replays:
            self._training[recipe.experiment] = lane
            self._lanes = [other for other in self._lanes if other not in kin]
        return lane
