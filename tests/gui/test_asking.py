"""The inspector, lanes, forks and sweeps, by mouse, on each built-in plugin."""

import math
from dataclasses import dataclass

import numpy as np
import pytest
from pydantic import model_validator
from PySide6.QtCore import QPointF
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import toys
from jumpscope.api import Ink, InputError, Sweep
from jumpscope.engine.sweep import POINT
from jumpscope.gui.sweep_dialog import SweepDialog


@dataclass
class Case:
    experiment: str
    settings: dict
    step: int
    events: str
    picture: str
    choice: str
    number: str
    values: str
    figure: str


CASES = [
    Case(
        "dna.guidance",
        {"samples": 32},
        5,
        "Reveal order",
        "Reveal order",
        "guidance",
        "gamma",
        "0, 2",
        "target rate",
    ),
    Case(
        "text.infill",
        {"model": "grammar"},
        5,
        "Reveal order",
        "Text",
        "order",
        "temperature",
        "0, 2",
        "distinct fraction",
    ),
    Case(
        "ebm.sample",
        {"size": 4, "steps": 60, "burn_in": 0},
        9,
        "Latest flips",
        "Chains",
        "sampler",
        "beta",
        "0.1, 0.5",
        "mean energy",
    ),
]


@pytest.fixture(params=CASES, ids=lambda case: case.experiment)
def case(request, explorer):
    explorer.open(request.param.experiment, **request.param.settings)
    explorer.seek(request.param.step)
    return request.param


def click_a_jump(explorer, case):
    view = explorer.view(case.events)
    if case.experiment == "ebm.sample":
        canvas, flipped = explorer.canvas(case.events), np.argwhere(view.pixels[0] > 0)[0]
        explorer.click(canvas, canvas.pixel_box(canvas.tiles()[0], *flipped).center())
    else:
        row, column = np.argwhere(view.inks == Ink.SOLID)[1]
        explorer.click_at(case.events, column, row)
    explorer.wait_until(explorer.stage.inspector.isVisible)
    return explorer.stage.inspector


def lane_names(explorer):
    return [name.text() for name in explorer.window.lanes.names if name.isVisible()]


def test_a_click_on_a_jump_explains_it_and_another_outcome_forks(explorer, case):
    inspector = click_a_jump(explorer, case)
    index, found = inspector.inspection.index, inspector.inspection.explanation
    edges = np.cumsum([0, *found.probabilities])
    assert index < case.step
    assert edges[-1] == pytest.approx(1, abs=1e-4)
    assert edges[found.taken] - 1e-6 <= found.draw < edges[found.taken + 1] + 1e-6

    cards = explorer.stage.board.cards
    place, term = next((n, t) for n, t in enumerate(found.formula.terms) if t.panel in cards)
    QTest.mouseMove(inspector.formula, inspector.formula.term_box(place).center().toPoint())
    assert [title for title, card in cards.items() if card.property("lit")] == [term.panel]
    assert term.meaning

    others = [n for n, choice in enumerate(found.forces) if choice and n != found.taken]
    other = max(others, key=found.probabilities.__getitem__)
    inspector.menu.popup(inspector.mapToGlobal(inspector.others.pos()))
    explorer.pick(inspector.menu, found.alternatives[other] + "\t")
    assert lane_names(explorer) == ["original", f"step {index + 1} forced"]
    assert explorer.window.timeline.slider.marks == {1: index + 1}


def test_the_inspector_says_when_the_panels_show_a_later_step(explorer, case):
    inspector = click_a_jump(explorer, case)
    found = inspector.inspection
    explorer.press("Right")
    assert inspector.earlier.isVisible()
    assert inspector.go_back.text() == f"Go to step {found.index + 1}"
    explorer.click(inspector.go_back)
    assert explorer.step == found.index + 1
    assert inspector.inspection.explanation.title == found.explanation.title
    assert not inspector.earlier.isVisible()


def test_four_lanes_keep_their_letters_and_figures(explorer):
    explorer.open("dna.guidance", samples=32)
    explorer.ask("compare", "Four")
    explorer.press("End")
    for tile in explorer.card("Reveal order").widget.tiles:
        columns = set(tile.raised_cells()[:, 1])
        assert tile.letter_size or columns == set(range(tile.shape[1]))
    table = explorer.card("Lanes").widget.grid
    for column in range(table.model().columnCount()):
        assert table.columnWidth(column) >= table.sizeHintForColumn(column)


def test_a_lane_that_leaves_a_setting_alone_is_named_by_its_value(open_window):
    explorer = open_window()
    explorer.open("ebm.sample")
    explorer.seek(5)
    explorer.ask("fork")
    explorer.set("beta", 0.7)
    assert lane_names(explorer) == ["beta 0.3", "beta 0.7, fork at 5"]


def test_a_fork_goes_on_under_its_own_setting_and_undo_takes_it_back(explorer, case):
    explorer.seek(1)
    explorer.ask("fork")
    explorer.seek(case.step)
    assert explorer.window.timeline.slider.marks == {}
    explorer.slide(explorer.control(case.number).slider, 1)
    parent, fork = explorer.player.scene.recipes
    assert fork.params_at(0) == parent.params_at() != fork.params_at()
    explorer.seek(case.step + 4)
    assert 1 < explorer.window.timeline.slider.marks[1] <= case.step + 4
    explorer.press("Ctrl+Z")
    assert lane_names(explorer) == ["original", "fork at 1"]
    explorer.press("Ctrl+Z")
    assert explorer.player.scene.recipes == (parent,)
    explorer.press("Ctrl+Shift+Z")
    explorer.press("Ctrl+Shift+Z")
    assert explorer.player.scene.recipes == (parent, fork)


