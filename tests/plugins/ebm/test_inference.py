import math

import pytest
import torch
from torch import nn

from jumpscope_ebm import (
    AnalyticInference,
    Bernoulli,
    BernoulliInference,
    Energy,
    GibbsWithGradients,
    Ising,
    Kobe,
    MarkovInference,
    ModuleEnergy,
)

THETA = [0.5, -0.3, 0.2, -0.6, 0.4, 0.3]


class OneState(Energy):
    def __init__(self, theta):
        super().__init__(3)
        self.theta = nn.Parameter(torch.tensor(theta))

    def forward(self, bits):
        return self.theta * bits.prod(1)


def markov(energy, beta=1.0, **options):
    usual = {"samples": 40_000, "seed": 0, "chains": 2000, "burn_in": 40, "thin": 3}
    return MarkovInference(energy, beta, **usual | options)


def answers(inference, parameters):
    """Each quantity's value and its gradients, in one flat tensor."""
    nested = inference.expectation(lambda bits: {"a": [bits.prod(1)], "b": (bits * 2,)})
    found = []
    for value in (
        inference.log_partition(),
        inference.entropy(),
        nested["a"][0],
        nested["b"][0][1],
    ):
        slopes = torch.autograd.grad(value, parameters, retain_graph=True)
        found += [part.detach().cpu().double().flatten() for part in (value, *slopes)]
    return torch.cat(found)


def test_bernoulli_entropy():
    energy = Bernoulli(torch.tensor([-1.5, 0.6, 2.1]))
    for inference in (BernoulliInference(energy), AnalyticInference(energy)):
        assert inference.entropy().item() == pytest.approx(0.808852886, abs=1e-6)


def test_bernoulli_does_not_overflow():
    energy = Bernoulli(torch.tensor([89.0, -1000.0]))
    inference = BernoulliInference(energy, seed=0)
    assert inference.log_partition().item() == pytest.approx(1089)
    assert inference.entropy().item() == pytest.approx(0)
    assert torch.autograd.grad(inference.entropy(), energy.theta)[0].isfinite().all()
    assert inference.sample(5).tolist() == [[1, 0]] * 5


def test_a_steep_kobe_gives_one_state():
    energy = Kobe(3, 3, torch.tensor([100.0, 0, 0, -100, 0, 100, 0]))
    assert AnalyticInference(energy, seed=0).sample(500).unique(dim=0).tolist() == [[1, 1, 0]]


@pytest.mark.parametrize(("method", "tolerance"), [(AnalyticInference, 1e-6), (markov, 0.02)])
def test_an_expectation_and_its_gradients(method, tolerance):
    energy, mu = OneState(-1.3), torch.tensor(2.0, requires_grad=True)
    p = 1 / (1 + 7 * math.exp(-1.3))
    mean = method(energy).expectation(lambda bits: mu * bits.prod(1))
    found = [value.item() for value in (mean, *torch.autograd.grad(mean, [energy.theta, mu]))]
    assert found == pytest.approx([2 * p, 2 * p * (p - 1), p], abs=tolerance)


def test_exact_gradients_match_finite_differences():
    def at(theta):
        return AnalyticInference(Kobe(3, 2, theta).double())

    theta, nudges = torch.tensor(THETA).double(), 1e-6 * torch.eye(6).double()
    inference = at(theta)
    (slope,) = torch.autograd.grad(inference.entropy(), inference.energy.theta)
    rises = [at(theta + h).entropy() - at(theta - h).entropy() for h in nudges]
    torch.testing.assert_close(slope, torch.stack(rises) / 2e-6, atol=1e-6, rtol=0)


@pytest.mark.parametrize("options", [{}, {"kernel": GibbsWithGradients}, {"estimator": "uniform"}])
def test_markov_values_and_gradients_match_the_exact_ones(options, device):
    energy = Kobe(3, 2, torch.tensor(THETA, device=device))
    beta = torch.tensor(0.8, device=device, requires_grad=True)
    exact = answers(AnalyticInference(energy, beta), [energy.theta, beta])
    found = answers(markov(energy, beta, **options), [energy.theta, beta])
    torch.testing.assert_close(found, exact, atol=0.03, rtol=0)


