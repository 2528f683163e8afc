"""The one reader of tables: it finds the delimiter, the header and the rows under it."""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass

from jumpscope.errors import InputError
from jumpscope.kit.reading import MAX_BYTES

DELIMITERS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars", " ": "spaces"}
MISSING = {"", "na", "n/a", "<na>", "nan", "null", "#n/a", "#div/0!", "#value!", "#num!", "?"}
TOTALS = {"total", "totals", "grand total", "sum"}
NOTHING = "nothing"
"""What a setting that names a column is given to name none."""
MOST_LINES, MOST_COLUMNS, MOST_CELLS = 2**24, 2**14, 2**26
HEAD_LINES, HEAD_CHARACTERS = 500, 2**20
LONGEST_NAME, NAMES_LISTED = 40, 8
_COMMENT = re.compile(r"#(?!N/A|[A-Z/0]+[!?])|```")
"""Or Markdown's fence, but not a spreadsheet's error, as #N/A or #REF!."""

Row = tuple[int, list[str]]
"""The line on which a row starts, from 1, and its cells up to the last filled one."""


@dataclass(frozen=True)
class FileTable:
    """The rows begin on line `first`. `titles` counts the lines above the header, and totals.

    `width` is that of most rows, and `filled` lists the columns that hold what was sought.
    """

    lines: Sequence[str]
    delimiter: str
    header: list[str]
    titles: int
    first: int
    width: int
    filled: list[int]
    field: str

    def form(self, origin: str = "") -> str:
        """In words, given the `origin` of its text."""
        return origin or f"a table with {DELIMITERS[self.delimiter]}"

    def name(self, place: int) -> str:
        return "".join(self.header[place : place + 1]) or f"column {place + 1}"

    def rows(self, comments: bool = False) -> Iterator[Row]:
        """Less blank ones and repeats of the header; and those after #, unless `comments`."""
        for row in _split(self.lines, self.delimiter, self.first, self.field, strict=True):
            if row[1] != self.header and (comments or not _COMMENT.match(row[1][0])):
                yield row

    def sample(self) -> list[list[str]]:
        """Rows from all over it, as it may be sorted."""
        lines = self.lines[self.first - 1 :: len(self.lines) // HEAD_LINES + 1]
        rows = (cells for _, cells in _split(lines, self.delimiter, 1, self.field, strict=False))
        return [cells for cells in rows if cells != self.header and not _COMMENT.match(cells[0])]

    def is_padded(self, line: int, width: int) -> bool:
        """Whether a short row has empty cells that bring it up to `width`, or was cut off."""
        return self.lines[line - 1].count(self.delimiter) + 1 >= width

    def place(self, wanted: str, setting: str) -> int:
        """The column with this name or, failing that, this number from 1."""
        names = [self.name(place) for place in range(max(self.width, len(self.header)))]
        return find_name(dict(enumerate(names)), wanted, setting)


def find_table(
    text: str,
    holds: Callable[[str], object],
    known: Container[str] = (),
    field: str = "data",
    marks_data: Callable[[str], object] = lambda cell: False,
) -> FileTable | None:
    """The way to cut `text` that gives the most cells for which `holds` is true, if any does.

    A list is a table of one column. `known` are `folded` headings that such cells may have.
    Without one of those, a full row is data if one of its cells `marks_data`.
    """
    head = text[:HEAD_CHARACTERS].split("\n", HEAD_LINES)[:HEAD_LINES]
    cuts = [_Cut(head, mark, holds) for mark in DELIMITERS if mark == "\t" or mark in "".join(head)]
    cut = max((cut for cut in cuts if cut.is_a_table), key=lambda cut: cut.merit, default=None)
    if cut is None:
        return None
    limit_lines(text, field)
    width = Counter(len(cells) for _, cells in cut.rows[cut.above :]).most_common(1)[0][0]
    for number, (_, cells) in reversed(list(enumerate(cut.rows[: cut.above]))):
        if any(folded(cell.lstrip("# ")) in known for cell in cells):
            break
        if len(cells) >= width and not _COMMENT.match(cells[0]) and any(map(marks_data, cells)):
            cut.above = number
    first = cut.rows[cut.above][0]
    header = cut.header(width, known)
    titles = cut.above - bool(header)
    lines = text.split("\n")
    for line, cells in _split(lines, cut.delimiter, max(len(lines) - 4, 1), field, strict=False):
        if folded(cells[0]) in TOTALS and not all(map(holds, cells[cut.filled[0] :][:1])):
            lines[line - 1], titles = "", titles + 1
    return FileTable(lines, cut.delimiter, header, titles, first, width, cut.filled, field)


class _Cut:
    """The first lines, cut at one delimiter. `above` rows come before the data."""

    def __init__(self, head: Sequence[str], delimiter: str, holds: Callable[[str], object]) -> None:
        self.delimiter, self._head = delimiter, head
        self.rows = list(_split(head, delimiter, 1, None, strict=False))
        hits = [{at for at, cell in enumerate(cells) if holds(cell)} for _, cells in self.rows]
        counts = Counter(at for found in hits for at in found)
        fullest = max(counts.values(), default=0)
        self.filled = sorted(at for at, count in counts.items() if 2 * count > fullest)
        # Tabs may only pad what commas part.
        padding = sum(cells[0].endswith((",", ";")) for _, cells in self.rows)
        self.merit = sum(counts[at] for at in self.filled), 2 * padding < len(self.rows)
        data = (n for n, found in enumerate(hits) if self._is_data(n, found))
        self.above = next(data, len(hits))
        below = sum(not _COMMENT.match(cells[0]) for _, cells in self.rows[self.above :])
        # A fair share of the rows from there on must hold some, and few rows may come before.
        self.is_a_table = 0 < below < 3 * fullest and self.above <= 30 * fullest

    def _is_data(self, number: int, hits: set[int]) -> bool:
        cells, after = self.rows[number][1], self.rows[number + 1 : number + 9]
        own = hits.intersection(self.filled)
        strays = [at for at in self.filled if at < len(cells) and at not in hits]
        strays = [at for at in strays if cells[at].casefold() not in MISSING]
        if not own or len(strays) > len(own) or (cells[0] == "#" and 0 in self.filled):
            return False
        numbers = [int(cell) for cell in cells if cell.isdecimal() and len(cell) < 6]
        if numbers != list(range(len(numbers))) and numbers != list(range(1, len(numbers) + 1)):
            return 2 * len(own) >= len(self.filled) or not strays
        # Columns may be named by their numbers, which are then unlike the cells below them.
        last = max(own)
        longer = [len(row[last]) > len(cells[last]) for _, row in after if last < len(row)]
        named = any(cells[at].isdecimal() for at in strays) and len(numbers) > 2
        return not (named or (cells[last].isdecimal() and len(longer) > 2 and all(longer)))

    def header(self, width: int, known: Container[str]) -> list[str]:
        """Of the rows above the data, one with a known heading; or the last that is wide enough."""
        candidates = []
        for line, cells in self.rows[: self.above]:
            names = cells[1:] if cells[0] == "#" and len(cells) > width else cells
            names = [names[0].lstrip("# ") or names[0], *names[1:]]
            is_known = [at for at, name in enumerate(names) if folded(name) in known]
            # R gives its row names no heading.
            shifted = len(names) == width - 1 and not self._head[line - 1].endswith(self.delimiter)
            if shifted and self.filled[0] and not set(is_known) & set(self.filled):
                if len(names) == 1 and not is_known:
                    continue
                names, is_known = ["", *names], [at + 1 for at in is_known]
            if set(is_known) & set(self.filled) and len(names) >= min(width, 2):
                return names
            if len(names) >= width and any(names[at] for at in self.filled if at < width):
                candidates.append(names)
        return candidates[-1] if candidates else []


def _split(
    lines: Sequence[str], delimiter: str, first: int, field: str | None, *, strict: bool
) -> Iterator[Row]:
    """The rows that are not blank. With a `field` to blame, their width is limited."""

    def source() -> Iterator[str]:
        for number in range(first - 1, len(lines)):
            line = lines[number].strip(" \xa0")
            if field and len(line) > MOST_COLUMNS and _too_wide(line, delimiter):
                raise InputError(f"a row has more than the limit of {MOST_COLUMNS:,} cells", field)
            yield line + "\n"

    csv.field_size_limit(MAX_BYTES)
    reader = csv.reader(source(), delimiter=delimiter, skipinitialspace=True, strict=strict)
    start = first
    try:
        for row in reader:
            cells = list(map(str.strip, row))
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield start, cells
            start = first + reader.line_num
    except csv.Error as error:
        raise InputError(f"line {start} has a quotation mark out of place", field) from error


def _too_wide(line: str, delimiter: str) -> bool:
    """A quoted cell of prose may be full of delimiters, so such a line is given more room."""
    return line.count(delimiter) > MOST_COLUMNS * (64 if '"' in line else 1)


def limit_lines(text: str, field: str) -> None:
    if text.count("\n") > MOST_LINES:
        raise InputError(f"it has more than the limit of {MOST_LINES:,} lines", field)


def limit_cells(rows: int, columns: int, field: str | None = "data") -> None:
    """Blank cells cost a file nothing, so its size does not bound them."""
    if rows * columns > MOST_CELLS:
        raise InputError(f"it has more than the limit of {MOST_CELLS:,} cells", field)


def find_name(names: dict[int, str], wanted: str, setting: str) -> int:
    """Of columns by their places, the one with this name or, failing that, this number from 1."""
    found = [at for at, name in names.items() if folded(name) == folded(wanted)]
    found = found or [at for at in names if folded(wanted).removeprefix("column ") == str(at + 1)]
    if len(found) > 1:
        numbers = [str(at + 1) for at in found]
        message = f"columns {listed(numbers)} share that name; give {setting} a number"
        raise InputError(message, setting, numbers)
    if not found:
        choice = f"it must be one of {listed(names.values())}" if names else "there is no column"
        raise InputError(f"{setting} is {short(wanted)!r}, but {choice}", setting, names.values())
    return found[0]


def short(text: str) -> str:
    """A file's words, fit for one line."""
    line = " ".join("".join(c if c.isprintable() else " " for c in text[:1000]).split())
    return line if len(line) <= LONGEST_NAME else f"{line[: LONGEST_NAME - 1]}…"


def listed(names: Iterable[str]) -> str:
    names = list(names)
    more = f" and {len(names) - NAMES_LISTED:,} more" if len(names) > NAMES_LISTED else ""
    return ", ".join(map(short, names[:NAMES_LISTED])) + more


def folded(name: str) -> str:
    """A name, whatever its case, its spacing and the way its accents are stored."""
    words = unicodedata.normalize("NFKC", name[:1000]).replace("_", " ").casefold().split()
    return " ".join(words).rstrip(".")
