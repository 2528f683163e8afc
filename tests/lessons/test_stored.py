"""Version 1 of every format still opens, and means what it meant."""

import gzip
import itertools
import math
from pathlib import Path

import pytest

import jumpscope
from jumpscope.api import Sweep
from jumpscope.engine.catalog import installed
from jumpscope.engine.lessons import check_lesson, read_lesson
from jumpscope.engine.run import Run
from jumpscope.engine.scene import END

STORED = Path(__file__).parents[1] / "stored" / "version-1"


def test_the_lesson():
    rates, fork, machine = read_lesson(STORED / "lesson.toml").slides
    assert (rates.caption, rates.notes) == (r"At $\gamma = 2$, naïvely", "One line.\nAnother.")
    assert (rates.controls, rates.equation, rates.play) == (("gamma",), False, True)
    scene = rates.scene(installed())
    assert (scene.step, scene.maximised, scene.selection) == (END, "State graph", {"base": 1})
    assert (scene.recipe.seed, scene.recipe.device, scene.recipe.params.gamma) == (7, "cpu", 2)
    assert scene.sweep == Sweep("gamma", (1, 2), "guided_exit_rate", "share_to_G", seeds=1)

    scene = fork.scene(installed())
    assert (scene.active, scene.inspecting, scene.recipe.forked_at) == (1, True, 0)
    latest = scene.recipe.params_at()
    assert (scene.recipes[0].params.gamma, latest.gamma, latest.guidance) == (1, 2, "none")
    run = Run(scene.recipe, installed())
    run.seek(1)
    assert run.experiment.samples(run.state)[0][8] == "T"

    assert Path(machine.scene(installed()).recipe.params.model) == STORED / "machine.safetensors"
    assert check_lesson(STORED / "lesson.toml", installed()) == []


def test_the_energy_weights():
    def weight(v):
        hidden = -0.5 + v[0] - v[1] + 2 * v[2]
        return math.exp(0.5 * v[0] - v[2] + 0.25 * v[3]) * (1 + math.exp(hidden))

    path = STORED / "machine.safetensors"
    found = jumpscope.run("ebm.partition", energy="rbm", model=path, beta=1, estimator="exact")
    exact = math.log(sum(map(weight, itertools.product((0, 1), repeat=4))))
    assert found.report["log_z"] == pytest.approx(exact, abs=1e-5)


def test_the_text_weights_which_know_one_letter():
    found = jumpscope.run("text.infill", model=STORED / "text.safetensors", template="b~n~n~")
    assert set(found.samples) == {"banana"}


def test_the_dna_weights_which_know_one_base(tmp_path):
    path = tmp_path / "dna.safetensors"
    path.write_bytes(gzip.decompress((STORED / "dna.safetensors.gz").read_bytes()))
    found = jumpscope.run("dna.guidance", model=path, guidance="none", samples=4)
    assert found.samples == ["G" * 16] * 4
