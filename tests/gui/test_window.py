import threading
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import QPointF
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMessageBox
from torch.overrides import TorchFunctionMode

import toys
from jumpscope.engine import worker
from jumpscope.engine.lessons import Lesson, Slide, find_lesson, write_lesson
from jumpscope.gui import preferences
from jumpscope.gui.board import split_into_rows
from jumpscope.gui.window import Window


@pytest.fixture
def toy(open_window):
    driver = open_window(toys.catalog)
    driver.open("toy.walk")
    return driver


def test_the_window_is_up_before_the_plugins_are(application, qtbot):
    gate = threading.Event()
    slow = worker.Worker(lambda: gate.wait() and toys.catalog())
    window = Window(slow)
    qtbot.addWidget(window)
    slow.start()
    window.show()
    qtbot.wait(30)
    assert window.stage.title.text() == "Loading the models…"
    gate.set()
    qtbot.waitUntil(lambda: window.player.step > 0)
    assert window.stage.title.text() == "A random walk"


def test_a_lesson_dropped_while_loading_opens_afterwards(application, qtbot, tmp_path):
    path = tmp_path / "early.toml"
    write_lesson(Lesson(slides=(Slide(experiment="toy.chain", step=7),)), path)
    late = worker.Worker(toys.catalog)
    window = Window(late)
    qtbot.addWidget(window)
    window.open_file(path)
    late.start()
    qtbot.waitUntil(lambda: window.player.settled and not window.player.playing, timeout=20_000)
    assert (window.player.scene.experiment, window.player.step) == ("toy.chain", 7)


def test_the_transport_by_keys(toy):
    for keys, step in [("Right", 1), ("Right", 2), ("Left", 1), ("End", 20), ("Home", 0)]:
        toy.press(keys)
        assert toy.player.step == step
    for keys, step in [("Shift+Right", 2), ("Shift+Right", 4), ("Shift+Left", 2)]:
        toy.press(keys)
        assert toy.player.step == step
    toy.press("]")
    assert toy.window.timeline.speed.currentText() == "2×"
    toy.press("Space")
    toy.wait_until(lambda: not toy.player.playing)
    first = toy.view("Places").layers[0].y.tolist()
    for keys, same in [("R", True), ("N", False)]:
        toy.press(keys)
        toy.wait_until(lambda: not toy.player.playing)
        assert toy.player.step == 20
        assert (toy.view("Places").layers[0].y.tolist() == first) is same


def test_the_transport_by_mouse(toy):
    timeline = toy.window.timeline
    toy.set("steps", 10_000)
    toy.click(timeline.buttons["play"])
    toy.wait_until(lambda: toy.player.step > 3)
    toy.click(timeline.buttons["play"])
    paused = toy.player.step
    toy.click(timeline.buttons["back"])
    assert timeline.position.text() == f"step {paused - 1} of 10,000"
    toy.slide(timeline.slider, 0.1)
    assert toy.player.step == pytest.approx(1000, abs=150)


def test_a_slider_recomputes_a_finite_run_but_a_chain_goes_on(toy):
    for experiment, steps_changed in [("toy.walk", 15), ("toy.chain", 5)]:
        toy.open(experiment)
        toy.seek(15)
        before = toy.view("Places").layers[0].y
        toy.seek(10)
        toy.slide(toy.control("drift").slider, 1)
        assert toy.player.step == 10
        toy.seek(15)
        assert toy.view("Places").layers[0].y - before == pytest.approx([5 * steps_changed] * 3)


def test_a_chain_plays_on_past_its_steps(toy):
    toy.open("toy.chain")
    toy.press("Space")
    toy.wait_until(lambda: toy.player.step > 25)
    assert toy.player.playing


def test_a_bad_value_is_told_beside_its_field_and_the_picture_stays(toy):
    toy.seek(4)
    shown = toy.view("Places").layers[0].y
    toy.set("drift", "9")
    assert toy.error("drift") == "drift must be a number from -5 to 5; got '9'"
    toy.set("drift", 0)
    toy.set("fault", "refuse")
    assert (toy.error("drift"), toy.error("fault")) == ("", "this walk is refused")
    assert toy.view("Places").layers[0].y == pytest.approx(shown)


