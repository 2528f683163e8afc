"""Works out which columns of a table hold its bits."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from jumpscope import InputError

Cells = Sequence[str]

BITSTRING = re.compile("[01]+")
SPELT_BIT = re.compile(r"([01])(?:[.,]0*)?(?:e[+-]?0+)?|(true)|false", re.IGNORECASE)
NO_BITS = str.maketrans("", "", "01")
LABEL_NAMES = {"label", "labels", "class", "target", "digit", "category", "id", "index"}
SHORTEST_SERIES = 3
MOSTLY = 0.9
"""A column with this share of bits holds bits, so that anything else in it is a mistake."""


@lru_cache(1024)
def as_bits(cell: str) -> str:
    """The cell as 0s and 1s, or nothing. Spreadsheets guard leading zeros as '01 or ="01"."""
    text = cell.strip().strip("'=\"")
    if BITSTRING.fullmatch(text):
        return text
    spelt = SPELT_BIT.fullmatch(text)
    if spelt is None:
        return ""
    digit, true = spelt.groups()
    return digit or ("1" if true else "0")


def is_data(cells: Cells, width: int) -> bool:
    """Whether a row is more than a title or a header, in a table of `width` columns."""
    numbers = [int(cell) for cell in cells if cell.isdecimal() and len(cell) < 6]
    if len(numbers) > 3 and numbers == list(range(numbers[0], numbers[0] + len(numbers))):
        return False  # Columns that are named by their numbers.
    lengths = [len(as_bits(cell)) for cell in cells]
    found = sum(map(bool, lengths))
    if max(lengths) > 4 or 2 * found > len(cells):
        return True
    mistyped = any(
        len(cell) > 3 and 4 * len(cell.translate(NO_BITS)) <= len(cell) for cell in cells
    )
    return len(cells) == width and (found > 0 or mistyped)


@dataclass(frozen=True)
class Layout:
    """`bits` and `label` are places among the columns that `names` lists."""

    names: Cells
    bits: list[int]
    label: int | None

    @property
    def others(self) -> list[int]:
        return sorted(set(range(len(self.names))) - set(self.bits))


def find_layout(
    header: Cells, sample: Sequence[Cells], column: str | None, label: str | None
) -> Layout:
    """From rows of equal width. `column` and `label` are the user's choice, by name or number."""
    width = len(sample[0])
    names = [*header, *[""] * width][:width]
    names = [name or f"column {place + 1}" for place, name in enumerate(names)]
    lengths = [[len(as_bits(cell)) for cell in cells] for cells in zip(*sample, strict=True)]
    chosen = None if label is None else _place(label, names, "label")
    named = [place for place, name in enumerate(names) if name.casefold() in LABEL_NAMES]
    free = [place for place in range(width) if place != chosen and place not in named]
    shares = [sum(map(bool, own)) / len(own) for own in lengths]
    strings = [place for place in free if shares[place] > 0.5 and max(lengths[place]) > 1]
    if column is not None:
        bits = [_place(column, names, "column")]
    elif (strings and len(free) - len(strings) <= 2) or any(max(lengths[p]) > 4 for p in strings):
        if len(strings) > 1:
            listed = " and ".join(repr(names[place][:20]) for place in strings[:4])
            message = f"{listed} each hold bitstrings; set column to one of them"
            raise InputError(message, "column", (names[place] for place in strings))
        bits = strings
    else:
        # One bit a column. Labels stand at the edges; elsewhere a stray value is a mistake.
        solid = [
            p for p in free if shares[p] >= MOSTLY or lengths[p].count(0) == 1 < len(sample) - 1
        ]
        bits = [place for place in free if solid and solid[0] <= place <= solid[-1]]
        if len(free) - len(bits) > 3 or not bits:
            raise InputError("its columns are not all 0 or 1; threshold the values first", "data")
        if chosen is None:
            bits = _numbered_series(bits, names)
    others = [place for place in range(width) if place not in bits]
    # Of several spare columns, the label is the one that repeats the most.
    likeliest = min(others, key=lambda p: len({cells[p] for cells in sample}), default=None)
    return Layout(names, bits, likeliest if chosen is None else chosen)


def _numbered_series(places: list[int], names: Cells) -> list[int]:
    """`places`, less an odd one out at either edge of a series such as p0 ... p63, is_three."""
    forms = {place: re.sub(r"\d+", "0", names[place].casefold()) for place in places}
    usual = forms[places[len(places) // 2]]
    series = [place for place in places if forms[place] == usual]
    unbroken = set(places[1:-1]) <= set(series)
    return series if unbroken and "0" in usual and len(series) >= SHORTEST_SERIES else places


def _place(wanted: str, names: Cells, field: str) -> int:
    folded = [name.casefold() for name in names]
    for spelling in (wanted.strip().casefold(), f"column {wanted.strip()}"):
        if spelling in folded:
            return folded.index(spelling)
    if wanted.isdecimal() and len(wanted) < 9 and 1 <= int(wanted) <= len(names):
        return int(wanted) - 1
    message = f"{field} must be a column's name, or its number from 1 to {len(names)}"
    raise InputError(f"{message}; got {wanted[:40]!r}", field)
