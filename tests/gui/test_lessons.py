"""Authoring, saving, presenting and resuming lessons, by mouse and keys."""

import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLabel, QMessageBox

import monkey
import toys
from jumpscope.engine.catalog import installed
from jumpscope.engine.lessons import Lesson, Slide, read_lesson, shipped_lessons, write_lesson
from jumpscope.gui.captions import Caption
from jumpscope.gui.lessons.keys import KeyList
from jumpscope.gui.lessons.notes import Notes

Button = QMessageBox.StandardButton
WALK = Slide(title="Walk", experiment="toy.walk", step=4, notes="Breathe.", controls=("drift",))
ASKED = Slide(title="Ask", experiment="toy.chain", step=30, question="Where?", answer="$x$")
GONE = Slide(title="Gone", experiment="gone.walk", settings={"legs": 3})


@pytest.fixture(autouse=True)
def answers(monkeypatch):
    """The buttons to press in the coming message boxes; when there are no more, Discard."""
    queue = []

    def answer(*_):
        return queue.pop(0) if queue else Button.Discard

    monkeypatch.setattr(QMessageBox, "exec", answer)
    monkeypatch.setattr(QMessageBox, "question", answer)
    yield queue
    assert not queue, "a question was not asked"


@pytest.fixture
def path(tmp_path, monkeypatch):
    """The file that is picked in every dialog."""
    picked = tmp_path / "week 3.toml"
    for dialog in ("getSaveFileName", "getOpenFileName"):
        monkeypatch.setattr(QFileDialog, dialog, lambda *_: (str(picked), ""))
    return picked


@pytest.fixture
def teach(open_window, path):
    def open_with(*slides, load=toys.catalog, **options):
        write_lesson(Lesson(title="Walks", slides=slides), path)
        driver = open_window(load, lesson=path, **options)
        driver.settle()
        return driver, driver.window.lessons

    return open_with


def titles(lesson):
    return [slide.title for slide in lesson.slides]


def tab(lessons, index):
    return QPointF(lessons.strip.tabs.tabRect(index).center())


def crash(driver):
    """End a window with no chance to tidy up."""
    bookmarks = driver.window.lessons.bookmarks
    bookmarks.save()
    bookmarks._timer.stop()
    driver.window.close()


def test_a_lesson_is_authored_saved_and_reopened(open_window, path):
    author = open_window(toys.catalog)
    lessons = author.window.lessons
    author.open("toy.chain", drift=1)
    author.seek(6)
    author.ask("fork")
    author.set("drift", -2)
    author.seek(15)
    author.click(author.card("Lazy").dismiss)
    seen, picture = author.player.scene, author.view("Places")
    author.press("A")
    QTest.keyClicks(QApplication.focusWidget(), "A fork")
    for name, words in {"caption": "**Drift** is $d$ ", "answer": "Down"}.items():
        QTest.keyClicks(lessons.pane.texts[name], words)
    assert lessons.words.caption.text == "**Drift** is $d$"
    author.click(lessons.pane.controls["drift"], QPointF(6, 8))
    author.click(lessons.pane.done)
    author.open("toy.walk")
    author.click(lessons.strip.buttons["add"])
    author.press("Esc")
    author.drag(lessons.strip.tabs, tab(lessons, 1), tab(lessons, 0) - QPointF(8, 0))
    assert lessons.strip.state.text() == "not saved"
    author.press("Ctrl+S")
    assert titles(read_lesson(path)) == ["A random walk", "A fork"]
    assert not lessons.course.unsaved

    student = open_window(toys.catalog)
    student.press("Ctrl+L")
    student.click(student.window.lessons.strip.tabs, tab(student.window.lessons, 1))
    slide = student.window.lessons.course.slide
    assert (slide.answer, slide.controls) == ("Down", ("drift",))
    assert (student.stage.title.text(), student.player.step) == ("A fork", 15)
    assert student.player.scene.recipes == seen.recipes
    assert list(student.stage.board.cards) == ["Lanes", "Places"]
    for found, wanted in zip(student.view("Places").layers, picture.layers, strict=True):
        assert found.y.tolist() == wanted.y.tolist()


