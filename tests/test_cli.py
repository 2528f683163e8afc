import csv
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import jumpscope
from jumpscope.cli import main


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
        ("sweep dna.rates process=1,2 holding_time", "one of gamma, paths"),
        ("sweep dna.rates gamma=a holding_time", "numbers separated by commas"),
        ("sweep dna.rates gamma=1 height", "one of guided_exit_rate"),
    ],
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
