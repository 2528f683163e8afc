"""Records, each a list of fields' names with their strings, and JSON as such records."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from jumpscope.api import InputError

TEXT_NAMES = ("text", "content", "body", "sentence")
MOST_JSON_MARKS = 4_000_000
"""Commas and brackets in one JSON value, which bound the objects that it becomes."""
MOST_RECORD_LINES = 5_000_000
MOST_KEYS = 50
"""An object with more is a collection, whose keys are not the names of fields."""
LINES_JUDGED = 200
_JSON_OPENING = re.compile(
    r'\s*(\[\s*)*\{\s*"[^"\n]*"\s*:|\s*(\[\s*)+"(\\.|[^"\\\n])*+"\s*,\s*["\d]'
)
_LINE = re.compile(r"\S[^\n]*")
_FILLED = re.compile(r"\S")

Record = list[tuple[str, str]]


@dataclass(frozen=True)
class Records:
    """`each` gives every record with its line, and None for one that cannot be read."""

    form: str
    each: Callable[[], Iterator[tuple[int, Record | None]]]
    columns: list[str] = field(default_factory=list)
    titles: int = 0


def json_records(text: str, suffix: str) -> Records | None:
    """Lines of quoted speech are valid JSON, so bare strings count only by the file's `suffix`."""
    declared = suffix in (".json", ".jsonl", ".ndjson")
    head = [line[0].rstrip() for line in islice(_LINE.finditer(text), LINES_JUDGED)]
    openings = ("{", '["', '"') if declared else ("{", '["')
    whole = (line.startswith(openings) and _parsed(line) is not None for line in head)
    if len(head) > 1 and 2 * sum(whole) > len(head):
        limit_records(text)
        return Records("JSON Lines", lambda: _json_lines(text))
    if declared or _JSON_OPENING.match(text):
        values = _json_values(text)
        return Records("JSON", lambda: ((0, _record(value)) for value in values))
    return None


def limit_records(text: str) -> None:
    if text.count("\n") > MOST_RECORD_LINES:
        raise InputError(f"it has more than the limit of {MOST_RECORD_LINES:,} lines", "data")


def _limit_marks(text: str) -> None:
    if len(text) > MOST_JSON_MARKS and sum(map(text.count, ",[{")) > MOST_JSON_MARKS:
        raise InputError("it has too many values for one JSON text; save it as JSON Lines", "data")


def _parsed(line: str) -> Any:
    _limit_marks(line)
    try:
        return json.loads(line, strict=False)
    except (ValueError, RecursionError):
        return None


def _json_lines(text: str) -> Iterator[tuple[int, Record | None]]:
    number, place = 1, 0
    for line in _LINE.finditer(text):
        number, place = number + text.count("\n", place, line.start()), line.start()
        value = _parsed(line[0].rstrip(", "))
        yield number, None if value is None else _record(value)


def _json_values(text: str) -> list[Any]:
    """The items of an array; or values that follow one another, as jq prints them."""
    _limit_marks(text)
    values, end, decoder = [], 0, json.JSONDecoder(strict=False)
    try:
        while start := _FILLED.search(text, end):
            value, end = decoder.raw_decode(text, start.start())
            values += value if isinstance(value, list) else [value]
    except (ValueError, RecursionError) as error:
        raise InputError(f"it is JSON that cannot be read: {error}", "data") from error
    return values


def _record(value: Any) -> Record:
    """Every string in `value`, under the keys that lead to it, as "messages.content"."""
    record, pending = [], [("", value, True)]
    while pending:
        name, value, in_list = pending.pop()
        if isinstance(value, str):
            record.append((name[1:] or "strings", value))
        elif isinstance(value, dict):
            named = len(value) <= MOST_KEYS and not all(map(str.isdecimal, value))
            items = reversed(value.items())
            pending += [
                (f"{name}.{key[:80]}"[-200:] if named else name, v, False) for key, v in items
            ]
        elif isinstance(value, list):
            is_row = in_list and len(value) <= MOST_KEYS
            for place in range(len(value), 0, -1):
                pending.append(
                    (f"{name}.{place}"[-200:] if is_row else name, value[place - 1], True)
                )
    return record
