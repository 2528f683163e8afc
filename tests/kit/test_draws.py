import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from jumpscope.kit.draws import Draws, pick

CPU = torch.device("cpu")


def test_seed_stream_and_step_each_matter():
    keys = [(0, "a", 0), (2**32, "a", 0), (0, "b", 0), (0, "a", 1), (0, "a", 0)]
    drawn = [Draws(seed, CPU).uniform(stream, step, 1).item() for seed, stream, step in keys]
    assert len(set(drawn)) == 4
    assert drawn[0] == drawn[-1]


@given(st.integers(0, 200), st.integers(1, 100))
def test_a_steps_numbers_do_not_depend_on_the_block_asked_for(first, count):
    whole = Draws(0, CPU).uniform_steps("a", 0, 300, 2)
    assert torch.equal(Draws(0, CPU).uniform_steps("a", first, count, 2), whole[first:][:count])


def test_pick_follows_the_weights_and_skips_zeros(device):
    uniform = torch.linspace(0, 1 - 2**-24, 4000, device=device)
    picked = pick(torch.tensor([0.0, 3, 0, 1, 0], device=device).repeat(4000, 1), uniform)
    assert picked.bincount(minlength=5).tolist() == pytest.approx([0, 3000, 0, 1000, 0], rel=1e-3)


def test_a_large_table_is_uniform_to_its_last_bits_and_uncorrelated(device):
    table = Draws(0, torch.device(device)).uniform_columns("a", 0, 4096, 15).cpu().double()
    assert 0 <= table.min() <= table.max() < 1
    for numbers in (table.flatten(), table[:, 0] * 2**16 % 1):
        even = torch.linspace(0, 1, len(numbers), dtype=torch.float64)
        assert (numbers.sort().values - even).abs().max() < 2 / len(numbers) ** 0.5
    assert (torch.corrcoef(table.T) - torch.eye(15)).abs().max() < 0.06
