"""The window opens where it was left, also on what an earlier version stored."""

import shutil
from pathlib import Path

from PySide6.QtWidgets import QMessageBox

import toys

STORED = Path(__file__).parents[1] / "stored" / "version-1"


def test_it_opens_playing_offers_lessons_and_reopens_where_it_was_left(open_window, user_folder):
    (user_folder / "bookmarks").mkdir(parents=True)
    (user_folder / "bookmarks" / "damaged.json").write_text('{"format": 1, "vi')
    first = open_window(toys.catalog, opening="toy.chain", remembers=True)
    assert first.player.playing
    assert first.window.lessons.offer.isVisible()
    first.open("toy.walk", drift=3)
    first.seek(9)
    first.click(first.card("Lazy").dismiss)
    left = first.player.scene
    first.window.close()
    again = open_window(toys.catalog, opening="toy.chain", remembers=True)
    again.settle()
    assert again.player.scene == left
    again.click(again.window.lessons.offer.buttons["energy"])
    assert again.stage.title.text() == "Energy becomes probability"


def test_the_settings_of_version_1_still_open(open_window, user_folder, monkeypatch):
    monkeypatch.setattr(QMessageBox, "exec", lambda _: QMessageBox.StandardButton.Discard)
    (user_folder / "bookmarks").mkdir(parents=True)
    shutil.copy(STORED / "settings.ini", user_folder)
    shutil.copy(STORED / "bookmark.json", user_folder / "bookmarks")
    driver = open_window(remembers=True)
    driver.settle()
    scene, slide = driver.player.scene, driver.window.lessons.course.slide
    assert driver.window.theme.dark
    assert (scene.step, scene.recipe.seed, scene.recipe.params.gamma) == (12, 3, 2)
    assert "Exit rates" in driver.stage.board.cards
    assert (slide.title, slide.lanes[0].changes[0].step) == ("Forked", 4)