def test_a_plugin_that_raises_stops_only_its_own_run(toy):
    toy.set("fault", "step")
    toy.press("Space")
    toy.wait_until(lambda: not toy.player.playing)
    assert "fell over" in toy.stage.notice.text()
    assert "toys.py" in toy.stage.traceback.toPlainText()
    toy.open("toy.chain")
    toy.seek(30)
    assert (toy.player.step, toy.stage.notice.isVisible()) == (30, False)


def test_a_plugin_that_fails_to_load_is_greyed_with_its_traceback(open_window):
    def load():
        catalog = toys.catalog()
        catalog.add("<b>bad", lambda: 1 / 0)
        return catalog

    driver = open_window(load)
    tab = driver.window.sidebar.tabs["<b>bad"]
    driver.click(tab)
    assert tab.property("broken")
    assert "ZeroDivisionError" in driver.stage.traceback.toPlainText()
    driver.open("toy.walk")
    assert "Places" in driver.stage.board.cards


@pytest.mark.parametrize("fault", ["none", "hang"])
def test_closing_mid_run_ends_the_worker(toy, fault, monkeypatch, qtbot):
    monkeypatch.setattr(worker, "STOP_SECONDS", 0.4)
    toy.set("steps", 10**6)
    toy.set("fault", fault)
    toy.player.seek(10**6)
    qtbot.wait(50)
    assert toy.window.close()
    assert toy.window.stopped_cleanly


def test_the_theme_is_switched_and_remembered(toy):
    toy.seek(7)
    toy.press("T")
    assert toy.window.grab().toImage().pixelColor(5, 300).lightness() < 60
    assert preferences.prefers_dark()
    assert (toy.player.step, list(toy.stage.board.cards)) == (7, ["Places", "Lazy"])


def test_panels_maximise_close_and_come_back(toy):
    toy.click(toy.card("Lazy").maximise)
    assert list(toy.stage.board.cards) == ["Lazy"]
    toy.press("Esc")
    toy.click(toy.card("Lazy").dismiss)
    assert list(toy.stage.board.cards) == ["Places"]
    toy.press("Ctrl+Z")
    assert list(toy.stage.board.cards) == ["Places", "Lazy"]


def test_no_torch_work_is_on_the_gui_thread(explorer):
    calls = []

    class Spy(TorchFunctionMode):  # A mode sees the calls of its own thread alone.
        def __torch_function__(self, func, types, args=(), kwargs=None):
            calls.append(func)
            return func(*args, **(kwargs or {}))

    with Spy():
        for experiment in explorer.player.catalog.experiments:
            explorer.open(experiment)
            if not explorer.player.training:
                explorer.seek(2)
                explorer.press("I")
            assert explorer.stage.board.cards
            explorer.window.grab()
        assert not calls
        toys.torch.ones(1)
    assert calls


def test_changing_things_in_mid_play(explorer):
    explorer.open("dna.guidance")
    explorer.press("Space")
    explorer.wait_until(lambda: explorer.player.step >= 1)
    explorer.slide(explorer.control("gamma").slider, 1)
    assert explorer.player.playing
    assert explorer.player.step >= 1
    assert explorer.player.frame.sheet.formula.terms[-1].value.endswith("^6")
    explorer.click(explorer.window.sidebar.tabs["dna.rates"])
    assert "State graph" in explorer.stage.board.cards
    explorer.click(explorer.window.sidebar.tabs["dna.guidance"])
    assert explorer.control("gamma").box.text() == "6"


