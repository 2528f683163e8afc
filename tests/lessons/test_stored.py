"""Each version of every format still opens, and means what it meant."""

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
from jumpscope_dna.training import Train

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


def unzipped(version, name, folder):
    packed = STORED.with_name(f"version-{version}") / f"{name}.gz"
    (folder / name).write_bytes(gzip.decompress(packed.read_bytes()))
    return folder / name


@pytest.mark.parametrize("version", [1, 2])
def test_a_dna_model_of_a_users_file_with_its_exact_reference(tmp_path, version):
    """It learned every 4-mer once, of which those that begin GT are the class "site"."""
    path = unzipped(version, "sites.safetensors", tmp_path)
    if version > 1:
        unzipped(version, "sites.reference", tmp_path)
    whole = jumpscope.run("dna.guidance", model=path, networks="true")
    assert {sample[:2] for sample in whole.samples} == {"GT"}
    assert whole.report["data_target_rate"] == 1 / 16

    handed_out = tmp_path / "for students.safetensors"
    handed_out.write_bytes(Train.for_handing_out(path))
    assert b"data/sequences" not in handed_out.read_bytes()
    own, shared = (jumpscope.run("dna.guidance", model=each) for each in (path, handed_out))
    assert own.samples == shared.samples
    assert own.report["predictor_hit_rate"] == shared.report["predictor_hit_rate"]
