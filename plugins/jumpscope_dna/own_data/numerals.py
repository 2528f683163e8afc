"""A column of numbers, with the decimal mark and the digit groups of any spreadsheet."""

import re
from collections.abc import Iterable
from typing import Literal

from jumpscope.api import InputError

Decimal = Literal["point", "comma"]

_SPELLING = str.maketrans({"−": "-", "–": "-"} | dict.fromkeys(" \u00a0\u202f\u2009'’%"))
_NUMERAL = {
    decimal: re.compile(
        rf"[+-]?(?:(?:[1-9]\d{{0,2}}(?:[{group}]\d{{3}})+|\d+)(?:[{mark}]\d*)?|[{mark}]\d+)"
        r"(?:[eE][+-]?\d{1,3})?",
        re.ASCII,
    )
    for decimal, mark, group in (("point", ".", ","), ("comma", ",", "."))
}
LONGEST_NUMERAL, LARGEST = 100, 1e300


def number(cell: str, decimal: Decimal) -> float | None:
    text = cell.translate(_SPELLING)
    if len(text) > LONGEST_NUMERAL or not _NUMERAL[decimal].fullmatch(text):
        return None
    text = text.replace(",", "") if decimal == "point" else text.replace(".", "").replace(",", ".")
    return value if abs(value := float(text)) < LARGEST else None


def is_number(cell: str) -> bool:
    return number(cell, "point") is not None or number(cell, "comma") is not None


def decimal_mark(cells: Iterable[str], delimiter: str | None) -> Decimal:
    """The mark that some cell insists on. Without one, "1,234" is settled by the delimiter."""
    doubtful = None
    for cell in cells:
        point, comma = number(cell, "point"), number(cell, "comma")
        if (point is None) != (comma is None):
            return "comma" if point is None else "point"
        if point != comma and "," in cell:
            doubtful = cell
    if doubtful is None or delimiter == ",":
        return "point"
    if delimiter == ";":
        return "comma"
    raise InputError(
        f"the comma in {doubtful} may mark decimals or thousands; set decimal to comma or point",
        "decimal",
    )
