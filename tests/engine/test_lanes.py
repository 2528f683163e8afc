from dataclasses import replace

import numpy as np
import pytest

import toys
from jumpscope.api import Axis, Bars, Heatmap, Histogram, Plot, Sweep
from jumpscope.engine import overlay, sweep
from jumpscope.engine.catalog import installed
from jumpscope.engine.headless import complete, recipe_for, run_sweep
from jumpscope.engine.recipe import Edit, Recipe
from jumpscope.engine.run import Run
from jumpscope.engine.scene import Scene
from jumpscope.engine.studio import Studio
from toys import WalkParams

CATALOG = toys.catalog()
WALK = Recipe("toy.walk", WalkParams(), device="cpu")


def walk(**settings):
    return replace(WALK, params=WalkParams(**settings))


def finish(*recipes, step=20, **scene):
    return Studio(CATALOG).finish(Scene(recipes, step, **scene))


def views(frame):
    return {panel.title: panel.view for panel in frame.sheet.panels}


@pytest.mark.parametrize(
    ("experiment", "settings"),
    [
        ("dna.guidance", {"samples": 32}),
        ("dna.guidance", {"samples": 32, "sampler": "euler", "steps": 8}),
        ("dna.guidance", {"samples": 32, "sampler": "smc"}),
        ("dna.rates", {}),
        ("text.infill", {"model": "grammar", "template": "the ~~~ ~~~~ ~~~ cat."}),
        ("ebm.sample", {"size": 4, "steps": 100, "burn_in": 10}),
    ],
)
def test_an_unchanged_fork_is_its_parent_bit_for_bit(experiment, settings):
    recipe = recipe_for(installed(), experiment, settings, 3, "cpu")
    parent = Run(recipe, installed())
    parent.seek(parent.experiment.steps)
    fork = Run(recipe.forked(3).edited(Edit(3, recipe.params)), installed(), parent)
    fork.seek(parent.step)
    assert fork.state is not parent.state
    assert fork.experiment.samples(fork.state) == parent.experiment.samples(parent.state)
    np.testing.assert_equal(
        fork.experiment.report(fork.state), parent.experiment.report(parent.state)
    )


def test_lanes_overlay_in_their_own_colours_on_the_same_draws():
    shown = views(finish(WALK, walk(drift=1)))
    still, drifting = shown["Places"].layers
    assert (still.label, drifting.label) == ("drift 0", "drift 1")
    assert still.colour != drifting.colour
    assert drifting.y - still.y == pytest.approx([20] * 3)
    rows = {name: values for name, *values in shown["Lanes"].rows}
    assert rows["place"][1] - rows["place"][0] == pytest.approx(20)
    assert min(rows["seconds"][:2]) > 0


@pytest.mark.parametrize("edit_at", [6, 7, 900])
def test_the_first_difference_of_a_fork_is_found(edit_at):
    parent = walk(steps=1000)
    fork = parent.forked(6).edited(Edit(edit_at, WalkParams(steps=1000, drift=1)))
    shots = finish(parent, fork, parent.forked(2), step=1000).shots
    assert [shot.differs_at for shot in shots] == [None, edit_at + 1, None]


@pytest.mark.parametrize("fault", ["refuse", "step", "show"])
def test_a_failing_lane_stops_alone(fault):
    frame = finish(walk(fault=fault), WALK)
    assert frame.shots[0].failure is not None
    assert (frame.shots[1].failure, frame.shots[1].step) == (None, 20)
    assert isinstance(views(frame)["Places"], Plot)


def test_a_failing_panel_leaves_the_others():
    shown = views(finish(walk(fault="panel")))
    assert shown["Lazy"].text.startswith("This panel failed. ZeroDivisionError")
    assert isinstance(shown["Places"], Plot)


def test_one_truth_is_drawn_once_and_several_in_their_lanes_colours():
    def plot(truth, top):
        layers = [Bars([1, 2]), Histogram([0, 1, 2], truth, colour="truth")]
        return Plot(layers, y=Axis("", (0, top)))

    same = overlay.combine({0: plot([1, 1], 2), 1: plot([1, 1], 5)}, "ab", 0)
    assert [layer.colour for layer in same.layers] == ["accent", "sky", "truth"]
    assert [layer.slot for layer in same.layers[:2]] == [(0, 2), (1, 2)]
    assert same.y.limits == (0, 5)
    apart = overlay.combine({0: plot([1, 1], 2), 1: plot([2, 1], 2)}, "ab", 0)
    assert [layer.colour for layer in apart.layers if layer.dashed] == ["accent", "sky"]
    tiles = overlay.combine({0: Heatmap([[1]]), 2: Heatmap([[2]])}, "abc", 0)
    assert (tiles.lanes, tiles.names) == ([0, 2], ["a", "c"])


def test_a_sweep_averages_whole_runs_over_seeds():
    plan = Sweep("drift", (0, 2), "place", seeds=4)
    point = run_sweep(CATALOG, WALK, plan)[1]
    runs = [complete(CATALOG, "toy.walk", {"drift": 2}, seed, "cpu") for seed in range(4)]
    places = [run.report["place"] for run in runs]
    assert (point.mean, point.error) == pytest.approx((np.mean(places), np.std(places, ddof=1) / 2))
    assert (point.value, point.exact, point.seeds) == (2, 40, 4)
    assert views(finish(WALK, sweep=plan))[sweep.TITLE].layers[1].y[1] == point.mean


def test_a_halted_sweep_waits():
    frame = finish(WALK, sweep=Sweep("drift", (0, 2), "place"), halted=frozenset({sweep.TITLE}))
    assert (frame.sheet.panels[0].progress, frame.busy) == (0, False)


def test_a_sweep_marks_the_runs_that_cannot_be_trusted():
    settings = {"size": 8, "sampler": "block", "steps": 200, "burn_in": 50}
    recipe = recipe_for(installed(), "ebm.sample", settings, 0, "cpu")
    plan = Sweep("beta", (0.1, 0.9), "mean_energy", seeds=1)
    points = run_sweep(installed(), recipe, plan)
    assert [point.alarm for point in points] == ["", "chains disagree"]
    assert sweep.as_csv(points, plan).endswith(",chains disagree\n")
