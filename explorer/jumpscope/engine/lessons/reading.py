"""Finds lessons and reads them. Whatever is wrong with one is told with its place."""

import os
import re
import tomllib
from pathlib import Path
from typing import Any

from pydantic import ValidationError

import jumpscope_assets
from jumpscope.api import InputError
from jumpscope.engine.lessons.model import FORMAT, Lesson
from jumpscope.kit.files import user_path
from jumpscope.kit.reading import read_text

SUFFIX = ".toml"
MAX_BYTES = 2 * 2**20
SHIPPED = jumpscope_assets.ROOT / "lessons"
_HEADER = re.compile(r"^[ \t]*\[\[[ \t]*scene[ \t]*\]\]", re.MULTILINE)


def shipped_lessons() -> dict[str, Path]:
    """By name. Their files are numbered, as `1-name.toml`, to keep them in order."""
    return {path.stem.partition("-")[2]: path for path in sorted(SHIPPED.glob(f"*{SUFFIX}"))}


def find_lesson(name_or_path: str | Path) -> Path:
    """A file, or else the shipped lesson of that name."""
    path, shipped = user_path(name_or_path), shipped_lessons()
    if os.path.isfile(path):  # noqa: PTH113 (never raises)
        return path
    if str(name_or_path) in shipped:
        return shipped[str(name_or_path)]
    raise InputError(
        f"no lesson {str(name_or_path)!r}; give a file, or one of {', '.join(shipped)}"
    )


def read_lesson(path: str | Path) -> Lesson:
    text, path = read_text(path, limit=MAX_BYTES), user_path(path)
    try:
        data = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path.name}, {_syntax_fault(text, error)}") from None
    version = data.pop("format", None)
    if type(version) is not int or version < 1:
        raise InputError(f"{path.name} is not a lesson: its first line must be format = {FORMAT}")
    if version > FORMAT:
        raise InputError(
            f"{path.name}, {_place(text, _key_line(text, 'format', 0))}: its format is {version}, "
            f"and this Jumpscope reads up to {FORMAT}; update Jumpscope to open it"
        )
    # TOML that is cut between two lines is still TOML, and would quietly lose settings.
    if (end := data.pop("end", None)) != {}:
        fault = "nothing may follow [end]" if end else "the last line, [end], is missing"
        raise InputError(f"{path.name}, {_place(text, None)}: {fault}; was the file cut short?")
    try:
        return Lesson.model_validate(data, context=path.absolute().parent)
    except ValidationError as error:
        raise InputError(f"{path.name}, {_schema_fault(text, error)}") from None


def _place(text: str, line: int | None) -> str:
    """A line, by default the last, and the scene that it is in."""
    lines = text.rstrip().split("\n")[:line]
    scene = len(_HEADER.findall("\n".join(lines)))
    return f"line {len(lines)}" + (f" (scene {scene})" if scene else "")


def _syntax_fault(text: str, error: Exception) -> str:
    reason, _, where = str(error).partition(" (at ")
    if line := re.match(r"line (\d+)", where):
        return f"{_place(text, int(line[1]))}: not valid TOML: {reason}"
    if where:
        return f"{_place(text, None)}: the file ends too soon: {reason}"
    return f"not valid TOML: {reason:.80}"


def _key_line(text: str, key: str, start: int) -> int:
    """The line that sets `key` in the scene that begins at `start`, or else that scene's first."""
    following = _HEADER.search(text, start + 1)
    pattern = re.compile(rf"(?<![\w-]){re.escape(key)}[\"']?[ \t]*[=\]]")
    found = pattern.search(text, start, following.start() if following else len(text))
    return text.count("\n", 0, found.start() if found else start) + 1


def _schema_fault(text: str, error: ValidationError) -> str:
    fault: Any = error.errors()[0]
    steps, start = fault["loc"], 0
    headers = [found.start() for found in _HEADER.finditer(text)]
    if steps[0] == "scene" and len(steps) > 1 and steps[1] < len(headers):
        start, steps = headers[steps[1]], steps[2:]
    keys = [step for step in steps if isinstance(step, str) and step != "constrained-int"]
    key = keys[-1] if keys else ""
    place = _place(text, _key_line(text, key or "scene", start))
    if fault["type"] == "extra_forbidden":
        return f"{place}: a lesson has no {key!r:.60} here"
    if fault["type"] == "missing":
        return f"{place}: {key} is missing"
    if fault["type"] == "value_error":
        return f"{place}: " + f"{key} {fault['ctx']['error']}".strip()
    rule = re.sub(r"^\w+ should", "must", fault["msg"]).replace(" after validation", "")
    rule = re.sub(r"a valid (dictionary.*)", "a table", rule.replace("valid tuple", "list"))
    return f"{place}: {key} {rule}; got {fault['input']!r:.60}"
