"""Where plugins come from, what is refused, and `jumpscope new`."""

import subprocess
import sys

import pytest

import jumpscope
from jumpscope.engine import sources
from jumpscope.engine.catalog import installed


def test_a_file_loads_from_the_users_folder_or_when_named_and_never_unasked(new, command):
    path = new("flips")
    assert "my.flips" not in installed().experiments
    assert command("run", "my.flips", "--plugin", path)[0] == 0
    report = jumpscope.run("my.flips", plugin=path, samples=20_000).report
    assert report["ones"] == pytest.approx((1 - 0.9**30) / 2, abs=0.005)
    assert command("new", "other", "--into", sources.user_folder())[0] == 0
    assert list(installed().plugins)[4:] == ["other"]


@pytest.mark.parametrize(
    ("old", "mistake", "words"),
    [
        ("JUMPSCOPE_API = 1", "import from_the_future\nJUMPSCOPE_API = 2", "version 2 of the"),
        ('"my.flips"', '"dna.rates"', "dna.rates is taken by the plugin dna (built in)"),
        ("@hookimpl\n", "", "it has no hook"),
        ("jumpscope_experiments", "jumpscope_experiment", "did you mean jumpscope_experiments?"),
        ("return [Flips]", "return Flips", "must return a list"),
        ("BITS = 12", "BITS = twelve", "'twelve' is not defined (flips.py, line 8)"),
    ],
)
def test_a_refused_plugin_says_why(new, edit, old, mistake, words):
    edit(path := new("flips"), old, mistake)
    catalog = installed(path)
    assert words in catalog.failures["flips"].summary
    assert catalog.experiments["dna.rates"].__module__.startswith("jumpscope_dna")


def test_a_misspelt_slot_is_reported(new, edit):
    edit(path := new("mine", "text.order"), '"text.order"', '"text.orders"')
    assert "no experiment reads the slot 'text.orders'" in installed(path).failures["mine"].summary


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["new", "../up"], "small letters"),
        (["new", "random"], "a Python module"),
        (["new", "flips"], "exists"),
        (["new", "gwg", "--slot", "ebm.sampler"], "has a gwg already"),
        (["new", "mine", "--slot", "ebm"], "must be one of"),
        (["list", "--plugin", "absent.py"], "no plugin at absent.py"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_overwritten(folder, command, words, cause):
    (folder / "test_flips.py").write_text("mine")
    status, said = command(*words)
    assert (status, cause in said) == (2, True)
    assert {path.name: path.read_text() for path in folder.iterdir()} == {"test_flips.py": "mine"}


def test_an_unrelated_pytest_run_loads_nothing_slow(folder):
    (folder / "test_other.py").write_text(
        "import sys\n"
        "def test_it(pytestconfig):\n"
        "    assert pytestconfig.pluginmanager.has_plugin('jumpscope')\n"
        "    assert not {'torch', 'PySide6', 'numpy', 'pydantic'} & sys.modules.keys()\n"
    )
    words = [sys.executable, "-m", "pytest", "-p", "no:pytest-qt", "-p", "no:hypothesispytest"]
    done = subprocess.run(words, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
