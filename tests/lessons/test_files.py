"""Lesson files: what they keep, what they refuse, and what they may never do."""

import re
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import toys
from jumpscope import InputError
from jumpscope.api import Sweep
from jumpscope.cli import main
from jumpscope.engine.catalog import installed
from jumpscope.engine.lessons import (
    Lesson,
    Slide,
    capture,
    check_lesson,
    find_lesson,
    read_lesson,
    write_lesson,
)
from jumpscope.engine.recipe import Edit, Recipe
from jumpscope.engine.scene import Scene
from jumpscope.engine.studio import Studio

STORED = Path(__file__).parents[1] / "stored" / "version-1"
TEXT = (STORED / "lesson.toml").read_text(encoding="utf-8")
TOYS = toys.catalog()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "lesson.toml"


def saved(path, *slides):
    write_lesson(Lesson(slides=slides), path)
    return read_lesson(path).slides


def walk(**settings):
    return Recipe("toy.chain", toys.WalkParams(**settings), seed=5)


def test_a_scene_comes_back_as_it_was(path):
    fork = walk(drift=1).forked(2).edited(Edit(2, forced={"place": 7}))
    fork = fork.edited(Edit(4, toys.WalkParams(drift=-0.1)))
    plan = Sweep("drift", (0, 0.5), "place", seeds=2)
    scene = Scene((walk(), fork), 9, {"sample": 1}, {}, "Places", 1, True, plan)
    assert saved(path, capture(scene, TOYS))[0].scene(TOYS) == scene


def test_only_the_panels_that_were_open_are_open(path):
    (slide,) = saved(path, capture(Scene((walk(),)), TOYS, ["Lazy"]))
    panels = Studio(TOYS).finish(slide.scene(TOYS)).sheet.panels
    assert [panel.title for panel in panels if panel.view] == ["Lazy"]


@pytest.mark.parametrize("experiment", installed().experiments.values(), ids=lambda each: each.id)
def test_every_setting_is_kept_but_where_to_save(experiment, path):
    scene = Scene((Recipe(experiment.id, experiment.Params()),))
    (slide,) = saved(path, capture(scene, installed()))
    assert set(slide.settings) == set(experiment.Params.model_fields) - {"out", "overwrite"}
    assert slide.scene(installed()) == scene


@given(st.text(st.sampled_from("aé$\\'\"\n\r\t\x1b\x00\x7f\u2028 #[]γ😀"), max_size=12))
def test_any_words_survive(tmp_path_factory, words):
    slide = Slide(experiment="x", title=words, caption=words, settings={"template": words})
    (found,) = saved(tmp_path_factory.mktemp("words") / "lesson.toml", slide)
    assert found.model_dump() == slide.model_dump()


@pytest.mark.parametrize(
    "encode",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: f"# Week 3\n\n{text}\n\n".replace("\n", "  \n", 1).encode(),
    ],
)
def test_it_reads_the_same_however_it_was_saved(encode, path):
    path.write_text(TEXT, encoding="utf-8")
    clean = read_lesson(path)
    path.write_bytes(encode(TEXT))
    assert read_lesson(path) == clean


def test_a_file_cut_short_anywhere_is_refused_with_its_line(path):
    line_ends = [found.end() for found in re.finditer("\n", TEXT.rstrip())]
    for size in {*line_ends[::3], *range(12, len(TEXT) - 1, 41)}:
        path.write_text(TEXT[:size], encoding="utf-8")
        with pytest.raises(InputError, match=r"^lesson\.toml, line \d+"):
            read_lesson(path)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format = 1", "format = 2", "line 1: its format is 2, .* update Jumpscope"),
        ("format = 1", "", "is not a lesson"),
        ('"A fork"', '"A fork', r"line 39 \(scene 2\): not valid TOML"),
        ("step = 6", 'step = "six"', r"line 41 \(scene 2\): step must be a valid integer"),
        ("step = 6", "step = -1", r"line 41 \(scene 2\): step must be greater than or equal to 0"),
        ("step = 6", "stpe = 6", r"line 41 \(scene 2\): a lesson has no 'stpe'"),
        ("active = 2", "active = 3", r"\(scene 2\): active must be a lane from 1 to 2"),
        ('experiment = "dna.guidance"', "", r"line 38 \(scene 2\): experiment is missing"),
        ("paths = 50", "paths = 2020-01-01", r"line 26 \(scene 1\): paths must be text, a number"),
        ('["Answers"]', '"Answers"', r"line 77 \(scene 3\): panels must be a list"),
        ('"5.5"', f'"{"x" * 5001}"', r"line 9 \(scene 1\): answer must have at most 5000"),
        ('"machine.', r'"\\\\host\\share\\m.', r"line 82 \(scene 3\): .* is on the network"),
        ("[end]", "[[scene]]\nexperiment = 'x'\n" * 200 + "[end]", "at most 200"),
        ("[end]", "#" * 2**21, "limit of 2 MB"),
        ("seed = 7", "seed = " + "[" * 5000, "not valid TOML"),
    ],
    ids=lambda text: text[:20],
)
def test_a_mangled_file_names_the_place(old, new, message, path):
    path.write_text(TEXT.replace(old, new, 1), encoding="utf-8")
    with pytest.raises(InputError, match=message) as refusal:
        read_lesson(path)
    assert "\n" not in str(refusal.value)


