"""Works out which columns of a table hold its bits, and which counts its rows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from string import punctuation

from jumpscope import InputError
from jumpscope.kit.tables import MISSING, NOTHING, FileTable, folded, listed, short

DOWN = "m"
"""Stands for a spin of -1 among the characters 0 and 1."""
BITSTRING = re.compile("[01]+")
SPELT_BIT = re.compile(r"\+?(0|-?1)(?:[.,]0*)?(?:e[+-]?0+)?")
LETTERS = {"y": "1", "n": "0", "t": "1", "f": "0"}
WORDS = {"true": "1", "false": "0", "yes": "1", "no": "0"} | LETTERS
LABEL = re.compile(r"labels?|class|target|digit|category|(.* )?id|index|unnamed: \d+")
PERHAPS_LABEL = re.compile(r"y\d*|outcome|result|response|output|diagnosis|(.* )(label|class)")
COUNTS = re.compile(r"counts?|freq(uency)?|(num )?occurrences|shots|prob(ability)?")
PERHAPS_COUNTS = re.compile(r"n|p|weights?|times|number|total")
NO_VALUE = MISSING | {"none", "-", "."}
SHORTEST_SERIES, MOST_LABELS, MOST_LEFT_OUT = 3, 10, 3
MOSTLY = 0.75
"""A column with this share of bits holds bits, so that anything else in it is a mistake."""


def as_bits(cell: str) -> str:
    """The cell as 0, 1 and `DOWN`, or nothing. Spreadsheets guard zeros as '01 or ="01"."""
    text = cell.strip("'=\"{};|>⟩").removeprefix("0b")
    return text if BITSTRING.fullmatch(text) else _spelt(text[:5000])


@lru_cache(1024)
def _spelt(text: str) -> str:
    if spelt := SPELT_BIT.fullmatch(text.lower().replace("−", "-")):
        return spelt[1].replace("-1", DOWN)
    if re.fullmatch(r"[+-]{3,}", text):
        return text.replace("+", "1").replace("-", DOWN)
    return WORDS.get(text.lower(), "")


@dataclass(frozen=True)
class Layout:
    """Places among the table's columns. With `spins`, the bits are written as 1 and -1."""

    bits: list[int]
    counts: int | None
    spins: bool


