import shutil
import signal
from pathlib import Path

import pytest

from jumpscope.engine.catalog import Catalog
from jumpscope.engine.headless import complete


@pytest.fixture
def plugin(tmp_path, monkeypatch):
    """The learner's file, in a current folder that also holds numbers.txt."""
    (folder := tmp_path / "work").mkdir()
    monkeypatch.chdir(folder)
    (folder / "numbers.txt").write_text("1 2 3")
    return Path(shutil.copy(Path(__file__).parents[1] / "learner.py", folder))


@pytest.fixture
def load(plugin):
    return lambda: Catalog(named=(plugin,)).refreshed()


@pytest.fixture
def fit(load):
    def run(seed=0, checkpoint=None, **settings):
        settings = {"data": "numbers.txt"} | settings
        return complete(load(), "toy.fit", settings, seed, "cpu", checkpoint)

    return run


@pytest.fixture
def interrupted(fit, monkeypatch):
    """Trains until a Ctrl+C in the step that leads to step 8."""
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.

    def run(**settings):
        with monkeypatch.context() as patch:
            patch.setenv("SIGNALS_AT_7", "SIGINT")
            with pytest.raises(KeyboardInterrupt):
                fit(**settings)

    yield run
    signal.signal(signal.SIGINT, usual)