def test_compare_runs_four_settings_under_one_timeline(explorer, case):
    explorer.click(explorer.form.fields[case.choice].compare)
    names = lane_names(explorer)
    assert len(names) == 4
    assert explorer.step == case.step
    assert all(shot.step == min(case.step, shot.steps) for shot in explorer.player.shots)
    picture = explorer.view(case.picture)  # Single lines of text are stacked; the rest are tiled.
    assert (picture.rows.ticks if case.picture == "Text" else picture.names) == names
    table = explorer.view("Lanes")
    assert table.columns[1:] in (names, [*names, "truth"])
    assert not all(math.isnan(row[-1]) for row in table.rows)
    assert [row[0] for row in table.rows[:2]] == ["network calls", "seconds"]

    explorer.click(explorer.window.lanes.names[1])
    assert explorer.control(case.choice).menu.currentText() == names[1]
    explorer.set(case.number, 0.5)
    assert {getattr(r.params_at(), case.number) for r in explorer.player.scene.recipes} == {0.5}
    explorer.click(explorer.window.lanes.closers[0])
    assert lane_names(explorer) == names[1:]
    explorer.click(explorer.form.fields[case.choice].compare)
    assert [getattr(r.params, case.choice) for r in explorer.player.scene.recipes] == names[1:2]


def test_a_sweep_fills_in_and_a_point_opens_its_run(explorer, case):
    explorer.click(explorer.window.tools.buttons["sweep"])
    menu = explorer.window.tools.menu
    explorer.click(menu, QPointF(menu.actionGeometry(menu.actions()[-1]).center()))
    dialog = explorer.window.findChild(SweepDialog)
    dialog.setting.setCurrentIndex(dialog.setting.findData(case.number))
    explorer.choose(dialog.figure, case.figure)
    dialog.seeds.setValue(2)
    dialog.values.setText("-5")
    explorer.click(dialog.start)
    assert f"{case.number} must be" in dialog.error.text()
    dialog.values.setText(case.values)
    explorer.click(dialog.start)
    explorer.finish()
    points = explorer.view("Sweep").layers[1]
    assert np.isfinite(points.errors).all()
    assert points.y[0] != points.y[1]
    explorer.click_at("Sweep", points.x[1], points.y[1])
    assert getattr(explorer.window.editor.params, case.number) == points.x[1]
    explorer.settle()
    assert explorer.view("Sweep").layers[-1].x == points.x[1]


def test_a_point_that_one_lane_cannot_run_is_refused(open_window, monkeypatch):
    class Bounded(toys.WalkParams):
        @model_validator(mode="after")
        def _check(self):
            if self.drift * self.steps > 50:
                raise InputError("it would drift too far")
            return self

    monkeypatch.setattr(toys.Walk, "Params", Bounded)
    toy = open_window(toys.catalog)
    toy.open("toy.walk")
    toy.window.what_if.compare([{"steps": 10}, {"steps": 20}])
    toy.window.what_if.start_sweep(Sweep("drift", (0, 4), "place"))
    toy.finish()
    toy.card("Sweep").selected.emit({POINT: 1})
    assert "too far" in toy.stage.notice.text()


def test_a_sweep_can_be_stopped_and_closed(explorer, qtbot):
    explorer.open("dna.guidance")
    explorer.ask("sweep", "Target rate against steps")
    card = explorer.card("Sweep")
    explorer.wait_until(card.progress.value)
    explorer.click(card.halt)
    done = card.progress.value()
    qtbot.wait(150)
    assert (card.halt.text(), card.progress.value()) == ("Go on", done)
    assert done < card.progress.maximum()
    explorer.click(card.dismiss)
    assert explorer.player.scene.sweep is None


@pytest.mark.parametrize(
    ("experiment", "entry", "names", "panels"),
    [
        ("dna.guidance", "Four", ["none", "exact", "gradient", "free"], {"GC histogram"}),
        ("dna.guidance", "Two classifiers", ["mlp", "pooled"], {"Lanes"}),
        ("ebm.sample", "Race", ["gibbs", "gwg", "dmala"], {"Error by step", "Error by cost"}),
    ],
)
def test_one_click_comparisons(explorer, experiment, entry, names, panels):
    explorer.open(experiment)
    explorer.ask("compare", entry)
    explorer.seek(2)
    assert lane_names(explorer) == names
    assert panels <= explorer.stage.board.cards.keys()


def test_a_fifth_lane_is_refused(explorer):
    explorer.open("dna.rates")
    for _ in range(4):
        explorer.ask("fork")
    QApplication.processEvents()
    assert len(lane_names(explorer)) == 4
    assert "room for 4 lanes" in explorer.stage.notice.text()


def test_the_error_split_and_the_particles_are_a_click_away(explorer):
    explorer.open("dna.guidance", model="synthetic", networks="true", samples=64, sampler="smc")
    explorer.seek(16)
    assert {"Weights", "Effective sample size", "Family tree"} <= explorer.stage.board.cards.keys()
    explorer.card("Where the error comes from")
    explorer.finish()
    ticks = explorer.view("Where the error comes from").x.ticks
    assert ticks == ["exact", "+ denoiser", "+ h", "+ gradient", "+ γ", "+ particles"]