class _Column:
    """A sample of a column's cells, less the missing ones. `foreign` is no part of a bit."""

    def __init__(self, name: str, cells: Sequence[str], foreign: str) -> None:
        self.name = folded(name)
        self.cells = [cell for cell in cells if cell.casefold() not in NO_VALUE]
        # A bit with a stray mark on it is a mistake to point out, and no reason to drop a column.
        spelt = [as_bits(cell) or as_bits(cell.strip(punctuation)) for cell in self.cells]
        sizes = sorted(map(len, filter(None, spelt)))
        self.length = sizes[len(sizes) // 2] if sizes else 0
        fitting = len(sizes) if self.length > 1 else sizes.count(1)
        self.holds_bits = fitting >= MOSTLY * len(spelt) > 0 and set(spelt) != {"1", foreign}
        self.series = re.sub(r"\d+.*", "0", self.name)

    @property
    def may_count(self) -> bool:
        """Whether its numbers are unlike a few classes from 0, and unlike the rows' own numbers."""
        if not all(re.fullmatch(r"[\d.,]+(e-?\d+)?", cell) for cell in self.cells):
            return False
        if PERHAPS_COUNTS.fullmatch(self.name):
            return True
        kinds = set(self.cells)
        classes = len(kinds) <= MOST_LABELS and "0" in map(as_bits, kinds)
        return self.name.startswith("column ") and bool(kinds) and not classes


def find_layout(
    table: FileTable, column: str | None, label: str | None, counts: str | None
) -> Layout:
    """`column`, `label` and `counts` are the user's choices, by name or number."""
    sample = table.sample()
    symbols = "".join(as_bits(cell) for cells in sample[:100] for cell in cells)
    spins = symbols.count(DOWN) > symbols.count("0")
    width = max(table.width, len(table.header))
    cells = zip(*([*row, *[""] * width][:width] for row in sample), strict=True)
    columns = [_Column(table.name(at), own, "0" if spins else DOWN) for at, own in enumerate(cells)]
    counted = _chosen(table, counts, "counts")
    if counts is None:
        counted = next((at for at, each in enumerate(columns) if COUNTS.fullmatch(each.name)), None)
    left_out = {_chosen(table, label, "label"), counted}
    if label != NOTHING:
        left_out |= {at for at, each in enumerate(columns) if LABEL.fullmatch(each.name)}
    free = {at: each for at, each in enumerate(columns) if at not in left_out and each.cells}
    strings = [at for at, each in free.items() if each.holds_bits and each.length > 1]
    if column is not None:
        bits = [table.place(column, "column")]
    elif strings and (len(free) - len(strings) <= 2 or any(free[at].length > 4 for at in strings)):
        if len(strings) > 1:
            names = [table.name(at) for at in strings]
            message = f"{listed(names)} each hold bitstrings; set column to one of them"
            raise InputError(message, "column", names)
        bits = strings
    else:
        bits = _single_bits(table, free, judge_edges=label is None)
    if counts is None:
        rows = [tuple(row[at] for at in bits if at < len(row)) for row in sample]
        recur = len(set(rows)) < len(rows)
        if counted is None and not recur:
            _ask_if_counted(table, {at: each for at, each in free.items() if at not in bits})
        # A tally lists each row once, and is no column of bits among others.
        if counted is not None and "occurrences" not in columns[counted].name:
            is_bit = len(bits) > 1 and all(map(as_bits, columns[counted].cells))
            if recur or is_bit:
                raise _may_count(table.name(counted))
    return Layout(bits, counted, spins)


def _chosen(table: FileTable, wanted: str | None, setting: str) -> int | None:
    return None if wanted is None or wanted == NOTHING else table.place(wanted, setting)


def _single_bits(table: FileTable, free: dict[int, _Column], judge_edges: bool) -> list[int]:
    """Labels stand at the edges; elsewhere, or in a numbered series, a stray value is a mistake."""
    solid = [at for at, each in free.items() if each.holds_bits and each.length == 1]
    solid = [
        at for at in solid if free[at].cells[0].lower() not in ("yes", "no", *LETTERS)
    ] or solid
    usual = free[solid[len(solid) // 2]].series if solid and table.header else ""
    series = [at for at, each in free.items() if each.series == usual and "0" in usual]
    series = series if len(series) >= SHORTEST_SERIES else []
    bits = [at for at in free if solid and (solid[0] <= at <= solid[-1] or at in series)]
    if len(free) - len(bits) > min(MOST_LEFT_OUT, len(bits)) or not bits:
        raise InputError("its columns are not all 0 or 1; threshold the values first", "data")
    if not (judge_edges and table.header and len(bits) > 1):
        return bits
    odd = [at for at in (bits[-1], bits[0]) if at not in series]
    if series and set(bits) <= {*series, *odd}:
        labels = [at for at in odd if re.match(r"(is|has) |y\d*$", free[at].name)]
        labels += [at for at in odd if PERHAPS_LABEL.fullmatch(free[at].name)]
    else:
        labels, odd = [], [at for at in odd if PERHAPS_LABEL.fullmatch(free[at].name)]
        odd = [at for at in odd if sum(c.series == free[at].series for c in free.values()) == 1]
    if doubtful := [table.name(at) for at in odd if at not in labels]:
        raise InputError(
            f"“{short(doubtful[0])}” may be a label or a bit. If it is a label, set label to "
            f"{short(doubtful[0])}; if it is a bit, set label to {NOTHING}",
            "label",
            [*doubtful, NOTHING],
        )
    return [at for at in bits if at not in labels]


def _ask_if_counted(table: FileTable, others: dict[int, _Column]) -> None:
    """Where no row recurs, a column of numbers may say how often each was seen."""
    for at, each in others.items():
        numbers = [int(cell) for cell in each.cells if cell.isdecimal() and len(cell) < 12]
        indexes = at == 0 and (table.header[:1] == [""] or _evenly_rising(numbers))
        if each.may_count and not indexes:
            raise _may_count(table.name(at))


def _may_count(name: str) -> InputError:
    return InputError(
        f"“{short(name)}” may count how often each row was seen. If it does, set counts to "
        f"{short(name)}; if not, set counts to {NOTHING}",
        "counts",
        [name, NOTHING],
    )


def _evenly_rising(numbers: Sequence[int]) -> bool:
    steps = {after - before for before, after in pairwise(numbers)}
    return len(steps) == 1 and steps.pop() > 0
