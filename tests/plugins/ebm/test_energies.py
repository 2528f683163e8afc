import math
from itertools import combinations, product

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from jumpscope import InputError
from jumpscope_ebm import AnalyticInference, Bernoulli, Ising, Kobe, Mlp, Rbm, SpinGlass
from jumpscope_ebm.enumeration import Spectrum

# Side, beta, log Z and mean energy, by Kaufman's formula in 50-digit arithmetic.
TABLE = [
    (4, 0.2, 11.77147, -7.29817),
    (4, 0.4406868, 15.52192, -25.04998),
    (4, 0.6, 20.05653, -30.52911),
    (8, 0.2, 47.01015, -27.41556),
    (8, 0.4406868, 60.14178, -95.46171),
    (8, 0.6, 78.14165, -122.18032),
    (16, 0.2, 188.03989, -109.62658),
    (16, 0.4406868, 238.64226, -371.98462),
    (16, 0.6, 310.48704, -488.72606),
    (32, 0.2, 752.15955, -438.50633),
    (32, 0.4406868, 952.64809, -1468.06633),
    (32, 0.6, 1239.86871, -1954.90425),
]


def every(bits):
    return torch.tensor(list(product((0.0, 1.0), repeat=bits)))


def normal(seed, *shape):
    return torch.randn(shape, generator=torch.Generator().manual_seed(seed))


def test_bernoulli_energies_and_logits():
    energy = Bernoulli(torch.tensor([1, 1.7, -2.8]))
    assert energy.logits.tolist() == pytest.approx([2, 3.4, -5.6])
    assert energy(every(3))[[0, 4, 3]].tolist() == pytest.approx([-0.1, -2.1, 2.1], abs=1e-6)


def test_two_bit_kobe():
    inference = AnalyticInference(Kobe(2, 2, torch.tensor([1.5, 2.7, -4])))
    assert inference.all_bitstrings.tolist() == [[0, 0], [0, 1], [1, 0], [1, 1]]
    assert inference.all_energies.tolist() == pytest.approx([0.2, 2.8, 5.2, -8.2], abs=1e-6)
    assert inference.log_partition().exp().item() == pytest.approx(3641.8353, rel=1e-6)
    assert inference.entropy().item() == pytest.approx(0.00233545, rel=1e-4)


@given(st.integers(1, 5), st.integers(1, 5))
def test_kobe_terms_go_by_order_then_lexicographically(bits, order):
    terms = [list(term) for k in range(order) for term in combinations(range(bits), k + 1)]
    theta, spins = normal(bits, len(terms)), 1 - 2 * every(bits)
    expected = sum(w * spins[:, term].prod(1) for w, term in zip(theta, terms, strict=True))
    torch.testing.assert_close(Kobe(bits, order, theta)(every(bits)), expected)


def test_the_small_lattice_has_its_known_density_of_states():
    levels, counts = Spectrum(Ising(4)).energies.unique(return_counts=True)
    assert levels[:8].tolist() == [-32, -24, -20, -16, -12, -8, -4, 0]
    assert counts[:8].tolist() == [2, 32, 64, 424, 1728, 6688, 13568, 20524]


@pytest.mark.parametrize(("side", "coupling"), [(2, 1), (3, 1), (4, 1), (4, -0.7)])
def test_kaufman_matches_enumeration(side, coupling):
    lattice = Ising(side, coupling)
    spectrum = Spectrum(lattice)
    for beta in (0, 1e-6, 0.2, 0.4406868, 0.6, 3, 1000):
        assert lattice.solve(beta) == pytest.approx(spectrum.solve(beta), rel=1e-6, abs=1e-5)


def test_kaufman_matches_the_table():
    for side, beta, log_z, mean_energy in TABLE:
        assert Ising(side).solve(beta)[:2] == pytest.approx((log_z, mean_energy), abs=1e-3)


def test_no_closed_form_is_claimed_for_a_field_or_frustration():
    assert math.isnan(Ising(4, field=0.1).solve(1).log_z)
    assert math.isnan(Ising(3, coupling=-1).solve(1).log_z)


@pytest.mark.parametrize("bits", [5, 150])
def test_graph_autograd_and_brute_force_agree_on_flip_energies(bits):
    pairs = torch.randint(bits, (3 * bits, 2), generator=torch.Generator().manual_seed(0))
    pairs = pairs[pairs[:, 0] != pairs[:, 1]]
    energy = SpinGlass(pairs, normal(1, len(pairs)), normal(2, bits), offset=3)
    state = (normal(3, 1, bits) > 0).float()
    true = energy.flip_energies(state[0], torch.arange(bits))[None]
    for total, flips in (energy.taylor(state), energy.graph().measure(1 - 2 * state)):
        torch.testing.assert_close(total.float(), energy(state), atol=1e-4, rtol=0)
        torch.testing.assert_close(flips, true, atol=1e-4, rtol=0)
    colours = energy.topology.colours
    assert (colours[pairs[:, 0]] != colours[pairs[:, 1]]).all()


def test_taylor_is_only_approximate_for_a_neural_energy():
    energy, state = Mlp(normal(0, 8, 5), normal(1, 8), normal(2, 8)), every(5)[11]
    true = energy.flip_energies(state, torch.arange(5))
    assert (energy.taylor(state[None])[1][0] - true).abs().max() > 0.3


def test_an_rbm_summed_over_its_hidden_layer_matches_enumeration():
    rbm = Rbm(normal(0, 4, 7), normal(1, 7), normal(2, 4))
    found, exact = rbm.solve(1), Spectrum(rbm).solve(1)
    assert found.log_z == pytest.approx(exact.log_z, abs=1e-5)
    assert found.magnetisation == pytest.approx(exact.magnetisation, abs=1e-5)


def test_limits_are_refused_by_name():
    with pytest.raises(InputError, match="at most 24 bits"):
        AnalyticInference(Ising(5))
    with pytest.raises(InputError, match="200,000 terms"):
        Kobe.count_terms(1000, 5)
    with pytest.raises(InputError, match="take 6 weights"):
        Kobe(3, 2, torch.ones(5))
