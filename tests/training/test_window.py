"""Training in the window: what is kept, how it comes back, and saving."""

import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from PySide6.QtWidgets import QFileDialog, QMessageBox

from jumpscope.engine.lessons import Lesson, Slide, write_lesson
from jumpscope.engine.training import store
from jumpscope.kit.weights import read_weights

Button = QMessageBox.StandardButton
CHILD = """
import sys
from pathlib import Path
from jumpscope.engine import sources
from jumpscope.engine.training import keeper
from jumpscope.gui import app, window

def train(self):
    self.choose("toy.fit")
    self.editor.apply({"data": "numbers.txt", "steps": 10**8})
    self.player.play()
    self.player.framed.connect(lambda: self.editor.unsaved and Path("begun").touch())

sources.in_packages, keeper.LEAST_SECONDS = tuple, float(sys.argv[1])
window.Window.open_default = train
window.PluginsMenu.open_named = lambda self: None
app.launch(plugins=["learner.py"])
"""


@pytest.fixture
def answer(monkeypatch):
    return lambda button: monkeypatch.setattr(QMessageBox, "question", lambda *_: button)


@pytest.fixture
def trained(open_window, load):
    driver = open_window(load)
    driver.open("toy.fit", data="numbers.txt")
    driver.seek(10)
    driver.wait_until(lambda: notes())
    return driver


def notes():
    return list(store.folder().glob("*/note.json"))


@pytest.mark.skipif(sys.platform != "linux", reason="a child finds the store by XDG")
@pytest.mark.parametrize(
    ("name", "seconds", "status"), [("SIGKILL", 0, -9), ("SIGTERM", 1000, 143)]
)
def test_a_killed_window_is_offered_back(
    name, seconds, status, open_window, load, user_folder, monkeypatch
):
    monkeypatch.setattr(store, "folder", lambda: user_folder / "jumpscope" / "training")
    with subprocess.Popen([sys.executable, "-c", CHILD, str(seconds)]) as child:
        try:
            while child.poll() is None and not (Path("begun").exists() and (seconds or notes())):
                time.sleep(0.02)
            assert store.kept_runs() == []  # It is not offered while its window lives.
            child.send_signal(signal.Signals[name])
            assert child.wait(60) == status
        finally:
            child.kill()
    monkeypatch.chdir(user_folder)
    driver = open_window(load)
    bar, (run,) = driver.window.kept, store.kept_runs()
    assert bar.text.text().startswith("toy.fit on numbers.txt, at step")
    driver.click(bar.go_on)
    driver.wait_until(lambda: driver.step > run.note.step)
    assert (driver.player.experiment.taken[0], driver.problems) == (run.note.step, [])
    assert not bar.isVisible()


def test_the_shells_training_is_finished_in_the_window(interrupted, fit, open_window, load):
    unbroken = fit().saved
    interrupted(out="mine.safetensors")
    Path("numbers.txt").write_text("9")
    driver = open_window(load)
    driver.click(driver.window.kept.go_on)
    assert "goes on with a copy of what it began with" in driver.stage.news.text()
    driver.wait_until(lambda: driver.player.at_end)
    driver.click(driver.stage.training.save)
    one, other = (read_weights(path, "line")[1] for path in (unbroken, Path("mine.safetensors")))
    assert (one["bias"].item(), notes()) == (other["bias"].item(), [])


def test_data_too_large_to_copy_is_looked_for(interrupted, open_window, load, monkeypatch):
    monkeypatch.setattr(store, "ALWAYS_HELD", 0)
    interrupted()
    moved = Path("numbers.txt").rename("moved.txt")
    (other := Path("other.txt")).write_text("9")
    driver = open_window(load)
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(other), ""))
    driver.click(driver.window.kept.go_on)
    assert "press Go on and choose an identical copy" in driver.stage.news.text()
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(moved), ""))
    driver.click(driver.window.kept.go_on)
    driver.wait_until(lambda: driver.player.at_end)
    assert (driver.player.experiment.taken[0], driver.problems) == (8, [])


def test_a_run_goes_on_after_its_plugin_is_updated(interrupted, plugin, open_window, load):
    interrupted()
    plugin.write_text(plugin.read_text() + "\nCHANGED = True\n")
    driver = open_window(load)
    driver.click(driver.window.kept.go_on)
    driver.wait_until(lambda: driver.player.at_end)
    assert (driver.player.experiment.taken[0], driver.problems) == (8, [])


