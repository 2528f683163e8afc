"""JSON and tables as records: each is a list of fields' names with their strings."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

from jumpscope.api import InputError
from jumpscope.kit.tables import MISSING, FileTable, find_table, folded

TEXT_NAMES = ("text", "content", "body", "sentence")
HEADINGS = (*TEXT_NAMES, "name", "word", "title", "line", "review", "comment", "message")
MOST_JSON_MARKS = 5_000_000
"""Commas and brackets in one JSON value, which bound the objects that it becomes."""
MOST_KEYS = 50
"""An object with more is a collection, whose keys are not the names of fields."""
LINES_JUDGED, CHARACTERS_JUDGED = 200, 2**16
_JSON_OPENING = re.compile(
    r'\s*(\[\s*)*\{\s*"[^"\n]*"\s*:|\s*(\[\s*)+"(\\.|[^"\\\n])*+"\s*,\s*["\d]'
)
_LINE = re.compile(r"\S[^\n]*")
_FILLED = re.compile(r"\S")
_JOINED = re.compile(r'\S[,;|]("?\w|[^\s"”’])|\t')
"""A delimiter with no space after it, which prose seldom has."""
_PHRASE = re.compile(r"\S\s+\S+\s+\S|\s\S+[.!?]$|[\u0e00-\ud7ff]{6}")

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
        return Records("JSON Lines", lambda: _json_lines(text))
    if declared or _JSON_OPENING.match(text):
        values = _json_values(text)
        return Records("JSON", lambda: ((0, _record(value)) for value in values))
    return None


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
        value = _parsed(line[0])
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


def table_records(text: str, origin: str, suffix: str, column: str | None) -> Records | None:
    """A file is a table if it is a sheet, or its name says so, or its rows are plainly regular."""
    declared = bool(origin) or suffix in (".csv", ".tsv", ".tab")
    known = {*HEADINGS, folded(column or "text")}
    head = _find(text[:CHARACTERS_JUDGED], known)
    if head is None and declared:
        raise InputError("it has no column of text", "data")
    if head is None or not _is_regular(head, declared):
        return None
    table = _find(text, known) or head
    width = max(table.width, len(table.header))
    names = [table.name(place).replace("\xa0", " ") for place in range(width)]
    names = [f"column {at + 1}" if names.count(n) > 1 else n for at, n in enumerate(names)]
    width = len(table.header) or width

    def each() -> Iterator[tuple[int, Record | None]]:
        for line, cells in _rows(table, bool(origin)):
            record = [
                (n, c) for n, c in zip(names, cells, strict=False) if c.lower() not in MISSING
            ]
            # A row with cells to spare has had its text cut at a delimiter.
            yield line, record if len(cells) <= width or table.delimiter == "\t" else None

    return Records(table.form(origin), each, names, table.titles)


def _is_phrase(cell: str) -> bool:
    return bool(_PHRASE.search(cell)) and not (_JOINED.search(cell) or cell.startswith("# "))


def _find(text: str, known: set[str]) -> FileTable | None:
    """By its column of phrases or, failing that, of words, which a heading is too much like."""
    table = find_table(text, _is_phrase, known)
    if table and table.width == 1:  # Its cells may be set apart by ", ", as words are.
        spaced = find_table(text, lambda c: _is_phrase(c) and not re.search("[,;]", c), known)
        if spaced and spaced.delimiter in ",;" and len(spaced.header) == spaced.width > 1:
            table = spaced
    if table and table.delimiter != " ":
        return _from_its_header(table)
    text = text.replace(" ", "\N{NO-BREAK SPACE}")  # So that a name is not cut at its spaces.
    first, second, *_ = f"{text[:CHARACTERS_JUDGED].lstrip()}\n".split("\n")
    is_header = known.intersection(re.findall(r"\w+", first.lower())) or (
        re.search(r"\d", second) and not re.search(r"\d", first)
    )
    header = first if is_header else ""
    return find_table(
        text,
        lambda c: c not in header and any(map(str.isalpha, c)) and not _JOINED.search(c),
        known,
    )


def _from_its_header(table: FileTable) -> FileTable:
    """Rows whose text is too short for a phrase are no titles, even if they come first."""
    above = replace(table, lines=table.lines[: table.first - 1], header=[], first=1, field="")
    for titles, (line, cells) in enumerate(above.rows() if table.titles else ()):
        if cells == table.header or len(cells) >= table.width > 1:
            return replace(table, header=cells, first=line + 1, titles=titles)
    return table


def _is_regular(table: FileTable, declared: bool) -> bool:
    """Prose has commas too, but no header, and a space after each."""
    lines = [line.strip() for line in table.lines[table.first - 1 :] if line.strip()]
    if table.delimiter == "\t":
        return declared or sum("\t" in line for line in lines) > max(0.9 * len(lines), 2)
    joined = sum(bool(_JOINED.search(line)) and table.delimiter in line for line in lines)
    if declared:
        return len(table.header) > 1 or 2 * joined > len(lines)
    header = "".join(table.lines[: table.first - 1]).strip()
    headed = len(table.header) > 1 and not table.titles and f"{table.delimiter} " not in header
    return headed and joined > 0.9 * len(lines)


def _rows(table: FileTable, is_sheet: bool) -> Iterator[tuple[int, list[str]]]:
    """With tabs, quotation marks that do not follow the rules of CSV are the text's own."""
    if table.delimiter == "\t" and not is_sheet:
        try:
            for _ in table.rows(comments=True):
                pass
        except InputError:
            numbered = islice(enumerate(table.lines, 1), table.first - 1, None)
            return ((n, line.split("\t", table.width)) for n, line in numbered if line.strip())
    return table.rows(comments=True)