def test_bernoulli_values_and_gradients_match_the_exact_ones(device):
    energy = Bernoulli(torch.tensor(THETA[:3], device=device))
    exact = answers(AnalyticInference(energy, 0.8), [energy.theta])
    found = answers(BernoulliInference(energy, 0.8, 100_000, seed=0), [energy.theta])
    torch.testing.assert_close(found, exact, atol=0.015, rtol=0)


def test_the_covariance_is_unbiased_with_two_samples():
    energy = Bernoulli(torch.zeros(400))
    mean = BernoulliInference(energy, samples=2, seed=0).expectation(lambda bits: bits)
    # Each bit gives its own estimate of d E[b] / d theta, which is 1/2.
    slopes = [
        torch.autograd.grad(mean[i], energy.theta, retain_graph=True)[0][i] for i in range(400)
    ]
    assert torch.stack(slopes).mean().item() == pytest.approx(0.5, abs=0.08)


def test_any_module_can_be_an_energy():
    linear = nn.utils.skip_init(nn.Linear, 3, 1, bias=False)
    linear.weight.data = torch.tensor([[1.0, -2.0, 0.5]])
    means = markov(ModuleEnergy(linear, 3)).expectation(lambda bits: bits)
    torch.testing.assert_close(means, (-linear.weight[0]).sigmoid(), atol=0.015, rtol=0)


@pytest.mark.parametrize("method", [AnalyticInference, BernoulliInference, MarkovInference])
def test_seeds_are_obeyed(method):
    energy = Bernoulli(torch.zeros(8))
    inference, before = method(energy, seed=1), torch.get_rng_state()
    first, second = inference.sample(50), inference.sample(50)
    inference.seed = 1
    assert torch.equal(inference.sample(50), first)
    assert not torch.equal(first, second)
    assert not torch.equal(method(energy, seed=1 + 2**32).sample(50), first)
    assert torch.equal(torch.get_rng_state(), before)


def test_chains_persist_and_burn_in_again_after_any_change():
    energy = Bernoulli(torch.full((20,), 5.0))
    inference = MarkovInference(energy, seed=0, kernel=GibbsWithGradients, chains=8, burn_in=150)
    assert inference.sample(8).mean() > 0.9
    with torch.no_grad():
        energy.theta.neg_()
    assert inference.sample(8).mean() < 0.1
    inference.beta = 0.0
    moved = inference.sample(8)
    assert 0.3 < moved.mean() < 0.7
    assert (inference.sample(8) != moved).sum(1).max() <= 1


def test_stuck_chains_are_not_trusted():
    found = markov(Ising(8), 0.6, chains=8, samples=400).estimate(lambda bits: 1 - 2 * bits.mean(1))
    assert not found.trusted
    assert abs(found.mean) < found.error


def test_auto_falls_back_on_annealing():
    energy = ModuleEnergy(Bernoulli(torch.linspace(-1, 1, 26)), 26)
    found = MarkovInference(energy, seed=0).estimate_log_z()
    assert 0 < found.log_z_error < 0.05
    assert abs(found.log_z - energy.module.solve(1).log_z) < 4 * found.log_z_error


def test_a_distribution_is_the_boltzmann_law():
    energy = Bernoulli(torch.tensor([-1.5, 0.6, 2.1]))
    listed = AnalyticInference(energy, beta=0.7)
    bits = listed.all_bitstrings.float()
    law = pytest.approx((-0.7 * energy(bits)).softmax(0).tolist(), rel=1e-4)
    assert listed.distribution.probs.tolist() == law
    assert BernoulliInference(energy, beta=0.7).distribution.log_prob(bits).exp().tolist() == law
