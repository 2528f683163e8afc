"""Editing, stopping, switching and checking plugins in the real window."""

import re
import threading
from pathlib import Path

import pytest
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QWidget

from jumpscope.engine import sources, worker
from jumpscope.engine.catalog import Catalog
from jumpscope.gui.plugins import watchdog
from jumpscope.gui.plugins.check_dialog import CheckDialog
from jumpscope.gui.plugins.dialog import PluginsDialog
from jumpscope.gui.plugins.new_dialog import NewPluginDialog
from jumpscope.pytest_plugin import leaks

FIRST_LINE_OF_STEP = "        bits, p = state  #"
LOOP = "        while index == 5:\n            pass\n"


def alone(*paths):
    """Only the user's folder and these files, so that no model has to load."""
    return lambda: Catalog(folders=(sources.user_folder(),), named=paths).refreshed()


@pytest.fixture
def flips(new):
    return new("flips")


@pytest.fixture
def save(edit):
    def save_and_wait(explorer, path, old, new):
        before = explorer.player.catalog
        edit(path, old, new)
        explorer.wait_until(lambda: explorer.player.catalog is not before)
        explorer.settle()

    return save_and_wait


def heights(explorer):
    return explorer.view("Ones").layers[0].heights.tolist()


def test_a_saved_file_is_reloaded_with_the_same_settings_seed_and_step(open_window, flips, save):
    explorer = open_window(alone(flips))
    explorer.open("my.flips", flip=0.2)
    explorer.window.editor.set_seed(7)
    explorer.seek(4)
    before = heights(explorer)
    save(explorer, flips, "Bits flipping at random", "Renamed")
    assert (explorer.stage.title.text(), heights(explorer)) == ("Renamed", before)
    save(explorer, flips, "BITS = 12", "BITS = 3")
    recipe = explorer.window.editor.recipe
    assert (len(heights(explorer)), recipe.params.flip, recipe.seed) == (4, 0.2, 7)
    assert explorer.step == 4
    save(explorer, flips, "low=0, high=1)", "low=0, high=0.1)")
    assert explorer.window.editor.params.flip == 0.05


def test_an_error_names_its_line_and_the_last_good_version_goes_on(open_window, flips, save):
    explorer = open_window(alone(flips))
    explorer.open("my.flips")
    for old, new, kind in (("^ flips", "^ flips)", "Syntax"), ("^ flips)", "^ flops", "Name")):
        save(explorer, flips, old, new)
        assert re.search(rf"{kind}Error.*\(flips.py, line 30\)", explorer.stage.notice.text())
        explorer.seek(explorer.step + 3)
        assert (explorer.problems, heights(explorer)[0] < 1) == ([], True)
    save(explorer, flips, "^ flops", "^ flips")
    assert not explorer.stage.notice.isVisible()


def test_an_installed_package_is_found_and_reloaded(open_window, folder, command, install, save):
    assert command("new", "boxed", "--package")[0] == 0
    site = install(folder / "jumpscope-boxed")
    explorer = open_window(opening="my.boxed")
    assert explorer.window.sidebar.tabs["my.boxed"].isChecked()
    save(explorer, site / "boxed.py", "Bits flipping at random", "Renamed")
    assert explorer.stage.title.text() == "Renamed"


def test_a_step_that_loops_for_ever_can_be_stopped(open_window, flips, edit, save, monkeypatch):
    monkeypatch.setattr(watchdog, "PATIENCE_SECONDS", 0.3)
    edit(flips, FIRST_LINE_OF_STEP, LOOP + FIRST_LINE_OF_STEP)
    explorer = open_window(alone(flips))
    explorer.open("my.flips")
    explorer.seek(2)
    explorer.player.seek(9)
    bar = explorer.window.plugins.watchdog
    explorer.wait_until(lambda: bar.isVisible() and "flips.py" in bar.text.text())
    explorer.click(bar.button)
    assert re.search(r"still running \(flips.py, line 2[78]\)", explorer.stage.notice.text())
    explorer.seek(4)
    assert (explorer.step, explorer.problems) == (4, [])
    explorer.player.seek(9)
    explorer.wait_until(lambda: explorer.player.worker.stalled(1))
    save(explorer, flips, LOOP, "")
    explorer.seek(9)
    assert (explorer.step, explorer.problems) == (9, [])


