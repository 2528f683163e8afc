"""A problem file's lines as fields, which become numbers a whole column at a time."""

import csv
import math
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from jumpscope import InputError

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]

MAX_LINES, MAX_LINE_LENGTH, MAX_FIELDS = 5_000_000, 2**17, 9_000_000
MAX_SIDE = math.isqrt(MAX_FIELDS)
MAX_WEIGHT = 1e12
HEAD = 2**15
"""The characters by which a file's form is told."""
NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|\.\d+)(e[+-]?\d+)?", re.I)
PROBLEM_LINE = re.compile(r"^\W*?p[^\w\n]+([a-z]+)[^\w\n]+\w+[^\w\n]+\d", re.I | re.M)
"""As in DIMACS and qbsolv: p edge 5 5."""
_COMMENT = re.compile(r'^[ \t"]*[#%].*|(?<=\d)([ \t]*#|[ \t]+%).*|[ \t]#[ \t].*', re.M)
_C_COMMENT = re.compile(r'^[ \t"]*[cC]\b.*', re.M)
_EDGE_MARK = re.compile(r'^[ \t"]*[eaEA]"?[ \t,;]+(?="?\d+"?[ \t,;]+"?\d)', re.M)
_WORD = re.compile(r"(?<![\d.])[^\W\d]")
_UNNAMED_INDEX = re.compile(r'\A(?:"")?(?=[,;\t].*\n"?\w)')
_DECIMAL_COMMAS = re.compile(r"(?!.*,\s)(.*[;\t]|\s*[^\s,]+\s+[^\s,]+\s)")
_QUOTED_NUMBER = re.compile(r'"[+-]?\d+(?:,\d+)+(?:\.\d+)?"(?=[,\n]|\Z)')
_THOUSANDS = re.compile(r'"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?"')
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


@dataclass(frozen=True)
class Lines:
    """The lines that hold something: line `numbers[k]` has `widths[k]` fields from `starts[k]`.

    Far down a long file, a field may be a number already.
    """

    fields: NDArray[Any]
    starts: Integers
    widths: Integers
    numbers: Integers

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, part: slice | NDArray[np.bool_]) -> "Lines":
        return Lines(self.fields, self.starts[part], self.widths[part], self.numbers[part])

    def row(self, place: int) -> list[str]:
        return [*map(_as_text, self.fields[self.starts[place] :][: self.widths[place]])]

    def fault(self, place: int, cause: str) -> InputError:
        return InputError(f"line {self.numbers[place]}: {cause}", "path")

    def require(self, holds: NDArray[np.bool_] | np.bool_, wanted: str) -> None:
        """Blames the first line for which `holds` [lines, ...] is not true throughout."""
        if not holds.all():
            place = int(np.argwhere(~holds)[0, 0])
            raise self.fault(place, f"{wanted}; got {' '.join(self.row(place))[:40]!r}")

    def texts(self, columns: Iterable[int]) -> NDArray[Any]:
        return self.fields[self.starts[:, None] + np.fromiter(columns, np.int64)]

    def floats(self, columns: Iterable[int]) -> Floats:
        """[lines, columns], with NaN for what is not a number."""
        texts = self.texts(columns)
        try:
            return texts.astype(np.float64)
        except ValueError:
            return np.fromiter(map(_as_float, texts.flat), np.float64).reshape(texts.shape)

    def every_float(self) -> Floats:
        """Of lines that follow each other, however wide, end to end."""
        texts = self.fields[self.starts[0] : self.starts[-1] + self.widths[-1]]
        return np.fromiter(map(_as_float, texts), np.float64)

    def whole(self, values: Floats, what: str, low: int, high: int) -> Integers:
        in_range = (low <= values) & (values <= high) & (values == values.round())
        self.require(in_range, f"{what} must be from {low} to {high:,}")
        return values.astype(np.int64)

    def weights(self, columns: Iterable[int]) -> Floats:
        values = self.floats(columns)
        if (unread := np.isnan(values).any(1)).any():
            place = int(unread.argmax())
            for text in filter(_GROUPED.fullmatch, self.row(place)):
                advice = "use a decimal point, or no mark"
                raise self.fault(place, f"the comma in {text} is ambiguous; {advice}")
        self.require(~unread, "the weight must be a number")
        self.require(abs(values) <= MAX_WEIGHT, f"the weight must be within ±{MAX_WEIGHT:g}")
        return values


def _as_text(field: str | float) -> str:
    return field if isinstance(field, str) else f"{field:.15g}"


def _as_float(text: str | float) -> float:
    if not isinstance(text, str):
        return text
    try:
        return np.nan if "," in text and _GROUPED.fullmatch(text) else float(text.replace(",", "."))
    except ValueError:
        return np.nan


