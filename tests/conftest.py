import os

import pytest
import torch
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
if "PYTEST_XDIST_WORKER" in os.environ:  # Torch's threads crawl when they have to share cores.
    os.environ["OMP_NUM_THREADS"] = "1"
    torch.set_num_threads(1)
settings.register_profile("quick", derandomize=True, max_examples=25, deadline=None, database=None)
settings.load_profile("quick")

GPU = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else None


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and GPU is None:
        pytest.skip("no GPU")


@pytest.fixture(params=["cpu", pytest.param(GPU or "gpu", marks=pytest.mark.gpu)])
def device(request):
    """Runs a test on the CPU, and again on the GPU if there is one."""
    return request.param


@pytest.fixture
def stray_tensors_fail():
    """Any tensor made without naming its device lands on `meta`, where using it raises."""
    with torch.device("meta"):
        yield


@pytest.fixture(autouse=True)
def user_folder(jumpscope_home):
    """Keeps the tests out of the user's own data and settings."""
    return jumpscope_home
