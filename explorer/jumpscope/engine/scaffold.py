"""`jumpscope new`: a working plugin and its test, as a file or as a package."""

import keyword
import re
import sys
from importlib.util import find_spec
from pathlib import Path
from string import Template

from jumpscope.api import InputError
from jumpscope.api.hooks import API_VERSION
from jumpscope.engine.catalog import Catalog
from jumpscope.engine.settings import slot_reader
from jumpscope.kit.files import write_atomically

TEMPLATES = Path(__file__).with_name("templates")
LONGEST_NAME = 32
MODEL = "model"
"""In place of a slot: a `MaskedDiffusion`."""


def kinds(catalog: Catalog) -> dict[str, str]:
    """The summary of each slot that has a template."""
    return {name: slot.summary for name, slot in catalog.definitions.items() if slot.template}


def create(
    name: str, folder: Path, catalog: Catalog, slot: str | None = None, package: bool = False
) -> list[Path]:
    """Write an experiment, or a choice in `slot`, and give the files, the plugin's first.

    A package gets a folder of its own, into which `folder`'s plugin of that name, if any, moves.
    """
    _refuse_bad_name(name, folder)
    texts = _texts(name, catalog, slot)
    moved = [folder / file for file in texts if package and (folder / file).is_file()]
    if package:
        texts |= {path.name: path.read_bytes() for path in moved}
        texts["pyproject.toml"] = _filled(TEMPLATES / "pyproject.txt", name=name)
        folder = folder / f"jumpscope-{name}"
    if not package and name in catalog.plugins:
        origin = catalog.plugins[name].source.origin
        raise InputError(f"there is already a plugin {name} ({origin}); choose another name")
    files = {folder / file: text for file, text in texts.items()}
    for path in files:
        if path.exists():
            raise InputError(f"{path} exists; choose another name")
    for path, text in files.items():
        write_atomically(path, text)
    for path in moved:  # Two copies would confuse both their author and pytest.
        path.unlink()
    return list(files)


def _refuse_bad_name(name: str, folder: Path) -> None:
    if not re.fullmatch(r"[a-z]([a-z0-9_]*[a-z0-9])?", name) or len(name) > LONGEST_NAME:
        raise InputError(
            f"a plugin's name is up to {LONGEST_NAME} small letters, digits and _, as my_sampler; "
            f"got {name!r:.60}"
        )
    if keyword.iskeyword(name) or name == "conftest" or name.startswith("test_"):
        raise InputError(f"{name} means something to Python or pytest; choose another name")
    origin = spec.origin if (spec := find_spec(name)) else None
    if name in sys.stdlib_module_names or (origin and Path(origin).parent != folder.resolve()):
        raise InputError(f"{name} is the name of a Python module; choose another")


def _texts(name: str, catalog: Catalog, slot: str | None) -> dict[str, bytes]:
    template, opening = TEMPLATES / "experiment.txt", f'"my.{name}"'
    if slot == MODEL:
        template = TEMPLATES / "model.txt"
    elif slot is not None:
        known = catalog.definitions.get(slot)
        if known is None or known.template is None:
            raise InputError(f"the slot must be one of {', '.join(kinds(catalog))}; got {slot!r}")
        if (owner := catalog.owners.get(f"{slot}={name}", name)) != name:
            raise InputError(f"{slot} has a {name} already, from {owner}; choose another name")
        experiment, setting = slot_reader(slot, catalog)
        template, opening = known.template, f'"{experiment}", {setting}="{name}"'
    return {
        f"{name}.py": _filled(template, name=name, label=name.replace("_", " ").capitalize()),
        f"test_{name}.py": _filled(TEMPLATES / "test.txt", name=name, opening=opening),
    }


def _filled(template: Path, **words: str) -> bytes:
    return Template(template.read_text("utf-8")).safe_substitute(words, api=API_VERSION).encode()
