"""Delimited tables. One sequence a line is a table of one column."""

import csv
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from jumpscope.api import InputError
from jumpscope.kit.reading import MAX_BYTES
from jumpscope_dna.own_data.letters import is_nucleotides, looks_like_dna
from jumpscope_dna.own_data.records import (
    ABOVE_THE_DATA,
    Column,
    Records,
    find_column,
    folded,
    limit_cells,
    listed,
    short,
)

DELIMITERS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars", " ": "spaces"}
SEQUENCE_NAMES = {"sequence", "sequences", "seq", "dna", "rna", "dna sequence"}

Row = tuple[int, list[str]]
"""The line on which a row starts, from 0, and its cells up to the last filled one."""


@dataclass(frozen=True)
class Layout:
    """The data begin on line `first`. Lines and columns count from 0."""

    delimiter: str
    header: list[str]
    first: int
    dna_columns: list[int]


def _rows(lines: Sequence[str], delimiter: str, first: int = 0, *, strict: bool) -> Iterator[Row]:
    """The rows that are not blank."""
    csv.field_size_limit(MAX_BYTES)
    source = (lines[number] + "\n" for number in range(first, len(lines)))
    reader = csv.reader(source, delimiter=delimiter, skipinitialspace=True, strict=strict)
    start = first
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield start, cells
            start = first + reader.line_num
    except csv.Error as error:
        raise InputError(f"line {start + 1} has a quotation mark out of place", "data") from error


def find_layout(
    head: Sequence[str], holds: Callable[[str], bool] = looks_like_dna
) -> Layout | None:
    """The way to cut the first lines that gives the fullest column of sequences."""
    best, most = None, 0
    for delimiter in DELIMITERS:
        if delimiter != "\t" and not any(delimiter in line for line in head):
            continue
        rows = list(_rows(head, delimiter, strict=False))
        hits = [{at for at, cell in enumerate(cells) if holds(cell)} for _, cells in rows]
        counts = Counter(at for found in hits for at in found)
        if not counts or (fullest := max(counts.values())) <= most:
            continue
        dna_columns = sorted(at for at, count in counts.items() if 2 * count > fullest)
        above = next(number for number, found in enumerate(hits) if found.intersection(dna_columns))
        below = sum(not cells[0].startswith("#") for _, cells in rows[above:])
        # Most rows from the first sequence on must hold one, and few rows may come before it.
        if 2 * fullest > below and above <= 30 * fullest:
            best, most = _with_header(delimiter, rows, above, dna_columns), fullest
    return best


def _with_header(delimiter: str, rows: list[Row], above: int, dna_columns: list[int]) -> Layout:
    """Of the rows above the sequences, the header names them, or else is as wide as they are."""
    width = Counter(len(cells) for _, cells in rows[above:]).most_common(1)[0][0]
    titles = {
        number: [cells[0].lstrip("# "), *cells[1:]]
        for number, (_, cells) in enumerate(rows[:above])
    }
    for number, names in titles.items():
        named = [at for at, name in enumerate(names) if folded(name) in SEQUENCE_NAMES]
        if len(names) == width - 1 and named == [
            dna_columns[0] - 1
        ]:  # R gives row names no heading
            return Layout(delimiter, ["", *names], rows[number + 1][0], dna_columns)
        if set(named) & set(dna_columns) and len(names) >= min(width, 2):
            return Layout(delimiter, names, rows[number + 1][0], dna_columns)
    for number, names in reversed(titles.items()):
        if width > 1 and len(names) >= width and names[dna_columns[0]]:
            return Layout(delimiter, names, rows[number + 1][0], dna_columns)
    return Layout(delimiter, [], rows[above][0], dna_columns)


def _sequence_place(layout: Layout, wanted: str | None) -> int:
    width = max(len(layout.header), layout.dna_columns[-1] + 1)
    columns = [Column(_name(layout, at), [], at + 1) for at in range(width)]
    names = listed(columns[at].name for at in layout.dna_columns)
    if wanted is not None:
        place = columns.index(find_column(columns, wanted, "sequence_column"))
        if place not in layout.dna_columns:
            raise InputError(f"that column holds no DNA; it is in {names}", "sequence_column")
        return place
    named = [at for at in layout.dna_columns if folded(columns[at].name) in SEQUENCE_NAMES]
    if len(places := named or layout.dna_columns) > 1:
        raise InputError(
            f"several columns hold DNA ({names}); choose one with sequence_column",
            "sequence_column",
            (columns[at].name for at in places),
        )
    return places[0]


def _name(layout: Layout, place: int) -> str:
    return "".join(layout.header[place : place + 1]) or f"column {place + 1}"


def read_table(lines: Sequence[str], layout: Layout, sequence_column: str | None) -> Records:
    place = _sequence_place(layout, sequence_column)
    table: list[list[str]] = []
    numbers: list[int] = []
    strays = 0
    for line, cells in _rows(lines, layout.delimiter, layout.first, strict=True):
        if cells[0].startswith("#") and not looks_like_dna("".join(cells[place : place + 1])):
            continue
        if len(cells) <= place or not is_nucleotides(cells[place]):
            strays += 1
            continue
        limit_cells(len(numbers) + 1, max(len(table), len(cells)))
        if 0 < len(layout.header) < len(cells):
            raise InputError(
                f"line {line + 1} has {len(cells)} cells, but the header has {len(layout.header)}",
                "data",
            )
        table += [[""] * len(numbers) for _ in range(len(cells) - len(table))]
        for at, column in enumerate(table):
            column.append(cells[at] if at < len(cells) else "")
        numbers.append(line + 1)
    if not numbers:
        raise InputError(f"no row has a clean sequence in {_name(layout, place)}", "data")
    others = [
        Column(_name(layout, at), cells, at + 1)
        for at, cells in enumerate(table)
        if at not in layout.dna_columns and any(cells)
    ]
    form = "one sequence a line"
    if len(table) > 1:
        heading = short(_name(layout, place))
        form = f"a table with {DELIMITERS[layout.delimiter]}; DNA in “{heading}”"
    above = sum(1 for _ in _rows(lines[: layout.first], layout.delimiter, strict=False))
    left_out = {ABOVE_THE_DATA: above - bool(layout.header), "rows with no sequence": strays}
    return Records(form, table[place], "line", numbers, others, left_out, layout.delimiter)
