"""Notices that a plugin has been saved or switched, and brings the window up to date."""

from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from jumpscope.engine.algorithm.functions import keep_sources
from jumpscope.engine.catalog import Catalog
from jumpscope.engine.failure import Failure
from jumpscope.engine.rebase import rebased
from jumpscope.engine.scene import Scene
from jumpscope.gui.custom import register_widgets
from jumpscope.gui.editor import Editor

if TYPE_CHECKING:
    from jumpscope.engine.studio import Studio

POLL_MILLISECONDS = 120


def _refreshed(catalog: Catalog, studio: "Studio") -> Catalog:
    from jumpscope.engine.checking.rehearsal import try_out  # on the worker: it imports torch

    studio.keep_training()  # The new code may hang.
    keep_sources(fresh := catalog.refreshed(try_out))
    return fresh


class Reloader(QObject):
    """It polls: editors save by replacing a file, which a file watcher loses track of."""

    replaced = Signal()
    """The player has another catalog, and a scene to suit, which it is yet to show."""
    reloaded = Signal(list)
    """The names of the plugins whose new version is now running."""
    held_back = Signal()

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._editor, self._player = editor, editor.player
        self._waiting: Catalog | None = None
        self._suspected = False
        self._asked: tuple[Future[Catalog], object] | None = None  # and the files' stamps then
        self._timer = QTimer(self, interval=POLL_MILLISECONDS)
        self._timer.timeout.connect(self._poll)
        self._player.loaded.connect(self._begin)

    @property
    def notices(self) -> tuple[str, ...]:
        catalog = self._player.catalog
        stale = [
            f"{name} was not reloaded, and its last good version goes on. {plugin.failure.summary}"
            for name, plugin in catalog.plugins.items()
            if plugin.offer and plugin.failure
        ]
        waits = ["A plugin has changed. It will be loaded once the training is saved or restarted."]
        return (*stale, *(waits if self._waiting else ()))

    def stop(self) -> None:
        self._timer.stop()

    def _begin(self) -> None:
        self._player.catalog.failures |= register_widgets(self._player.catalog)
        self._timer.start()

    def _poll(self) -> None:
        if self._waiting and not self._would_lose_training(self._waiting):
            self._adopt(self._waiting)
        worker, latest = self._player.worker, self._waiting or self._player.catalog
        # Seen twice, so that a file caught half written, or gone for a moment, is not loaded.
        changed = latest.stamps() != self._asked[1] if self._asked else latest.outdated()
        suspected, self._suspected = self._suspected, changed
        if suspected and changed:  # It is urgent, since the save probably mends what is stuck.
            self._asked = worker.submit(partial(_refreshed, latest), urgent=True), latest.stamps()
            self._player.when_done(self._asked[0], self._take)

    def _take(self, done: Future[Catalog]) -> None:
        if self._asked is None or done is not self._asked[0]:
            return  # A later save has overtaken it.
        self._asked = None
        if error := done.exception():
            self._editor.refuse(Failure.of(error))
        elif self._would_lose_training(done.result()):
            self._waiting = done.result()
            self.held_back.emit()
        else:
            self._adopt(done.result())

    def _changed(self, catalog: Catalog) -> set[str]:
        before = self._player.catalog.experiments
        return {key for key in before if catalog.experiments.get(key) is not before[key]}

    def _would_lose_training(self, catalog: Catalog) -> bool:
        return bool(self._editor.unsaved & self._changed(catalog))

    def _adopt(self, catalog: Catalog) -> None:
        player, editor, old = self._player, self._editor, self._player.catalog
        self._waiting, changed = None, self._changed(catalog)
        catalog.failures |= register_widgets(catalog)
        for key in changed:
            editor.trainer.forget(key)
        if (catalog.experiments, catalog.slots) != (old.experiments, old.slots):
            player.worker.use(catalog)
            editor.rebase(lambda scene: self._carried(scene, catalog, changed))
        player.catalog = catalog
        if player.scene is None:
            player.frame, player.playing = None, False
        self.replaced.emit()
        editor.refuse(None)
        player.amend()
        fresh = [
            name
            for name, plugin in catalog.plugins.items()
            if plugin.offer and name not in catalog.failures and plugin is not old.plugins.get(name)
        ]
        self.reloaded.emit(fresh)

    @staticmethod
    def _carried(scene: Scene, catalog: Catalog, changed: set[str]) -> Scene | None:
        """Training cannot be replayed, so under new code it starts again."""
        carried = rebased(scene, catalog)
        key = scene.experiment
        if carried and key in changed and catalog.experiments[key].kind == "training":
            recipe = replace(carried.recipe.restarted(), attempt=carried.recipe.attempt + 1)
            return replace(carried, recipes=(recipe,), step=0, active=0)
        return carried
