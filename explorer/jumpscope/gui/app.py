"""Starts the application."""

import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QLoggingCategory, Qt, QTimer
from PySide6.QtWidgets import QApplication

# isort: split
from pyqtgraph.util.garbage_collector import GarbageCollector

from jumpscope.engine.catalog import installed
from jumpscope.engine.sources import plugin_path
from jumpscope.engine.worker import Worker
from jumpscope.gui.housekeeping import LibraryFreezer
from jumpscope.gui.theme import Theme
from jumpscope.gui.window import Window

SWITCH_SECONDS = 0.001
"""How soon the worker must hand the interpreter to a waiting window; Python's own wait is 5 ms."""


def _set_look(application: QApplication) -> None:
    application.setApplicationName("Jumpscope")
    application.setStyle("Fusion")
    # An untrained model writes in every script, and Qt would remark on each font that lacks one.
    QLoggingCategory.setFilterRules("qt.text.font.db=false")
    application.setFont(Theme().font())


def start_without_display() -> object:
    """An application for drawing exports, unless one is running. Keep the result alive."""
    if running := QApplication.instance():
        return running
    application = QApplication(["jumpscope", "-platform", "offscreen"])
    _set_look(application)
    return application


def prepare(application: QApplication) -> object:
    """Set the application up. Keep the result alive for as long as there are windows."""
    _set_look(application)
    # Left to itself, the cycle collector would also run on the worker, and free Qt objects there.
    return GarbageCollector()


def keep_smooth(window: Window) -> None:
    """Tune the whole interpreter for the sake of this window's frame rate."""
    sys.setswitchinterval(SWITCH_SECONDS)
    LibraryFreezer(window.player)


def _keep_and_exit(window: Window, number: int) -> None:
    """End with no questions, leaving unsaved work to be offered back.

    Ctrl+C asks after all, if there is training that could not be kept.
    """
    usual = signal.signal(number, signal.SIG_DFL)  # A second one is not held up.
    window.lessons.bookmarks.save()
    if window.editor.trainer.keep_all() or number == signal.SIGTERM:
        os._exit(128 + number)
    signal.signal(number, usual)
    window.close()


def launch(lesson: Path | None = None, plugins: Sequence[str] = ()) -> None:
    paths = [plugin_path(path) for path in plugins]
    application = QApplication(sys.argv[:1])
    collector = prepare(application)
    worker = Worker(lambda: installed(*paths))
    window = Window(worker, lesson=lesson, remembers=True)
    keep_smooth(window)
    for number in (signal.SIGINT, signal.SIGTERM):  # A handler may run in the middle of anything.
        signal.signal(number, lambda n, _: QTimer.singleShot(0, lambda: _keep_and_exit(window, n)))
    room = window.screen().availableSize()
    window.resize(room.boundedTo(window.size() * 1.2))
    if window.height() > 0.9 * room.height():  # The title bar might push the timeline off it.
        window.setWindowState(Qt.WindowState.WindowMaximized)
    window.fit_zoom()
    window.show()
    QTimer.singleShot(0, worker.start)
    application.exec()
    del collector
    if not window.stopped_cleanly:
        os._exit(0)  # A worker is inside a long native call, which a normal exit would abort.
