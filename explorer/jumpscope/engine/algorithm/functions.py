"""Finds the functions inside a slot's value, and their source as it was loaded."""

import ast
import dataclasses
import inspect
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache, partial
from importlib.util import decode_source
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

from jumpscope.api import Experiment, InputError
from jumpscope.engine.catalog import Catalog

SOURCE = "__jumpscope_source__"
"""Where a module keeps its text. Its functions hold on to that when a new version replaces it."""

Definition = ast.FunctionDef | ast.Lambda


def unwrapped(value: Any) -> Any:
    """What lies under any partials, decorators and bound methods."""
    value = inspect.unwrap(value)
    if isinstance(value, partial):
        return unwrapped(value.func)
    if inspect.ismethod(value):
        return unwrapped(value.__func__)
    if inspect.isfunction(value) and value.__code__.co_flags & inspect.CO_VARARGS:
        held = inspect.getclosurevars(value).nonlocals.values()  # a decorator without `wraps`
        if len(inner := [f for f in held if inspect.isfunction(f) and f is not value]) == 1:
            return unwrapped(inner[0])
    return value


def functions_in(value: Any) -> Iterator[FunctionType]:
    """Itself, or a class's own methods, or a dataclass's fields, or an object's `__call__`."""
    value = unwrapped(value)
    if inspect.isfunction(value):
        yield value
        return
    if isinstance(value, type):
        parts = list(vars(value).values())
    else:
        fields = dataclasses.fields(value) if dataclasses.is_dataclass(value) else ()
        parts = [*(getattr(value, field.name) for field in fields), type(value).__call__]
    yield from filter(inspect.isfunction, map(unwrapped, filter(callable, parts)))


def slot_holding(experiment: Experiment[Any, Any], *wanted: Any) -> str | None:
    """The setting whose chosen value holds one of these functions or codes, the first by choice."""
    for each in wanted:
        codes = [each] if isinstance(each, CodeType) else [f.__code__ for f in functions_in(each)]
        for setting, value in experiment.chosen.items():
            if any(function.__code__ in codes for function in functions_in(value)):
                return setting
    return None


def keep_sources(catalog: Catalog) -> None:
    """Note the text of the add-ons that were just loaded, before anyone edits it."""
    current = (p for p in catalog.plugins.values() if p.is_current(p.source, on=True))
    files = {str(path) for plugin in current for path in plugin.stamps}
    for module in list(sys.modules.values()) if files else ():
        if inspect.ismodule(module) and vars(module).get("__file__") in files:
            _text(vars(module), vars(module)["__file__"])


def _text(namespace: dict[str, Any], file: str) -> str:
    if SOURCE not in namespace:
        with suppress(OSError, SyntaxError, UnicodeError):
            namespace[SOURCE] = decode_source(Path(file).read_bytes())
    return str(namespace.get(SOURCE, ""))


def loaded_source(code: CodeType, namespace: dict[str, Any]) -> tuple[str, Definition]:
    """The text of the file that `code` came from, whose globals these are, and its place in it."""
    text = _text(namespace, code.co_filename)
    if (found := _definitions(text).get(code)) is None:
        namespace.pop(SOURCE, None)
        file = Path(code.co_filename).name
        raise InputError(
            f"{code.co_name} has no source: {file} is gone, or changed since it loaded."
        )
    return text, found


@lru_cache(maxsize=16)
def _definitions(text: str) -> Mapping[CodeType, Definition]:
    """By the code that each compiles to, which is equal only if the text is what was loaded."""
    try:
        tree = ast.parse(text)
        pending = [compile(tree, "", "exec", dont_inherit=True)]
    except (SyntaxError, ValueError):
        return {}
    nodes = [node for node in ast.walk(tree) if isinstance(node, Definition)]
    found = {}
    for code in pending:
        pending += (each for each in code.co_consts if isinstance(each, CodeType))
        for node in nodes:
            name = node.name if isinstance(node, ast.FunctionDef) else "<lambda>"
            if (name, first_line(node)) == (code.co_name, code.co_firstlineno):
                found[code] = node
    return found


def first_line(node: ast.stmt | ast.expr) -> int:
    """Counting its decorators."""
    return min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))