def test_a_click_selects_in_every_panel(explorer):
    explorer.open("dna.guidance")
    explorer.seek(9)
    explorer.click_at("Samples", 6, 3)
    assert explorer.view("Rates now").columns.selected == 6
    assert explorer.view("Sequence logo").positions.selected == 6
    assert explorer.view("h along the path").layers[1].label == "sample 4"
    assert list(explorer.view("Reveal order").text[-1]) == list(explorer.view("Samples").text[3])


def test_dragging_a_bar_changes_the_rates(explorer):
    explorer.open("dna.rates")
    explorer.press("End")
    assert explorer.view("State graph").rates[1] == pytest.approx([1, -3, 1.5, 0.5])
    canvas = explorer.canvas("Classifier")
    explorer.drag(canvas, canvas.pixel(2, 0.6), canvas.pixel(2, 1) - QPointF(0, 9))
    assert explorer.view("State graph").rates[1, 2] == pytest.approx(2.5)
    assert "0.1" in canvas.describe(0, 0.5)


@pytest.mark.parametrize("experiment", ["dna.rates", "dna.guidance"])
def test_every_dna_preset_draws_every_quick_panel(explorer, experiment):
    explorer.open(experiment)
    slow = {"Four kinds of guidance", "Where the error comes from"}
    for preset in explorer.player.experiment.presets:
        explorer.preset(preset)
        explorer.seek(2)
        titles = {panel.title for panel in explorer.player.frame.sheet.panels} - slow
        explorer.player.amend(opened=dict.fromkeys(titles, True))
        explorer.settle()
        explorer.window.grab()
        explorer.settle()
        assert not [title for title in titles if type(explorer.view(title)).__name__ == "Message"]


def test_a_full_device_offers_the_cpu(toy):
    toy.set("fault", "memory")
    toy.seek(1)
    assert "ran out of memory" in toy.stage.notice.text()
    toy.click(toy.stage.to_cpu)
    assert toy.player.scene.recipe.device == "cpu"


@given(st.lists(st.floats(0.5, 4), max_size=14))
def test_any_panels_can_be_tiled(widths):
    assert [place for row in split_into_rows(widths) for place in row] == list(range(len(widths)))


def test_a_view_that_raises_in_an_event_becomes_a_message(toy, monkeypatch):
    monkeypatch.setattr(toy.canvas("Places"), "scales", lambda: 1 / 0)
    toy.window.resize(1300, 730)
    toy.wait_until(lambda: "ZeroDivisionError" in getattr(toy.view("Places"), "text", ""))


def test_an_automatic_setting_shows_what_it_comes_to(explorer):
    explorer.open("ebm.sample")
    beta = explorer.control("beta")
    assert beta.box.placeholderText() == "auto: 0.3"
    assert beta.stops[beta.slider.value()] == 0.3


@pytest.mark.parametrize("experiment", ["dna.rates", "ebm.train"])
def test_no_two_commands_share_a_key(explorer, experiment):
    explorer.open(experiment)
    actions = [action for action in explorer.window.findChildren(QAction) if action.isEnabled()]
    keys = Counter(key.toString() for action in actions for key in action.shortcuts())
    assert [key for key, count in keys.items() if count > 1] == []


def test_closing_a_lesson_gives_back_ones_own_settings(explorer):
    explorer.open("dna.rates", gamma=4)
    explorer.window.open_file(find_lesson("conditioning"))
    explorer.settle()
    assert explorer.window.editor.params.process == "forward"
    explorer.window.lessons.close_lesson()
    explorer.settle()
    assert explorer.control("gamma").box.text() == "4"


def test_an_undo_that_is_called_off_can_be_tried_again(explorer, monkeypatch):
    explorer.open("ebm.train", steps=4, hidden=2)
    explorer.press("N")
    explorer.set("hidden", 3)
    explorer.seek(2)
    buttons = QMessageBox.StandardButton
    for answer, hidden in [(buttons.Cancel, 3), (buttons.Discard, 2)]:
        monkeypatch.setattr(QMessageBox, "question", lambda *_, answer=answer: answer)
        explorer.press("Ctrl+Z")
        assert explorer.window.editor.params.hidden == hidden
