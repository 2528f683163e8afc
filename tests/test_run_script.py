import importlib.util
from pathlib import Path

import pytest


@pytest.fixture
def script(monkeypatch, tmp_path):
    spec = importlib.util.spec_from_file_location("run", Path(__file__).parents[1] / "run.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.commands = []
    module.PYTHON, module.STAMP = tmp_path / "python", tmp_path / "stamp"
    module.loads = lambda library: library != "libEGL.so.1"
    monkeypatch.setattr("subprocess.call", lambda command, **_: module.commands.append(command))
    monkeypatch.setattr("shutil.which", lambda name: name == "apt-get")
    return module


def test_the_environment_is_made_once(script):
    script.ensure_environment()
    assert "torch==2.13.0" in script.commands[1]
    script.PYTHON.touch()
    script.ensure_environment()
    assert len(script.commands) == 2


def test_a_missing_library_is_named_with_its_install_command(script, monkeypatch):
    monkeypatch.setattr("os.geteuid", lambda: 1000, raising=False)
    with pytest.raises(SystemExit, match=r"sudo apt-get install -y libegl1$"):
        script.ensure_libraries(script.QT_LIBRARIES)
    assert not script.commands


def test_root_installs_it(script, monkeypatch):
    monkeypatch.setattr("os.geteuid", lambda: 0, raising=False)
    script.ensure_libraries(script.QT_LIBRARIES)
    assert script.commands[-1] == ("apt-get", "install", "-y", "libegl1")
