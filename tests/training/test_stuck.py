"""A plugin that is stuck in a C call holds nothing hostage."""

import threading
from pathlib import Path

import pytest
from PySide6.QtWidgets import QMessageBox

import toys
from jumpscope.engine import stuck, worker
from jumpscope.engine.catalog import Catalog
from jumpscope.engine.training import store
from jumpscope.gui.plugins import watchdog

PLUGIN = """
import toys
from jumpscope.api import *

def hold(place):
    if place == WHERE:
        try:
            toys.GATE.acquire()
        except BaseException:
            pass  # as careless code does
        toys.GATE.release()
    if place + " raises" == WHERE:
        raise KeyboardInterrupt

WHERE = "{where}"
hold("import")

class Settings(Params):
    armed: bool = param(False, "Whether it gets stuck.")

class Stuck(Experiment):
    id, name, title, Params = "my.stuck", "Stuck", "Stuck", Settings
    def prepare(self):
        self.steps = 5
        self.hold = hold if self.params.armed else len
        self.hold("prepare")
    def start(self):
        return 0
    def step(self, state, index):
        self.hold("step")
        return state + 1
    def show(self, state, selection):
        self.hold("show")
        yield Panel("Step", Message(str(state)))
    def report(self, state):
        return {{}}
    @staticmethod
    def recognises(head):
        hold("job")
        return 1

@hookimpl
def jumpscope_experiments():
    return [Stuck]
"""


@pytest.fixture(autouse=True)
def wake(monkeypatch):
    """Lets the stuck threads go, and waits until they have ended."""
    monkeypatch.setattr(toys, "GATE", gate := threading.Semaphore(0), raising=False)
    for name in ("STUCK_SECONDS", "PRECIOUS_SECONDS", "GRACE_SECONDS", "STOP_SECONDS"):
        monkeypatch.setattr(worker, name, 0.1)
    for name in ("PATIENCE_SECONDS", "LOADING_SECONDS"):
        monkeypatch.setattr(watchdog, name, 0.3)

    def release():
        gate.release()
        left = [thread for thread in threading.enumerate() if thread.name == stuck.LEFT_BEHIND]
        for thread in left:
            thread.join(30)
        return [thread.is_alive() for thread in left]

    yield release
    release()


@pytest.fixture
def window_with(open_window, plugin):
    """A window with unsaved training, and a plugin that will get stuck `where`."""

    def open_one(where):
        (file := Path("stuck.py").absolute()).write_text(PLUGIN.format(where=where))
        driver = open_window(lambda: Catalog(named=(plugin, file)).refreshed())
        driver.open("toy.fit")
        driver.seek(10)
        driver.open("my.stuck")
        driver.seek(2)
        return driver

    return open_one


def wait_until_stuck(driver):
    def is_stuck():
        place = driver.player.worker.stalled(0.25)
        return place and place.file.name == "stuck.py"

    driver.wait_until(is_stuck)


def get_stuck(driver):
    driver.window.editor.change("armed", True)
    wait_until_stuck(driver)


@pytest.mark.parametrize("where", ["prepare", "step", "show", "job"])
def test_stop_frees_the_window_and_the_thread_does_no_harm(where, window_with, wake):
    driver = window_with(where)
    driver.window.open_file(Path("numbers.txt")) if where == "job" else get_stuck(driver)
    assert len(list(store.folder().glob("*/note.json"))) == 1
    bar = driver.window.plugins.watchdog
    driver.wait_until(bar.isVisible)
    driver.click(bar.button)
    assert "still running (stuck.py, line 8)" in driver.problems[-1]
    driver.click(driver.window.sidebar.tabs["toy.fit"])
    driver.seek(12)
    assert wake() == [False]
    driver.seek(15)
    assert (driver.player.experiment.taken, driver.problems) == (list(range(15)), [])


def test_another_experiment_can_be_chosen_without_stop(window_with):
    get_stuck(driver := window_with("step"))
    driver.open("toy.use")
    driver.seek(3)
    assert (driver.step, driver.problems) == (3, [])


def test_closing_saves_the_training(window_with, monkeypatch, user_folder):
    get_stuck(driver := window_with("step"))
    monkeypatch.setattr(QMessageBox, "question", lambda *_: QMessageBox.StandardButton.Save)
    assert driver.window.close()
    assert len(list(user_folder.glob("models/line/*.safetensors"))) == 1
    assert not driver.window.stopped_cleanly  # So the process exits without waiting for it.


def test_a_save_of_the_plugin_reloads_it_even_from_a_stuck_import(window_with):
    get_stuck(driver := window_with("step"))
    before = driver.player.catalog
    Path("stuck.py").write_text(PLUGIN.format(where="import"))
    driver.wait_until(lambda: stuck.LEFT_BEHIND in (each.name for each in threading.enumerate()))
    wait_until_stuck(driver)
    Path("stuck.py").write_text(PLUGIN.format(where="nowhere"))
    driver.wait_until(lambda: driver.player.catalog is not before)
    driver.seek(4)
    assert (driver.step, driver.problems, driver.window.editor.unsaved) == (4, [], {"toy.fit"})


def test_the_other_plugins_load_past_a_stuck_import(jumpscope_app, qtbot, plugin):
    (file := Path("stuck.py").absolute()).write_text(PLUGIN.format(where="import"))
    loading = worker.Worker(Catalog(named=(file, plugin)).refreshed)
    loading.start()
    qtbot.waitUntil(lambda: loading.stalled(0) == (file, 8), timeout=60_000)
    loading.interrupt()
    qtbot.waitUntil(lambda: loading.watch() or loading.ready.done(), timeout=60_000)
    catalog = loading.ready.result().catalog
    loading.stop()
    assert "still running (stuck.py, line 8)" in catalog.failures["stuck"].summary
    assert "toy.fit" in catalog.experiments


def test_training_that_is_itself_stuck_can_be_saved(open_window, load, plugin, user_folder):
    hold = "        index == 12 and __import__('toys').GATE.acquire()\n        guess ="
    plugin.write_text(plugin.read_text().replace("        guess =", hold))
    driver = open_window(load)
    driver.open("toy.fit")
    driver.seek(10)
    driver.player.play()
    driver.wait_until(lambda: 12 in driver.player.experiment.taken)
    driver.press("Ctrl+S")
    (card,) = user_folder.glob("models/line/*.card.md")
    assert "Trained for 12 steps" in card.read_text()


@pytest.mark.parametrize("where", ["step", "import"])
def test_any_exception_shows_as_an_error(where, open_window, plugin):
    (file := Path("stuck.py").absolute()).write_text(PLUGIN.format(where=f"{where} raises"))
    driver = open_window(lambda: Catalog(named=(plugin, file)).refreshed())
    if where == "step":
        driver.open("my.stuck", armed=True)
        driver.seek(2)
    else:
        driver.click(driver.window.sidebar.tabs["stuck"])
    assert "KeyboardInterrupt (stuck.py, line 13)" in driver.stage.notice.text()
    driver.open("toy.use")
    assert driver.problems == []
