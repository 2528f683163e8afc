"""How the window feels, at 1920 x 1080."""

import math
import statistics
import time
from itertools import pairwise

import pytest
import torch
from PySide6.QtCore import QEventLoop, QTimer
from test_endurance import resident_megabytes

import jumpscope
from jumpscope.engine.lessons import find_lesson, read_lesson
from jumpscope.gui.app import keep_smooth

SAMPLING = ["dna.rates", "dna.guidance", "text.infill", "ebm.sample", "ebm.partition"]


@pytest.fixture
def hall(explorer):
    keep_smooth(explorer.window)
    explorer.window.resize(1920, 1080)
    explorer.window.fit_zoom()
    idle(0.3)
    return explorer


def idle(seconds, until=None, signal=None):
    """Run the real event loop, which polling would distort."""
    loop = QEventLoop()
    timer = QTimer(loop, singleShot=True, timeout=loop.quit)
    timer.start(round(1000 * seconds))

    def look():
        if until():
            loop.quit()

    if until:
        signal.connect(look)
    loop.exec()
    if until:
        signal.disconnect(look)


def playback(hall, seconds=4):
    """Turns of the 60 Hz clock and new pictures a second, and the longest gap between turns."""
    player, ticks, pictures = hall.player, [], []
    notes = (lambda: ticks.append(time.perf_counter())), (lambda: pictures.append(1))
    player.ticked.connect(notes[0])
    player.framed.connect(notes[1])
    player.play()
    idle(seconds)
    player.ticked.disconnect(notes[0])
    player.framed.disconnect(notes[1])
    player.pause()
    assert ticks
    stall = max(later - earlier for earlier, later in pairwise(ticks))
    span = ticks[-1] - ticks[0]
    return (len(ticks) - 1) / span, len(pictures) / span, 1000 * stall


def told(figures):
    return "{:.0f} turns/s, {:.0f} pictures/s, longest gap {:.0f} ms".format(*figures)


def latency(hall, change):
    began = time.perf_counter()
    change()
    idle(60, lambda: hall.player.settled, hall.player.ticked)
    hall.window.repaint()
    assert hall.player.settled
    return 1000 * (time.perf_counter() - began)


@pytest.mark.parametrize("experiment", [*SAMPLING, "dna.train", "text.train", "ebm.train"])
def test_playback(hall, record, experiment):
    hall.open(experiment)
    record(f"play {experiment}", told(playback(hall)))


@pytest.mark.parametrize(
    ("experiment", "tool", "entry"),
    [
        ("dna.guidance", "compare", "Four"),
        ("text.infill", "compare", "Four"),
        ("ebm.sample", "compare", "Race"),
        ("dna.guidance", "sweep", "GC"),
        ("ebm.sample", "sweep", "A lattice"),
    ],
)
def test_lanes_and_sweeps(hall, record, experiment, tool, entry):
    hall.open(experiment)
    hall.ask(tool, entry)
    record(f"play {experiment}, {tool}", told(playback(hall)))


@pytest.mark.parametrize(
    ("experiment", "settings"),
    [
        ("ebm.sample", {"size": 256, "sampler": "block"}),
        ("ebm.sample", {"size": 256}),
        ("dna.guidance", {"samples": 100_000}),
    ],
)
def test_large(hall, record, experiment, settings):
    hall.open(experiment, **settings)
    figures = told(playback(hall, 12))
    record(f"play {settings}", f"{figures}; step {hall.player.step}, {resident_megabytes():.0f} MB")


@pytest.mark.parametrize("name", ["conditioning", "unmasking", "energy"])
def test_lesson_scenes(hall, record, name):
    scenes = []
    for slide in read_lesson(find_lesson(name)).slides:
        hall.window.editor.unsaved.clear()
        hall.player.show(slide.scene(hall.player.catalog))
        hall.settle()
        scenes.append(playback(hall, 1))  # on from the scene's own step, or again if at its end
        hall.seek(0)
        scenes.append(playback(hall, 1))
    turns, _, stalls = zip(*scenes, strict=True)
    figures = f"median {statistics.median(turns):.0f} turns/s, worst {min(turns):.0f}"
    record(f"play lesson {name}", f"{figures}; longest gap {max(stalls):.0f} ms")


