"""Every change that the user can make to what runs: experiment, settings, seed and device."""

from collections.abc import Callable, Mapping
from concurrent.futures import Future
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from jumpscope.api import Params, Selection
from jumpscope.engine.catalog import Failure
from jumpscope.engine.recipe import Edit, Recipe
from jumpscope.engine.scene import END, Scene
from jumpscope.engine.settings import Setting, settings_of, validate
from jumpscope.gui.player import Player

MAX_SEED = 999_999


class Editor(QObject):
    refused = Signal()
    """`refusal` has changed."""
    announced = Signal(str)

    def __init__(self, player: Player, may_discard: Callable[[], bool]) -> None:
        """`may_discard` asks the user whether unsaved training may be thrown away."""
        super().__init__(player)
        self.player = player
        self.device = "auto"
        self.refusal: Failure | None = None
        self.draft: dict[str, Any] = {}
        """Refused values, kept since a change to another setting may make them right."""
        self.unsaved: set[str] = set()
        self._may_discard = may_discard
        self._scenes: dict[str, Scene] = {}
        self._trained: dict[str, int] = {}
        player.framed.connect(self._note_training)

    @property
    def scene(self) -> Scene:
        assert self.player.scene is not None
        return self.player.scene

    @property
    def recipe(self) -> Recipe:
        return self.scene.recipes[0]

    @property
    def params(self) -> Params:
        return self.recipe.params_at(None if self._training else self.scene.step)

    @property
    def settings(self) -> dict[str, Setting]:
        return settings_of(self.player.experiment, self.player.catalog)

    @property
    def _training(self) -> bool:
        return self.player.experiment.kind == "training"

    def open(self, experiment_id: str | None) -> None:
        """Go to an experiment, as it was left; a first visit plays it. None leaves them all."""
        player = self.player
        if player.scene is not None:
            player.pause()
            self._scenes[player.scene.experiment] = self.scene
        self._refuse(None, {})
        if experiment_id is None:
            player.show(None)
            return
        experiment = player.catalog.experiment(experiment_id)
        player.playing = experiment_id not in self._scenes and experiment.kind != "training"
        fresh = Scene((Recipe(experiment_id, experiment.Params()),))
        scene = self._scenes.get(experiment_id, fresh)
        if experiment_id not in self.unsaved:
            scene = replace(scene, recipes=tuple(replace(r, device=self.device) for r in scene.recipes))
        player.show(scene)

    def change(self, name: str, value: Any) -> None:
        present, draft = dict(self.params), self.draft | {name: value}
        for attempt in (draft, {name: value}):
            try:
                params = validate(self.player.experiment, present | attempt, self.player.catalog)
            except Exception as error:  # a plugin's validator may raise anything
                failure = Failure.of(error)
            else:
                self._refuse(None, {})
                self._take(params)
                return
        self._refuse(replace(failure, field=failure.field or name), draft)

    def change_entry(self, name: str, index: int, value: float) -> None:
        entries = list(getattr(self.params, name))
        entries[index] = value
        self.change(name, tuple(entries))

    def load_preset(self, settings: Mapping[str, Any]) -> None:
        try:
            params = validate(self.player.experiment, settings, self.player.catalog)
        except Exception as error:
            self._refuse(Failure.of(error), {})
        else:
            self._refuse(None, {})
            self._begin_again(0, play=True, params=params)

    def restart(self) -> None:
        self._begin_again(0, play=True)

    def set_seed(self, seed: int) -> None:
        self._begin_again(self._same_step(), seed=seed)

    def new_seed(self) -> None:
        self._begin_again(0, play=True, seed=(self.recipe.seed + 1) % (MAX_SEED + 1))

    def set_device(self, device: str) -> None:
        if self._begin_again(self._same_step(), device=device):
            self.device = device

    def force(self, choice: Selection) -> None:
        edited = self.recipe.edited(Edit(self.player.step, forced=choice))
        self.player.amend(recipes=(edited,), step=self.player.step)

    def save(self) -> None:
        experiment, step = self.scene.experiment, self._trained.get(self.scene.experiment, 0)

        def saved(result: Future[Path]) -> None:
            if error := result.exception():
                self._refuse(Failure.of(error), self.draft)
                return
            if self._trained.get(experiment, 0) == step:
                self.unsaved.discard(experiment)
            self.announced.emit(f"Saved {result.result()}")

        self.player.when_done(self.player.worker.submit(lambda studio: studio.save(experiment)), saved)

    def _take(self, params: Params) -> None:
        changed = [name for name, value in params if value != getattr(self.params, name)]
        live = all(self.settings[name].control.live for name in changed)
        if not changed:
            self.player.amend()
        elif live and self.player.experiment.kind != "finite" and self.scene.step > 0:
            step = min(self.scene.step, self.player.step) if self.player.shots else self.scene.step
            step = max(step, self._trained.get(self.scene.experiment, 0))
            self.player.amend(recipes=(self.recipe.edited(Edit(step, params)),), step=step)
        else:
            self._begin_again(self._same_step(), params=params)

    def _same_step(self) -> int:
        """Where to pick up a run that has to be worked out again."""
        player = self.player
        if player.experiment.kind == "finite":
            return END if player.at_end and self.scene.step >= player.step else self.scene.step
        return 0 if self._training or player.playing else min(player.step, player.steps)

    def _begin_again(self, step: int, play: bool = False, **changes: Any) -> bool:
        if self.scene.experiment in self.unsaved:
            self.player.pause()
            if not self._may_discard():
                self.player.amend()
                return False
            self.unsaved.discard(self.scene.experiment)
        self._trained.pop(self.scene.experiment, None)
        if self._training:
            changes["attempt"] = self.recipe.attempt + 1
        self.player.playing |= play and not self._training
        self.player.amend(recipes=(replace(self.recipe.restarted(), **changes),), step=step)
        return True

    def _refuse(self, failure: Failure | None, draft: dict[str, Any]) -> None:
        self.refusal, self.draft = failure, draft
        self.refused.emit()

    def _note_training(self) -> None:
        frame, experiment = self.player.frame, self.scene.experiment
        current = frame and frame.scene.recipes[0].attempt == self.recipe.attempt
        if self._training and current and self.player.step > self._trained.get(experiment, 0):
            self._trained[experiment] = self.player.step
            self.unsaved.add(experiment)
