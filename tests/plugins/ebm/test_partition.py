import math

import pytest

import jumpscope
from jumpscope import InputError
from jumpscope.api import Panel, View


def report(**given):
    return jumpscope.run("ebm.partition", **{"device": "cpu"} | given).report


def test_default_ais_is_right_on_the_critical_lattice(device):
    found = report(size=16, beta=0.4406868, estimator="ais", device=device)
    assert found["log_z"] == pytest.approx(238.6423, abs=0.1)
    assert abs(found["entropy"] - found["exact_entropy"]) < 4 * found["entropy_error"]
    assert not found["weights_collapsed"]


def test_uniform_monte_carlo_fails_and_says_so():
    critical = report(size=16, beta=0.4406868, estimator="uniform", samples=10_000)
    assert critical["exact_log_z"] - critical["log_z"] > 20
    cold = report(size=8, beta=0.6, estimator="uniform", samples=10_000)
    assert cold["exact_entropy"] == pytest.approx(4.83, abs=0.01)
    assert cold["entropy"] < -5
    assert critical["weights_collapsed"] == cold["weights_collapsed"] == 1


@pytest.mark.parametrize("estimator", ["uniform", "ais"])
@pytest.mark.parametrize("energy", ["bernoulli", "kobe", "mlp"])
def test_both_estimators_work_on_few_bits(energy, estimator):
    found = report(energy=energy, estimator=estimator, rungs=200, samples=20_000)
    for figure in ("log_z", "entropy"):
        assert abs(found[figure] - found[f"exact_{figure}"]) < 4 * found[f"{figure}_error"] < 0.4


def test_auto_is_exact_where_it_can_be():
    assert report(size=64)["log_z_error"] == 0
    assert report(energy="mlp", size=12)["log_z_error"] == 0
    assert report(size=6, field=0.1, rungs=50)["log_z_error"] > 0


def test_the_digits_machine_has_an_exact_log_z_that_ais_finds():
    found = report(energy="rbm", estimator="ais", rungs=1500)
    assert abs(found["log_z"] - found["exact_log_z"]) < 4 * found["log_z_error"] < 0.6


@pytest.mark.parametrize("estimator", ["exact", "uniform", "ais"])
def test_beta_zero_counts_the_states(estimator):
    found = report(size=4, beta=0, coupling=1000, estimator=estimator, rungs=20, samples=500)
    assert (found["log_z"], found["entropy"]) == pytest.approx([16 * math.log(2)] * 2)


def test_steep_weights_stay_finite():
    found = report(energy="bernoulli", theta=(1000, -1000), estimator="ais", rungs=300)
    assert found["log_z"] == pytest.approx(2000, abs=0.2)


def test_exact_is_refused_past_its_limit():
    with pytest.raises(InputError, match="at most 24 bits"):
        report(size=5, field=0.1, estimator="exact")


@pytest.mark.parametrize("given", [{"size": 4}, {"size": 6, "field": 0.2, "estimator": "uniform"}])
def test_every_panel_draws(make, given, device, stray_tensors_fail):
    experiment = make("ebm.partition", device=device, rungs=30, samples=300, **given)
    for state in (0, 100, 40):
        panels = [item for item in experiment.show(state, {}) if isinstance(item, Panel)]
        shown = {p.title: p.view if isinstance(p.view, View) else p.view() for p in panels}
        assert len(shown["Annealed log Z"].layers[1].x) == state + 1


@pytest.mark.parametrize("title", ["Uniform log Z", "Annealed log Z"])
def test_the_estimates_are_drawn_on_an_axis_that_fits_them(title):
    found = jumpscope.run("ebm.partition", device="cpu", size=8, beta=0.6, rungs=100)
    shown = found.experiment.show(found.state, {})
    (panel,) = (item for item in shown if getattr(item, "title", "") == title)
    low, high = panel.view().y.limits
    exact = found.report["exact_log_z"]
    assert 0.4 * exact < low < exact < high < 1.3 * exact
