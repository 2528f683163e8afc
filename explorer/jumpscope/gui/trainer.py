"""Keeps track of training, which cannot be worked out again and so must never be lost unasked."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from jumpscope.engine.failure import Failure
from jumpscope.engine.recipe import Edit, Recipe
from jumpscope.engine.scene import Scene
from jumpscope.engine.settings import settings_of
from jumpscope.gui.player import Player

SAVE_SECONDS = 120
KEEP_SECONDS = 8


class Trainer(QObject):
    saved = Signal(Path)
    failed = Signal(Failure)

    def __init__(self, player: Player, may_discard: Callable[[], bool]) -> None:
        super().__init__(player)
        self._player, self._may_discard = player, may_discard
        self.unsaved: set[str] = set()
        self._reached: dict[str, int] = {}
        self._recipes: dict[str, Recipe] = {}
        player.framed.connect(self._note_progress)
        player.framed.connect(self._stop_if_refused)
        player.changed.connect(self._note_recipe)

    @property
    def _scene(self) -> Scene:
        assert self._player.scene is not None
        return self._player.scene

    @property
    def reached(self) -> int:
        """How many steps the open experiment has trained."""
        return self._reached.get(self._scene.experiment, 0)

    def has_begun(self, experiment: str) -> bool:
        return experiment in self._reached

    def save(self, then: Callable[[Path], None] | None = None) -> None:
        """Write the best weights so far."""
        self._player.pause()
        if self.reached:
            self._player.when_done(*self._begin_saving(self._scene.experiment, then))

    def save_all(self) -> bool:
        """Save every unsaved model and wait for that, since the caller is about to drop them."""
        if self._player.playing:
            self._player.pause()
        for experiment in sorted(self.unsaved):
            saving, finish = self._begin_saving(experiment)
            if not self._player.worker.wait_for(saving, SAVE_SECONDS):
                self._player.when_done(saving, finish)
                return False
            finish(saving)
            if saving.exception():
                return False
        return True

    def _begin_saving(
        self, experiment: str, then: Callable[[Path], None] | None = None
    ) -> tuple[Future[Path], Callable[[Future[Path]], None]]:
        """The job, and what to call once it is done."""
        recipe, step = self._recipes[experiment], self._reached.get(experiment)

        def finish(result: Future[Path]) -> None:
            if error := result.exception():
                self.failed.emit(Failure.of(error))
                return
            if self._reached.get(experiment) == step:
                self.unsaved.discard(experiment)
            self.saved.emit(result.result())
            if then is not None:
                then(result.result())

        return self._player.worker.submit(lambda studio: studio.save(recipe), urgent=True), finish

    def keep_all(self) -> bool:
        """Put unsaved training on disk as it stands. False if some of it has no checkpoint."""
        worker = self._player.worker
        if self.unsaved:
            worker.wait_for(worker.submit(lambda s: s.keep_training(), urgent=True), KEEP_SECONDS)
        return all(worker.keepers[key].step is not None for key in self.unsaved)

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
        """What is kept on disk goes too, but only if the user was asked about it."""
        if experiment in self.unsaved:
            self._player.worker.keepers[experiment].discard()
        self.unsaved.discard(experiment)
        self._reached.pop(experiment, None)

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
        recipe = replace(recipe.restarted(), params=wanted, attempt=recipe.attempt + 1)
        return replace(earlier, recipes=(recipe,), step=0)

    def _note_recipe(self) -> None:
        if self._player.training:
            self._recipes[self._scene.experiment] = self._scene.recipe

    def _stop_if_refused(self) -> None:
        """Kept training opens playing, and may turn out not to start."""
        player = self._player
        if player.training and player.playing and player.settled and not player.shots:
            player.playing = False
            player.changed.emit()

    def _note_progress(self) -> None:
        player, experiment = self._player, self._scene.experiment
        current = player.frame and player.frame.scene.recipe.attempt == self._scene.recipe.attempt
        if player.training and current and player.step > self.reached:
            self._reached[experiment] = player.step
            self.unsaved.add(experiment)