def test_a_run_that_cannot_go_on_stays_chosen(interrupted, open_window, load, monkeypatch):
    interrupted()
    interrupted(data="ones")
    monkeypatch.setattr("jumpscope.engine.training.keeper._difference", lambda *_: "its data")
    driver = open_window(load)
    bar, asked = driver.window.kept, []
    bar.menu.setCurrentIndex(1)
    chosen = bar.menu.currentText()
    driver.click(bar.go_on)
    assert driver.problems == ["The kept training cannot go on, since its data has changed."]
    assert not driver.player.playing
    bar.refresh()
    monkeypatch.setattr(QMessageBox, "question", lambda *a: asked.append(a[2]) or Button.Discard)
    driver.click(bar.discard)
    assert chosen in asked[0]
    assert [str(run) != chosen for run in store.kept_runs()] == [True]


def test_the_offer_waits_while_presenting_and_can_be_discarded(
    interrupted, open_window, load, answer
):
    interrupted()
    interrupted(seed=1)
    write_lesson(Lesson(slides=(Slide(experiment="toy.use"),)), path := Path("lesson.toml"))
    driver = open_window(load, lesson=path)
    driver.window.lessons.present()
    assert not driver.window.kept.isVisible()
    driver.window.lessons.presenter.stop()
    driver.wait_until(lambda: driver.window.kept.isVisible())
    for button, left in ((Button.Cancel, 2), (Button.Discard, 1)):
        answer(button)
        driver.click(driver.window.kept.discard)
        assert len(notes()) == left
    driver.click(driver.window.kept.later)
    assert (driver.window.kept.isVisible(), len(notes())) == (False, 1)


@pytest.mark.parametrize("how", ["restart", "close"])
def test_a_pause_keeps_it_and_discarding_removes_it(trained, answer, how):
    assert (len(notes()), store.kept_runs()) == (1, [])
    answer(Button.Discard)
    trained.press("R") if how == "restart" else trained.window.close()
    assert list(store.folder().iterdir()) == []


def test_the_shell_does_not_resume_a_run_that_was_tuned(trained, fit):
    trained.set("learning_rate", 0.1)
    trained.seek(20)
    assert trained.window.editor.trainer.keep_all()
    trained.player.stop()
    assert [run.note.step for run in store.kept_runs()] == [20]
    assert type(fit(learning_rate=0.1).experiment).taken[0] == 0


def test_saved_is_said_only_of_a_file_that_is_there(trained, user_folder):
    bar = trained.stage.training
    Path("numbers.txt").unlink()
    for _ in range(2):
        trained.click(bar.save)
    (model,) = user_folder.glob("models/line/*.safetensors")
    assert notes() == []
    model.unlink()
    trained.click(bar.save)
    assert model.is_file()
    trained.window.editor.change("out", "other.safetensors")
    trained.click(bar.save)
    assert trained.stage.news.text() == "Saved other.safetensors"
    trained.seek(20)
    Path("other.safetensors").unlink()
    trained.click(bar.sample)
    assert (trained.problems, trained.view("Mean").text) == ([], "2.0")


def test_a_run_is_saved_under_names_that_differ_after_a_dot(trained):
    for out in ("m1", "m1.v2"):
        trained.window.editor.change("out", out)
        trained.click(trained.stage.training.save)
        assert Path(f"{out}.card.md").read_text().startswith(f"# {out}\n")


def test_a_place_that_cannot_be_written_is_refused_before_training(open_window, load, user_folder):
    user_folder.mkdir(exist_ok=True)
    (user_folder / "models").touch()
    driver = open_window(load)
    driver.open("toy.fit")
    assert "is not a writable folder" in driver.error("out")
    assert not driver.stage.training.train.isEnabled()


def test_a_lessons_training_is_not_kept_until_it_is_ones_own(open_window, load):
    write_lesson(Lesson(slides=(Slide(experiment="toy.fit", step=9),)), path := Path("lesson.toml"))
    driver = open_window(load, lesson=path)
    driver.settle()
    assert (driver.step, driver.window.editor.trainer.keep_all(), notes()) == (9, False, [])
    driver.window.lessons.close_lesson()
    driver.seek(12)
    assert (driver.window.editor.trainer.keep_all(), len(notes())) == (True, 1)
