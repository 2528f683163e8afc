"""The energy-model experiments, in the real window."""

import numpy as np
import pytest
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QApplication

from jumpscope.api import Images, Message


def layer(view, label):
    return next(each for each in view.layers if each.label == label)


def test_a_click_flips_a_bit(explorer):
    explorer.open("ebm.sample", size=4)
    explorer.seek(10)
    before, canvas = explorer.view("Chains").pixels, explorer.canvas("Chains")
    explorer.click(canvas, canvas.pixel_box(canvas.tiles()[2], 1, 3).center())
    assert np.argwhere(explorer.view("Chains").pixels != before).tolist() == [[2, 1, 3]]


def test_a_new_beta_keeps_the_chains_and_play_goes_past_the_end(explorer):
    explorer.open("ebm.sample", size=4, steps=30, burn_in=0)
    explorer.seek(20)
    before, exact = explorer.view("Chains").pixels, layer(explorer.view("Energy"), "exact mean")
    explorer.set("beta", 0.6)
    np.testing.assert_array_equal(explorer.view("Chains").pixels, before)
    assert layer(explorer.view("Energy"), "exact mean").y[0] == pytest.approx(-30.5291, abs=1e-3)
    assert exact.y[0] > -20
    explorer.seek(30)
    explorer.press("Space")
    explorer.wait_until(lambda: explorer.player.step > 30)


def test_slow_motion_uncovers_a_step_stage_by_stage(explorer):
    explorer.open("ebm.sample")
    explorer.preset("One GWG step, slowly")
    explorer.seek(0)
    stages = ["Flip energies", "Proposal", "Reverse proposal", "Acceptance"]
    before = explorer.view("Chains").pixels[0]
    for reached in range(1, 5):
        shown = [not isinstance(explorer.view(title), Message) for title in stages]
        assert shown == [True] * reached + [False] * (4 - reached)
        ringed, last = explorer.view("Chains").ringed, explorer.view("Acceptance")
        explorer.press("Right")
    accepted = last.layers[0].label == "accepted"
    np.testing.assert_array_equal(explorer.view("Chains").pixels[0] != before, ringed[0] & accepted)


def test_dragging_a_weight_moves_the_exact_law(explorer):
    explorer.open("ebm.sample")
    explorer.preset("Energy becomes probability")
    explorer.seek(5)
    before, canvas = (
        layer(explorer.view("Probabilities"), "exact").heights,
        explorer.canvas("Weights"),
    )
    explorer.drag(canvas, QPointF(canvas.pixel(0, 0.6)), QPointF(canvas.pixel(0, 1.8)))
    after = layer(explorer.view("Probabilities"), "exact").heights
    assert after[4:].sum() > before[4:].sum() + 0.2
    assert "spectral gap" in next(iter(explorer.view("Transition matrix").headings.values()))


def test_stuck_chains_are_flagged_and_an_unsuitable_sampler_is_refused(explorer):
    explorer.open("ebm.sample", size=8, beta=0.6, sampler="block", steps=100, burn_in=20)
    explorer.seek(120)
    assert "disagree" in explorer.stage.notice.text()
    explorer.set("sampler", "exact")
    assert "at most 24 bits" in explorer.error("sampler")


def test_a_dropped_problem_is_annealed(explorer, tmp_path):
    path = tmp_path / "ring.txt"
    path.write_text("16 16\n" + "".join(f"{n + 1} {(n + 1) % 16 + 1} 1\n" for n in range(16)))
    explorer.drop(path)
    explorer.set("steps", 100)
    explorer.seek(100)
    bits = explorer.view("Lowest state").pixels.ravel()
    assert (bits != np.roll(bits, 1)).all()


def test_a_problem_is_asked_about_and_then_shown_in_full(explorer, tmp_path):
    path = tmp_path / "terms.coo"
    path.write_text("0 0 -1234567890.25\n0 1 2\n1 1 -1\n")
    explorer.drop(path)
    assert "no vartype" in explorer.error("problem")
    explorer.set("problem", "qubo")
    explorer.set("steps", 50)
    explorer.seek(50)
    assert ("Taken as", "a QUBO, minimised") in explorer.view("Problem").rows
    assert explorer.view("Solution").rows == [("0", 1), ("1", 0)]
    assert "−1,234,567,890.25" in explorer.stage.board.cards["Lowest state"].caption.text()
    explorer.window.exports.exporter.copy_numbers("Solution")
    explorer.wait_until(lambda: QApplication.clipboard().text().split()[-4:] == list("0110"))
    explorer.ask("compare", "Race Gibbs, GWG and DMALA")
    explorer.seek(50)
    model = explorer.stage.board.cards["Lanes"].widget.grid.model()
    cells = {model.index(row, 0).data(): model.index(row, 1).data() for row in range(5)}
    assert cells["best value"] == "−1,234,567,890.25"


def test_the_estimators_meet_or_miss_the_truth(explorer):
    explorer.open("ebm.partition", size=8, beta=0.6, rungs=500, samples=2000, estimator="uniform")
    explorer.seek(100)
    assert layer(explorer.view("Annealed log Z"), "AIS").y[-1] == pytest.approx(78.14, abs=0.3)
    assert layer(explorer.view("Uniform entropy"), "uniform").y[-1] < 0
    assert "too low" in explorer.stage.notice.text()


def test_training_shows_a_preview_and_then_learns(explorer):
    explorer.open("ebm.train", steps=200, hidden=8, learning_rate=0.05)
    assert ("Bits a row", "64, as 8 × 8 images") in explorer.view("Preview").rows
    explorer.seek(200)
    held_out = layer(explorer.view("Log-likelihood"), "held out").y
    assert held_out[-1] > held_out[0] + 1
    filters = explorer.view("Filters")
    assert isinstance(filters, Images)
    assert filters.pixels.shape == (8, 8, 8)
