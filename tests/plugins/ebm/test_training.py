import math
from itertools import product

import pytest
import torch

import jumpscope
from jumpscope import InputError
from jumpscope.api import Notice
from jumpscope.kit.weights import write_weights
from jumpscope_ebm.models import SHELF, load_rbm
from jumpscope_ebm.training.data import load_data
from jumpscope_ebm.training.likelihood import annealed_log_partition

STRIPES = ["".join(bit * 3 for bit in row) for row in product("01", repeat=3)]


@pytest.fixture
def stripes(write):
    return write("\n".join(STRIPES * 40), "stripes.txt")


def test_it_learns_a_file_and_the_saved_model_samples(stripes, device):
    settings = {"steps": 500, "learning_rate": 0.1, "hidden": 6}
    trained = jumpscope.run("ebm.train", data=stripes, device=device, **settings)
    assert trained.report["independent_log_likelihood"] < -6
    assert trained.report["log_likelihood"] == pytest.approx(-math.log(8), abs=0.25)
    assert "stripes.txt" in trained.saved.with_suffix(".card.md").read_text()
    assert "stripes" in SHELF.names()
    drawn = jumpscope.run(
        "ebm.sample", energy="rbm", model="stripes", sampler="exact", chains=200, steps=1
    )
    assert sum(sample in STRIPES for sample in drawn.samples) > 180


def test_sharp_modes_do_not_trap_the_chains(make, write, monkeypatch):
    bars = write("\n".join(["".join(row) * 4 for row in product("01", repeat=4)] * 20))
    experiment = make("ebm.train", data=bars, steps=800, learning_rate=0.05)
    redrawn = experiment.advance(experiment.start(), 0, 800).held_out[800]
    monkeypatch.setattr("jumpscope_ebm.training.experiment.REDRAWN_WORK", 0)
    trapped = experiment.advance(experiment.start(), 0, 800).held_out[800]
    assert redrawn < math.log(16) + 0.5 < trapped - 1


def test_a_fit_that_worsens_is_warned_of_and_the_kept_step_is_named(make, stripes):
    experiment = make("ebm.train", data=stripes, steps=200, learning_rate=0.1, hidden=6)
    state = experiment.advance(experiment.start(), 0, 100)
    assert not any(isinstance(item, Notice) for item in experiment.show(state, {}))
    kept = min(state.held_out, key=state.held_out.get)
    state.network.rbm.weight.neg_()
    formula, notice, *_ = experiment.show(experiment.advance(state, 100, 10), {})
    assert formula.note.endswith(f"step {kept}")
    assert f"since step {kept}," in notice.text


def test_the_training_gradient_is_the_likelihood_s(make, stripes, monkeypatch):
    monkeypatch.setattr("jumpscope_ebm.training.experiment.SUMMED_WORK", 0)
    monkeypatch.setattr("jumpscope_ebm.training.experiment.REDRAWN_WORK", 0)
    experiment = make("ebm.train", data=stripes, hidden=3, sweeps=5)
    network = experiment.start().network
    rbm = network.rbm
    rbm.weight.mul_(20)
    with torch.enable_grad():
        states = torch.tensor(list(product((0.0, 1.0), repeat=9)))
        exact = rbm(experiment.data.training.float()).mean() + (-rbm(states)).logsumexp(0)
        sampled = sum(experiment.loss(network, index) for index in range(100)) / 100
        slopes = [torch.autograd.grad(loss, rbm.weight)[0] for loss in (sampled, exact)]
    assert slopes[1].abs().max() > 0.15
    torch.testing.assert_close(*slopes, atol=0.025, rtol=0)


def test_a_checkpoint_goes_on_exactly(make, tmp_path, stray_tensors_fail):
    experiment = make("ebm.train", hidden=4, steps=20)
    state = experiment.advance(experiment.start(), 0, 10)
    experiment.write_checkpoint(state, tmp_path / "checkpoint")
    step, resumed = experiment.read_checkpoint(tmp_path / "checkpoint")
    assert experiment.advance(resumed, step, 10).losses == experiment.advance(state, 10, 10).losses


def test_the_shipped_machine_beats_independent_bits_and_ais_agrees():
    rbm, data = load_rbm(SHELF.find("digits")), load_data("digits", torch.device("cpu"))
    log_z = rbm.solve(1).log_z
    likelihood = -rbm(data.held_out.float()).mean().item() - log_z
    assert likelihood > data.independent_log_likelihood + 7
    estimate, error = annealed_log_partition(rbm, data.log_odds, 1000)
    assert abs(estimate - log_z) < 4 * error < 0.6


@pytest.mark.parametrize(("bits", "hidden"), [(25, 2), (2, 25)])
def test_a_machine_with_one_tiny_layer_is_summed_exactly(write, bits, hidden):
    rows = write("\n".join(["0" * bits, "1" * bits] * 20))
    trained = jumpscope.run("ebm.train", data=rows, hidden=hidden, steps=10)
    assert trained.report["log_likelihood_error"] == 0
    assert -bits * math.log(2) - 0.5 < trained.report["log_likelihood"] < 0
    drawn = jumpscope.run("ebm.sample", energy="rbm", model=trained.saved, steps=10, burn_in=0)
    assert -1 < drawn.report["exact_magnetisation"] < 1


def test_too_few_rows_are_refused(write):
    with pytest.raises(InputError, match="needs 4 rows"):
        jumpscope.run("ebm.train", data=write("0101\n1100\n"))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"extra": torch.ones(1)}, "must hold just"),
        ({"hidden_bias": torch.ones(5)}, "do not fit"),
        ({"weight": torch.full((2, 3), math.nan)}, "not finite"),
    ],
)
def test_a_broken_model_is_refused(tmp_path, change, cause):
    tensors = {
        "weight": torch.ones(2, 3),
        "visible_bias": torch.ones(3),
        "hidden_bias": torch.ones(2),
    }
    write_weights(tmp_path / "model", "ebm", {}, tensors | change)
    with pytest.raises(InputError, match=cause):
        jumpscope.run("ebm.sample", energy="rbm", model=tmp_path / "model")