@pytest.mark.parametrize("name", ["conditioning", "unmasking", "energy"])
def test_next_scene(hall, record, name):
    """The lecturer speaks for three seconds, and then presses the clicker."""
    hall.window.open_file(find_lesson(name))
    course, player, waits = hall.window.lessons.course, hall.player, []

    def arrived():
        return player.frame and player.frame.scene.recipes == player.scene.recipes

    for index in range(1, len(course.slides)):
        idle(3)
        hall.window.editor.unsaved.clear()
        before, began = player.frame, time.perf_counter()
        course.go(index)
        idle(60, lambda old=before: player.frame is not old and arrived(), player.ticked)
        hall.window.repaint()
        waits.append(1000 * (time.perf_counter() - began))
    record(f"next scene, {name}", ", ".join(f"{wait:.0f}" for wait in waits) + " ms")


@pytest.mark.parametrize(
    ("experiment", "setting"),
    [
        ("dna.rates", "gamma"),
        ("dna.guidance", "gamma"),
        ("text.infill", "temperature"),
        ("ebm.sample", "beta"),
    ],
)
def test_slider_and_scrub(hall, record, experiment, setting):
    hall.open(experiment)
    steps = hall.player.steps
    hall.seek(steps // 2)
    slider = hall.control(setting).slider
    moves = [latency(hall, lambda n=n: slider.setValue(n)) for n in range(30, 35)]
    hall.seek(steps)
    scrubs = [latency(hall, lambda n=n: hall.player.seek(steps * n // 7)) for n in (3, 1, 6, 2, 5)]
    figures = f"{statistics.median(moves):.0f} ms; {statistics.median(scrubs):.0f} ms"
    record(f"{experiment}: slider at half way; scrub", figures)


def test_a_million_steps(hall, record):
    hall.open("ebm.sample", steps=10**6)
    hall.player.seek(10**6)
    idle(600, lambda: hall.player.settled, hall.player.ticked)
    scrubs = [latency(hall, lambda n=n: hall.player.seek(n * 123_457)) for n in (3, 1, 7, 2, 5)]
    hall.player.set_speed(math.inf)
    hall.player.play()
    idle(1)
    figures = f"{max(scrubs):.0f} ms; {latency(hall, hall.player.pause):.0f} ms"
    record("a million steps: slowest scrub; Stop", f"{figures}; {resident_megabytes():.0f} MB")


@pytest.mark.parametrize(
    ("experiment", "settings"),
    [
        ("ebm.sample", {"steps": 100_000}),
        ("dna.guidance", {"samples": 20_000}),
        ("text.infill", {"samples": 1024}),
    ],
)
def test_full_speed(hall, record, experiment, settings):
    def headless(_):
        began = time.perf_counter()
        jumpscope.run(experiment, **settings)
        return time.perf_counter() - began, torch.get_num_threads()

    hall.open(experiment, **settings)
    job = hall.player.worker.submit(headless)
    idle(120, job.done, hall.player.ticked)
    (alone, threads), player = job.result(), hall.player
    began = time.perf_counter()
    player.set_speed(math.inf)
    player.play()
    idle(120, lambda: player.step >= player.steps, player.ticked)
    rate = alone / (time.perf_counter() - began) * player.step / player.steps
    record(f"full speed, {experiment}", f"{rate:.0%} of headless on {threads} thread(s)")


@pytest.mark.parametrize("experiment", SAMPLING)
def test_painting_every_panel(hall, record, experiment):
    """At the end of each preset's run, where there is the most to draw."""
    hall.open(experiment)
    times = {}
    for preset in hall.player.experiment.presets:
        hall.preset(preset)
        hall.seek(hall.player.steps)
        for title in [None, *(panel.title for panel in hall.player.frame.sheet.panels)]:
            hall.player.amend(maximised=title)
            hall.settle()
            began = time.perf_counter()
            hall.window.repaint()
            times[f"{preset}, {title or 'as it opens'}"] = 1000 * (time.perf_counter() - began)
        hall.player.amend(maximised=None)
    slowest = sorted(times, key=times.get, reverse=True)[:3]
    record(f"paint {experiment}", "; ".join(f"{times[name]:.0f} ms ({name})" for name in slowest))