def test_scenes_are_updated_moved_and_deleted_and_all_is_undone(teach):
    driver, lessons = teach(WALK, ASKED)
    original = lessons.course.lesson
    driver.set("drift", 2)
    driver.press("U")
    assert (lessons.course.slide.settings["drift"], lessons.course.slide.notes) == (2, "Breathe.")
    driver.press("Ctrl+PgDown")
    assert titles(lessons.course.lesson) == ["Ask", "Walk"]
    driver.click(lessons.strip.buttons["delete"])
    assert (titles(lessons.course.lesson), driver.stage.title.text()) == (["Ask"], "Ask")
    driver.press("Ctrl+Del")
    assert not lessons.course.slides
    for _ in range(4):
        driver.press("Ctrl+Alt+Z")
    assert (lessons.course.lesson, lessons.course.unsaved) == (original, False)


def test_a_clicker_presents_it(teach, monkeypatch):
    driver, lessons = teach(WALK, ASKED, GONE)
    window = driver.window
    driver.press("F5")
    assert window.isFullScreen()
    assert not any(w.isVisible() for w in (window.sidebar, window.menuBar(), window.timeline.seed))
    assert "Breathe." not in [each.accessibleName() for each in window.findChildren(Caption)]
    window.fit_zoom()
    zoom = window.theme.zoom
    driver.press("Ctrl++")
    assert window.theme.zoom > zoom
    assert list(lessons.slide_controls.controls) == ["drift"]
    driver.slide(lessons.slide_controls.controls["drift"].slider, 1)
    assert driver.player.frame.scene.recipe.params.drift == 5
    for key in ("A", "Ctrl+Del", "B"):
        driver.press(key)
    assert lessons.presenter.curtain.isVisible()
    assert not lessons.course.unsaved

    driver.wait_until(lambda: lessons.lookahead.ready)
    monkeypatch.setattr(toys.Chain, "step", None)  # so the next scene must be ready already
    driver.press("PgDown")
    assert (driver.player.step, driver.player.frame.shots[0].failure) == (30, None)
    assert (lessons.counter.text(), lessons.slide_controls.controls) == ("2 / 3", {})
    assert not lessons.presenter.curtain.isVisible()
    assert not lessons.words.box.answer.isVisible()
    driver.press("PgDown")
    assert lessons.words.box.answer.isVisible()
    driver.press("PgDown")
    assert "gone.walk is missing" in lessons.words.problem.text()
    driver.press("PgDown")
    driver.press("PgUp")
    assert (driver.stage.title.text(), lessons.words.problem.isVisible()) == ("Ask", False)
    for key in ("PgDown", "PgDown", "Esc"):
        driver.press(key)
    assert window.sidebar.isVisible()
    assert not window.isFullScreen()


def test_space_plays_after_a_scene_was_left_in_mid_sentence(open_window):
    driver = open_window(lesson=shipped_lessons()["unmasking"])
    driver.settle()
    driver.press("F5")
    driver.settle()
    driver.click(driver.control("template").box)
    driver.press("PgDown")
    driver.settle()
    assert driver.window.focusWidget() is driver.stage.board


def test_presenting_has_a_zoom_of_its_own(teach):
    driver, _ = teach(WALK)
    window = driver.window
    driver.press("Ctrl++")
    size, zoom = window.size(), window.theme.zoom
    for key in ("F5", "Ctrl++", "Ctrl++", "Esc"):
        driver.press(key)
    driver.wait_until(lambda: window.size() == size)
    window.fit_zoom()
    assert window.theme.zoom == zoom


def test_the_black_screen_stays_black_when_the_window_is_rebuilt(teach):
    driver, _ = teach(WALK)
    for key in ("F5", "B", "T", "Ctrl++"):
        driver.press(key)
    driver.window.resize(driver.window.size() * 1.2)
    picture = driver.window.grab().toImage()
    black = picture.copy()
    black.fill(Qt.GlobalColor.black)
    assert picture == black


def test_a_scene_that_fails_does_not_show_the_last_one_s_pictures(teach):
    driver, _ = teach(WALK, Slide(experiment="toy.walk", settings={"fault": "refuse"}))
    for key in ("F5", "PgDown"):
        driver.press(key)
    assert (driver.stage.notice.text(), driver.stage.board.cards) == ("this walk is refused", {})


def test_the_notes_follow_the_lesson_and_the_students_copy_has_none(teach, path, monkeypatch):
    driver, lessons = teach(WALK, ASKED)
    notes = Notes(lessons.course)
    assert (notes.notes.text, notes.coming.text()) == ("Breathe.", "Next: Ask")
    driver.press("PgDown")
    assert (notes.answer.text, notes.coming.text()) == ("$x$", "Next: the answer")
    notes.deleteLater()
    lessons.menu.entries["hand out"].trigger()
    assert "notes would be lost" in driver.stage.news.text()
    copy = path.with_name("students")
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(copy), ""))
    lessons.menu.entries["hand out"].trigger()
    assert [slide.notes for slide in read_lesson(copy.with_suffix(".toml")).slides] == ["", ""]
    assert read_lesson(path).slides[0].notes == "Breathe."


