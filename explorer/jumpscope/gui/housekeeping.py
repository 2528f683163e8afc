"""Gives back the memory of replaced runs, and keeps the cycle collector's pauses short."""

import ctypes
import gc
import platform
import sys

from PySide6.QtCore import QObject, QTimer

from jumpscope.gui.player import Player

DELAY_MILLISECONDS = 1500
MODULES_IN_A_LIBRARY = 20


class LibraryFreezer(QObject):
    """Hides each library from the collector as it comes in, whenever a plugin first needs it.

    Its objects live for good, and looking through them would stall the window for 50 ms.
    """

    def __init__(self, player: Player) -> None:
        super().__init__(player)
        self._modules = 0
        player.ticked.connect(self._look)

    def _look(self) -> None:
        if len(sys.modules) >= self._modules + MODULES_IN_A_LIBRARY:
            self._modules = len(sys.modules)
            gc.freeze()


def _trim(_: object) -> None:
    """glibc keeps what is freed in the middle of its heap until it is asked for it."""
    if platform.system() == "Linux" and hasattr(library := ctypes.CDLL(None), "malloc_trim"):
        library.malloc_trim(0)


class Housekeeper(QObject):
    """Collects soon after a run is replaced.

    Python collects by the number of objects, and a few of a run's hold hundreds of megabytes.
    """

    def __init__(self, player: Player) -> None:
        super().__init__(player)
        self._player = player
        self._recipes: object = None
        self._timer = QTimer(self, singleShot=True, interval=DELAY_MILLISECONDS)
        self._timer.timeout.connect(self._tidy)
        player.framed.connect(self._note)

    def _note(self) -> None:
        assert self._player.frame is not None
        before, self._recipes = self._recipes, self._player.frame.scene.recipes
        if before not in (None, self._recipes) and not self._timer.isActive():
            self._timer.start()

    def _tidy(self) -> None:
        gc.collect()
        self._player.worker.submit(_trim)
