from dataclasses import asdict

import pytest
import torch

import jumpscope
from jumpscope.kit.modules import with_random_weights
from jumpscope_diffuthink.network import Config, Denoiser


@pytest.fixture(scope="session")
def untrained():
    """A small network with random weights and gains, and no boundary byte."""
    generator = torch.Generator().manual_seed(0)
    network = with_random_weights(lambda: Denoiser(Config(16, 2, 2, 40)), generator)
    for gain in network.requires_grad_(False).parameters():
        if gain.ndim == 1:
            gain += 0.3 * torch.randn(gain.shape, generator=generator)
    return network


@pytest.fixture(scope="session")
def checkpoint(untrained, tmp_path_factory):
    """`untrained`, saved as DiffuThink saves its own."""
    config = asdict(untrained.config)
    del config["boundary"]
    path = tmp_path_factory.mktemp("models") / "untrained.pt"
    torch.save({"config": config, "model": untrained.state_dict(), "step": 7}, path)
    return str(path)


@pytest.fixture(scope="session")
def infill():
    return lambda device="cpu", **settings: jumpscope.run("text.infill", device=device, **settings)


@pytest.fixture
def saved(tmp_path):
    def save(content, name="data.txt"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return str(tmp_path / name)

    return save