def test_a_save_leaves_a_slow_built_in_step_to_finish(open_plugin, flips, edit, monkeypatch):
    explorer, release = open_plugin(flips), threading.Event()
    explorer.open("dna.rates")
    player, step = explorer.player, explorer.player.experiment.step
    monkeypatch.setattr(worker, "STUCK_SECONDS", 0)
    monkeypatch.setattr(player.experiment, "step", lambda *given: release.wait(30) and step(*given))
    interruptions = []
    monkeypatch.setattr(player.worker, "interrupt", lambda: interruptions.append(True))
    player.seek(player.steps)  # The first steps were worked out as it opened.
    explorer.wait_until(lambda: player.worker.stalled(0.1))
    edit(flips, "Bits flipping at random", "Renamed")
    explorer.wait_until(lambda: player.has_errands)
    release.set()
    explorer.settle()
    assert (explorer.step, interruptions) == (player.steps, [])


def test_a_file_that_loops_as_it_loads_can_be_stopped(jumpscope_app, qtbot, flips, edit):
    edit(flips, "BITS = 12", "while True: pass")
    loading = worker.Worker(alone(flips))
    loading.start()
    qtbot.waitUntil(lambda: loading.stalled(0) == (flips, 8), timeout=60_000)
    loading.interrupt()
    assert "flips.py, line 8" in loading.ready.result(60).catalog.failures["flips"].summary
    assert loading.stop()


def test_unsaved_training_holds_a_reload_back(open_window, flips, edit):
    edit(flips, "    Params = Settings", '    Params, kind = Settings, "training"')
    explorer = open_window(alone(flips))
    explorer.seek(3)
    edit(flips, "Bits flipping at random", "Renamed")
    explorer.wait_until(lambda: "once the training is saved" in explorer.stage.notice.text())
    assert (explorer.step, explorer.stage.title.text()) == (3, "Bits flipping at random")
    explorer.window.editor.unsaved.clear()
    explorer.wait_until(lambda: explorer.stage.title.text() == "Renamed")
    explorer.settle()
    assert explorer.step == 0


def test_a_plugin_is_made_listed_checked_and_switched_off_from_the_menu(open_window):
    explorer = open_window(alone())
    window, player = explorer.window, explorer.player
    window.plugins.actions["new"].trigger()
    asking = window.findChild(NewPluginDialog)
    asking.name.setText("<b>")
    explorer.click(asking.write)
    assert "got '<b>'" in asking.error.text()
    asking.name.setText("idea")
    explorer.click(asking.write)
    explorer.wait_until(lambda: player.scene and player.scene.experiment == "my.idea")
    window.plugins.actions["list"].trigger()
    entry = window.findChild(PluginsDialog).entries["idea"]
    assert entry.origin.text() == str(sources.user_folder() / "idea.py")
    assert entry.brings.text() == "my.idea"
    explorer.click(entry.check)
    checking = window.findChild(CheckDialog)
    explorer.wait_until(checking.again.isEnabled)
    assert checking.status.text() == "7 passed"
    explorer.click(entry.switch, QPointF(6, entry.switch.height() / 2))
    explorer.wait_until(lambda: player.scene is None)
    assert not alone()().experiments


def test_a_plugin_brings_its_own_widget(open_window, flips, edit, save):
    reference = (Path(__file__).parents[2] / "docs" / "api.md").read_text("utf-8")
    gauge = re.search(r"# gauge.py\n(.*?)```", reference, re.DOTALL)[1]
    edit(flips, "BITS = 12\n", f"BITS = 12\n{gauge}")
    edit(flips, '"Ones", plot', '"Ones", Gauge(selection.get("percent", 0) / 100)')
    explorer = open_window(alone(flips))
    explorer.open("my.flips")
    widget = explorer.card("Ones").widget
    explorer.click(widget)
    assert explorer.view("Ones").share == pytest.approx(0.5, abs=0.02)
    assert widget.grab().toImage().pixelColor(5, 5) == explorer.window.theme.colour("accent")
    save(explorer, flips, "self.view.share *", "self.view.shore *")
    explorer.wait_until(lambda: explorer.problems)
    assert "'shore' (flips.py, line" in explorer.problems[0]


def test_a_leaked_thread_and_widget_are_noticed(jumpscope_app):
    find, gate = leaks(jumpscope_app), threading.Event()
    thread, widget = threading.Thread(target=gate.wait, name="stray"), QWidget()
    thread.start()
    found = find()
    gate.set()
    widget.deleteLater()
    assert found == ["the thread 'stray'", "a QWidget with no parent"]
