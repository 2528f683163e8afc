"""A table's column of sequences, and its other columns. A list is a table of one column."""

from array import array

from jumpscope.api import InputError
from jumpscope.kit.tables import FileTable, folded, limit_cells, listed, short
from jumpscope_dna.own_data.letters import RUN_OF_DNA, is_nucleotides, looks_like_dna, without_dna
from jumpscope_dna.own_data.records import ABOVE_THE_DATA, NO_SEQUENCE, OTHER_MARKS, Column, Records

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
    width = len(header) or max(map(len, table.sample()), default=table.width)
    limit_cells(len(table.lines), width := max(width, place + 1))
    kept: list[str] = []
    lines, strays, marked = array("q"), 0, 0
    for line, cells in table.rows(comments=True):
        if len(cells) != width or cells[0][:1] == "#" or not is_nucleotides(cells[place]):
            cells += [""] * (width - len(cells))
            cells[place] = "".join(cells[place].split())
            if cells[0].startswith(("#", "```")) and not looks_like_dna(cells[place]):
                continue
            if not is_nucleotides(cells[place]):
                strays += 1
                marked += bool(RUN_OF_DNA.search(cells[place]))
                continue
            if len(cells) > width:
                usual = "the header has" if header else "the others have"
                raise InputError(f"line {line} has {len(cells)} cells, but {usual} {width}", "data")
        kept += cells
        lines.append(line)
    columns = [kept[at::width] for at in range(width)]
    if strays >= len(lines):
        raise InputError(
            f"only {len(lines):,} of its {len(lines) + strays:,} rows have a clean sequence in "
            f"{short(table.name(place))}",
            "data",
        )
    others = {
        at: Column(without_dna(table.name(at)), cells, unheaded=bool(header) and not header[at])
        for at, cells in enumerate(columns)
        if at not in table.filled and any(cells)
    }
    form = origin or "one sequence a line"
    if len(columns) > 1:
        form = f"{table.form(origin)}; DNA in “{short(without_dna(table.name(place)))}”"
    left_out = {ABOVE_THE_DATA: table.titles, NO_SEQUENCE: strays - marked, OTHER_MARKS: marked}
    return Records(form, columns[place], "line", lines, others, left_out, table.delimiter)
