"""Finds the column that the target is about, and reads it as classes or as measurements."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from jumpscope.api import InputError
from jumpscope_dna.alphabet import Floats
from jumpscope_dna.own_data.numerals import decimal_mark, is_number, number
from jumpscope_dna.own_data.params import FileParams
from jumpscope_dna.own_data.records import Column, Records, find_column, folded, listed, short

MOST_CLASSES, MOST_NUMBERED_CLASSES = 100, 10
CELLS_JUDGED = 2000
MISSING = {"", "na", "n/a", "nan", "null", "#n/a", "#div/0!", "#value!", "#num!", "?"}
MISSING_NUMBER = {"-", "–", "—", ".", "none", "nd", "n.d."}
_BOOKKEEPING = re.compile(
    r"(.* )?(id|name|index|accession|length|start|end|strand)|chr(om(osome)?)?|no|#|row|unnamed: .*"
)
_LABEL = re.compile(r"label|class|category|target|y|activity|expression|measurement|score|value")


@dataclass(frozen=True, eq=False)
class Labels:
    """A value for each record, NaN where there is none. With `classes`, it indexes them."""

    name: str
    values: Floats
    classes: list[str] | None = None


def _filled(column: Column) -> list[str]:
    """Cells from all over the column, as a file may be sorted by it."""
    cells = [cell for cell in column.cells if cell.casefold() not in MISSING]
    return cells[:: len(cells) // CELLS_JUDGED + 1]


def _is_numeric(cells: list[str]) -> bool:
    cells = [cell for cell in cells if cell.casefold() not in MISSING_NUMBER]
    return 2 * sum(map(is_number, cells)) > len(cells)


def _counts_from(first: int, column: Column) -> bool:
    """Whether it only numbers the rows."""
    return all(cell == str(number) for number, cell in enumerate(column.cells, first))


def _could_be_labels(column: Column) -> bool:
    cells = _filled(column)
    if not cells or _BOOKKEEPING.fullmatch(folded(column.name)):
        return False
    if _is_numeric(cells):
        return len(cells) < 3 or not (_counts_from(0, column) or _counts_from(1, column))
    return len(set(map(folded, cells))) <= min(MOST_CLASSES, max(len(cells) // 2, 2))


def _label_column(records: Records, params: FileParams) -> Column | None:
    if params.target_column is not None:
        return find_column(records.columns, params.target_column, "target_column")
    found = [column for column in records.columns if _could_be_labels(column)]
    if params.target_class is not None:
        wanted = folded(params.target_class)
        found = [c for c in found if wanted in map(folded, set(c.cells))] or found
    elif params.target == "class":
        found = [column for column in found if not _is_numeric(_filled(column))] or found
    elif params.target == "measurement" or params.threshold is not None:
        found = [column for column in found if _is_numeric(_filled(column))] or found
    named = [column for column in found if _LABEL.fullmatch(folded(column.name))]
    asked = params.target is not None or params.target_class is not None
    # Titles from databases are full of pairs such as length=512, which are nobody's target.
    found = named or (found if asked or records.delimiter else [])
    found = [column for column in found if len(set(column.cells)) > 1] or found[:1]
    if len(found) > 1:
        raise InputError(
            f"several columns could be the target ({listed(column.name for column in found)}); "
            "choose one with target_column, or set target to gc",
            "target_column",
            (column.name for column in found),
        )
    if asked and not found:
        raise InputError("no column holds classes or measurements", "target_column")
    return found[0] if found else None


def _measurements(records: Records, column: Column, params: FileParams) -> Floats:
    spellings = dict.fromkeys(column.cells)
    decimal = params.decimal or decimal_mark(spellings, records.delimiter)
    values = {cell: number(cell, decimal) for cell in spellings}
    for cell, value in values.items():
        if value is None and cell.casefold() not in MISSING | MISSING_NUMBER:
            place = records.places[column.cells.index(cell)]
            raise InputError(
                f"{records.unit} {place} has {short(cell)!r} for {short(column.name)}, "
                f"which is not a number with a decimal {decimal}",
                "data",
            )
    if all(value is None for value in values.values()):
        raise InputError(f"{short(column.name)} holds no numbers", "target_column")
    return np.array([values[cell] for cell in column.cells], float)


def _classes(name: str, cells: list[str]) -> Labels:
    """Spellings that differ in case or spacing are one class, named by the commonest."""
    spellings = Counter(cells)
    names = {
        folded(cell): cell
        for cell in sorted(spellings, key=spellings.__getitem__)
        if cell.casefold() not in MISSING
    }
    if len(names) > MOST_CLASSES:
        raise InputError(
            f"{name} has {len(names):,} classes, and the limit is {MOST_CLASSES}", "target_column"
        )
    keys = sorted(names)
    index = {cell: keys.index(key) for cell in spellings if (key := folded(cell)) in names}
    values = np.array([index.get(cell) for cell in cells], float)
    return Labels(name, values, [names[key] for key in keys])


def _are_few_whole_numbers(values: Floats) -> bool:
    levels = np.unique(values[~np.isnan(values)])
    most = min(MOST_NUMBERED_CLASSES, max(len(values) // 2, 2))
    return len(levels) <= most and not (levels % 1).any()


def read_labels(records: Records, params: FileParams) -> Labels | None:
    if params.target in ("gc", "motif") or not (column := _label_column(records, params)):
        return None
    name, cells = short(column.name), _filled(column)
    if not cells:
        raise InputError(f"{name} holds no values", "target_column")
    as_classes = params.target == "class" or params.target_class is not None
    as_numbers = params.target == "measurement"
    numeric = all(map(is_number, cells)) if as_classes else _is_numeric(cells)
    if not (numeric or as_numbers):
        return _classes(name, column.cells)
    values = _measurements(records, column, params)
    few_levels = params.threshold is None and _are_few_whole_numbers(values)
    if not as_numbers and (as_classes or few_levels):
        return _classes(name, [f"{value:.12g}" for value in values.tolist()])  # 1.0 is class 1
    return Labels(name, values)
