import csv
import io
import json
import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

import jumpscope
from jumpscope.cli import _parser, main
from jumpscope.kit.training import Training


def test_list_gives_each_setting_and_what_it_allows(capsys):
    assert main(["list"]) == 0
    assert "gamma=1  (a number from 0 to 20)" in capsys.readouterr().out


def test_json_is_what_python_gives(capsys):
    assert main(["run", "dna.guidance", "--set", "samples=5", "--seed", "3", "--json"]) == 0
    result = jumpscope.run("dna.guidance", seed=3, samples=5)
    assert json.loads(capsys.readouterr().out) == {
        "samples": result.samples,
        "report": result.report,
    }


def test_out_never_replaces_a_file_unasked(tmp_path):
    out = tmp_path / "sites.txt"
    out.write_text("mine")
    command = ["run", "dna.guidance", "--set", "samples=5", "--out", str(out)]
    assert (main(command), out.read_text()) == (2, "mine")
    assert main([*command, "--force"]) == 0
    assert [len(line) for line in out.read_text().splitlines()] == [9] * 5


def test_out_keeps_each_sample_to_one_line(tmp_path):
    settings = ["--set", "template=a\nb ~~", "--set", "samples=2"]
    assert main(["run", "text.infill", *settings, "--out", str(out := tmp_path / "a.txt")]) == 0
    assert [line[:5] for line in out.read_text("utf-8").splitlines()] == [r"a\nb "] * 2


def test_out_is_not_emptied_by_a_run_without_samples(tmp_path, capsys):
    out = tmp_path / "z.txt"
    out.write_text("mine")
    assert main(["run", "ebm.partition", "--out", str(out), "--force"]) == 2
    printed = capsys.readouterr()
    assert ("log_z" in printed.out, "add --json" in printed.err) == (True, True)
    assert out.read_text() == "mine"


@pytest.mark.parametrize("option", ["--out=", "--set=out=", "--checkpoint="])
def test_a_place_that_cannot_be_written_is_refused_before_training(
    option, tmp_path, monkeypatch, capsys
):
    (tmp_path / "file").touch()
    monkeypatch.setattr(Training, "step", lambda *_: pytest.fail("it began to train"))
    assert main(["run", "ebm.train", f"{option}{tmp_path / 'file' / 'model'}"]) == 2
    assert "is not a writable folder" in capsys.readouterr().err


def test_output_that_its_encoding_cannot_hold_is_escaped(monkeypatch):
    pipe = io.TextIOWrapper(io.BytesIO(), "cp1252")
    monkeypatch.setattr("sys.stdout", pipe)
    assert main(["list"]) == 0
    assert rb"\u03b2" in pipe.buffer.getvalue()


def test_the_run_script_knows_which_arguments_open_the_window():
    opens_window = runpy.run_path(str(Path(__file__).parents[1] / "run.py"))["opens_window"]
    assert all(map(opens_window, [[], ["energy"], ["--plugin", "urn.py"]]))
    assert not any(opens_window([command]) for command in _parser().get_default("commands"))


def test_a_sweep_goes_to_csv(tmp_path):
    out = tmp_path / "sweep.csv"
    settings = ["--set", "model=synthetic", "--set", "networks=true", "--set", "samples=128"]
    sweep = ["sweep", "dna.guidance", "gamma=1,3", "gc_fraction", "--seeds", "2"]
    assert main([*sweep, *settings, "--out", str(out)]) == 0
    exact, strong = (
        {k: float(v) for k, v in row.items() if v}
        for row in csv.DictReader(out.read_text().split())
    )
    assert (exact["gamma"], exact["seeds"]) == (1, 2)
    assert exact["gc_fraction"] == pytest.approx(exact["exact"], abs=0.015)
    assert strong["gc_fraction"] > strong["exact"] + 0.03


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("run dna.guide", "no experiment 'dna.guide'"),
        ("run dna.rates --set gamma", "NAME=VALUE"),
        ("run dna.rates --set gamma=much", "gamma must be a number from 0 to 20"),
        ("run dna.rates --set data=1,2", "four numbers"),
        ("run dna.rates --device abacus", "device must be one of auto"),
        ("run dna.rates --preset Best", "there are 'The guided jump out of C'"),
        ("run dna.rates --seed x", "--seed"),
        (f"run dna.rates --out {'a' * 300}", "cannot write"),
        (f"check {'a' * 300}", "is no file, plugin"),
        ("list --plugin ~nobody-at-all/a.py", "there is no plugin at"),
        ("sweep dna.rates process=1,2 holding_time", "one of gamma, paths"),
        ("sweep dna.rates gamma=a holding_time", "numbers separated by commas"),
        ("sweep dna.rates gamma=1 height", "one of guided_exit_rate"),
    ],
    ids=lambda text: text[:50],
)
def test_bad_input_is_one_line_and_status_2(arguments, words, capsys):
    assert main(arguments.split()) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert words in line


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_no_display_names_the_headless_command(monkeypatch, capsys):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    assert main([]) == 2
    assert "jumpscope run dna.guidance" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("banned", "code"),
    [
        ("PySide6", "import jumpscope; jumpscope.run('dna.rates').report"),
        ("torch", "import jumpscope.cli, jumpscope.gui.app"),
    ],
)
def test_sampling_needs_no_qt_and_the_window_no_torch(banned, code):
    script = f"import sys; sys.modules['{banned}'] = None; {code}"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, env=os.environ)
    assert done.returncode == 0, done.stderr.decode()


@pytest.mark.parametrize("page", ["README.md", "docs/using.md"])
def test_the_manuals_python_runs(page):
    text = (Path(__file__).parents[1] / page).read_text(encoding="utf-8")
    names = {}
    exec(re.search(r"```python\n(.*?)```", text, re.DOTALL)[1], names)
    assert names["result"].report["target_rate"] > 0.8
