"""Writes a lesson as TOML by editing the file that it came from, so that comments survive."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import product
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.items import AoT, InlineTable

from jumpscope.api import InputError
from jumpscope.engine.catalog import Catalog
from jumpscope.engine.lessons.comments import comments_follow_headers
from jumpscope.engine.lessons.model import FORMAT, TEXTS, Lesson
from jumpscope.engine.lessons.own_models import with_models_beside
from jumpscope.engine.lessons.reading import MAX_BYTES, read_lesson
from jumpscope.kit.files import require_writable, write_atomically
from jumpscope.kit.reading import read_text

Fields = dict[str, Any]

BLANK = f"format = {FORMAT}\n\n[end]\n"
HEADERS = {"slides": "scene", "lanes": "lane", "changes": "change"}
"""Each list of records, and the header that one of them gets."""


def write_lesson(lesson: Lesson, path: Path, original: Path | None = None) -> None:
    """What is as the `original` file has it keeps its comments and layout, if that can be read.

    Files are named relative to the lesson's own folder.
    """
    text, old = BLANK, {}
    if original:
        with suppress(InputError):
            text, old = read_text(original), _fields(read_lesson(original), original)
    document = tomlkit.parse(text)
    with comments_follow_headers(document):
        end = document.pop("end")
        _update(document, old, _fields(lesson, path))
        document["end"] = end
    content = document.as_string().encode(errors="replace")
    if len(content) > MAX_BYTES:
        raise InputError(f"a lesson may take up {MAX_BYTES / 2**20:g} MB; split this one in two")
    write_atomically(path.resolve() if path.is_symlink() else path, content)


def save_lesson(lesson: Lesson, path: Path, catalog: Catalog, original: Path | None = None) -> str:
    """Write it with the author's own models beside it, and say what its author should know."""
    require_writable(path)
    lesson, copies = with_models_beside(lesson, path.parent, catalog)
    write_lesson(lesson, path, original)
    given = (v for slide in lesson.slides for each in slide.all_settings() for v in each.values())
    files = {value for value in given if isinstance(value, Path)}
    away = sorted(f.name for f in files if path.parent.resolve() not in f.resolve().parents)
    news = [f"Saved {path}"]
    if copies:
        from jumpscope.kit.weights import reference_path

        names = ", ".join(sorted({copy.name for copy in copies.values()}))
        news.append(f"Hand it out with {names}, which you will find beside it")
        if any(reference_path(model).exists() for model in copies):
            news.append("Your training data was left out, so a scene that needs it will not play")
    if away:
        news.append(
            f"To hand it out, copy {', '.join(away)} beside it and choose that in its scenes"
        )
    return ". ".join(news) + "." * (len(news) > 1)


def _fields(lesson: Lesson, path: Path) -> Fields:
    fields = lesson.model_dump(context=path.absolute().parent, exclude_defaults=True)
    return {"title": lesson.title, **fields}


def _update(table: Any, old: Fields, new: Fields) -> None:
    """Make a `table` that says `old` say `new`."""
    for name in new | old:  # Removals last: tomlkit cannot add to dotted keys once all are gone.
        before, value = old.get(name), new.get(name)
        key = name if name in table else HEADERS.get(name, name)
        if value == before:
            continue
        if value is None:
            del table[key]
        elif name in HEADERS:
            table[key] = _records(table.get(key), before or (), value)
        elif name in ("settings", "sweep") and "experiment" in new:  # A scene's get a line each.
            if isinstance(table.setdefault(key, _new_table()), InlineTable):
                table[key] = _inline(value)
            else:
                _update(table[key], before or {}, value)
        else:
            table[key] = _inline(value)


def _records(tables: object, old: Sequence[Fields], new: Sequence[Fields]) -> AoT:
    """A table for each of `new`: the one of `tables` that it came from, or a new one."""
    existing = tables.body if isinstance(tables, AoT) else []
    origins = _origins(old, new) if existing else {}
    records = []
    for place, fields in enumerate(new):
        origin = origins.get(place)
        table, before = (_new_table(), {}) if origin is None else (existing[origin], old[origin])
        _update(table, before, fields)
        records.append(table)
    return AoT(records, parsed=True)  # As parsed, so that tomlkit leaves the spacing alone.


def _origins(old: Sequence[Fields], new: Sequence[Fields]) -> dict[int, int]:
    """For each place in `new`, the place in `old` of the record that was moved or edited into it.

    The two share some words; or all but their words; or their experiment, and either their place
    or the lack of a title.
    """
    candidates = []
    for (origin, before), (place, after) in product(enumerate(old), enumerate(new)):
        changed = {name for name in before | after if before.get(name) != after.get(name)}
        words = len(after.keys() & TEXTS - changed)
        edited = "experiment" not in changed and (place == origin or "title" not in changed)
        if words or changed <= TEXTS or edited:
            candidates.append((-words, len(changed), abs(place - origin), place, origin))
    origins: dict[int, int] = {}
    for *_, place, origin in sorted(candidates):  # The closest matches first.
        if place not in origins and origin not in origins.values():
            origins[place] = origin
    return origins


def _new_table() -> Any:
    table = tomlkit.table(is_super_table=False)
    table.trivia.indent = "\n"
    return table


def _inline(value: Any) -> Any:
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
