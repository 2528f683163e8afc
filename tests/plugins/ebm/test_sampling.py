import math

import numpy as np
import pytest
import torch
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import jumpscope
from jumpscope import InputError
from jumpscope.api import Message, Notice, Panel, View
from jumpscope_ebm.sampling.experiment import Sample
from jumpscope_ebm.sampling.tally import Trace

SAMPLERS = ["gibbs", "block", "gwg", "dmala"]


def report(**given):
    return jumpscope.run("ebm.sample", **{"device": "cpu"} | given).report


def views(experiment, state, selection):
    panels = [item for item in experiment.show(state, selection) if isinstance(item, Panel)]
    assert sum(not panel.extra for panel in panels) <= 6
    return {p.title: p.view if isinstance(p.view, View) else p.view() for p in panels}


@pytest.mark.parametrize(
    ("sampler", "size", "beta", "steps"),
    [("block", size, beta, 1000) for size in (8, 16) for beta in (0.2, 0.4406868)]
    + [("gwg", 8, 0.2, 2000), ("gibbs", 8, 0.2, 2000), ("dmala", 16, 0.2, 1000)],
)
def test_the_lattice_mean_energy_is_within_four_errors(sampler, size, beta, steps):
    found = report(sampler=sampler, size=size, beta=beta, steps=steps)
    assert abs(found["mean_energy"] - found["exact_mean_energy"]) < 4 * found["mean_energy_error"]
    assert found["mean_energy_error"] < 0.05 * abs(found["exact_mean_energy"])


def test_gwg_with_its_two_level_draw_is_right():
    found = report(size=8, beta=0.25, chains=256, steps=600, burn_in=800)
    assert (
        abs(found["mean_energy"] - found["exact_mean_energy"])
        < 4 * found["mean_energy_error"]
        < 1.5
    )


def test_chains_that_disagree_are_flagged(make):
    experiment = make(size=8, beta=0.6, sampler="block", chains=8, steps=300, burn_in=50)
    state = experiment.advance(experiment.start(), 0, experiment.steps)
    found = experiment.report(state)
    assert found["chains_disagree"] == 1
    assert found["r_hat"] > 2
    assert found["magnetisation_error"] > 0.5
    assert any("disagree" in n.text for n in experiment.show(state, {}) if isinstance(n, Notice))


def test_one_chain_gets_no_error_bar():
    found = report(chains=1, steps=50, burn_in=0)
    assert found["mean_energy_error"] == math.inf


@pytest.mark.parametrize(("field", "warned"), [(0, False), (0.1, True)])
def test_one_chain_is_warned_of_where_no_exact_mean_checks_it(make, field, warned):
    experiment = make(chains=1, field=field)
    assert any(isinstance(n, Notice) for n in experiment.show(experiment.start(), {})) == warned


@pytest.mark.parametrize("preset", Sample.presets)
def test_the_lattice_sweep_converges_whatever_came_before(preset):
    sweep = Sample.sweeps["A lattice's energy against β"]
    poor = Sample.presets[preset] | {"sampler": "gibbs", "burn_in": 0, "chains": 1}
    found = report(**poor | sweep.settings | {"beta": max(sweep.values)})
    assert found["mean_energy"] == pytest.approx(found["exact_mean_energy"], rel=0.01)


def test_the_acceptance_panel_agrees_with_what_the_chain_then_does(make):
    experiment = make(size=4, beta=0.4, burn_in=0, laziness=0.3, slow_motion=True)
    state, seen = experiment.advance(experiment.start(), 0, 3), set()
    for index in range(3, 163, 4):
        view = views(experiment, state, {})["Acceptance"]
        before, state = state, experiment.advance(state, index, 4)
        lazy = isinstance(view, Message)
        taken = not lazy and view.layers[1].y < view.layers[0].heights[0]
        assert taken == bool((before.chains.bits != state.chains.bits)[0].any())
        seen.add((lazy, bool(taken)))
    assert len(seen) == 3


def test_the_taylor_scatter_has_axes_that_fit_its_dots(make):
    experiment = make(energy="mlp")
    plot = views(experiment, experiment.start(), {})["Taylor against true"]
    reach = max(np.abs([dots.x, dots.y]).max() for dots in plot.layers[1:])
    assert plot.x.limits == plot.y.limits
    assert reach < plot.x.limits[1] < 2 * reach


@pytest.mark.parametrize("sampler", ["gwg", "dmala"])
def test_without_the_correction_the_distance_stops_falling(sampler):
    shared = {"energy": "kobe", "size": 5, "sampler": sampler, "chains": 256, "steps": 500}
    assert report(**shared)["distance"] < 0.02
    assert report(**shared, corrected=False)["distance"] > 0.1


