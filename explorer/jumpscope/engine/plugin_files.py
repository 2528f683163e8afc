"""Runs a single-file plugin, which may import the Python files that lie beside it."""

import builtins
import re
import sys
from contextlib import suppress
from functools import lru_cache
from importlib.machinery import PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any

from jumpscope.api import InputError

_IMPORT = re.compile(rb"^[ \t]*(?:from +\.?(\w+)|(?:from +\. +)?import +([\w, ]+))", re.MULTILINE)


def read_source(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def run_file(path: Path, source: bytes) -> ModuleType:
    """From its source: bytecode is dated to the second, and would hide a quick second save.

    Each run has its own copies of its neighbours, and no other code can import them.
    """
    own_name, loaded = f"jumpscope_file_{path.stem.replace('.', '_')}", dict[str, ModuleType]()

    def run(file: Path, source: bytes, name: str) -> ModuleType:
        module = loaded[file.stem] = ModuleType(name)
        vars(module).update(__file__=str(file), __builtins__=vars(builtins) | {"__import__": find})
        sys.modules[name] = module  # where dataclasses and pydantic look names up
        exec(compile(source, file, "exec"), vars(module))
        return module

    def neighbour(name: str) -> ModuleType:
        file = path.with_name(f"{name}.py")
        return loaded.get(name) or run(file, read_source(file), f"{own_name}_{name}")

    def find(
        name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        if level == 1 and not name:
            vars(folder := ModuleType(own_name)).update({n: neighbour(n) for n in fromlist})
            return folder
        if level == 1 or _is_beside(path, name):
            return neighbour(name)
        return builtins.__import__(name, globals, locals, fromlist, level)

    return run(path, source, own_name)


def _is_beside(path: Path, name: str) -> bool:
    """A library of the same name comes first."""
    file = path.with_name(f"{name}.py")
    if name in sys.stdlib_module_names or not file.is_file():
        return False
    installed = PathFinder.find_spec(name)
    return (
        not (installed and installed.origin) or Path(installed.origin).resolve() == file.resolve()
    )


@lru_cache(maxsize=256)
def _imported_names(path: Path, modified: int, size: int) -> tuple[str, ...]:
    lists = (single or several for single, several in _IMPORT.findall(path.read_bytes()))
    return tuple(
        part.split()[0].decode() for each in lists for part in each.split(b",") if part.strip()
    )


def with_neighbours(path: Path) -> list[Path]:
    """The file, and those beside it that it imports, or that they do. It runs none of them."""
    found = [path]
    for file in found:
        with suppress(OSError):
            status = file.stat()
            for name in _imported_names(file, status.st_mtime_ns, status.st_size):
                if (other := path.with_name(f"{name}.py")) not in found and _is_beside(path, name):
                    found.append(other)
    return found


def without_helpers(files: list[Path]) -> list[Path]:
    """Less those that have no hook of their own, and that another of them imports."""
    imported = {other for file in files for other in with_neighbours(file)[1:]}
    return [file for file in files if file not in imported or b"hookimpl" in read_source(file)]
