"""Training from the shell and from Python: signals, resuming, destinations and cards."""

import hashlib
import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import torch

from jumpscope import InputError
from jumpscope.cli import main
from jumpscope.engine.headless import recipe_for
from jumpscope.engine.recipe import Edit
from jumpscope.engine.run import Run
from jumpscope.engine.training import store
from jumpscope.kit.training import CHECKPOINT
from jumpscope.kit.weights import read_weights, write_weights

CHILD = """
import signal, sys
from jumpscope.cli import main
from jumpscope.engine import sources
from jumpscope.engine.training import keeper
signal.signal(signal.SIGINT, signal.default_int_handler)
sources.in_packages, keeper.LEAST_SECONDS = tuple, 0
sys.exit(main(sys.argv[1:]))
"""
COMMAND = ["run", "toy.fit", "--plugin", "learner.py", "--device=cpu", "--set=data=numbers.txt"]
posix = pytest.mark.skipif(sys.platform != "linux", reason="a child finds the store by XDG")


def weights(path):
    return {name: t.tolist() for name, t in read_weights(Path(path), "line")[1].items()}


def card(model):
    return Path(model).with_suffix(".card.md").read_text("utf-8")


def first_step(result):
    return type(result.experiment).taken[0]


@pytest.fixture
def childs_store(user_folder, monkeypatch):
    monkeypatch.setattr(store, "folder", lambda: user_folder / "jumpscope" / "training")


@posix
@pytest.mark.parametrize(("name", "status"), [("SIGINT", 130), ("SIGTERM", 143)])
def test_a_signal_keeps_the_training_for_the_same_command(name, status, fit, childs_store, capsys):
    unbroken = fit().saved
    environment = os.environ | {"SIGNALS_AT_7": name}
    child = [sys.executable, "-c", CHILD, *COMMAND]
    done = subprocess.run(child, env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stderr.splitlines()) == (
        status,
        ["Stopped, and kept at step 8 of 40. Run the same command to go on."],
    )
    resumed = fit()
    assert "Going on from step 8 of 40" in capsys.readouterr().err
    assert (first_step(resumed), weights(resumed.saved)) == (8, weights(unbroken))
    assert list(store.folder().iterdir()) == []


def test_a_second_ctrl_c_does_not_wait_for_the_step(interrupted, fit, monkeypatch):
    monkeypatch.setenv("SIGNALS_AT_3", "SIGINT SIGINT")
    with pytest.raises(KeyboardInterrupt):
        fit()
    assert (store.kept_runs(), signal.getsignal(signal.SIGINT)) == ([], signal.default_int_handler)


@pytest.mark.parametrize("other", ["setting", "seed", "data", "plugin"])
def test_another_run_is_never_resumed(other, interrupted, fit, plugin, capsys):
    interrupted()
    if edited := {"data": Path("numbers.txt"), "plugin": plugin}.get(other):
        edited.write_text(edited.read_text() + "\n4")
    result = fit(**{"setting": {"learning_rate": 0.1}, "seed": {"seed": 1}}.get(other, {}))
    assert (first_step(result), len(store.kept_runs())) == (0, 1)
    assert "Other unsaved training is kept" in capsys.readouterr().err


def test_a_damaged_checkpoint_is_passed_over(interrupted, fit, capsys):
    interrupted()
    next(store.folder().glob("*/*.checkpoint")).write_bytes(b"torn")
    assert first_step(fit()) == 0
    assert "Passing over toy.fit on numbers.txt" in capsys.readouterr().err


def test_a_checkpoint_knows_its_data_by_content(interrupted, fit):
    Path("more.txt").write_text("7")
    base, file = fit(out="base.safetensors").saved, Path("run.checkpoint")
    interrupted(checkpoint=file, data="numbers.txt|more.txt", start_from=str(base))
    assert store.kept_runs() == []
    kept, same = file.read_bytes(), {"data": "numbers.txt|moved.txt", "start_from": str(base)}
    Path("more.txt").rename("moved.txt")
    assert first_step(fit(checkpoint=file, **same)) == 8
    for name, path in (("start_from", base), ("data", Path("moved.txt"))):
        file.write_bytes(kept)
        path.write_text("8")
        with pytest.raises(InputError, match=f"was made with other {name}"):
            fit(checkpoint=file, **same)


def test_an_older_checkpoint_still_resumes(interrupted, fit):
    interrupted(checkpoint=(file := Path("run.checkpoint")))
    config, tensors = read_weights(file, CHECKPOINT)
    older = {name: config[name] for name in ("losses", "held_out")}
    del config["run"]["pull"]
    write_weights(
        file, CHECKPOINT, older | {"run": config["run"] | {"data": "numbers.txt"}}, tensors
    )
    assert first_step(fit(checkpoint=file)) == 8


