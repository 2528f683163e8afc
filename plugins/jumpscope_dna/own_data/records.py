"""What every reader returns."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from jumpscope.api import InputError

LONGEST_NAME = 40
NAMES_LISTED = 8
MOST_CELLS = 2**26
ABOVE_THE_DATA = "lines above the data"


@dataclass(frozen=True)
class Column:
    """A table's column, or a `key=value` of FASTA titles: a cell for each sequence."""

    name: str
    cells: list[str]
    number: int | None = None


@dataclass(frozen=True)
class Records:
    """`places` number the sequences in `unit`s of the file. `left_out` counts by reason."""

    form: str
    sequences: list[str]
    unit: str
    places: Sequence[int]
    columns: list[Column] = field(default_factory=list)
    left_out: dict[str, int] = field(default_factory=dict)
    delimiter: str | None = None


def limit_cells(rows: int, columns: int) -> None:
    """Blank cells cost a file nothing, so its size does not bound them."""
    if rows * columns > MOST_CELLS:
        raise InputError(f"it has more than the limit of {MOST_CELLS:,} cells", "data")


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
    words = unicodedata.normalize("NFKC", name).replace("_", " ").casefold().split()
    return " ".join(words).rstrip(".")


def find_column(columns: Sequence[Column], wanted: str, setting: str) -> Column:
    """The column with this name or, failing that, this number."""
    found = [column for column in columns if folded(column.name) == folded(wanted)]
    found = found or [column for column in columns if str(column.number) == wanted.strip()]
    if len(found) > 1:
        numbers = listed(str(column.number) for column in found)
        raise InputError(f"columns {numbers} share that name; give {setting} a number", setting)
    if not found:
        allowed = listed(column.name for column in columns)
        choice = f"it must be one of {allowed}" if columns else "the file has no other columns"
        raise InputError(f"{setting} is {short(wanted)!r}, but {choice}", setting)
    return found[0]
