"""What runs on a GPU, run on the CPU: it must not wait for the host, and must give the same."""

from pathlib import Path

import pytest
import torch

import jumpscope
from jumpscope.api import Panel
from jumpscope.engine.catalog import installed
from jumpscope.engine.headless import recipe_for
from jumpscope.engine.run import build
from jumpscope.kit.arrays import to_host
from jumpscope_diffuthink import utf8
from pretend_gpu import PretendGpu

TEXT = {"samples": 4, "precision": "float32"}
FINITE = [
    ("dna.guidance", {"samples": 8}),
    ("dna.guidance", {"samples": 8, "guidance": "gradient", "sampler": "euler", "steps": 8}),
    ("dna.guidance", {"samples": 8, "guidance": "free", "sampler": "smc"}),
    ("text.infill", TEXT),
]
PARALLEL = ("text.infill", TEXT | {"steps": 6, "temperature": 50})
PROSE = {"width": 16, "layers": 1, "data": str(Path(__file__).parents[2] / "README.md")}
TRAINING = [("dna.train", {}), ("text.train", PROSE), ("ebm.train", {})]
CHAINS = [
    ("ebm.sample", {"energy": energy, "sampler": sampler, "steps": 50, "burn_in": 0})
    for energy in ("ising", "rbm")
    for sampler in ("gwg", "gibbs", "block", "dmala")
]


@pytest.fixture
def gpu():
    """Tables are kept by device, and this one goes by the CPU's name."""
    utf8._tables.cache_clear()
    yield PretendGpu()
    utf8._tables.cache_clear()


def begun(experiment, settings):
    recipe = recipe_for(installed(), experiment, settings, 0, "cpu")
    built = build(recipe, recipe.params, installed())
    return built, built.advance(built.start(), 0, 1)


def test_the_pretence_notices_each_kind_of_wait(gpu):
    with gpu:
        x = torch.arange(3)
        waits = x.is_cpu, int(x[0]), x.tolist(), x[x > 0], x.nonzero(), x.cpu().numpy()
    assert waits[0] is False
    assert gpu.waits.total() == 5


@pytest.mark.parametrize(("experiment", "settings"), FINITE + TRAINING + CHAINS)
@torch.no_grad()
def test_no_step_waits_for_the_host(gpu, experiment, settings):
    with gpu:
        built, state = begun(experiment, settings)
        gpu.waits.clear()
        built.advance(state, 1, 4)
    # A chain's trace comes back once for a whole stretch of steps.
    assert gpu.waits.total() == (built.kind == "chain"), gpu.waits


@torch.no_grad()
def test_a_step_of_several_bytes_waits_once_to_learn_how_many_might_clash(gpu):
    with gpu:
        built, state = begun(*PARALLEL)
        gpu.waits.clear()
        built.step(state, 1)
    assert gpu.waits.total() == 1, gpu.waits


@pytest.mark.parametrize(("experiment", "settings"), [*FINITE, PARALLEL, *CHAINS])
@torch.no_grad()
def test_a_frame_takes_one_to_three_transfers(gpu, experiment, settings):
    with gpu:
        built, state = begun(experiment, settings)
        for index in range(1, 4):
            state = built.step(state, index)
            gpu.waits.clear()
            for shown in built.show(state, {}):
                if isinstance(shown, Panel) and not shown.extra and callable(shown.view):
                    shown.view()
    # The exact answer is counted on the host, from tokens that are already there.
    transfers = sum(n for line, n in gpu.waits.items() if not line.startswith("exact.py"))
    assert transfers in ([1] if built.kind == "chain" else [2, 3]), gpu.waits


@pytest.mark.parametrize(
    ("experiment", "settings"),
    [
        *FINITE,
        *CHAINS,
        PARALLEL,
        ("text.infill", TEXT | {"order": "entropy"}),
        ("text.infill", TEXT | {"model": "grammar", "networks": "true"}),
    ],
)
def test_both_paths_draw_the_same(gpu, experiment, settings):
    with gpu:
        pretended = jumpscope.run(experiment, device="cpu", **settings).samples
    utf8._tables.cache_clear()
    assert pretended == jumpscope.run(experiment, device="cpu", **settings).samples


def test_one_transfer_carries_any_types(gpu):
    tensors = torch.tensor([True]), torch.eye(3).double().T[1:], torch.tensor(7), torch.empty(0, 2)
    with gpu:
        arrived = to_host(*tensors)
    assert gpu.waits.total() == 1
    for sent, got in zip(tensors, arrived, strict=True):
        torch.testing.assert_close(got, sent)
