"""A table as records. Prose has commas and tabs of its own, so it takes evidence to be one."""

import re
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from itertools import islice

from jumpscope.api import InputError
from jumpscope.kit.tables import MISSING, MOST_COLUMNS, FileTable, Row, find_table, folded
from jumpscope_diffuthink.training.records import TEXT_NAMES, Record, Records, limit_records

HEADINGS = (*TEXT_NAMES, "name", "word", "title", "line", "review", "comment", "message")
CHARACTERS_JUDGED, MOST_TITLES = 2**18, 10
_PROSE_MARKS = re.compile(r'"[^"]*"|[,;]? ')
_SPACED_HEADER = re.compile(r"\s*(\w+( \w+)?[,;] )+\w+( \w+)? *\n")
_NUMBER = re.compile(r"[-+.,:/\d ]+")


def table_records(text: str, origin: str, suffix: str, column: str | None) -> Records | None:
    """A file is a table if it is a sheet, or its name says so, or its rows are plainly regular."""
    tabbed, head = bool(origin) or suffix in (".tsv", ".tab"), text[:CHARACTERS_JUDGED]
    declared = tabbed or suffix == ".csv"
    if not declared:  # Lines of prose may be longer than the table reader allows.
        head = re.sub(r"(?m)^(.{4000}).+", r"\1", head)
    delimiter = "\t" if tabbed else _delimiter(head, declared)
    table = FileTable(head.split("\n"), delimiter, [], 0, 1, 0, [], "data")
    rows = _first_rows(table)
    if not rows:
        return None
    width = Counter(len(cells) for _, cells in rows).most_common(1)[0][0]
    titles = next(n for n, (_, cells) in enumerate(rows) if len(cells) >= width)
    (line, header), below = rows[titles], [cells for _, cells in rows[titles + 1 :]]
    if titles > MOST_TITLES or not _is_header(header, below, {*HEADINGS, folded(column or "text")}):
        header, line, titles = [], 0, 0
    if not declared:
        regular = sum(1 < sum(map(bool, cells)) <= max(width, len(header)) for _, cells in rows)
        headed = header and delimiter != "|" and f"{delimiter} " not in table.lines[line - 1]
        if regular <= max(0.9 * len(rows), 2) or not (headed or delimiter == "\t"):
            return None
    limit_records(text)
    lines, width = text.split("\n"), len(header) or width
    return _records(
        FileTable(lines, delimiter, header, titles, line + 1, width, [], "data"), origin
    )


def _delimiter(head: str, declared: bool) -> str:
    """Judged without the text's own punctuation; or by a header alone, if that is spaced too."""
    spaced = declared and _SPACED_HEADER.match(head)
    table = find_table(spaced[0].replace(" ", "") if spaced else _PROSE_MARKS.sub("x", head), bool)
    return table.delimiter if table else "\t"


def _first_rows(head: FileTable) -> list[Row]:
    """Up to any stray quotation mark, as where the head is cut off."""
    rows: list[Row] = []
    try:
        rows.extend(head.rows())
    except InputError:
        return rows if len(rows) > MOST_TITLES else list(_raw_rows(head))
    return rows


def _is_header(cells: Sequence[str], below: Sequence[Sequence[str]], known: Container[str]) -> bool:
    """A header has a known heading, or short ones that are unlike the cells below them."""
    if any(folded(cell) in known for cell in cells):
        return True
    unlike = False
    for place, cell in enumerate(cells):
        under = [row[place] for row in below if place < len(row)]
        if cell and (cell in under or _NUMBER.fullmatch(cell) or re.search(r"[.!]$|.{60}", cell)):
            return False
        numbers = sum(bool(_NUMBER.fullmatch(value)) for value in under)
        longer = sum(len(value) > 2 * len(cell) for value in under)
        unlike |= max(numbers, longer, len(under) - len(set(under))) > 0.7 * len(below)
    return unlike


def _records(table: FileTable, origin: str) -> Records:
    names = [table.name(place) for place in range(table.width)]
    counts = Counter(names)
    names = [name if counts[name] == 1 else f"column {n}" for n, name in enumerate(names, 1)]
    raw = table.delimiter == "\t" and not origin and not _follows_csv(table)

    def each() -> Iterator[tuple[int, Record | None]]:
        for line, cells in _raw_rows(table) if raw else table.rows(comments=True):
            record = [
                (n, c) for n, c in zip(names, cells, strict=False) if c.lower() not in MISSING
            ]
            # A row with cells to spare has had its text cut at a delimiter.
            yield line, record if origin or len(cells) <= table.width else None

    return Records(table.form(origin), each, names, table.titles)


def _follows_csv(table: FileTable) -> bool:
    try:
        return all(table.rows(comments=True))
    except InputError:
        return False


def _raw_rows(table: FileTable) -> Iterator[Row]:
    """Among tabs, quotation marks are often the text's own."""
    numbered = islice(enumerate(table.lines, 1), table.first - 1, None)
    return (
        (n, line.rstrip().split(table.delimiter, MOST_COLUMNS))
        for n, line in numbered
        if line.strip()
    )
