import random
import unicodedata
from itertools import product

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from jumpscope.diffusion.figures import noise_floor
from jumpscope.diffusion.focus import Beliefs
from jumpscope.diffusion.networks import OwnDenoiser
from jumpscope.diffusion.orders import ORDERS, within_budget
from jumpscope.diffusion.samplers.unmask import unmask
from jumpscope.diffusion.sampling import Sampling
from jumpscope.kit.draws import Draws
from jumpscope.kit.template import Piece, join, to_bytes
from jumpscope_diffuthink import grammar
from jumpscope_diffuthink.network import HOLE
from jumpscope_diffuthink.pairs import Dependence
from jumpscope_diffuthink.utf8 import MOVES, READY, Utf8

CPU = torch.device("cpu")
TRUE = {"model": "grammar", "networks": "true"}


def is_clean(data):
    try:
        return all(unicodedata.category(c) != "Cc" for c in data.decode())
    except UnicodeDecodeError:
        return False


def unmasking(laws, samples, order, **settings):
    """Of independent bytes, with these `laws` [L, 256]."""
    denoiser = OwnDenoiser(lambda tokens: laws.log().expand(len(tokens), -1, -1), 256)
    blank = torch.full((len(laws),), HOLE)
    return Sampling(denoiser, blank, samples, unmask, order=ORDERS[order], **settings)


def share_of_a(order, steps, temperature=1.0):
    """Sixteen independent bytes, each "a" with probability 0.7 and otherwise "b"."""
    law = torch.zeros(256)
    law[97:99] = torch.tensor([0.7, 0.3])
    sampling = unmasking(law.expand(16, -1), 512, order, grid=steps, temperature=temperature)
    tokens = sampling.finish(Draws(0, CPU)).tokens
    return float((tokens == 97).float().mean())


@pytest.mark.parametrize(("steps", "share"), [(1, 0.70), (4, 0.92), (16, 0.97)])
def test_ranking_by_the_sampled_byte_distorts_the_law(steps, share):
    assert share_of_a("diffuthink", steps) == pytest.approx(share, abs=0.015)


@pytest.mark.parametrize("order", [name for name in ORDERS if name != "diffuthink"])
def test_choosing_the_position_first_does_not(order):
    assert share_of_a(order, 16) == pytest.approx(0.7, abs=0.015)


@pytest.mark.parametrize(("temperature", "share"), [(0, 1), (1e-9, 1), (0.5, 0.49 / 0.58)])
def test_temperature_is_a_power(temperature, share):
    assert share_of_a("confidence", 2, temperature) == pytest.approx(share, abs=0.015)


@pytest.mark.parametrize("order", ["random", "confidence"])
def test_one_byte_a_step_draws_the_grammars_law(infill, order, device):
    template, count = "The ~~~ has lost ~~~ ~~~.", 2000
    law = {
        text.decode(): weight
        for text, weight in grammar.sentences().items()
        if len(text) == len(template)
        and all(given in ("~", chr(byte)) for given, byte in zip(template, text, strict=True))
    }
    result = infill(device, **TRUE, template=template, order=order, samples=count)
    assert set(result.samples) == set(law)
    for text, weight in law.items():
        p = weight / sum(law.values())
        assert abs(result.samples.count(text) / count - p) < 4 * (p * (1 - p) / count) ** 0.5
    assert result.report["distance"] < 2 * result.report["exact_distance"]


def test_parallel_reveals_draw_the_product_of_the_marginals(infill):
    report = infill(**TRUE, template="The king has lost his ~~~.", steps=1, samples=4000).report
    assert report["accuracy"] == pytest.approx(0.7**3 + 0.3**3, abs=0.025)


def test_the_joint_of_two_holes_is_not_the_product(infill):
    experiment = infill(**TRUE, template="The king has lost his ~~~.", samples=1).experiment
    read = Beliefs(experiment.sampling, experiment.draws).chances_of_rows
    found = Dependence.of(read, experiment.sampling.template.numpy(), 22)
    assert bytes(found.bytes.tolist()) == b"hk"
    joint, independent = (
        table(23)[:, list(b"ae")].flatten() for table in (found.joint, found.product)
    )
    assert joint.tolist() == pytest.approx([0.7, 0, 0, 0.3])
    assert independent.tolist() == pytest.approx([0.49, 0.21, 0.21, 0.09])
    assert found.mutual_information()[23] == pytest.approx(0.8813, abs=1e-4)


