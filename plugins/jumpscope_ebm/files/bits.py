"""Rows of 0 and 1: as one string or a bit a column, perhaps with a header, a label and counts."""

import re
from array import array
from dataclasses import dataclass
from functools import partial
from operator import itemgetter
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from jumpscope import InputError
from jumpscope.kit.reading import naming
from jumpscope.kit.sheets import read_content
from jumpscope.kit.tables import FileTable, find_table, listed, short
from jumpscope_ebm.files.columns import DOWN, LETTERS, NO_VALUE, Layout, as_bits, find_layout
from jumpscope_ebm.files.printed import HEAD, as_table

MAX_BITS, MAX_ROWS, MAX_CELLS = 4096, 2_000_000, 2**27
ROWS_FOR_SHARES = 100_000
_GROUPED = re.compile(r"[1-9]\d{0,2}([., \xa0]\d{3})+")
_LETTER = re.compile(rf"\b[{''.join(LETTERS)}]\b", re.I)
_PLAIN = re.compile("[01]+")


@dataclass(frozen=True)
class BitTable:
    """`rows` [count, n] of 0 and 1, each as often as it was counted. `facts` are for people."""

    rows: NDArray[np.uint8]
    facts: dict[str, str]


def read_bits(
    path: Path | str,
    column: str | None = None,
    label: str | None = None,
    counts: str | None = None,
    sheet: str | None = None,
) -> BitTable:
    text, origin = read_content(path, "data", sheet, resembles_bits)
    with naming(short(Path(path).name)):
        if text.count("\n") > 2 * MAX_ROWS:
            raise InputError(f"it has more than the limit of {MAX_ROWS:,} rows", "data")
        tabled = as_table(text)
        origin = origin if tabled is text else "printed lists"
        del text
        lettered = 2 * len(_LETTER.findall(tabled, 0, HEAD)) > tabled.count("\n", 0, HEAD) + 4
        if not (table := find_table(tabled, partial(_looks_like_bits, lettered))):
            raise InputError("it does not hold rows of 0 and 1", "data")
        layout = find_layout(table, column, label, counts)
        rows, weights, missing = _gather(table, layout)
    facts = _facts(table, origin, layout, missing, int((weights == 0).sum()))
    if layout.counts is not None:
        name = short(table.name(layout.counts))
        facts["Counts"] = f"“{name}” weights the file's {len(rows):,} rows"
        rows = rows.repeat(_repeats(weights, min(MAX_ROWS, MAX_CELLS // rows.shape[1])), 0)
    return BitTable(rows, facts)


def resembles_bits(start: str) -> bool:
    """Whether a file that starts so is mostly zeros and ones, even if it will be refused."""
    body = start.partition("\n")[2] or start  # The first line may name the columns.
    if re.match(r"\W*bit_?strings?\b", start, re.I):
        return True
    body = re.sub(r"np\.\w+|\barray\b|\btensor\b", "", _LETTER.sub("1", body.lower()))
    symbols = re.findall(r"true|false|yes|no\b|[01]\.0+(?:e\+0+)?|[+-]{3}|\w", body)
    return 2 * sum(bool(as_bits(s)) for s in symbols if s not in LETTERS) > len(symbols)


def _looks_like_bits(lettered: bool, cell: str) -> bool:
    """A mistyped bitstring too, so that it is pointed out and not taken for a title."""
    if cell.lower() in LETTERS:
        return lettered  # Where they are few, y and n name columns.
    mostly = len(cell) > 3 and 4 * (cell.count("0") + cell.count("1")) >= 3 * len(cell)
    return bool(as_bits(cell)) or (mostly and re.search(r"[\s,;|]", cell) is None)


def _fault(line: int, cause: str) -> InputError:
    return InputError(f"line {line} {cause}", "data")


def _gather(table: FileTable, layout: Layout) -> tuple[NDArray[np.uint8], NDArray[np.float64], int]:
    """The whole rows, their counts if they have any, and how many others lack a value."""
    content, weights, missing = bytearray(), array("d"), 0
    places, width = layout.bits, max(table.width, len(table.header))
    size, opening, take = 0, 0, itemgetter(*places, places[0])
    for line, cells in table.rows():
        if len(cells) > width or (len(cells) <= places[-1] and not table.is_padded(line, width)):
            raise _fault(line, f"has {len(cells):,} columns, and most rows have {width:,}")
        cells += [""] * (width - len(cells))
        own = take(cells)[:-1]
        bits = "".join(own)
        if layout.spins or not (_PLAIN.fullmatch(bits) and len(own) in (1, len(bits)) and all(own)):
            bits = _tidied(own, line, table, layout)
        if not bits:
            missing += 1
            continue
        if not size:
            size, opening = len(bits), line
            if size > MAX_BITS:
                raise _fault(line, f"has {size:,} bits, and the limit is {MAX_BITS:,}")
        if len(bits) != size:
            lengths = f"has {len(bits):,} bits, and line {opening} has {size:,}"
            cut = len(bits) < size and not any(map(str.strip, table.lines[line:]))
            guess = (
                "was the file cut short?" if cut else "were leading zeros lost in a spreadsheet?"
            )
            raise _fault(line, f"{lengths}; {guess}")
        content += bits.encode()
        if len(content) > MAX_ROWS * size:
            raise InputError(f"it has more than the limit of {MAX_ROWS:,} rows", "data")
        if layout.counts is not None:
            weights.append(_count(cells[layout.counts], line))
    if missing >= (whole := len(content) // max(size, 1)):
        raise InputError(
            f"only {whole:,} of its {whole + missing:,} rows have every bit; fill them in, or "
            "set label to a column that is often blank",
            "label",
        )
    rows = np.frombuffer(content, np.uint8).reshape(-1, size) == ord(DOWN if layout.spins else "1")
    return rows.view(np.uint8), np.array(weights), missing


def _tidied(cells: tuple[str, ...], line: int, table: FileTable, layout: Layout) -> str:
    """Nothing if a value is missing."""
    spelt = {cell: as_bits(cell) for cell in dict.fromkeys(cells)}
    foreign, allowed = ("0", "1 and -1") if layout.spins else (DOWN, "0 and 1")
    for cell, bits in spelt.items():
        fits = bits and foreign not in bits and 1 in (len(cells), len(bits))
        if not fits and cell.casefold() not in NO_VALUE:
            name = short(table.name(layout.bits[cells.index(cell)]))
            cause = f"has {short(cell)!r} under {name!r}, where only {allowed} belong"
            raise _fault(line, cause + "; set label to leave a column out" * (len(cells) > 1))
    return "".join(map(spelt.__getitem__, cells)) if all(spelt.values()) else ""


def _count(cell: str, line: int) -> float:
    digits = re.sub(r"\D", "", cell) if _GROUPED.fullmatch(cell) else cell.replace(",", ".")
    if not re.fullmatch(r"(\d{1,18}\.?\d*|\.\d+)(e[+-]?\d\d?)?", digits, re.IGNORECASE):
        raise _fault(line, f"has {short(cell)!r} for its count, which must be a number from 0")
    return float(digits)


def _repeats(weights: NDArray[np.float64], most: int) -> NDArray[np.intp]:
    """Counts as they are. Shares, and counts that add up to more than `most`, are scaled."""
    total = weights.sum()
    if total > most or (weights % 1).any():
        weights = weights * (most if total > most else min(ROWS_FOR_SHARES, most)) / total
    return np.diff(weights.cumsum().round(), prepend=0).astype(np.intp)


def _facts(
    table: FileTable, origin: str, layout: Layout, missing: int, unseen: int
) -> dict[str, str]:
    names = [f"“{short(table.name(at))}”" for at in (layout.bits[0], layout.bits[-1])]
    facts = {"Read as": table.form(origin) if table.width > 1 or origin else "one row a line"}
    if table.width > 1:
        facts["Taken from"] = " to ".join(dict.fromkeys(names))
    if layout.spins:
        facts["Spins"] = "+1 is bit 0, and -1 is bit 1"
    columns = sorted(set(range(table.width)) - {*layout.bits, layout.counts})
    omissions = {
        "columns": listed(map(table.name, columns)),
        "rows with a missing bit": missing,
        "rows with a count of 0": unseen,
        "titles and totals": table.titles,
    }
    left_out = [f"{reason}: {what}" for reason, what in omissions.items() if what]
    return facts | {"Left out": "; ".join(left_out) or "nothing"}
