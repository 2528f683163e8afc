"""A table's column of sequences, and its other columns. A list is a table of one column."""

from array import array
from itertools import zip_longest

from jumpscope.api import InputError
from jumpscope.kit.tables import FileTable, folded, limit_cells, listed, short
from jumpscope_dna.own_data.letters import is_nucleotides, looks_like_dna
from jumpscope_dna.own_data.records import ABOVE_THE_DATA, NO_SEQUENCE, Column, Records

SEQUENCE_NAMES = {"sequence", "sequences", "seq", "dna", "rna", "dna sequence"}


def _sequence_place(table: FileTable, wanted: str | None) -> int:
    names = [table.name(at) for at in table.filled]
    if wanted is not None:
        if (place := table.place(wanted, "sequence_column")) not in table.filled:
            message = f"that column holds no DNA; it is in {listed(names)}"
            raise InputError(message, "sequence_column", names)
        return place
    named = [at for at in table.filled if folded(table.name(at)) in SEQUENCE_NAMES]
    if len(places := named or table.filled) > 1:
        message = f"several columns hold DNA ({listed(names)}); choose one with sequence_column"
        raise InputError(message, "sequence_column", map(table.name, places))
    return places[0]


def read_table(table: FileTable, origin: str, sequence_column: str | None) -> Records:
    place, header = _sequence_place(table, sequence_column), table.header
    columns: list[list[str]] = []
    lines, strays = array("q"), 0
    for line, cells in table.rows(comments=True):
        sequence = "".join("".join(cells[place : place + 1]).split())
        if cells[0].startswith("#") and not looks_like_dna(sequence):
            continue
        if not is_nucleotides(sequence):
            strays += 1
            continue
        limit_cells(len(lines) + 1, max(len(columns), len(cells)))
        if 0 < len(header) < len(cells):
            message = f"line {line} has {len(cells)} cells, but the header has {len(header)}"
            raise InputError(message, "data")
        columns += [[""] * len(lines) for _ in cells[len(columns) :]]
        cells[place] = sequence
        for column, cell in zip_longest(columns, cells):
            column.append(cell or "")
        lines.append(line)
    if strays >= len(lines):
        raise InputError(
            f"only {len(lines):,} of its {len(lines) + strays:,} rows have a clean sequence in "
            f"{short(table.name(place))}",
            "data",
        )
    others = {
        at: Column(table.name(at), cells, unheaded=bool(header) and not header[at])
        for at, cells in enumerate(columns)
        if at not in table.filled and any(cells)
    }
    form = origin or "one sequence a line"
    if len(columns) > 1:
        form = f"{table.form(origin)}; DNA in “{short(table.name(place))}”"
    left_out = {ABOVE_THE_DATA: table.titles, NO_SEQUENCE: strays}
    return Records(form, columns[place], "line", lines, others, left_out, table.delimiter)
