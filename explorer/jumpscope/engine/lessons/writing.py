"""Writes a lesson as TOML that a person can read and edit."""

from pathlib import Path
from typing import Any

from jumpscope.api import InputError
from jumpscope.engine.lessons.model import FORMAT, Lesson
from jumpscope.engine.lessons.reading import MAX_BYTES
from jumpscope.kit.files import write_atomically

HEADINGS = {"slides": "scene", "lanes": "lane", "changes": "change"}
"""Each list of records, and the heading that one of them gets."""


def write_lesson(lesson: Lesson, path: Path) -> None:
    """Files are named relative to the lesson's own folder."""
    import tomlkit

    fields = lesson.model_dump(context=path.absolute().parent, exclude_defaults=True)
    body = tomlkit.dumps(_record({"format": FORMAT, "title": lesson.title, **fields}))
    content = f"{body.rstrip()}\n\n[end]\n".encode(errors="replace")
    if len(content) > MAX_BYTES:
        raise InputError(f"a lesson may take up {MAX_BYTES / 2**20:g} MB; split this one in two")
    write_atomically(path, content)


def _record(fields: dict[str, Any]) -> Any:
    """A scene's settings get a line each; smaller tables stay on one."""
    import tomlkit

    record: Any = tomlkit.table() if "format" not in fields else tomlkit.document()
    for name, value in fields.items():
        if name in HEADINGS:
            tables = record[HEADINGS[name]] = tomlkit.aot()
            for each in value:
                tables.append(_record(each))
                tables[-1].trivia.indent = "\n"
        elif name in ("settings", "sweep") and "experiment" in fields:
            record[name] = {key: _inline(each) for key, each in value.items()}
        else:
            record[name] = _inline(value)
    return record


def _inline(value: Any) -> Any:
    import tomlkit

    if isinstance(value, dict):
        table = tomlkit.inline_table()
        table.update({name: _inline(each) for name, each in value.items()})
        return table
    if not isinstance(value, str):
        return value
    # Literal strings spare formulas their doubled backslashes.
    plain = value.replace("\n", "").isprintable() and "'''" not in f"'{value}'"
    if plain and ("\n" in value or "\\" in value):
        return tomlkit.string(value, literal=True, multiline="\n" in value or "'" in value)
    # Python's reader lacks the short escape that tomlkit gives to this character.
    parts = (tomlkit.string(part).as_string()[1:-1] for part in value.split("\x1b"))
    return tomlkit.string("\\u001b".join(parts), escape=False) if "\x1b" in value else value
