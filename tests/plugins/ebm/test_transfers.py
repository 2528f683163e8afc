"""How often the host waits for a GPU."""

import pytest

from jumpscope.api import Panel
from pretend_gpu import PretendGpu


@pytest.mark.parametrize("sampler", ["gwg", "gibbs", "block", "dmala"])
@pytest.mark.parametrize("energy", ["ising", "rbm", "kobe"])
def test_a_frame_of_chains_is_one_transfer(make, energy, sampler):
    with PretendGpu() as gpu:
        experiment = make(energy=energy, sampler=sampler, burn_in=0)
        state = experiment.start()
        for index in range(2):  # The first frame also works out the exact answers.
            state = experiment.step(state, index)
            gpu.waits.clear()
            for shown in experiment.show(state, {}):
                if isinstance(shown, Panel) and not shown.extra:
                    shown.view()
    assert gpu.waits.total() == 1, gpu.waits


@pytest.mark.parametrize("estimator", ["ais", "uniform"])
def test_a_stretch_of_rounds_is_one_transfer_and_the_same_as_single_ones(make, estimator):
    settings = {"size": 4, "estimator": estimator, "rungs": 150, "samples": 500}
    with PretendGpu() as gpu:
        at_once = make("ebm.partition", **settings)
        state = at_once.step(0, 0)
        gpu.waits.clear()
        state = at_once.advance(state, 1, 99)
    assert gpu.waits.total() == 1, gpu.waits
    singly = make("ebm.partition", **settings)
    for index in range(100):
        singly.step(index, index)
    assert singly.report(state) == at_once.report(state)
