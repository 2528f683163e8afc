import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import jumpscope
import toys
from jumpscope import InputError
from jumpscope.engine.catalog import installed
from jumpscope.engine.headless import complete, recipe_for
from jumpscope.engine.history import History
from jumpscope.engine.recipe import Edit, Recipe
from jumpscope.engine.run import Run
from toys import WalkParams

CATALOG = toys.catalog()
WALK = Recipe("toy.walk", WalkParams(), device="cpu")


def state_at(recipe, step, relative=None):
    run = Run(recipe, CATALOG, relative)
    run.seek(step)
    return run.state


@given(st.lists(st.integers(0, 25), max_size=6))
def test_scrubbing_in_any_order_gives_the_same_states(steps):
    recipe = WALK.edited(Edit(4, WalkParams(drift=1))).edited(Edit(9, forced={"place": 7}))
    run = Run(recipe, CATALOG)
    for step in steps:
        run.seek(step)
        assert run.step == min(step, 20)
        assert torch.equal(run.state, state_at(recipe, step))


def test_the_window_and_python_run_the_same_sampler():
    assert torch.equal(state_at(WALK, 20), complete(CATALOG, "toy.walk", {}, device="cpu").state)


def test_an_edit_holds_from_its_step_on_with_the_same_draws():
    parent = Run(WALK, CATALOG)
    parent.seek(20)
    edited = WALK.edited(Edit(15, WalkParams(drift=2)))
    assert torch.equal(state_at(edited, 15, parent), state_at(WALK, 15))
    assert (state_at(edited, 20, parent) - parent.state).tolist() == pytest.approx([10] * 3)


def test_rewriting_a_fork_leaves_its_past_alone():
    fork = WALK.forked(6).rewritten(lambda p: p.model_copy(update={"drift": 1}), since=6)
    assert (fork.params_at(5).drift, fork.params_at(6).drift, fork.forked_at) == (0, 1, 6)
    assert fork.parts_from(WALK) == 6


def test_history_stays_within_its_budget_and_evenly_spread():
    history = History(max_bytes=20 * 8000)
    for step in range(1000):
        history.add(step, {"values": np.zeros(1000)})
    assert history.bytes <= 20 * 8000
    assert max(step - history.at_or_before(step)[0] for step in range(1000)) < 130


def test_history_keeps_only_the_ends_of_a_run_whose_states_are_huge():
    history = History(max_bytes=4000)
    for step in range(10):
        history.add(step, np.zeros(1000))
    assert (len(history), history.at_or_before(8)[0], history.at_or_before(9)[0]) == (2, 0, 9)


def test_history_counts_a_shared_array_once():
    history, shared = History(), torch.zeros(1000)
    for step in range(5):
        history.add(step, (shared, shared[:10]))
    assert history.bytes == 4000


def test_a_full_device_is_told_in_one_line():
    with pytest.raises(InputError, match=r"out of memory.*device cpu"):
        complete(CATALOG, "toy.walk", {"fault": "memory"})


def test_a_run_that_is_over_early_is_that_much_shorter():
    settings = {"model": "grammar", "networks": "true", "order": "entropy", "budget": 1}
    calls = jumpscope.run("text.infill", **settings).report["network_calls"]
    run = Run(recipe_for(installed(), "text.infill", settings, 0, "cpu"), installed())
    planned = run.steps
    run.seek(planned)
    assert run.step == run.steps == calls < planned
    run.seek(1)
    assert (run.step, run.steps) == (1, calls)
