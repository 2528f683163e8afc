"""Every sampler against enumeration, on DNA and on text."""

from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np
import pytest
import torch

import jumpscope
from jumpscope.diffusion.checks import exact_law
from jumpscope.diffusion.exact import Exact, FiniteLaw
from jumpscope.diffusion.figures import distance, exact_tally, noise_floor, tally
from jumpscope.diffusion.orders import ORDERS
from jumpscope.diffusion.samplers.euler import euler
from jumpscope.diffusion.samplers.events import events
from jumpscope.diffusion.samplers.remask import remask
from jumpscope.diffusion.samplers.unmask import unmask
from jumpscope.diffusion.sampling import Sampling
from jumpscope.kit.decisions import Recorder
from jumpscope.kit.draws import Draws

DRAWS = Draws(0, torch.device("cpu"))
PROBLEMS = {
    "dna": ("dna.guidance", {"model": "splice", "template": "CA~GT~AGT"}),
    "text": ("text.infill", {"model": "grammar", "template": "The king has lost his ~~~."}),
}


@pytest.fixture(params=PROBLEMS)
def problem(request):
    """A sampling with the true networks, and the law that it should draw."""
    key, settings = PROBLEMS[request.param]
    experiment = jumpscope.run(key, networks="true", device="cpu", samples=1, **settings).experiment
    return experiment.sampling, exact_tally(experiment.goal, range(len(settings["template"])))


def product_of_marginals(law):
    marginals = [{} for _ in next(iter(law))]
    for fill, share in law.items():
        for marginal, token in zip(marginals, fill, strict=True):
            marginal[token] = marginal.get(token, 0) + share
    return {
        fill: np.prod([marginal[token] for marginal, token in zip(marginals, fill, strict=True)])
        for fill in product(*marginals)
    }


def test_events_draw_the_law_exactly(problem):
    sampling, law = problem
    assert distance(exact_law(replace(sampling, sampler=events), DRAWS), law) < 1e-6


@pytest.mark.parametrize("order", ["confidence", "margin", "left_to_right"])
def test_one_token_a_step_draws_the_law_exactly(problem, order):
    sampling, law = problem
    found = exact_law(replace(sampling, sampler=unmask, order=ORDERS[order]), DRAWS)
    assert distance(found, law) < 1e-6


@pytest.mark.parametrize("sampler", [unmask, remask])
def test_one_step_draws_the_product_of_the_marginals(problem, sampler):
    sampling, law = problem
    found = exact_law(replace(sampling, sampler=sampler, grid=1), DRAWS)
    assert distance(found, product_of_marginals(law)) < 1e-6


@pytest.mark.parametrize(
    ("sampler", "order"),
    [("smc", "random"), ("unmask", "random"), ("euler", "random"), ("remask", "random")],
)
@pytest.mark.parametrize("name", PROBLEMS)
def test_samples_follow_the_law(name, sampler, order, device):
    (key, settings), count = PROBLEMS[name], 400
    settings = settings | {"sampler": sampler, "order": order, "samples": count, "eta": 0.02}
    result = jumpscope.run(key, networks="true", steps=48, device=device, **settings)
    holes = result.experiment.sampling.holes
    law, found = exact_tally(result.experiment.goal, holes), result.state.tokens.numpy(force=True)
    assert distance(tally(found, holes), law) < 0.03 + 2 * noise_floor(law, count)


def test_a_finer_grid_comes_nearer(problem):
    sampling, law = problem
    grids = (replace(sampling, sampler=euler, grid=steps) for steps in (1, 4))
    coarse, fine = (distance(exact_law(grid, DRAWS), law) for grid in grids)
    assert fine < 0.7 * coarse


DIAGONAL = FiniteLaw(np.array([[0, 0], [1, 1], [2, 2]]), 3)
ON_THE_DIAGONAL = Sampling(Exact(DIAGONAL), torch.full((2,), 3), 1)


@pytest.mark.parametrize("steps", [1, 2, 5])
def test_without_remasking_two_tokens_are_revealed_together_once_in_n(steps):
    sampling = replace(ON_THE_DIAGONAL, sampler=partial(remask, eta=0), grid=steps)
    found = distance(exact_law(sampling, DRAWS), exact_tally(DIAGONAL, range(2)))
    assert found == pytest.approx(2 / 3 / steps, abs=1e-6)


def test_remasking_reveals_enough_to_keep_to_its_schedule():
    sampling = replace(ON_THE_DIAGONAL, sampler=partial(remask, eta=0.1), grid=10)
    state = replace(sampling.start(), tokens=torch.tensor([[1, 3]]), past=(None,) * 5)
    with DRAWS.handled(recorder := Recorder()):
        sampling.step(state, DRAWS)
    hide, reveal = (each.weights[0, :, 0].tolist() for each in recorder.decisions[:2])
    assert hide + reveal == pytest.approx([0.1, 0, 0, 0.3])


def test_the_ready_made_comparison_shows_remasking_mend():
    lanes = jumpscope.run("text.infill").experiment.comparisons["Remasking mends parallel reveals"]
    plain, *_, mended = (jumpscope.run("text.infill", **lane).report["accuracy"] for lane in lanes)
    assert 1 - mended < 0.6 * (1 - plain)


@pytest.mark.parametrize("order", ORDERS)
def test_every_order_works_on_dna(order):
    report = jumpscope.run("dna.guidance", sampler="unmask", order=order, samples=64).report
    assert report["target_rate"] > 0.6


@pytest.mark.parametrize(
    ("way", "rate"),
    [
        ({"guidance": "none"}, 0.3),
        ({"guidance": "exact"}, 1),
        ({"guidance": "free", "sampler": "events"}, 1),
        ({"guidance": "gradient", "sampler": "smc"}, 1),
    ],
    ids=str,
)
def test_guidance_works_on_text(way, rate):
    key, settings = PROBLEMS["text"]
    report = jumpscope.run(key, contains="key", samples=512, **settings, **way).report
    assert report["target_rate"] == pytest.approx(rate, abs=0.06)


def test_the_gradient_evaluates_far_fewer_sequences_in_as_many_calls():
    exact, gradient = (
        jumpscope.run("dna.guidance", guidance=rule, samples=10).report
        for rule in ("exact", "gradient")
    )
    assert exact["network_calls"] == gradient["network_calls"] == 18
    assert exact["sequences_evaluated"] == 10 * (2 * 9 + 4 * 45)
    assert gradient["sequences_evaluated"] == 10 * 3 * 9
