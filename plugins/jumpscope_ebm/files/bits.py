"""Rows of 0 and 1: as one string or a bit a column, perhaps with a header and a label."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from jumpscope import InputError
from jumpscope.kit.reading import read_text
from jumpscope_ebm.files.columns import BITSTRING, Cells, Layout, as_bits, find_layout, is_data

MAX_BITS = 4096
MAX_ROWS = 2_000_000
SAMPLE_ROWS = 100
BLANK = re.compile(r"""[\s,;|"]*(#(?!N/A|[A-Z/0]+[!?])|$)""")
"""An empty row or a comment, but not a spreadsheet's error, as #N/A or #REF!."""


@dataclass(frozen=True)
class BitTable:
    """`rows` [count, n] of 0 and 1, and how often each label occurs."""

    rows: NDArray[np.uint8]
    layout: Layout
    labels: Counter[str]


def read_bits(path: Path | str, column: str | None = None, label: str | None = None) -> BitTable:
    text, name = read_text(path, "data"), Path(path).name
    if text.count("\n") > 2 * MAX_ROWS:
        raise InputError(f"{name} has more than the limit of {MAX_ROWS:,} rows", "data")
    try:
        return _parse(text.split("\n"), column, label)
    except InputError as error:
        raise InputError(f"{name}: {error}", error.field, error.options) from None


def resembles_bits(start: str) -> bool:
    """Whether a file that starts so is mostly zeros and ones, even if it will be refused."""
    body = start.partition("\n")[2]  # The first line may name the columns.
    symbols = re.findall(r"true|false|\w", body.lower())
    return 2 * sum(symbol in ("0", "1", "true", "false") for symbol in symbols) > len(symbols)


def _fault(number: int, cause: str) -> InputError:
    return InputError(f"line {number} {cause}", "data")


def _split(lines: Iterable[tuple[int, str]], mark: str | None) -> Iterator[tuple[int, Cells]]:
    """Each line's cells, without empty ones at the end. With no `mark`, spaces part them."""
    for number, line in lines:
        try:
            cells = next(csv.reader([line], delimiter=mark or " ", skipinitialspace=True))
        except csv.Error as error:
            raise _fault(number, f"cannot be read: {error}") from None
        while cells and not cells[-1].strip():
            cells.pop()
        yield number, cells


def _parse(lines: list[str], column: str | None, label: str | None) -> BitTable:
    kept = [number for number, line in enumerate(lines, 1) if not BLANK.match(line)]
    if len(kept) > MAX_ROWS:
        raise InputError(f"it has more than the limit of {MAX_ROWS:,} rows", "data")

    def numbered(numbers: Iterable[int]) -> Iterator[tuple[int, str]]:
        return ((number, lines[number - 1].strip(" \xa0")) for number in numbers)

    # Spread over the file, since it may be sorted by its label.
    spread = list(numbered(kept[:: -(len(kept) // SAMPLE_ROWS + 1)]))
    marks = (m for m in "\t;|," if 2 * sum(m in line for _, line in spread) > len(spread))
    mark = next(marks, None)
    sample = [cells for _, cells in _split(spread, mark) if any(map(as_bits, cells))]
    width = Counter(map(len, sample)).most_common(1)[0][0] if sample else 0
    sample = [cells for cells in sample if len(cells) == width and is_data(cells, width)]
    if 2 * len(sample) < len(spread) - 10 or not sample:
        raise InputError("it does not hold rows of 0 and 1", "data")
    rows = _split(numbered(kept), mark)
    header: Cells = ()
    for first in rows:
        _, cells = first
        if cells and is_data(cells, width):
            break
        if len(cells) == width:
            header = [cell.strip() for cell in cells]
    return _gather(chain([first], rows), find_layout(header, sample, column, label))


def _gather(rows: Iterable[tuple[int, Cells]], layout: Layout) -> BitTable:
    content, labels = bytearray(), Counter[str]()
    places, width = layout.bits, len(layout.names)
    size = opening = 0
    for number, cells in rows:
        if not places[-1] < len(cells) <= width or (len(places) > 1 and len(cells) < width):
            raise _fault(number, f"has {len(cells):,} columns, and most rows have {width:,}")
        own = [cells[place] for place in places]
        bits = "".join(own)
        if not (BITSTRING.fullmatch(bits) and len(own) in (1, len(bits)) and all(own)):
            bits = _tidied(own, number, layout)
        if not size:
            size, opening = len(bits), number
            if size > MAX_BITS:
                raise _fault(number, f"has {size:,} bits, and the limit is {MAX_BITS:,}")
        if len(bits) != size:
            lengths = f"has {len(bits):,} bits, and line {opening} has {size:,}"
            raise _fault(number, f"{lengths}; were leading zeros lost in a spreadsheet?")
        content += bits.encode()
        if layout.label is not None and layout.label < len(cells):
            labels[cells[layout.label].strip()] += 1
    return BitTable(np.frombuffer(content, np.uint8).reshape(-1, size) - ord("0"), layout, labels)


def _tidied(cells: Cells, number: int, layout: Layout) -> str:
    bits = [as_bits(cell) for cell in cells]
    for place, cell, own in zip(layout.bits, cells, bits, strict=True):
        if not own or (len(bits) > 1 and len(own) > 1):
            name = layout.names[place][:20]
            raise _fault(number, f"has {cell[:20]!r} under {name!r}, where only 0 and 1 belong")
    return "".join(bits)
