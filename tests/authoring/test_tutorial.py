"""Follows docs/plugins.md, and runs the tests that `jumpscope new` writes."""

import inspect
import pkgutil
import re
import runpy
import shlex
from pathlib import Path

import pytest

from jumpscope import api, kit
from jumpscope.engine.offer import HOOKS

DOCS = Path(__file__).parents[2] / "docs"


def test_the_tutorial_from_first_file_to_installed_package(
    folder, command, install, open_window, request
):
    blocks = re.findall(r"```(\w+)\n(.*?)```", (DOCS / "plugins.md").read_text("utf-8"), re.DOTALL)
    for language, text in blocks:
        if language == "python":
            (folder / text.split()[1]).write_text(text, "utf-8")
        for line in text.splitlines() if language == "console" else ():
            program, *words = shlex.split(line)[1:]
            if program == "pip":
                install(folder / words[-1])
            elif program == "pytest":
                run_tests(folder / words[-1], request)
            elif words[0] != "--plugin":
                status, said = command(*words)
                assert status == 0, said
    assert not (folder / "urn.py").exists()
    explorer = open_window(opening="my.urn")
    assert explorer.player.catalog.plugins["urn"].source.origin == "package jumpscope-urn"
    assert explorer.stage.title.text() == "Pólya's urn"


def test_the_model_and_the_sampler_of_the_diffusion_page_pass_their_checks(folder, check_plugin):
    blocks = re.findall(r"```python\n(.*?)```", (DOCS / "diffusion.md").read_text("utf-8"), re.S)
    for text in blocks:
        (folder / text.split()[1]).write_text(text, "utf-8")
    assert check_plugin(folder / "palindromes.py", folder / "coin.py") == []


def run_tests(path, request):
    """In this test's own fixtures, which saves importing torch again."""
    tests = [test for name, test in runpy.run_path(str(path)).items() if name.startswith("test_")]
    assert len(tests) == 2
    for test in tests:
        test(*map(request.getfixturevalue, inspect.signature(test).parameters))


@pytest.mark.parametrize(
    "slot",
    [None, "model", "diffusion.sampler", "ebm.sampler", "ebm.energy", "text.order", "dna.guidance"],
)
def test_a_scaffolded_plugin_passes_its_own_tests(new, request, slot):
    run_tests(new("mine", slot).with_name("test_mine.py"), request)


def test_the_reference_names_all_of_the_api():
    reference = (DOCS / "api.md").read_text("utf-8")
    names = (*api.__all__, *HOOKS, *(module.name for module in pkgutil.iter_modules(kit.__path__)))
    assert [n for n in names if not re.search(rf"`@?{n}\b", reference)] == []
