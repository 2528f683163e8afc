from itertools import product

import pytest
import torch

from jumpscope import InputError
from jumpscope.kit.decisions import (
    Imposer,
    Recorder,
    TooManyBranches,
    explained,
    selected_cell,
    transition_matrix,
)
from jumpscope.kit.draws import Draws

DRAWS = Draws(0, torch.device("cpu"))
STATES = torch.tensor(list(product((0.0, 1.0), repeat=6)))
COUPLINGS = DRAWS.normal("couplings", 0, 6, 6).double()


def energy(bits):
    return ((bits.double() @ COUPLINGS) * bits).sum(-1)


def flip_energies(bits):
    return energy((bits[:, None] - torch.eye(6)).abs()) - energy(bits)[:, None]


def informed_flip(bits, beta=1.0):
    forth = (-beta * flip_energies(bits) / 2).softmax(1)
    site = DRAWS.choose("site", 0, forth)[:, None]
    moved = bits.scatter(1, site, 1 - bits.gather(1, site))
    back = (-beta * flip_energies(moved) / 2).softmax(1)
    ratio = (-beta * (energy(moved) - energy(bits))).exp() * (back / forth).gather(1, site)[:, 0]
    return moved.where(DRAWS.accept("accept", 0, ratio)[:, None], bits)


def test_choices_follow_their_weights(device):
    draws = Draws(0, torch.device(device))
    chosen = draws.choose("a", 0, torch.tensor([3.0, 0, 1], device=device).expand(20_000, 3))
    assert (chosen.bincount() / 20_000).tolist() == pytest.approx([0.75, 0, 0.25], abs=0.01)
    chances = torch.tensor([0, 0.3, 7], device=device).expand(20_000, 3)
    shares = draws.accept("b", 0, chances).float().mean(0)
    assert shares.tolist() == pytest.approx([0, 0.3, 1], abs=0.01)


def test_a_place_keeps_its_draw_whichever_others_are_asked_for():
    weights, places = torch.ones(50, 8, 100), torch.tensor([[6, 2]] * 50)
    some = DRAWS.choose("a", 0, weights[:, :2], at=places, among=8)
    assert some.equal(DRAWS.choose("a", 0, weights).gather(1, places))


def test_a_recording_changes_nothing_and_knows_the_line_and_the_draw():
    with DRAWS.handled(recorder := Recorder()):
        moved = informed_flip(STATES)
        Draws(0, DRAWS.device).uniform("another's", 0, 1)
    assert moved.equal(informed_flip(STATES))
    site, accept = recorder.decisions
    assert (site.frame.f_code.co_name, recorder.unseen) == ("informed_flip", [])
    for number, decision in enumerate(recorder.decisions):
        found = explained(recorder.decisions, number, selected_cell(decision, {"chain": 9}))
        assert sum(found.probabilities[: found.taken]) <= found.draw
        assert found.draw < sum(found.probabilities[: found.taken + 1])
    assert found.probabilities[0] == pytest.approx(min(accept.frame.f_locals["ratio"][9], 1))


def test_an_imposed_outcome_moves_one_chain():
    choices = [{"decision": 0, "cell": 0, "outcome": 4}, {"decision": 1, "cell": 0, "outcome": 0}]
    with DRAWS.handled(Imposer(choices)):
        moved = informed_flip(STATES)
    assert moved[0].tolist() == [0, 0, 0, 0, 1, 0]
    assert moved[1:].equal(informed_flip(STATES)[1:])
    with (
        pytest.raises(InputError, match="no such choice"),
        DRAWS.handled(Imposer([choices[0] | {"outcome": 6}])),
    ):
        informed_flip(STATES)


@pytest.mark.parametrize(("beta", "stationary"), [(1.0, True), (1.001, False)])
def test_every_branch_gives_the_exact_matrix(beta, stationary):
    reached, matrix = transition_matrix(lambda bits: informed_flip(bits, beta), STATES, DRAWS)
    law = (-energy(STATES)).softmax(0)
    assert reached.equal(STATES)
    assert matrix.sum(1).tolist() == pytest.approx([1] * 64)
    error = (law @ matrix - law).abs().max()
    assert error < 1e-15 if stationary else error > 1e-6


def test_too_many_branches_are_refused():
    with pytest.raises(TooManyBranches):
        transition_matrix(lambda _: DRAWS.choose("a", 0, torch.ones(64, 20, 3)), STATES, DRAWS)
