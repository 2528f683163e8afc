import pytest
import torch

import jumpscope
from jumpscope.kit.draws import Draws
from jumpscope_ebm import (
    Bernoulli,
    BlockGibbs,
    Dmala,
    Exact,
    Gibbs,
    GibbsWithGradients,
    Ising,
    Kobe,
    Mlp,
    Rbm,
    Tuning,
)
from jumpscope_ebm.enumeration import Spectrum, bitstrings, place_values
from jumpscope_ebm.kernels.matrices import mixing
from jumpscope_ebm.kernels.records import Chains

KERNELS = [Exact, Gibbs, BlockGibbs, GibbsWithGradients, Dmala]
CPU = torch.device("cpu")


def normal(seed, *shape):
    return torch.randn(shape, generator=torch.Generator().manual_seed(seed))


ENERGIES = {
    "bernoulli": lambda: Bernoulli(normal(0, 4)),
    "ising": lambda: Ising(2, 0.4, 0.3),
    "pairs": lambda: Kobe(4, 2, 0.6 * normal(1, 10)),
    "triples": lambda: Kobe(4, 3, 0.5 * normal(2, 14)),
    "mlp": lambda: Mlp(normal(3, 6, 4), normal(4, 6), 0.6 * normal(5, 6)),
    "rbm": lambda: Rbm(normal(6, 3, 4), normal(7, 4), normal(8, 3)),
}
PAIRINGS = [
    (kernel, name)
    for kernel in KERNELS
    for name in ENERGIES
    if not (kernel is BlockGibbs and name in ("triples", "mlp"))
]


def indices(bits):
    return (bits.cpu().long() * place_values(bits.shape[1], CPU)).sum(1)


@pytest.mark.parametrize(("kind", "name"), PAIRINGS)
def test_samples_match_enumeration(kind, name, device):
    energy, draws = ENERGIES[name]().to(device), Draws(0, torch.device(device))
    stretches = kind(energy, draws).run(Chains.apart(1000, 4, draws), [0.7] * 128)
    states = torch.cat([trajectory.states for _, trajectory in stretches])[48:]
    shares = states.flatten().bincount(minlength=16) / states.numel()
    assert (shares - Spectrum(energy).probabilities(0.7)).abs().sum() / 2 < 0.02


@pytest.mark.parametrize(("kind", "name"), [p for p in PAIRINGS if p != (BlockGibbs, "rbm")])
@torch.no_grad()
def test_the_matrix_is_what_a_step_does_and_keeps_the_law(kind, name):
    energy = ENERGIES[name]()
    kernel, law = kind(energy, Draws(0, CPU)), Spectrum(energy).probabilities(0.7)
    matrix = kernel.matrix(0.7)
    torch.testing.assert_close(law @ matrix, law, atol=1e-6, rtol=0)
    starts = torch.arange(16).repeat(500)
    bits = bitstrings(starts, 4).float()
    ends = indices(kernel.step(bits, 0.7, 0))
    assert torch.equal(indices(bits), starts)
    shares = (16 * starts + ends).bincount(minlength=256).view(16, 16) / 500
    assert ((shares - matrix).abs() <= 5 * (matrix * (1 - matrix) / 500).sqrt() + 0.006).all()


def test_the_gwg_proposal():
    kernel = GibbsWithGradients(Bernoulli(torch.tensor([-2.0, 1, 3])), Draws(0, CPU))
    proposal = kernel.proposal(torch.tensor([[0.0, 1, 1]]), 1.0)[0]
    assert proposal.tolist() == pytest.approx([0.24473, 0.66524, 0.09003], abs=1e-5)


def test_dmala_matches_its_authors_figures():
    settings = {"size": 5, "beta": 1, "coupling": 0.2, "field": 0.2, "step_size": 0.6}
    run = jumpscope.run(
        "ebm.sample", sampler="dmala", chains=128, steps=400, burn_in=100, **settings
    )
    assert run.report["acceptance"] == pytest.approx(0.53, abs=0.02)
    assert run.report["flips_per_move"] == pytest.approx(5.9, abs=0.1)


@torch.no_grad()
def test_laziness_cures_the_period_of_a_flat_energy():
    def gap(laziness):
        kernel = GibbsWithGradients(Ising(2), Draws(0, CPU), Tuning(laziness=laziness))
        return mixing(kernel.matrix(0.0)).gap

    assert gap(0) == pytest.approx(0, abs=1e-6)
    assert gap(0.05) == pytest.approx(0.1, abs=1e-6)


@pytest.mark.parametrize("kind", [Gibbs, BlockGibbs, GibbsWithGradients, Dmala])
def test_running_totals_stay_true_on_a_large_lattice(kind, device):
    """Large enough for GWG's two-level draw, with a last group that is not full."""
    energy, draws = Ising(13, 1, 0.25, device), Draws(0, torch.device(device))
    *_, (chains, trajectory) = kind(energy, draws).run(Chains.apart(64, 169, draws), [0.3] * 200)
    assert trajectory.energies[-1].tolist() == energy(chains.bits.float()).tolist()
    assert trajectory.ones[-1].tolist() == chains.bits.sum(1).tolist()


@pytest.mark.parametrize("kind", KERNELS)
def test_steep_weights_neither_freeze_nor_overflow(kind):
    energy, draws = Bernoulli(torch.tensor([1000.0, -1000, 1000, 52])), Draws(0, CPU)
    *_, (chains, trajectory) = kind(energy, draws).run(Chains.apart(32, 4, draws), [1.0] * 100)
    assert chains.bits.unique(dim=0).tolist() == [[True, False, True, True]]
    assert trajectory.energies.isfinite().all()


@pytest.mark.parametrize("kind", KERNELS)
def test_beta_zero_is_uniform_whatever_the_weights(kind):
    energy, draws = Ising(2, 1000, 1000), Draws(0, CPU)
    *_, (chains, _) = kind(energy, draws).run(Chains(torch.zeros(3200, 4).bool()), [0.0] * 64)
    assert (indices(chains.bits).bincount(minlength=16) - 200).abs().max() < 60
