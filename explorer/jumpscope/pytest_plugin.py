"""Fixtures for testing plugins. pytest loads this file wherever Jumpscope is installed, so it
imports nothing slow and does nothing until a test asks for one of them.
"""

from __future__ import annotations

import gc
import os
import threading
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from jumpscope.engine.catalog import Catalog
    from jumpscope.testing import Driver

LASTING = {"tqdm_monitor", "QTipLabel"}
"""A thread and a widget that libraries make once, and keep."""


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item: pytest.Item) -> None:
    """Before any fixture, since `qtbot` would start Qt ahead of ours."""
    if "jumpscope_app" in getattr(item, "fixturenames", ()):
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


@pytest.fixture
def jumpscope_home(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    """An empty folder in place of the user's settings, models and plugins."""
    home = tmp_path / "user"
    for kind in ("data", "config"):
        monkeypatch.setattr(f"platformdirs.user_{kind}_path", lambda *_, **__: home)
        monkeypatch.setenv(f"XDG_{kind.upper()}_HOME", str(home))  # for child processes
    return home


@pytest.fixture
def jumpscope_app(request: pytest.FixtureRequest, jumpscope_home: Path) -> Iterator[Any]:
    """Qt as the window needs it: off screen, unless QT_QPA_PLATFORM says otherwise."""
    if find_spec("pytestqt") is None:
        pytest.fail('these fixtures need pytest-qt: pip install "jumpscope[test]"', pytrace=False)
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    import torch

    from jumpscope.gui.app import prepare

    application = request.getfixturevalue("qapp")
    threads, collector = torch.get_num_threads(), prepare(application)
    gc.freeze()
    yield application
    collector.timer.stop()  # type: ignore[attr-defined]
    gc.collect()
    gc.unfreeze()
    gc.enable()
    torch.set_num_threads(threads)


@pytest.fixture
def open_window(
    jumpscope_app: Any, request: pytest.FixtureRequest
) -> Iterator[Callable[..., Driver]]:
    """Opens real windows, and gives a `Driver` for each. A leaked thread or widget fails."""
    from PySide6.QtCore import QEvent

    from jumpscope.engine.catalog import installed
    from jumpscope.engine.worker import Worker
    from jumpscope.gui.window import Window
    from jumpscope.testing import Driver

    qtbot = request.getfixturevalue("qtbot")
    find_leaks = leaks(jumpscope_app)
    windows: list[Window] = []

    def open_one(load: Callable[[], Catalog] = installed, **options: Any) -> Driver:
        worker = Worker(load)
        windows.append(Window(worker, **options))
        worker.start()
        return Driver(windows[-1], qtbot)

    yield open_one
    for window in windows:
        window.editor.unsaved.clear()
        window.close()
        window.deleteLater()
    jumpscope_app.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    if found := find_leaks():
        pytest.fail(f"the test left behind {', '.join(found)}", pytrace=False)


def leaks(application: Any) -> Callable[[], list[str]]:
    """A function that names the threads and parentless widgets that have appeared since now."""
    from jumpscope.engine.stuck import LEFT_BEHIND

    threads, widgets = threading.enumerate(), application.topLevelWidgets()

    def find() -> list[str]:
        gc.collect()
        spared = {*LASTING, LEFT_BEHIND}
        new = [t for t in threading.enumerate() if t not in threads and t.name not in spared]
        for thread in new:
            thread.join(0.5)  # It may be on its way out.
        kinds = [
            w.metaObject().className() for w in application.topLevelWidgets() if w not in widgets
        ]
        strays = [f"a {kind} with no parent" for kind in kinds if kind not in LASTING]
        return [f"the thread {thread.name!r}" for thread in new if thread.is_alive()] + strays

    return find


@pytest.fixture
def explorer(open_window: Callable[..., Driver]) -> Driver:
    """A window on the installed plugins."""
    return open_window()


@pytest.fixture
def open_plugin(open_window: Callable[..., Driver]) -> Callable[..., Driver]:
    """Opens a window as `jumpscope --plugin PATH` does. A plugin that does not load fails."""
    from jumpscope.engine.catalog import installed

    def open_one(*paths: str | Path) -> Driver:
        catalog = installed(*paths)
        for name, failure in catalog.failures.items():
            if catalog.plugins[name].source.file:
                pytest.fail(f"{name} did not load: {failure.summary}", pytrace=False)
        return open_window(lambda: catalog)

    return open_one


@pytest.fixture
def check_plugin(jumpscope_app: Any) -> Callable[..., list[str]]:
    """Does what `jumpscope check` does with these paths or ids, and gives a line for each flaw."""
    from jumpscope.plugin_commands import check

    def flaws(*targets: str | Path) -> list[str]:
        failed = (verdict for verdict in check(targets) if verdict.outcome == "failed")
        return [f"{verdict.subject}: {verdict.claim}: {verdict.remark}" for verdict in failed]

    return flaws
