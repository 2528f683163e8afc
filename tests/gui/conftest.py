import gc
import threading

import pytest
import torch
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

from jumpscope.engine.catalog import installed
from jumpscope.engine.worker import Worker
from jumpscope.gui.app import prepare
from jumpscope.gui.window import Window
from jumpscope.testing import Driver


@pytest.fixture(scope="package")
def application(qapp):
    threads, collector = torch.get_num_threads(), prepare(qapp)
    gc.freeze()
    yield qapp
    collector.timer.stop()
    gc.collect()
    gc.enable()
    torch.set_num_threads(threads)


@pytest.fixture
def open_window(application, qtbot):
    """Opens real windows, by default on the installed plugins. A leaked worker fails the test."""
    windows = []

    def open_one(load=installed, **options):
        worker = Worker(load)
        windows.append(Window(worker, **options))
        worker.start()
        return Driver(windows[-1], qtbot)

    yield open_one
    for window in windows:
        window.editor.unsaved.clear()
        window.close()
        window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert not [thread for thread in threading.enumerate() if thread.name == "jumpscope worker"]


@pytest.fixture
def explorer(open_window):
    return open_window()
