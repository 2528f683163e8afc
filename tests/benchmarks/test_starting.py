"""From the command to the first result."""

import statistics
import subprocess
import sys
import time

import pytest

WATCHER = """
import gc, os, time
from jumpscope import cli
gc.disable()  # as `main` does before this import
from jumpscope.gui.window import Window

def note(window, event, seen=[]):
    if not seen:
        seen.append(print(time.time(), flush=True))
        window.player.framed.connect(lambda: os._exit(print(time.time(), flush=True) or 0))

Window.paintEvent = note
cli.main([])
"""


@pytest.fixture(autouse=True)
def bytecode_is_kept(monkeypatch):
    """As Python does by default."""
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)


@pytest.mark.parametrize(
    "command",
    [
        "--help",
        "list",
        "run dna.rates",
        "run dna.guidance",
        "run text.infill",
        "run ebm.sample",
        "run ebm.partition",
    ],
)
def test_commands(record, command):
    times = []
    for _ in range(3):
        began = time.perf_counter()
        assert subprocess.check_output([sys.executable, "-m", "jumpscope", *command.split()])
        times.append(time.perf_counter() - began)
    record(f"jumpscope {command}", f"{statistics.median(times):.2f} s")


def test_the_window(record, tmp_path, monkeypatch):
    times = []
    for attempt in range(3):
        for folder in ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"):
            monkeypatch.setenv(folder, str(tmp_path / str(attempt)))
        began = time.time()
        moments = subprocess.check_output([sys.executable, "-c", WATCHER], timeout=60).split()
        times.append([float(moment) - began for moment in moments])
    window, picture = map(statistics.median, zip(*times, strict=True))
    assert window < picture
    record("to a window; to the first picture", f"{window:.2f} s; {picture:.2f} s")
