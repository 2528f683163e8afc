"""Keeps track of training, which cannot be worked out again and so must never be lost unasked."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from operator import methodcaller
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from jumpscope.engine.failure import Failure
from jumpscope.engine.recipe import Edit
from jumpscope.engine.scene import Scene
from jumpscope.engine.settings import settings_of
from jumpscope.gui.player import Player

SAVE_SECONDS = 120


class Trainer(QObject):
    saved = Signal(Path)
    failed = Signal(Failure)

    def __init__(self, player: Player, may_discard: Callable[[], bool]) -> None:
        super().__init__(player)
        self._player, self._may_discard = player, may_discard
        self.unsaved: set[str] = set()
        self._reached: dict[str, int] = {}
        self._files: dict[str, Path] = {}
        player.framed.connect(self._note_progress)

    @property
    def _scene(self) -> Scene:
        assert self._player.scene is not None
        return self._player.scene

    @property
    def reached(self) -> int:
        """How many steps the open experiment has trained."""
        return self._reached.get(self._scene.experiment, 0)

    def save(self, then: Callable[[Path], None] | None = None) -> None:
        """Keep the best weights so far, unless they are kept already."""
        self._player.pause()
        experiment, step = self._scene.experiment, self.reached

        def tell(path: Path) -> None:
            self.saved.emit(path)
            if then is not None:
                then(path)

        def finish(result: Future[Path]) -> None:
            if error := result.exception():
                self.failed.emit(Failure.of(error))
                return
            self._files[experiment] = result.result()
            if self._reached.get(experiment, 0) == step:
                self.unsaved.discard(experiment)
            tell(result.result())

        if experiment in self._files and experiment not in self.unsaved:
            tell(self._files[experiment])
        elif step:
            saving = self._player.worker.submit(lambda studio: studio.save(experiment))
            self._player.when_done(saving, finish)

    def save_all(self) -> bool:
        """Save every unsaved model and wait for that, since the caller is about to drop them."""
        for experiment in sorted(self.unsaved):
            saving = self._player.worker.submit(methodcaller("save", experiment))
            try:
                path = self._files[experiment] = saving.result(SAVE_SECONDS)
            except Exception as error:
                self.failed.emit(Failure.of(error))
                return False
            self.unsaved.discard(experiment)
            self.saved.emit(path)
        return True

    def abandon(self) -> bool:
        """Give up the open experiment's training, if it is saved or the user agrees."""
        experiment = self._scene.experiment
        if experiment in self.unsaved:
            self._player.pause()
            if not self._may_discard():
                self._player.amend()
                return False
        self.forget(experiment)
        return True

    def forget(self, experiment: str) -> None:
        self.unsaved.discard(experiment)
        self._reached.pop(experiment, None)
        self._files.pop(experiment, None)

    def reconcile(self, earlier: Scene) -> Scene | None:
        """An undone scene's layout and settings, for weights that cannot go back in time."""
        recipe, wanted = self._scene.recipe, earlier.recipe.params_at()
        settings = settings_of(self._player.experiment, self._player.catalog)
        changed = [name for name, value in wanted if value != getattr(recipe.params_at(), name)]
        if all(settings[name].control.live for name in changed):
            recipe = recipe.edited(Edit(self.reached, wanted)) if changed else recipe
            return replace(earlier, recipes=(recipe,), step=self.reached)
        if not self.abandon():
            return None
        recipe = replace(recipe, params=wanted, edits=(), attempt=recipe.attempt + 1)
        return replace(earlier, recipes=(recipe,), step=0)

    def _note_progress(self) -> None:
        player, experiment = self._player, self._scene.experiment
        current = player.frame and player.frame.scene.recipe.attempt == self._scene.recipe.attempt
        if player.training and current and player.step > self.reached:
            self._reached[experiment] = player.step
            self.unsaved.add(experiment)