@settings(max_examples=10, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.sampled_from(SAMPLERS),
    st.sampled_from([{"size": 3}, {"size": 12, "chains": 64, "beta_end": 1}, {"energy": "rbm"}]),
    st.lists(st.integers(1, 40), min_size=2, max_size=4),
)
def test_a_run_is_the_same_however_it_is_cut(make, sampler, given, cuts):
    experiment = make(sampler=sampler, burn_in=7, steps=100, **given)
    whole = experiment.advance(experiment.start(), 0, sum(cuts))
    state = experiment.start()
    for number, count in enumerate(cuts):
        state = experiment.advance(state, sum(cuts[:number]), count)
    assert experiment.samples(state) == experiment.samples(whole)
    np.testing.assert_array_equal(state.trace.values, whole.trace.values)
    np.testing.assert_array_equal(state.flipped_at, whole.flipped_at)
    assert torch.equal(state.lowest.bits, whole.lowest.bits)


def test_slow_motion_takes_the_same_path_in_four_stages(make):
    plain, slow = make(burn_in=0), make(burn_in=0, slow_motion=True)
    state = slow.advance(slow.advance(slow.start(), 0, 7), 7, 15)
    assert (state.done, state.phase) == (5, 2)
    assert slow.samples(state) == plain.samples(plain.advance(plain.start(), 0, 5))


def test_a_trace_of_a_million_steps_stays_small_and_keeps_its_mean():
    trace = Trace.empty(2)
    for first in range(0, 10**6, 50_000):
        trace = trace.extended(
            np.arange(first, first + 50_000.0)[:, None, None].repeat(2, 1).repeat(2, 2)
        )
    assert len(trace.values) <= 1024
    assert trace.estimates[0].mean == (10**6 - 1) / 2
    np.testing.assert_array_equal(trace.values[:, 0, 0], trace.steps - 1)


def test_a_burn_in_claims_no_figures_that_it_has_not_counted(make):
    experiment = make(size=4, burn_in=10)
    burning = experiment.advance(experiment.start(), 0, 10)
    assert not {"acceptance", "r_hat"} & set(experiment.report(burning))
    assert experiment.report(experiment.step(burning, 10))["acceptance"] > 0


def test_a_new_beta_keeps_the_chains_and_burns_in_again(make):
    warm, cold = (make(size=4, beta=beta, burn_in=20) for beta in (0.1, 0.3))
    state = warm.advance(warm.start(), 0, 50)
    assert make(size=4, beta=0.1, burn_in=20, race=True).adopt(state, 50).tally is state.tally
    adopted = cold.adopt(state, 50)
    assert cold.samples(adopted) == warm.samples(state)
    later = cold.advance(adopted, 50, 30)
    assert (later.trace.count, later.tally.trace.count) == (80, 10)


def test_a_forced_flip_changes_that_bit_alone(make):
    experiment = make(size=4, burn_in=0)
    state = experiment.advance(experiment.start(), 0, 5)
    forced = experiment.force(state, 5, {"chain": 2, "site": 7})
    assert (forced.chains.bits != state.chains.bits).nonzero().tolist() == [[2, 7]]
    after = experiment.step(forced, 5)
    assert (
        after.trace.values[-1, 0].tolist() == experiment.energy(after.chains.bits.float()).tolist()
    )
    with pytest.raises(InputError, match="no bit 17"):
        experiment.force(state, 5, {"chain": 0, "site": 16})


@pytest.mark.parametrize("sampler", SAMPLERS)
@pytest.mark.parametrize("given", [{"size": 12, "chains": 64}, {"energy": "rbm", "beta": 0.9}])
def test_an_explanation_holds_the_numbers_that_the_sampler_used(make, sampler, given):
    experiment = make(sampler=sampler, burn_in=0, **given)
    state = experiment.start()
    for index in range(12):
        selection = {"chain": index % 3, "site": 20 + index}
        before, state = state, experiment.step(state, index)
        why = experiment.explain(before, state, index, selection)
        ends = np.cumsum([0, *why.probabilities])
        assert ends[-1] == pytest.approx(1, abs=1e-5)
        assert ends[why.taken] - 1e-6 <= why.draw <= ends[why.taken + 1] + 1e-6
        move = experiment.kernel.inspect(before.chains, experiment.schedule.first, index, index % 3)
        changed = (before.chains.bits != state.chains.bits)[index % 3]
        assert torch.equal(changed, move.proposed & move.accepted)
        assert bool(move.accepted) == bool(move.accept_draw < move.acceptance)
        if move.reverse is not None:
            ratio = move.log_chance(move.reverse) - move.log_chance(move.forward)
            chance = math.exp(min(ratio - experiment.schedule.first * float(move.change), 0))
            assert float(why.formula.terms[0].value) == pytest.approx(chance, rel=6e-3)
            assert ("accepted" in why.formula.note) == bool(move.accepted)
        if sampler == "gwg":
            assert why.alternatives == [f"bit {n + 1}" for n in range(experiment.energy.bits)]
        other = why.forces[why.taken - 1]
        fork = experiment.step(experiment.force(before, index, other), index)
        place = other["chain"], other["site"]
        assert bool(fork.chains.bits[place] != before.chains.bits[place]) == other["flip"]


