"""A job that would not fit is refused before it starts, and one that does stays small."""

import numpy as np
import pytest
import torch

import jumpscope
from jumpscope import InputError
from jumpscope.kit.draws import Draws
from jumpscope_ebm import GibbsWithGradients, Kobe, SpinGlass
from jumpscope_ebm.kernels import walkers
from jumpscope_ebm.kernels.records import Chains

DRAWS = Draws(0, torch.device("cpu"))
CUBIC = {"energy": "kobe", "size": 40, "order": 3, "chains": 16_384}
QUINTIC = {"energy": "kobe", "size": 24, "order": 5}


@pytest.mark.parametrize(
    ("experiment", "given", "field", "cause"),
    [
        ("ebm.sample", CUBIC, "chains", r"at most 4,\d{3} for 40 bits"),
        ("ebm.partition", CUBIC, "chains", r"at most 4,\d{3} for 40 bits"),
        ("ebm.sample", {"energy": "mlp", "size": 256, "chains": 2**16}, "chains", "at most"),
        ("ebm.sample", QUINTIC | {"sampler": "exact"}, "sampler", "would take hours"),
        ("ebm.partition", QUINTIC | {"estimator": "exact"}, "estimator", "would take hours"),
    ],
)
def test_a_job_is_counted_by_its_terms(experiment, given, field, cause):
    with pytest.raises(InputError, match=cause) as caught:
        jumpscope.run(experiment, **given)
    assert caught.value.field == field


def test_auto_anneals_what_would_take_hours_to_enumerate(make):
    assert make("ebm.partition", **QUINTIC).estimator == "ais"


def test_a_pairwise_energy_takes_many_states_in_batches():
    energy = Kobe(200, 2, DRAWS.normal("theta", 0, 20_100)).requires_grad_(False)
    bits = (DRAWS.uniform("bits", 0, 3 * energy.batch + 1, 200) < 0.5).float()
    expected = energy.graph().measure(1 - 2 * bits)[0]
    torch.testing.assert_close(energy(bits).double(), expected, atol=1e-2, rtol=0)


def test_a_step_does_not_keep_its_neighbourhoods():
    kernel = GibbsWithGradients(Kobe(20, 2, torch.ones(210)), DRAWS)
    with walkers.walker(kernel, Chains.apart(4, 20, DRAWS)) as walk:
        walk.peek(np.arange(4))
        walk.settle(np.ones(4, bool))
    assert [part.base is None for part in walk._steps[0]] == [True] * 4


def test_a_star_has_no_table_of_neighbours_and_keeps_true_energies():
    leaves = torch.arange(1, 3000)
    star = SpinGlass(torch.stack([0 * leaves, leaves], 1), torch.ones(2999), torch.zeros(3000))
    kernel = GibbsWithGradients(star.requires_grad_(False), DRAWS)
    ((chains, trajectory),) = kernel.run(Chains.apart(4, 3000, DRAWS), [1.0] * 20)
    assert trajectory.energies[-1].tolist() == star(chains.bits.float()).tolist()
    assert "neighbourhoods" not in vars(star.topology)