def test_training_without_checkpoints_runs(fit, plugin):
    without = "Fit.write_checkpoint = Experiment.write_checkpoint\n"
    plugin.write_text(plugin.read_text() + without)
    assert fit().saved.is_file()
    assert not store.folder().exists()


def test_a_default_destination_that_cannot_be_written_is_refused_first(
    fit, user_folder, monkeypatch, capsys
):
    user_folder.write_text("a file in the folder's place")
    with monkeypatch.context() as patch:
        patch.setenv("SIGNALS_AT_0", "it must not get this far")
        with pytest.raises(InputError, match="is not a writable folder; set out"):
            fit()
    assert fit(out="elsewhere.safetensors").saved.is_file()
    assert "This training is not being kept" in capsys.readouterr().err


def test_training_outlives_a_save_that_fails(fit, plugin):
    spoil = "    def describe(self):\n        os.makedirs('a.card.md', exist_ok=True)\n"
    plugin.write_text(plugin.read_text().replace("    def describe(self):\n", spoil))
    with pytest.raises(InputError, match=r"cannot write .*The training is kept"):
        fit(out="a.safetensors")
    result = fit(out="b.safetensors")
    assert (type(result.experiment).taken, len(result.state.losses)) == ([], 40)


def test_a_save_that_was_interrupted_is_not_refused_for_its_own_file(fit, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr("jumpscope.kit.training.model_card", interrupt)
        with pytest.raises(KeyboardInterrupt):
            fit(out="a.safetensors")
    assert "Trained for 40 steps" in card(fit(out="a.safetensors").saved)


@pytest.mark.parametrize("fate", ["edited", "deleted"])
@pytest.mark.parametrize(("change", "mean"), [({"learning_rate": 0.1}, 2), ({"scale": 10.0}, 20)])
@torch.no_grad()
def test_a_live_change_keeps_the_data(load, fate, change, mean):
    catalog, data = load(), Path("numbers.txt")
    recipe = recipe_for(catalog, "toy.fit", {"data": data}, 0, "cpu")
    (before := Run(recipe, catalog)).seek(5)
    data.write_text("100") if fate == "edited" else data.unlink()
    after = Run(recipe.edited(Edit(5, recipe.params.model_copy(update=change))), catalog, before)
    after.seek(40)
    saved = after.experiment.save(after.state)
    assert read_weights(saved, "line")[0] == {"mean": mean}
    assert hashlib.sha256(b"1 2 3").hexdigest() in card(saved)
    name = next(iter(change)).replace("_", " ")
    assert f"No command remakes it, since the {name} was changed at step 5." in card(saved)


@torch.no_grad()
def test_a_save_on_the_way_changes_nothing_and_says_so(load, fit):
    catalog, settings = load(), {"data": "numbers.txt", "learning_rate": 1, "out": "a.safetensors"}
    run = Run(recipe_for(catalog, "toy.fit", settings, 0, "cpu"), catalog)
    for step in range(1, 41):
        run.seek(step)
        text = card(run.experiment.save(run.state))
        assert (f"it was saved at step {step} of 40" in text) == (step < 40)
    unbroken = fit(**settings | {"out": None})
    assert run.state.held_out == unbroken.state.held_out
    assert weights("a.safetensors") == weights(unbroken.saved)
    Path("a.safetensors").write_text("someone else's")
    with pytest.raises(InputError, match="exists"):
        run.experiment.save(run.state)


def test_a_cards_command_remakes_the_model(fit, plugin, capsys):
    shutil.copy("numbers.txt", "ones")
    fit(out=fit().saved.with_name("mine.safetensors"))
    made = fit(seed=3, data=str(Path("ones").absolute()), pull=None, start_from="mine")
    shutil.copy(made.saved.with_name("mine.safetensors"), plugin.parent)
    text = card(made.saved)
    assert str(plugin.parent.parent) not in text
    assert "started from a model of its author's" in text
    assert "the plugin learner.py" in text
    assert main([*shlex.split(text.splitlines()[-1])[1:], "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["report"] == made.report
    assert weights(made.saved.name) == weights(made.saved)


def test_the_data_is_never_saved_over(fit):
    with pytest.raises(InputError, match="would destroy the data"):
        fit(out="./numbers.txt", overwrite=True)
    assert Path("numbers.txt").read_text() == "1 2 3"
