"""Edit a copy: writes a slot's function out as a plugin of one file."""

import ast
import dataclasses
import inspect
import re
import symtable
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from importlib.util import resolve_name
from itertools import count
from pathlib import Path
from typing import Any

from jumpscope.api import Choice, InputError
from jumpscope.api.hooks import API_VERSION
from jumpscope.engine import sources
from jumpscope.engine.algorithm.functions import first_line, functions_in, loaded_source, unwrapped
from jumpscope.engine.catalog import Catalog

SHORT_CALL = 40
PLUGIN = '''\
"""A copy of {original} in the slot {slot}. Save this file to see a change in the window."""

{imports}

JUMPSCOPE_API = {api}


{body}@hookimpl
def jumpscope_choices():
    return [Choice("{slot}", "{name}", {value}, {summary})]
'''


def write_copy(choice: Choice, catalog: Catalog) -> Path:
    """Into the user's plugin folder. The file, the plugin and its choice have one free name."""
    folder, copy = sources.user_folder(), _Copy(choice)
    taken = {*catalog.plugins, *catalog.slots[choice.slot], *sources.switched_off()}
    stem = "my_" + re.sub(r"^my_|_\d+$", "", re.sub(r"\W", "_", choice.name))
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name in (f"{stem}_{n}" if n > 1 else stem for n in count(1)):
            if name not in taken:
                path, text = folder / f"{name}.py", copy.plugin(name)
                with suppress(FileExistsError), path.open("x", encoding="utf-8") as file:
                    file.write(text)
                    break
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror}.") from None
    return path


class _Copy:
    """A choice's value, and what it needs of the module that its first function comes from."""

    def __init__(self, choice: Choice) -> None:
        self._choice = choice
        function = next(functions_in(choice.value))
        self._namespace = function.__globals__
        self._text = loaded_source(function.__code__, self._namespace)[0]
        self._imports = {"jumpscope.api": {"Choice", "hookimpl"}}
        """The names to import from each module; whole modules are under ""."""
        self._value = self._spelled(choice.value)
        self._body = self._needed()

    def plugin(self, name: str) -> str:
        choice, imports = self._choice, dict(self._imports)
        lines = [f"import {module}" for module in sorted(imports.pop("", ()))]
        lines += (f"from {m} import {', '.join(sorted(imports[m]))}" for m in sorted(imports))
        lines.sort(key=lambda line: ("__future__" not in line, " jumpscope" in line))
        return PLUGIN.format(
            original=_literal(choice.name),
            slot=choice.slot,
            name=name,
            imports="\n".join(lines),
            api=API_VERSION,
            body="".join(f"{each}\n\n\n" for each in self._body),
            value=self._value,
            summary=_literal(f"My copy of {choice.name}."),
        )

    def _spelled(self, value: Any) -> str:
        """An expression that makes `value` in the copy."""
        inner = unwrapped(value)
        name = getattr(inner, "__name__", "")
        if name and self._namespace.get(name) is value:
            return name
        if isinstance(value, partial):
            parts = [value.func, *value.args]
            return self._call(partial, parts, value.keywords)
        if dataclasses.is_dataclass(value) and not isinstance(value, type):
            given = {f: getattr(value, f.name) for f in dataclasses.fields(value) if f.init}
            changed = {f.name: each for f, each in given.items() if each is not f.default}
            return self._call(type(value), [], changed)
        if inspect.isfunction(value) and name == "<lambda>" and not value.__closure__:
            return ast.unparse(loaded_source(value.__code__, value.__globals__)[1])
        module = sys.modules.get(getattr(value, "__module__", ""))
        if module and getattr(module, name, None) is value and _is_importable(module.__name__):
            self._imports.setdefault(module.__name__, set()).add(name)
            return name
        with suppress(ValueError, SyntaxError):
            ast.literal_eval(text := _literal(value))
            return text
        if callable(value) and (own := [n for n, v in self._namespace.items() if v is value]):
            return own[0]
        raise InputError(
            f"{self._choice.name} cannot be copied: {name or type(value).__name__} is made while "
            "its plugin runs, and has no name at the top level of its file."
        )

    def _call(self, maker: type, given: list[Any], named: dict[str, Any]) -> str:
        parts = [*map(self._spelled, given), *(f"{k}={self._spelled(v)}" for k, v in named.items())]
        inside = ", ".join(parts)
        if len(inside) > SHORT_CALL:
            inside = "".join(f"\n        {part}," for part in parts) + "\n    "
        return f"{self._spelled(maker)}({inside})"

    def _needed(self) -> list[str]:
        """The module's statements that the value rests on, in their order. Notes their imports."""
        body, lines = ast.parse(self._text).body, self._text.split("\n")
        module, names, copied = self._namespace["__name__"], list(_used(self._value)), {}
        for name in names:  # It grows.
            for node in body:
                if isinstance(node, ast.Import | ast.ImportFrom):
                    self._import(node, name)
                elif name in _bound(node) and node not in copied:
                    is_theirs = self._namespace.get(name) is not self._choice.value
                    if isinstance(node, ast.ClassDef) and is_theirs and _is_importable(module):
                        self._imports.setdefault(module, set()).add(name)  # isinstance needs it
                    else:
                        copied[node] = "\n".join(lines[first_line(node) - 1 : node.end_lineno])
                        names += _used(copied[node]) - set(names)
        return [copied[node] for node in body if node in copied]

    def _import(self, node: ast.Import | ast.ImportFrom, name: str) -> None:
        module = ""
        if isinstance(node, ast.ImportFrom):
            relative = "." * node.level + (node.module or "")
            module = resolve_name(relative, self._namespace.get("__package__"))
        for alias in node.names:
            bound = alias.asname or alias.name.partition(".")[0]
            if bound == "*" and hasattr(sys.modules.get(module), name):
                self._imports.setdefault(module, set()).add(name)
            elif bound == name or module == "__future__":
                self._imports.setdefault(module, set()).add(ast.unparse(alias))


def _is_importable(module: str) -> bool:
    """A plugin file is run, not imported."""
    return getattr(sys.modules.get(module), "__spec__", None) is not None


def _literal(value: Any) -> str:
    text = repr(value)
    return f'"{text[1:-1]}"' if isinstance(value, str) and '"' not in text else text


def _used(source: str) -> set[str]:
    """The global names that it reads."""
    tables = [symtable.symtable(source, "", "exec")]
    for table in tables:
        tables += table.get_children()
    symbols = (symbol for table in tables for symbol in table.get_symbols())
    return {each.get_name() for each in symbols if each.is_referenced() and each.is_global()}


def _bound(node: ast.AST) -> Iterator[str]:
    """The global names that a statement sets, or sets a part of."""
    match node:
        case ast.FunctionDef() | ast.ClassDef():
            yield node.name
        case ast.alias():
            yield node.asname or node.name.partition(".")[0]
        case ast.Name(ctx=ast.Store()):
            yield node.id
        case (
            ast.Subscript(ast.Name() as whole, ctx=ast.Store())
            | ast.Attribute(ast.Name() as whole, ctx=ast.Store())
            | ast.Expr(ast.Call(ast.Attribute(ast.Name() as whole)))
        ):
            yield whole.id
        case ast.comprehension() | ast.If(ast.Compare(ast.Name("__name__"))):
            pass
        case _:
            for child in ast.iter_child_nodes(node):
                yield from _bound(child)