@pytest.mark.parametrize("slow", [False, True])
def test_event_step_finds_the_latest_flip_of_a_bit(make, slow):
    experiment = make(size=4, burn_in=3, slow_motion=slow)
    states = [experiment.start()]
    for index in range(40):
        states.append(experiment.step(states[-1], index))
    bits = torch.stack([state.chains.bits[1] for state in states])
    at_once = experiment.advance(states[0], 0, 40)
    for site in range(16):
        flips = (bits[1:, site] != bits[:-1, site]).nonzero()[:, 0].tolist()
        assert experiment.event_step(at_once, {"chain": 1, "site": site}) == max(
            flips, default=None
        )


def test_the_latest_flips_age_while_a_chain_stands_still(make):
    experiment = make(size=4, sampler="gibbs", beta=5, burn_in=0)
    state = experiment.advance(experiment.start(), 0, 400)
    steps = [experiment.event_step(state, {"site": site}) for site in range(16)]
    latest = max(step for step in steps if step is not None)
    assert latest < 390
    assert np.nanmin(views(experiment, state, {})["Latest flips"].pixels) == 400 - latest


def test_the_flips_of_a_forced_step_can_be_found_again(make):
    experiment = make(size=4, burn_in=0)
    before = experiment.advance(experiment.start(), 0, 5)
    after = experiment.step(experiment.force(before, 5, {"chain": 2, "site": 7, "flip": 1}), 5)
    changed = (before.chains.bits != after.chains.bits).numpy()
    assert changed[2, 7]
    assert changed.sum() > 1
    np.testing.assert_array_equal(after.flipped_at == 5, changed)


def test_an_rbm_sweep_away_from_beta_one_is_explained_with_its_test(make):
    experiment = make(energy="rbm", sampler="block", beta=0.5, burn_in=0)
    state, moves = experiment.start(), set()
    for index in range(20):
        before, state = state, experiment.step(state, index)
        moved = bool((before.chains.bits != state.chains.bits)[0].any())
        why = experiment.explain(before, state, index, {"site": 20})
        assert ("accepted" if moved else "refused") in why.formula.note
        assert "propose a flip" in why.alternatives
        moves.add(moved)
    assert moves == {True, False}


def test_network_calls_count_a_gradient_twice(make):
    runs = {name: make(sampler=name, burn_in=0) for name in ("gibbs", "gwg")}
    calls = {n: run.network_calls(run.advance(run.start(), 0, 10)) for n, run in runs.items()}
    assert calls == {"gibbs": 10, "gwg": 20}


@pytest.mark.parametrize("sampler", ["block", "gwg"])
def test_annealing_finds_the_ground_state(make, sampler):
    experiment = make(energy="kobe", size=14, sampler=sampler, beta=0, beta_end=5, steps=300)
    found = experiment.report(experiment.advance(experiment.start(), 0, 300))
    assert found["min_energy"] == pytest.approx(float(experiment.truth.spectrum.energies.min()))
    assert found["beta"] == 5
    assert not experiment.endless


@pytest.mark.parametrize(
    "given",
    [
        *(
            preset | {"size": 8} if preset.get("size") == 128 else preset
            for preset in Sample.presets.values()
        ),
        {"energy": "bernoulli", "size": 1, "sampler": "exact", "chains": 1},
        {"energy": "kobe", "size": 7, "order": 3, "sampler": "gibbs", "race": True},
        {"size": 3, "coupling": 1000, "sampler": "dmala", "slow_motion": True, "beta": 1},
        {"size": 2, "beta": 0, "coupling": 0, "sampler": "block"},
    ],
)
def test_every_panel_draws_on_the_run_s_device(make, given, device, stray_tensors_fail):
    experiment = make(device=device, **given | {"burn_in": 2, "steps": 20})
    state = experiment.start()
    assert "Chains" in views(experiment, state, {})
    state = experiment.advance(state, 0, 21)
    shown = views(experiment, state, {"chain": 99, "site": 9999})
    assert shown["Energy"].layers[1].x[-1] == state.done
    assert not any(map(math.isnan, experiment.report(state).values()))


@pytest.mark.parametrize(
    ("given", "field", "cause"),
    [
        ({"sampler": "exact", "size": 5}, "sampler", "at most 24 bits"),
        ({"sampler": "block", "energy": "mlp"}, "sampler", "second order"),
        ({"size": 1}, "size", "at least 2"),
        ({"size": 600}, "size", "at most 512"),
        ({"size": 256, "chains": 1000}, "chains", "at most 256"),
        ({"energy": "kobe", "size": 5000}, "order", "terms"),
        ({"energy": "kobe", "theta": "1,2,3,4"}, "theta", "take 6 weights"),
        ({"energy": "bernoulli", "size": 3, "theta": "1,2"}, "theta", "theta has 2"),
        ({"energy": "file"}, "path", "choose"),
        ({"energy": "file", "path": "no such file"}, "path", "cannot read"),
        ({"energy": "rbm", "model": "nothing"}, "model", "digits"),
    ],
)
def test_bad_settings_name_their_cause(given, field, cause):
    with pytest.raises(InputError, match=cause) as caught:
        report(**given)
    assert caught.value.field == field
