import subprocess
import sys

import pytest

from jumpscope.cli import main
from jumpscope.engine import scaffold
from jumpscope.engine.catalog import installed


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty current folder."""
    (path := tmp_path / "work").mkdir()
    monkeypatch.chdir(path)
    return path


@pytest.fixture
def edit():
    def replace(path, old, new):
        text = path.read_text("utf-8")
        assert old in text
        path.write_text(text.replace(old, new), "utf-8")

    return replace


@pytest.fixture
def new(folder):
    """Scaffolds a plugin, and gives its file."""
    return lambda name, slot=None: scaffold.create(name, folder, installed(), slot)[0]


@pytest.fixture
def command(capsys):
    def run(*words):
        status = main([str(word) for word in words])
        return status, " ".join("".join(capsys.readouterr()).split())

    return run


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Installs a project into a folder on the import path, with no network."""
    site = tmp_path / "site"

    def install_one(project):
        pip = [sys.executable, "-m", "pip", "install", "--target", site, "--no-cache-dir"]
        offline = ["--no-index", "--no-deps", "--no-build-isolation", "--disable-pip-version-check"]
        subprocess.run([*pip, *offline, project], check=True)
        monkeypatch.syspath_prepend(site)
        return site

    yield install_one
    for module in site.glob("*.py"):
        sys.modules.pop(module.stem, None)
