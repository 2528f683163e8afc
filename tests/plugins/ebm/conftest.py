import pytest
import torch

from jumpscope.engine.catalog import installed
from jumpscope.engine.recipe import Recipe
from jumpscope.engine.run import build
from jumpscope.engine.settings import validate


@pytest.fixture
def make():
    """Builds an experiment as the engine does, to be stepped by hand under `no_grad`."""

    def make_one(experiment="ebm.sample", *, seed=0, device="cpu", catalog=None, **settings):
        catalog = catalog or installed()
        params = validate(catalog.experiment(experiment), settings, catalog)
        return build(Recipe(experiment, params, seed, device), params, catalog)

    with torch.no_grad():
        yield make_one


@pytest.fixture
def write(tmp_path):
    def write_one(content, name="input.txt"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return str(path)

    return write_one