def test_the_noise_floor_is_the_mean_distance_of_perfect_draws():
    # Of four fair tosses, 0 to 4 are heads with chances (1, 4, 6, 4, 1) / 16.
    assert noise_floor({(0,): 0.5, (1,): 0.5}, 4) == pytest.approx((2 * 0.5 + 8 * 0.25) / 16)
    assert noise_floor({(0,): 1.0}, 4) == 0


def test_each_order_picks_its_own_hole():
    laws = torch.zeros(4, 256)
    laws[0, :4] = 0.25
    laws[1, :3] = torch.tensor([0.6, 0.35, 0.05])
    laws[2, :10] = torch.tensor([0.55, *[0.05] * 9])
    laws[3, :2] = 0.5

    def first(order):
        sampling = unmasking(laws, 1, order, budget=0)
        return int((sampling.step(sampling.start(), Draws(0, CPU)).tokens != HOLE).int().argmax())

    assert list(map(first, ["left_to_right", "confidence", "margin", "entropy"])) == [0, 1, 2, 3]


def test_the_entropy_budget_sets_how_many_go_at_once(infill):
    scores = -torch.tensor([[0.1, 0.2, 0.4, 3.0]])
    assert [int(within_budget(scores, budget)) for budget in (0, 0.15, 0.35, 1)] == [1, 2, 3, 4]
    report = infill(**TRUE, order="entropy", budget=0.01, samples=100).report
    assert report["network_calls"] <= 6
    assert report["accuracy"] == pytest.approx(1)


def test_the_schedule_is_diffuthinks(infill, checkpoint):
    result = infill(model=checkpoint, template="~" * 10, order="diffuthink", steps=4, samples=2)
    left = [(step.before == HOLE).sum(1).tolist() for step in result.state.past]
    assert left == [[10, 10], [7, 7], [5, 5], [2, 2]]
    assert result.report["network_calls"] == 4


PIECES = st.just(Piece()) | st.characters(codec="utf-8").map(lambda c: Piece(c, False))


WAYS = [{"order": name} for name in ORDERS] + [{"sampler": name} for name in ("euler", "remask")]


@pytest.mark.parametrize("way", WAYS, ids=str)
@given(
    st.lists(PIECES, max_size=8),
    st.integers(1, 5),
    st.integers(1, 4),
    st.sampled_from([0, 1, 50]),
)
def test_given_bytes_stay_and_fills_are_clean_text(
    infill, checkpoint, way, pieces, run, steps, temperature
):
    template = join(pieces + [Piece()] * run)
    settings = {**way, "steps": steps, "temperature": temperature, "samples": 6}
    wanted = to_bytes(template, HOLE)
    for row in infill(model=checkpoint, template=template, **settings).state.tokens.tolist():
        pairs = list(zip(wanted, row, strict=True))
        assert all(old in (HOLE, new) for old, new in pairs)
        assert is_clean(bytes(new if old == HOLE else 32 for old, new in pairs))


def test_the_raw_model_may_break_utf8(infill, checkpoint):
    assert infill(model=checkpoint, template="a~~~", valid_utf8=False).report["utf8_fraction"] < 0.5


def test_exactly_the_bytes_with_no_clean_fill_are_banned():
    clean = [pair for pair in product(range(256), repeat=2) if is_clean(bytes(pair))]
    blank = torch.full((1, 2), HOLE)
    for slot, penalty in enumerate(Utf8(blank[0]).penalties(blank.numpy(), np.array([[0, 1]]))[0]):
        assert set(np.flatnonzero(penalty == 0)) == {pair[slot] for pair in clean}


def can_be_filled(tokens):
    """The automaton run over the whole row, with no window and no tables."""
    states = {READY}
    for token in tokens:
        moves = (move for state in states for move in MOVES[state])
        states = {end for first, last, end in moves if token == HOLE or first <= token <= last}
    return READY in states


def test_the_neighbourhood_settles_what_the_whole_row_would():
    chance = random.Random(0)
    tried = np.array([[0x0A, 0x41, 0x80, 0x90, 0xA0, 0xC2, 0xC3, 0xE0, 0xED, 0xF0, 0xF1, 0xF4]])
    for _ in range(150):
        text = "".join(chance.choices("aé\u0800한😀😀\U0010fffd", k=8)).encode()
        row = [HOLE if chance.random() < 0.6 else byte for byte in text]
        place = chance.randrange(len(row))
        utf8 = Utf8(torch.full((len(row),), HOLE))
        banned = utf8.bans(np.array([row]), np.full_like(tried, place), tried)[0]
        wanted = [not can_be_filled([*row[:place], byte, *row[place + 1 :]]) for byte in tried[0]]
        assert banned.tolist() == wanted
