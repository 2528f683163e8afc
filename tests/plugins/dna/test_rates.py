import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import jumpscope
from jumpscope_dna.rates.journey import Journey
from jumpscope_dna.rates.process import NOISE, UNIFORM, h_transform, noised, transition

DATA = np.array([1 / 2, 1 / 4, 1 / 8, 1 / 8])
CLASSIFIER = np.array([0.1, 0.2, 0.6, 0.2])


def figures(report, prefix, bases):
    return [report[prefix + base] for base in bases]


def test_reversal_reweights_the_noise_by_h():
    report = jumpscope.run("dna.rates", process="reverse").report
    assert figures(report, "h_", "ACGT") == pytest.approx([2, 1, 0.5, 0.5])
    assert h_transform(NOISE, DATA / UNIFORM)[1] == pytest.approx([2, -3, 0.5, 0.5])


def test_reversal_given_a_clean_a():
    h = np.array([5, 1, 1, 1]) / 8 / UNIFORM
    assert h == pytest.approx([2.5, 0.5, 0.5, 0.5])
    rates = h_transform(NOISE, h)
    assert (rates[1, 0], rates[0, 1]) == pytest.approx((5, 0.2))


@pytest.mark.parametrize(("gamma", "rates"), [(1, [1, 1.5, 0.5]), (2, [0.5, 4.5, 0.5])])
def test_the_guided_jump_out_of_c(gamma, rates):
    report = jumpscope.run("dna.rates", gamma=gamma).report
    assert figures(report, "guided_rate_to_", "AGT") == pytest.approx(rates)
    assert report["guided_exit_rate"] == pytest.approx(sum(rates))
    if gamma == 2:
        assert report["share_to_G"] == pytest.approx(0.8182, abs=5e-5)
        assert report["holding_time"] == pytest.approx(0.1818, abs=5e-5)


@pytest.mark.parametrize(
    ("process", "law"), [("reverse", DATA), ("guided", DATA * CLASSIFIER / (DATA @ CLASSIFIER))]
)
def test_paths_end_on_the_exact_law(process, law, device):
    result = jumpscope.run("dna.rates", process=process, paths=40_000, device=device)
    shares = [result.samples.count(base) / 40_000 for base in "ACGT"]
    assert shares == pytest.approx(law, abs=0.01)
    assert result.report["distance_to_goal"] < 1e-4


def test_a_fixed_h_has_its_own_stationary_law():
    journey = Journey("fixed", DATA, CLASSIFIER, DATA / UNIFORM, 1.0)
    assert journey.goal == pytest.approx(DATA**2 / (DATA**2).sum())
    assert journey.goal @ journey.rates("fixed", 0.0) == pytest.approx(np.zeros(4), abs=1e-12)


def test_the_matrix_exponential_matches_the_closed_form():
    assert DATA @ transition(NOISE, np.array(0.3)) == pytest.approx(noised(DATA, 0.3), abs=1e-5)


@given(st.lists(st.sampled_from([0, 1e-30, 0.2, 1]), min_size=4, max_size=4), st.floats(0, 20))
def test_any_h_gives_a_rate_matrix(h, gamma):
    rates = h_transform(NOISE, np.array(h, float), gamma)
    assert np.isfinite(rates).all()
    assert (rates[~np.eye(4, dtype=bool)] >= 0).all()
    assert np.abs(rates.sum(1)).max() <= 1e-12 * np.abs(rates).max()


@pytest.mark.parametrize("classifier", ["0,0,0,0", "0,0.2,0.6,0", "1e-30,1,0,0.5"])
def test_extreme_guidance_stays_finite(classifier):
    report = jumpscope.run("dna.rates", gamma=20, classifier=classifier, data="1,0,0,1").report
    assert not np.isnan(list(report.values())).any()
