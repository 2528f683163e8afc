"""A lesson that names its author's own models works for students."""

import shutil
from pathlib import Path

import pytest
from PySide6.QtWidgets import QFileDialog

from jumpscope.engine.lessons import (
    Lesson,
    Slide,
    check_lesson,
    read_lesson,
    save_lesson,
    write_lesson,
)
from jumpscope.kit.weights import reference_path, write_weights


def names(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.mark.parametrize("way", ["save", "save_as", "hand_out"])
def test_saving_puts_them_beside_the_lesson(
    way, fit, load, open_window, user_folder, tmp_path, monkeypatch
):
    mine, away = fit().saved, fit(data="ones", out="away.safetensors").saved.absolute()
    reference_path(mine).write_text("the training data")
    lanes = [
        {},
        {"settings": {"model": away}, "changes": [{"step": 1, "settings": {"model": "numbers"}}]},
    ]
    slide = Slide(experiment="toy.use", step=2, settings={"model": "numbers"}, lanes=lanes)
    own, out = (
        tmp_path / "own" / "a.toml",
        tmp_path / ("own" if way == "save" else "out") / "a.toml",
    )
    write_lesson(Lesson(slides=(slide,)), own)
    in_menu, outside = check_lesson(own, load())
    assert "its model, numbers, is only in this machine's menu" in in_menu
    assert "its model, away.safetensors, is outside the lesson's folder" in outside

    out.parent.mkdir(exist_ok=True)
    (taken := out.with_name("numbers.safetensors")).write_text("another file")
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(out), ""))
    driver = open_window(load, lesson=own)
    for _ in range(2):
        getattr(driver.window.lessons.files, way)()
    assert names(out.parent) == ["a.toml", "away.safetensors", "numbers-2.safetensors", taken.name]
    assert taken.read_text() == "another file"

    shutil.rmtree(user_folder / "models")
    away.unlink()
    assert check_lesson(out.parent.rename(tmp_path / "student") / out.name, load()) == []


def test_only_what_the_training_hands_out_is_copied(fit, load, tmp_path, monkeypatch):
    mine, catalog = fit().saved, load()
    write_weights(secret := reference_path(mine), "line reference", {}, {})
    monkeypatch.setattr(catalog.experiments["toy.fit"], "for_handing_out", lambda _: b"stripped")
    settings = {"data": Path("numbers.txt").absolute(), "start_from": mine}
    slides = (
        Slide(experiment="toy.fit", settings=settings),
        Slide(experiment="toy.use", settings={"model": secret}),
    )
    path = tmp_path / "a.toml"  # The menu's folder lies inside this one.
    before = names(tmp_path)
    assert "training data was left out" in save_lesson(Lesson(slides=slides), path, catalog)
    assert set(names(tmp_path)) - set(before) == {"a.toml", "numbers.safetensors"}
    assert read_lesson(path).slides[0].settings["start_from"].read_bytes() == b"stripped"


def test_check_finds_data_that_lies_outside_the_lessons_folder(load, tmp_path):
    lesson = Lesson(
        slides=(Slide(experiment="toy.fit", settings={"data": Path.cwd() / "numbers.txt"}),)
    )
    write_lesson(lesson, away := tmp_path / "away" / "a.toml")
    write_lesson(lesson, above := tmp_path / "a.toml")
    (fault,) = check_lesson(away, load())
    assert "its data, numbers.txt, is outside the lesson's folder" in fault
    assert check_lesson(above, load()) == []