def split_lines(text: str) -> Lines:
    """Without comments, or DIMACS's `e` before an edge."""
    if text.count("\n") > MAX_LINES:
        raise InputError(f"it has more than the limit of {MAX_LINES:,} lines", "path")
    if max(map(len, text.split("\n"))) > MAX_LINE_LENGTH:
        raise InputError(f"a line is over the limit of {MAX_LINE_LENGTH:,} characters", "path")
    lines, split = _tidied(_zeros_filled_in(text).replace("−", "-").replace("\xa0", " ").rstrip())
    bulk = _plain_numbers(lines[HEAD // 4 :])
    fields: list[str] = []
    widths = []
    for row in map(split, lines[: len(lines) - len(bulk)]):
        fields += row
        widths.append(len(row))
        if len(fields) > MAX_FIELDS:
            raise InputError(f"it has more than the limit of {MAX_FIELDS:,} fields", "path")
    counts = np.concatenate([np.array(widths, np.int64), np.full(len(bulk), bulk.shape[1])])
    (used,) = counts.nonzero()
    every = np.concatenate([np.array(fields, object), bulk.ravel()])
    return Lines(every, (counts.cumsum() - counts)[used], counts[used], used + 1)


def _zeros_filled_in(text: str) -> str:
    """Where it ends in a square whose one triangle is blank, as a spreadsheet leaves it."""
    lines = text.rstrip("\n").rsplit("\n", MAX_SIDE)
    mark = next((mark for mark in "\t;," if 2 * mark in text), None)
    if mark is None or (width := max(line.count(mark) for line in lines) + 1) > MAX_SIDE:
        return text
    for size in (width, width - 1):  # The second leaves room for names down the side.
        if 3 <= size <= len(lines):
            rows = [(line + mark * width).split(mark)[:width] for line in lines[-size:]]
            blank = np.array([[not cell.strip() for cell in row[-size:]] for row in rows])
            if any(side[np.tril_indices(size, -1)].all() for side in (blank, blank.T)):
                filled = (mark.join(cell.strip() or "0" for cell in row) for row in rows)
                return "\n".join([*lines[:-size], *filled])
    return text


def _plain_numbers(lines: list[str]) -> Floats:
    """The bulk of a long list, which NumPy reads far faster. Empty unless it is all regular."""
    with suppress(ValueError):
        if lines and len(_fields(lines[0])) in (1, 2, 3):
            mark = "," if "," in lines[0] and not _DECIMAL_COMMAS.match(lines[0]) else None
            if len(table := np.loadtxt(lines, delimiter=mark, ndmin=2)) == len(lines):
                return table
    return np.empty((0, 0))


def _tidied(text: str) -> tuple[list[str], Callable[[str], list[str]]]:
    """The lines, and the way to split each."""
    if "#" in text or "%" in text:
        text = _COMMENT.sub("", text)
    if quoted := ',"' in text and _QUOTED_NUMBER.findall(text):
        mark_for = "" if all(map(_THOUSANDS.fullmatch, quoted)) else "."
        text = _QUOTED_NUMBER.sub(lambda found: found[0].replace(",", mark_for), text)
    text = _UNNAMED_INDEX.sub("index", text, count=1)
    sample = re.findall(r".*\w.*", _C_COMMENT.sub("", text[:HEAD]))
    sample = sample[len(sample) // 2 :]

    def usual(pattern: str | re.Pattern[str]) -> bool:
        return 2 * sum(bool(re.search(pattern, line)) for line in sample) > len(sample)

    declared = PROBLEM_LINE.search(text, 0, HEAD) or usual(_EDGE_MARK)
    if declared and _EDGE_MARK.search(text, 0, HEAD):
        text = _EDGE_MARK.sub("", text)
    worded = usual(_WORD) and not declared
    if not worded and ("c" in text or "C" in text):  # Among names, c is a node.
        text = _C_COMMENT.sub("", text)
    if (worded or usual('"')) and (mark := next(filter(usual, "\t;,"), None)):
        return text.split("\n"), partial(_cells, mark)
    for ornament in '"[]':
        text = text.replace(ornament, " ")
    return text.split("\n"), _fields


def _cells(mark: str, line: str) -> list[str]:
    """Of a table whose cells may hold spaces, or be empty."""
    (cells,) = csv.reader([line], delimiter=mark, skipinitialspace=True)
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells[0].split() if len(cells) == 1 else cells


def _fields(line: str) -> list[str]:
    """Commas part the fields, unless something else does and they stand inside numbers."""
    if "," in line and not _DECIMAL_COMMAS.match(line):
        line = line.replace(",", " ")
    return line.replace(";", " ").split()
