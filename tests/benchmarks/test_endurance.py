"""A lecture's worth of random use, and the window closed over and over in mid-run."""

import os
import random
import shutil
import time
from pathlib import Path

import pytest

from jumpscope.gui.app import keep_smooth
from monkey import Monkey, answer_dialogs

EXAMPLE = Path(__file__).parents[2] / "plugins/examples/uniform_diffusion.py"
ACTIONS = int(os.environ.get("ACTIONS", 5000))
MINUTES = float(os.environ.get("MINUTES", 20))
SEED = int(os.environ.get("SEED", 0))


def resident_megabytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") / 2**20


def test_a_whole_lecture_of_random_use(open_plugin, qtbot, monkeypatch, record, tmp_path):
    answer_dialogs(monkeypatch)
    plugin = Path(shutil.copy(EXAMPLE, tmp_path))
    explorer = open_plugin(plugin)
    keep_smooth(explorer.window)
    monkey = Monkey(explorer, SEED, lambda: plugin.write_bytes(plugin.read_bytes() + b"\n"))
    began, memory = time.monotonic(), []
    try:
        for action in range(1, ACTIONS + 1):
            monkey.act()
            behind = time.monotonic() - began - 60 * MINUTES * action / ACTIONS
            qtbot.wait(max(round(-1000 * behind), 5))
            if action % 50 == 0:
                monkey.check_picture()
                memory.append(resident_megabytes())
    except BaseException:
        print(len(monkey.log), *monkey.log[-15:], explorer.player.scene, sep="\n")
        raise
    fifth = max(len(memory) // 5, 1)
    peaks = ", ".join(f"{max(memory[n : n + fifth]):.0f}" for n in range(0, len(memory), fifth))
    record("random use", f"{ACTIONS} actions, {(time.monotonic() - began) / 60:.1f} min")
    record("peak MB in each fifth", peaks)
    assert monkey.compared


@pytest.mark.parametrize("batch", range(10))
def test_closing_in_mid_run(open_window, qtbot, batch):
    chance = random.Random(batch)
    for _ in range(10):
        driver = open_window()
        driver.window.editor.open(chance.choice(list(driver.player.catalog.experiments)))
        driver.player.set_speed(float("inf"))
        driver.player.play()
        qtbot.wait(chance.randrange(400))
        driver.window.editor.unsaved.clear()
        assert driver.window.close()
        assert driver.window.stopped_cleanly
