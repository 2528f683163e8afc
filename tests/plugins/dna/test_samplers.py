import itertools

import numpy as np
import pytest
import torch

from jumpscope.diffusion import guidance
from jumpscope.diffusion.exact import Exact
from jumpscope.diffusion.samplers.euler import euler
from jumpscope.diffusion.samplers.events import events
from jumpscope.diffusion.samplers.smc import smc
from jumpscope.diffusion.sampling import Sampling
from jumpscope.kit.draws import Draws
from jumpscope_dna.alphabet import MASK, gc_counts
from jumpscope_dna.diffusion.classifiers import CLASSIFIERS, one_hot
from jumpscope_dna.diffusion.model import load_model
from jumpscope_dna.diffusion.networks import Learned
from jumpscope_dna.targets import GCTarget
from jumpscope_dna.truth.mixture import Mixture

HIGH_GC = GCTarget(0.6)
UNIFORM = Mixture(16, levels=(0.5,), motif="ACGTACGTACGTACGT", planted=0)
SMALL = Mixture(4, levels=(0.3, 0.6), motif="GA", planted=0.5)


def draw(kind, law, count, steps=None, gamma=1.0, rule=guidance.exact, device="cpu"):
    true, blank = Exact(law, HIGH_GC), torch.full((law.length,), MASK, device=device)
    sampling = Sampling(true, blank, count, kind, true, HIGH_GC, rule, gamma, steps)
    return sampling.finish(Draws(0, torch.device(device))).tokens.numpy(force=True)


def chi_square_per_cell(tokens):
    """About 1 for independent samples of SMALL's conditional."""
    every = np.array(list(itertools.product(range(4), repeat=4)))
    law = SMALL.weights @ SMALL.letters[:, np.arange(4), every].prod(-1) * HIGH_GC.met(every)
    expected = len(tokens) * law / law.sum()
    counts = np.bincount(tokens @ 4 ** np.arange(3, -1, -1), minlength=256)
    assert counts[expected == 0].sum() == 0
    return np.mean((counts - expected)[expected > 0] ** 2 / expected[expected > 0])


@pytest.mark.parametrize("rule", [guidance.exact, guidance.free])
def test_events_with_true_networks_draw_the_conditional(rule, device):
    assert chi_square_per_cell(draw(events, SMALL, 30_000, rule=rule, device=device)) < 1.5


def test_gamma_biases_events_and_particles_repair_it(device):
    assert chi_square_per_cell(draw(events, SMALL, 30_000, gamma=3, device=device)) > 20
    assert chi_square_per_cell(draw(smc, SMALL, 30_000, gamma=3, device=device)) < 5


@pytest.mark.parametrize(("gamma", "gc"), [(1, 0.6680), (2, 0.6988), (3, 0.7185)])
def test_gamma_overshoots_on_uniform_sequences(gamma, gc):
    tokens = draw(events, UNIFORM, 6000, gamma=gamma)
    assert gc_counts(tokens).mean() / 16 == pytest.approx(gc, abs=0.003)
    assert HIGH_GC.met(tokens).all()


@pytest.mark.parametrize(("steps", "rate"), [(1, 0.74), (4, 0.88), (8, 0.93), (32, 0.98)])
def test_the_grid_misses_even_with_the_true_h(steps, rate):
    assert HIGH_GC.met(draw(euler, UNIFORM, 6000, steps)).mean() == pytest.approx(rate, abs=0.017)


@pytest.mark.parametrize("kind", CLASSIFIERS)
def test_all_candidates_at_once_equal_one_at_a_time(kind):
    model = load_model("splice", torch.device("cpu"))
    tokens = torch.tensor([[4, 0, 4, 2, 3, 4, 4, 2, 4]])
    classifier, networks = model.network.classifier("active", kind), Learned(model, "active", kind)
    ratios = networks.log_h_ratios(tokens)[0]
    for position, base in itertools.product((tokens[0] == MASK).nonzero()[:, 0].tolist(), range(4)):
        after = tokens.clone()
        after[0, position] = base
        plain = classifier(one_hot(torch.cat([after, tokens]))).double().sigmoid().log().tolist()
        assert ratios[position, base].item() == pytest.approx(plain[0] - plain[1], abs=1e-4)