def test_models_are_found_beside_a_lesson_that_has_moved(tmp_path):
    shutil.copytree(STORED, tmp_path / "course")
    lesson = read_lesson(tmp_path / "course" / "lesson.toml")
    write_lesson(lesson, tmp_path / "course" / "week 2" / "copy.toml")
    moved = (tmp_path / "course").rename(tmp_path / "student's")
    scene = read_lesson(moved / "week 2" / "copy.toml").slides[2].scene(installed())
    assert Path(scene.recipe.params.model) == moved / "machine.safetensors"


def test_a_missing_model_or_plugin_spoils_one_scene_and_is_saved_whole(path):
    path.write_text(TEXT.replace("dna.rates", "gone.rates"), encoding="utf-8")
    lesson = read_lesson(path)
    plugin, model = check_lesson(path, installed())
    assert plugin == "scene 1 (Out of C): the plugin that brings gone.rates is missing"
    assert model.startswith("scene 3 (A model beside the lesson): its model, machine.safetensors")
    write_lesson(lesson, path)
    assert read_lesson(path) == lesson


def test_a_lesson_cannot_say_where_training_saves(path):
    victim = path.with_name("thesis.txt")
    settings = {"out": str(victim), "overwrite": True, "steps": 2, "hidden": 2}
    (slide,) = saved(path, Slide(experiment="ebm.train", step="end", settings=settings))
    params = slide.scene(installed()).recipe.params
    assert (params.out, params.overwrite) == (None, False)
    assert check_lesson(path, installed()) == []
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize(
    ("fields", "fault"),
    [
        ({"settings": {"fault": "step"}, "step": 9}, "RuntimeError: fell over"),
        ({"settings": {"fault": "panel"}}, "Lazy: This panel failed"),
        ({"settings": {"drift": 6}}, "drift must be a number from -5 to 5"),
        ({"settings": {"speed": 1}}, "has no setting 'speed'"),
        ({"panels": ("Gone",)}, "there is no panel 'Gone'"),
        ({"controls": ("speed",)}, "the control 'speed' is not a setting"),
        ({"answer": r"$\frac{1$"}, "cannot be typeset"),
        ({"step": "end"}, "a chain has no end"),
        ({"sweep": {"setting": "drift", "values": [0], "figure": "x"}}, "the figure must be one"),
    ],
)
def test_checking_says_which_scene_would_fail(fields, fault, path):
    saved(path, Slide(experiment="toy.chain"), Slide(experiment="toy.chain", **fields))
    (found,) = check_lesson(path, TOYS)
    assert found.startswith("scene 2: ")
    assert fault in found


def test_a_scene_that_was_worked_out_ahead_takes_no_more_steps(monkeypatch):
    studio, present = Studio(TOYS), Scene((walk(),), 3)
    coming = replace(present, recipes=(walk(), walk(drift=1)), step=50)
    expected = Studio(TOYS).finish(coming).sheet.panels[1].view
    studio.finish(present)
    while not studio.ahead.work([coming], 0):
        assert studio.shoot(present).shots[0].step == 3
    monkeypatch.delattr(toys.Walk, "step")
    frame = studio.finish(coming)
    assert [(shot.step, shot.failure) for shot in frame.shots] == [(50, None)] * 2
    for found, wanted in zip(frame.sheet.panels[1].view.layers, expected.layers, strict=True):
        assert found.y.tolist() == wanted.y.tolist()


def test_the_manual_s_example_replays(path):
    manual = (Path(__file__).parents[2] / "docs" / "lessons.md").read_text(encoding="utf-8")
    path.write_text(re.search("```toml\n(.*?)```", manual, re.DOTALL)[1], encoding="utf-8")
    assert len(read_lesson(path).slides[0].lanes) == 2
    assert check_lesson(path, installed()) == []


def test_the_command_opens_a_lesson_by_name_and_refuses_a_bad_one(monkeypatch, capsys, path):
    opened = []
    monkeypatch.setattr("jumpscope.gui.app.launch", lambda lesson, *_: opened.append(lesson))
    monkeypatch.setattr("gc.disable", lambda: None)
    assert (main(["energy"]), main([])) == (0, 0)
    assert opened == [find_lesson("energy"), None]
    path.write_text(TEXT[:500], encoding="utf-8")
    assert (main([str(path)]), main(["lsit"])) == (2, 2)
    cut, unknown = capsys.readouterr().err.splitlines()
    assert "lesson.toml, line" in cut
    assert "conditioning, unmasking, energy. The commands are list" in unknown
