import pytest
from PIL import Image
from pypdf import PdfReader
from PySide6.QtCore import QPointF
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog

import toys
from jumpscope.engine.lessons import Lesson, Slide
from jumpscope.gui.export.dialog import PictureDialog


class Exports:
    """Works the Export menu, answering the file dialog with `name`."""

    def __init__(self, driver, folder, monkeypatch):
        self.driver, self.folder, self.name = driver, folder, ""
        self.menus, self.player = driver.window.exports, driver.player
        self.banner, self.runner = self.menus.exporter.banner, self.menus.exporter.runner
        folder.mkdir()
        monkeypatch.setattr(
            QFileDialog, "getSaveFileName", lambda *_: (str(folder / self.name), "")
        )

    def pick(self, entry, name=""):
        self.name = name
        next(each for each in self.menus.menu.actions() if each.text().startswith(entry)).trigger()

    def dialog(self, entry, name=""):
        self.pick(entry, name)
        return next(d for d in self.driver.window.findChildren(PictureDialog) if d.isVisible())

    def outcome(self):
        self.driver.wait_until(lambda: not self.runner.busy)
        return self.banner.text.text()


def retype(box, text):
    box.selectAll()
    QTest.keyClicks(box, text)


@pytest.fixture
def exports(open_window, tmp_path, monkeypatch):
    def open_one(experiment, step, load=toys.catalog):
        driver = open_window(load, opening=experiment)
        driver.seek(step)
        return Exports(driver, tmp_path / "out", monkeypatch)

    yield open_one
    QApplication.clipboard().clear()


def test_the_dialog_saves_a_panel_at_a_typed_size_and_explains_a_bad_one(exports):
    user = exports("toy.walk", 5)
    dialog = user.dialog("Picture", "places.png")
    (user.folder / "places.png").write_text("old, and the file dialog has asked")
    user.driver.choose(dialog.subject, "Places")
    retype(dialog.pixels, "9x9")
    user.driver.click(dialog.save)
    assert dialog.isVisible()
    assert "from 200 to 8000" in dialog.error.text()
    retype(dialog.pixels, "640x400")
    user.driver.click(dialog.save)
    assert user.outcome().startswith("Saved")
    with Image.open(user.folder / "places.png") as picture:
        assert picture.size == (640, 400)


def test_an_ending_that_is_added_replaces_nothing(exports):
    user = exports("toy.walk", 5)
    (user.folder / "walk.txt").write_text("mine")
    user.pick("Samples as text", "walk")
    assert "walk.txt exists" in user.outcome()
    assert (user.folder / "walk.txt").read_text() == "mine"


def test_copies_are_of_the_run_on_screen(exports, monkeypatch):
    user, clipboard, names = exports("toy.chain", 6), QApplication.clipboard(), {}
    monkeypatch.setattr("jumpscope.engine.replay.installed", toys.catalog)
    user.driver.set("drift", 2)
    user.driver.seek(33)
    shown = user.driver.view("Places").layers[0].y
    user.driver.press("Ctrl+Shift+Y")
    assert "to step 33" in user.outcome()
    exec(clipboard.text(), names)
    assert names["result"].state.tolist() == shown.tolist()
    user.driver.press("Ctrl+Shift+C")
    user.outcome()
    assert clipboard.image().size().toTuple() == (1920, 1080)
    card = user.driver.card("Places")
    place = card.rect().center()
    click = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, place, card.mapToGlobal(place))
    QApplication.sendEvent(card.widget, click)
    user.driver.pick(user.menus.popup, "Copy numbers")
    user.outcome()
    assert [row.split("\t")[2] for row in clipboard.text().splitlines()[1:]] == [*map(str, shown)]


def test_an_animation_is_worked_out_on_the_worker_and_leaves_the_run_alone(exports):
    user = exports("toy.chain", 3)
    scene, dialog = user.player.scene, user.dialog("Animation", "walk.gif")
    retype(dialog.pixels, "320x200")
    dialog.last.setValue(6)
    toys.Walk.threads.clear()
    user.driver.click(dialog.save)
    assert user.outcome().startswith("Saved")
    with Image.open(user.folder / "walk.gif") as film:
        assert film.n_frames == 7
    run = user.player.worker.submit(lambda studio: studio.lanes(scene)[0].run).result()
    assert (user.player.scene, run.step) == (scene, 3)
    assert toys.Walk.threads == {"jumpscope worker"}


def test_a_long_export_leaves_the_window_working_and_cancels_to_nothing(exports):
    user = exports("toy.chain", 3)
    dialog = user.dialog("Animation", "walk.gif")
    dialog.last.setValue(10**9)
    user.driver.click(dialog.save)
    user.driver.wait_until(user.banner.progress.value)
    user.driver.seek(12)
    assert (user.player.step, user.runner.busy) == (12, True)
    user.driver.click(user.banner.dismiss, QPointF(5, 5))
    assert not user.runner.busy
    assert not list(user.folder.iterdir())


class Training(toys.Walk):
    id, name, kind = "toy.training", "Training", "training"

    def step(self, state, index):
        return state.add_(1)


def test_training_is_exported_as_it_stands_and_never_trained_further(exports):
    def load():
        catalog = toys.catalog()
        catalog.experiments[Training.id] = Training
        return catalog

    user = exports("toy.training", 0, load)
    for step in (1, 2):
        user.driver.seek(step)
    dialog = user.dialog("Animation", "training.gif")
    retype(dialog.pixels, "320x200")
    dialog.last.setValue(20)
    user.driver.click(dialog.save)
    user.outcome()
    with Image.open(user.folder / "training.gif") as film:
        assert film.n_frames == 3
    user.pick("Samples as text", "weights.txt")
    user.outcome()
    assert (user.folder / "weights.txt").read_text().split() == ["2.0"] * 3
    user.pick("Copy as Python")
    assert user.outcome().startswith("Training cannot be replayed")


def test_the_open_lesson_goes_to_a_handout_that_tells_of_a_failed_scene(exports):
    user = exports("toy.walk", 2)
    user.pick("Lesson as a PDF")
    assert user.outcome().startswith("No lesson is open")
    lesson = Lesson(slides=(Slide(experiment="toy.walk", step=4), Slide(experiment="toy.gone")))
    user.driver.window.lessons.course.begin(lesson, None, lesson)
    user.pick("Lesson as a PDF", "lesson.pdf")
    assert "scene 2 has no picture" in user.outcome()
    assert len(PdfReader(user.folder / "lesson.pdf").pages) == 2
    assert user.player.step == 2
