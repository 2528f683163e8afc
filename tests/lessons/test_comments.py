"""Saving a lesson keeps the comments and layout that its author wrote."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtWidgets import QFileDialog

from jumpscope.engine.lessons import Slide, read_lesson, write_lesson

HEAD = """\
# Week 3, for the small hall.
format = 1
title   = 'Guidance'   # as in the syllabus
"""
FIRST = """
# Open with this one.
[[scene]]  # five minutes
title = "Rates"
caption = '''
A scene starts with
[[scene]]
# and this is a heading'''
experiment = "dna.rates"
seed = 0
panels = [
    "State graph",  # left
    "Destinations",
]

# As on the board.
[scene.settings]
gamma = 2  # squares the ratios
paths = 2_000
# paths = 50
"""
PART = """
# ---- Part two ----
"""
SECOND = """
# The race.
[[scene]]
title = "Lanes"
experiment = "dna.guidance"
settings = { model = "synthetic" }

# The right law.
[[scene.lane]]

# Too much.
[[scene.lane]]
settings = { gamma = 3.0 }

# Far too much.
[[scene.lane]]
settings.gamma = 9.0

[[scene.lane.change]]
step = 2  # a fork
"""
THIRD = """
# If there is time.
  [[scene]]
  experiment = "ebm.partition"
  settings.energy = "rbm"
  step = 4
  settings.model = { file = "mine.safetensors" }  # trained in May
"""
END = """
# Leave this last.
[end]
# Revised after the exam.
"""
TEXT = HEAD + FIRST + PART + SECOND + THIRD + END


@pytest.fixture
def path(tmp_path):
    (tmp_path / "week3.toml").write_text(TEXT, encoding="utf-8")
    return tmp_path / "week3.toml"


def resaved(path, change):
    """The text once `change` has been made to the list of slides."""
    lesson = read_lesson(path)
    lesson = lesson.with_slides(change(*lesson.slides))
    write_lesson(lesson, path, original=path)
    assert read_lesson(path).model_dump() == lesson.model_dump()
    return path.read_text(encoding="utf-8")


def test_an_unchanged_lesson_is_saved_as_it_was(path):
    assert resaved(path, lambda *slides: slides) == TEXT


def test_comments_move_with_their_scenes(path):
    text = resaved(path, lambda first, second, third: [third, first, second])
    assert text == HEAD + THIRD + FIRST + PART + SECOND + END


def test_a_deleted_scene_takes_only_its_own_comments(path):
    text = resaved(path, lambda first, second, third: [first, third])
    assert text == HEAD + FIRST + PART + THIRD + END
    assert resaved(path, lambda *slides: []) == HEAD + PART + END


def test_a_new_scene_does_not_inherit_a_deleted_one_s_comments(path):
    new = Slide(title="New", experiment="dna.rates", settings={"gamma": 1.5})
    added = '\n[[scene]]\ntitle = "New"\nexperiment = "dna.rates"\n'
    added += "\n[scene.settings]\ngamma = 1.5\n"
    text = resaved(path, lambda first, second, third: [second, new, third])
    assert text == HEAD + PART + SECOND + added + THIRD + END


def test_a_scene_that_is_edited_and_moved_changes_only_in_those_lines(path):
    def change(first, second, third):
        return [second, first.worded(title="Jumps", step=3, settings={"gamma": 3, "paths": 2000})]

    edited = FIRST.replace("Rates", "Jumps").replace("gamma = 2", "gamma = 3")
    edited = edited.replace('",\n]\n', '",\n]\nstep = 3\n')
    assert resaved(path, change) == HEAD + PART + SECOND + edited + END


def test_a_closed_lane_takes_only_its_own_comments(path):
    def change(first, second, third):
        return [first, second.worded(lanes=second.lanes[::2]), third]

    closed = "\n# Too much.\n[[scene.lane]]\nsettings = { gamma = 3.0 }\n"
    assert resaved(path, change) == TEXT.replace(closed, "")


def test_a_copy_in_another_folder_keeps_the_comments_and_finds_its_files(path):
    copy = path.parent / "2028" / "week3.toml"
    write_lesson(read_lesson(path), copy, original=path)
    moved = TEXT.replace('{ file = "mine.safetensors" }', '{file = "../mine.safetensors"}')
    assert copy.read_text(encoding="utf-8") == moved


@pytest.mark.parametrize("spoil", [lambda path: path.unlink(), lambda path: path.write_text("[[")])
def test_a_lesson_is_saved_even_if_its_file_is_gone_or_damaged(path, spoil):
    lesson = read_lesson(path)
    spoil(path)
    write_lesson(lesson, path, original=path)
    assert read_lesson(path) == lesson


def test_a_linked_lesson_stays_linked_and_finds_its_files(path):
    link = path.parent / "desk" / "link.toml"
    link.parent.mkdir()
    link.symlink_to(path)
    assert resaved(link, lambda *slides: slides) == path.read_text(encoding="utf-8") == TEXT
    assert link.is_symlink()


def test_with_no_original_a_lesson_is_laid_out_afresh(path):
    stored = Path(__file__).parents[1] / "stored" / "version-1" / "lesson.toml"
    path.write_bytes(stored.read_bytes())
    write_lesson(read_lesson(path), path)
    assert path.read_text(encoding="utf-8") == stored.read_text(encoding="utf-8")


def test_dotted_settings_can_all_be_replaced(path):
    text = resaved(path, lambda first, second, third: [third.worded(settings={"size": 3})])
    assert "settings.size = 3" in text


def test_the_window_keeps_comments_except_in_the_students_copy(open_window, path, monkeypatch):
    driver = open_window(lesson=path)
    driver.settle()
    driver.press("Ctrl+PgDown")
    driver.press("Ctrl+S")
    assert path.read_text(encoding="utf-8") == HEAD + PART + SECOND + FIRST + THIRD + END
    copy = path.with_name("students.toml")
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(copy), ""))
    driver.window.lessons.menu.entries["hand out"].trigger()
    assert "small hall" not in copy.read_text(encoding="utf-8")


UNUSUAL = """\
format = 1
[[scene]]
experiment = "a"
lane = [{ settings = { x = 1 } }, { change = [{ step = 1 }] }]
sweep = { setting = "x", values = [1, 2], figure = "y" }
[scene.selection]
sample = 1
[scene.settings.model]
file = "m"
[[scene]]
experiment = "a"
selection.sample = 2
[[scene.lanes]]
[scene.lanes.settings]
x = 2
[scene.settings]
x = 3
[[scene.lanes]]
[scene.sweep]
setting = "x"
values = [3]
figure = "y"
[end]"""


@pytest.mark.parametrize("text", [TEXT, UNUSUAL], ids=["commented", "unusual"])
@given(st.data())
def test_any_mixture_of_scenes_reads_back_as_it_was_saved(tmp_path_factory, text, data):
    path = tmp_path_factory.mktemp("mixed") / "lesson.toml"
    path.write_text(UNUSUAL, encoding="utf-8")
    unusual = read_lesson(path).slides
    path.write_text(TEXT, encoding="utf-8")
    slides = st.sampled_from([*unusual, *read_lesson(path).slides])
    names = st.sets(st.sampled_from(["title", "step", "selection", "settings", "sweep", "lanes"]))
    mixed = [
        base.worded(**{name: getattr(donor, name) for name in taken})
        for base, donor, taken in data.draw(st.lists(st.tuples(slides, slides, names), max_size=4))
    ]
    path.write_text(text, encoding="utf-8")
    assert resaved(path, lambda *_: mixed).count("[end]") == 1
