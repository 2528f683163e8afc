"""Where plugins come from: installed packages, and files. Finding one runs none of its code."""

import hashlib
import importlib
import importlib.util
import itertools
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache, partial
from importlib import metadata
from pathlib import Path
from types import ModuleType

import platformdirs

from jumpscope.api import InputError
from jumpscope.api.hooks import API_VERSION, PROJECT
from jumpscope.engine.plugin_files import read_source, run_file, with_neighbours, without_helpers
from jumpscope.kit.files import user_path

BUILT_IN = "built in"
NOT_PLUGINS = ("test_", "conftest.", "_", ".")
"""How the names of files begin that are passed over in a folder."""


@dataclass(frozen=True)
class Source:
    """`origin` says where it is from. Either `file` or `package` is what to watch for changes."""

    name: str
    origin: str
    load: Callable[[], object] = field(compare=False)
    version: str = ""
    file: Path | None = None
    package: str | None = None

    def files(self) -> list[Path]:
        """Those of its files that have been loaded."""
        found = (getattr(module, "__file__", None) for module in _modules(self.package).values())
        return with_neighbours(self.file) if self.file else [Path(name) for name in found if name]


def user_folder() -> Path:
    """The folder whose files load at every start."""
    return platformdirs.user_data_path(PROJECT, appauthor=False) / "plugins"


def _off_file() -> Path:
    return platformdirs.user_config_path(PROJECT, appauthor=False) / "plugins-off.txt"


def switched_off() -> frozenset[str]:
    path = _off_file()
    return frozenset(path.read_text("utf-8", "replace").splitlines() if path.is_file() else ())


def switch(name: str, on: bool) -> None:
    names = switched_off() - {name} if on else switched_off() | {name}
    _off_file().parent.mkdir(parents=True, exist_ok=True)
    _off_file().write_text("".join(f"{each}\n" for each in sorted(names)), "utf-8")


def plugin_path(given: str | Path) -> Path:
    """The absolute path of a plugin file, or of a folder of them, that the user named."""
    path = user_path(given).resolve()
    if not os.path.exists(path):  # noqa: PTH110 (never raises)
        raise InputError(f"there is no plugin at {given}")
    if not path.is_dir() and path.suffix != ".py":
        raise InputError(f"a plugin is a .py file, or a folder of them; got {given}")
    return path


def in_files(paths: Iterable[Path]) -> list[Source]:
    """Each of `paths` is a file, or a folder of them."""
    files: list[Path] = []
    for path in paths:
        if path.is_dir():
            named = [f for f in sorted(path.glob("*.py")) if not f.name.startswith(NOT_PLUGINS)]
            files += without_helpers(named)
        elif path.suffix == ".py":
            files.append(path)
    return [Source(f.stem, str(f), partial(_run_file, f), file=f) for f in dict.fromkeys(files)]


def in_packages() -> tuple[Source, ...]:
    """The shared samplers and the `jumpscope` entry points: ours first, so a newcomer is blamed."""
    return _in_packages(tuple(sys.path))


@lru_cache(maxsize=1)
def _in_packages(_search_path: tuple[str, ...]) -> tuple[Source, ...]:
    core = partial(importlib.import_module, "jumpscope.diffusion.plugin")
    found = [Source("diffusion", BUILT_IN, core, metadata.version(PROJECT))]
    for entry in metadata.entry_points(group=PROJECT):
        assert entry.dist is not None
        name, version = entry.dist.name, entry.dist.version
        if name == PROJECT:  # Other plugins hold its classes, so it is never loaded twice.
            found.append(Source(entry.name, BUILT_IN, entry.load, version))
        else:
            package = entry.module.partition(".")[0]
            load = partial(_import_afresh, entry, package, itertools.count())
            found.append(Source(entry.name, f"package {name}", load, version, package=package))
    return tuple(sorted(found, key=lambda source: source.origin != BUILT_IN))


def digest(plugin: object) -> str:
    """Of a loaded plugin's file, or of every Python file in its package."""
    name = plugin.__name__ if isinstance(plugin, ModuleType) else getattr(plugin, "__module__", "")
    top = sys.modules.get(name.partition(".")[0])
    folders, file = getattr(top, "__path__", ()), getattr(top, "__file__", None)
    files = [each for folder in folders for each in sorted(Path(folder).rglob("*.py"))]
    found = hashlib.sha256()
    for each in files or (with_neighbours(Path(file)) if file else []):
        with suppress(OSError):
            found.update(each.read_bytes())
    return found.hexdigest()


def _modules(package: str | None) -> dict[str, ModuleType]:
    loaded = list(sys.modules.items()) if package else []
    return {name: module for name, module in loaded if name.partition(".")[0] == package}


def _import_afresh(entry: metadata.EntryPoint, package: str, loads: Iterator[int]) -> object:
    """The first load shares any import that the program has made; later ones read the files."""
    if next(loads) > 0:
        for name in _modules(package):
            del sys.modules[name]
        importlib.invalidate_caches()
    spec = importlib.util.find_spec(entry.module)
    if spec and spec.has_location and spec.origin:
        _require_api_version(Path(spec.origin).read_bytes())
    return entry.load()


def _run_file(path: Path) -> ModuleType:
    _require_api_version(source := read_source(path))
    return run_file(path, source)


def _require_api_version(source: bytes) -> None:
    """Read from the text, since the imports of such a plugin may well fail first."""
    declared = re.search(rb"^JUMPSCOPE_API\s*(?::\s*int\s*)?=\s*(\d+)", source, re.MULTILINE)
    if declared and (wanted := int(declared[1])) != API_VERSION:
        stale = "Jumpscope" if wanted > API_VERSION else "the plugin"
        raise InputError(
            f"it is written for version {wanted} of the plugin API, and this Jumpscope has "
            f"version {API_VERSION}; update {stale}"
        )