def test_nothing_is_lost_unasked(teach, path, answers):
    driver, _ = teach(WALK, GONE)
    driver.press("Ctrl+Del")
    cut = path.with_name("cut.toml")
    cut.write_text(path.read_text()[:-8])
    driver.drop(cut)
    assert "cut.toml, line" in driver.stage.news.text()
    answers.append(Button.Cancel)
    assert not driver.window.close()
    path.write_text(path.read_text().replace("Walks", "Edited by hand"))
    answers.append(Button.No)
    driver.press("Ctrl+S")
    assert read_lesson(path).title == "Edited by hand"
    answers.extend([Button.Save, Button.Yes])
    assert driver.window.close()
    assert [slide.model_dump() for slide in read_lesson(path).slides] == [GONE.model_dump()]


def test_a_training_scene_writes_nothing_and_asks_before_replacing_training(teach, answers, path):
    def training(hidden):
        settings = {"steps": 4, "hidden": hidden, "out": str(path), "overwrite": True}
        return Slide(experiment="ebm.train", step=2, panels=("Data",), settings=settings)

    driver, _ = teach(training(2), training(3), load=installed)
    written = path.read_bytes()
    assert driver.window.editor.unsaved == {"ebm.train"}
    answers.append(Button.Cancel)
    driver.press("PgDown")
    assert driver.window.editor.params.hidden == 2
    assert "your own training" in driver.stage.news.text()
    answers.append(Button.Discard)
    driver.press("Backspace")
    assert (driver.window.editor.params.hidden, driver.player.step) == (3, 2)
    attempt = driver.player.scene.recipe.attempt
    driver.press("Backspace")
    assert driver.player.scene.recipe.attempt == attempt
    assert path.read_bytes() == written


def test_a_crash_loses_neither_the_draft_nor_the_place(teach, open_window, path):
    driver, lessons = teach(WALK, ASKED, remembers=True)
    driver.press("PgDown")
    driver.press("F2")
    QTest.keyClicks(lessons.pane.texts["notes"], "Not saved")
    driver.seek(7)
    lessons.bookmarks.save()
    beside = open_window(toys.catalog, remembers=True)
    assert beside.window.lessons.course.lesson is None  # It belongs to a window that is running.
    crash(driver)
    beside.window.close()

    again = open_window(toys.catalog, remembers=True)
    again.settle()
    course = again.window.lessons.course
    assert (course.slide.notes, course.path, course.unsaved) == ("Not saved", path, True)
    assert (again.player.step, "recovered" in again.stage.news.text()) == (7, True)
    again.window.close()  # and the draft is discarded
    course = open_window(toys.catalog, remembers=True).window.lessons.course
    assert (course.path, course.slides[1].notes) == (path, "")


def test_the_question_mark_lists_keys_and_no_two_commands_share_one(teach):
    driver, _ = teach(WALK)
    driver.press("?")
    listed = [each.text() for each in driver.window.findChild(KeyList).findChildren(QLabel)]
    assert {"Page Down", "Present", "Space", "Fork here"} <= set(listed)
    menus = [action.menu() for action in driver.window.menuBar().actions()]
    live = [action for menu in menus for action in menu.actions() if action.isEnabled()]
    keys = [key.toString() for action in live for key in action.shortcuts()]
    assert len(keys) == len(set(keys))
    QTest.keyClick(driver.window.findChild(KeyList), Qt.Key.Key_Escape)


def test_a_monkey_cannot_break_a_lesson(teach, monkeypatch, path):
    keys = "PgDown PgDown PgUp A U F2 F5 Esc Ctrl+Del Ctrl+PgUp Ctrl+Alt+Z Backspace Ctrl+S B"
    monkeypatch.setattr(monkey, "KEYS", [*keys.split(), "Space", "F", "T", "Ctrl+Down"])
    driver, lessons = teach(WALK, GONE, ASKED, remembers=True)
    user = monkey.Monkey(driver, seed=1)
    for _ in range(60):
        user.random.choice([user.press, user.press, user.click])()
        user._finish_popups()
        driver.settle()
        lessons.bookmarks.save()
        if lessons.course.lesson:
            assert lessons.strip.tabs.count() == len(lessons.course.slides)
            assert lessons.files.save()
            assert read_lesson(path) == lessons.course.lesson
