"""Each example against an exact answer."""

import runpy
from pathlib import Path

import pytest
import torch

import jumpscope

EXAMPLES = Path(__file__).parents[3] / "plugins" / "examples"


def run(experiment, device, **settings):
    return jumpscope.run(experiment, plugin=EXAMPLES, device=device, **settings)


def test_swendsen_wang_mixes_on_a_cold_lattice(device):
    settings = {"size": 8, "beta": 0.6, "chains": 32, "burn_in": 30, "steps": 200}
    report = run("ebm.sample", device, sampler="swendsen_wang", **settings).report
    error = 4 * report["mean_energy_error"]
    assert report["mean_energy"] == pytest.approx(report["exact_mean_energy"], abs=error)
    assert report["r_hat"] < 1.05


def test_clusters_join_along_a_shuffled_path():
    clusters = runpy.run_path(str(EXAMPLES / "swendsen_wang.py"))["clusters"]
    path = torch.randperm(200, generator=torch.Generator().manual_seed(0))
    roots = clusters(torch.arange(199)[None] != 99, path[:-1], path[1:], 200)[0]
    for half in path.split(100):
        assert (roots[half] == half.min()).all()


def test_block_remasking_finishes_one_block_before_the_next(device):
    template = "The ~~~~ near the cat has lost ~~~ hat."
    settings = {"model": "grammar", "networks": "true", "template": template}
    result = run("text.infill", device, order="block_remasking", **settings)
    assert result.report["accuracy"] == pytest.approx(1)
    states = torch.stack([*(step.before for step in result.state.past), result.state.tokens])
    blocks = (states.diff(dim=0) != 0).int().argmax(2) // 16
    assert (blocks.diff(dim=0) >= 0).all()


def test_uniform_diffusion_returns_to_the_data_as_the_grid_gets_finer(device):
    coarse, fine = (run("examples.uniform", device, steps=n, samples=8000) for n in (4, 256))
    assert fine.samples.count("cat") / 8000 == pytest.approx(0.35, abs=0.02)
    assert fine.report["distance"] < 0.02 < coarse.report["distance"]


def test_uniform_diffusion_s_rates_carry_the_exact_law_backward():
    experiment = run("examples.uniform", "cpu", steps=1, samples=1).experiment
    slope = (experiment.law(0.49) - experiment.law(0.51)) / 0.02
    assert torch.allclose(experiment.law(0.5) @ experiment.rate_matrix(0.5), slope, atol=1e-4)
