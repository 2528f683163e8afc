"""Finds the column that the target is about, and reads it as classes or as measurements.

A column is taken on the evidence of its name or its values. Without either, the user is asked.
"""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from jumpscope.api import InputError
from jumpscope.kit.tables import MISSING, NOTHING, find_name, folded, listed, short
from jumpscope_dna.alphabet import Floats
from jumpscope_dna.own_data.numerals import decimal_mark, is_number, number
from jumpscope_dna.own_data.params import FileParams
from jumpscope_dna.own_data.records import Column, Records

MOST_CLASSES, FEW_CLASSES = 100, 10
CELLS_JUDGED = 2000
SMALLEST_MEAN_CLASS = 5
MISSING_NUMBER = MISSING | {"-", "–", "—", ".", "none", "nd", "n.d."}
_BOOKKEEPING = re.compile(
    r"(.* )?(id|name|index|idx|accession|len|length|start|end|stop|strand|pos|position|coord\w*)"
    r"|chr(om(osome)?)?( ?(start|end))?|no|nr|number|#|row|unnamed: .*"
    r"|split|set|fold|partition|batch|plate|well|rep(licate)?|date|notes?|comments?"
    r"|(synthesis )?scale|purification|formulation|(order|lot|catalog\w*)( .*)?"
)
_PLACES_SPLITS_OR_DATES = re.compile(
    r"chr\w{1,4}|train(ing)?|test(ing)?|val(id(ation)?)?|dev"
    r"|\d{1,4}([-/. ])(\d\d?|[a-z]{3})[-/. ]\d{1,4}([ t]\d\d?:.*)?|\d{4}-\d\d"
)
_OF_ANY_OLIGO = re.compile(
    r"(\W|calc\w* |anhydrous )*(mw|tm|mol\w*\W* ?(weight|wt|mass)|mass|melting temp\w*|gc|od\d*"
    r"|ext\w*\W* coef\w*|[nµμ]mol(es)?|conc\w*|vol(ume)?|price|cost|quantity|amount|bases)(\W.*)?"
)
"""What a supplier lists for every oligo, and so is seldom what was measured."""
_FLAG = re.compile(r"(is|has) .*")
_CLASS = re.compile(r"(.* )?(labels?|class(es)?|category|type|group|cluster)( \W*\d+)?")
_MEASUREMENT = re.compile(
    r"(.* )?(activity|expression|expr|measurement|score|value|counts?|reads|signal)( .*)?"
)
_LABEL = re.compile(r"labels?|class|category|target|y|activity|expression|measurement|score|value")
_SMALL_IS_GOOD = re.compile(
    r"(adj\w*\W?)?[pqe]\W?(val(ue)?|adj)?(\W?adj\w*)?"
    r"|(?!([-−]|neg\w* ?|minus )log)(.*\W|log\d*)?"
    r"(fdr|[pq]\W?val(ue)?|k[dim]|[ie]c\W?50|rank|[dδ∆]{1,2}g\d*|delta ?g|mfe|energy)(\W.*)?"
)


@dataclass(frozen=True, eq=False)
class Labels:
    """A value for each record, NaN where there is none. With `classes`, it indexes them."""

    name: str
    values: Floats
    classes: list[str] | None = None


class _Candidate:
    """A column, judged by cells from all over it, as a file may be sorted by it."""

    def __init__(self, column: Column) -> None:
        self.column, self.name = column, folded(column.name)
        cells = [cell for cell in column.cells if cell.casefold() not in MISSING]
        self.cells = cells = cells[:: len(cells) // CELLS_JUDGED + 1]
        given = [cell for cell in cells if cell.casefold() not in MISSING_NUMBER]
        self.numeric = 2 * sum(map(is_number, given)) > len(given)
        self.whole = self.numeric and all(re.fullmatch(r"-?\d+(\.0*)?", cell) for cell in given)
        self.kinds = len(set(map(folded, cells)))
        self.named = bool(_CLASS.fullmatch(self.name) or _MEASUREMENT.fullmatch(self.name))
        self.named |= bool(_LABEL.fullmatch(self.name) or _FLAG.fullmatch(self.name))
        self.fractional = self.numeric and any(re.search(r"[.,]\d*[1-9]", cell) for cell in given)
        self.bookkeeping = bool(_BOOKKEEPING.fullmatch(self.name)) and not _FLAG.match(self.name)

    @property
    def possible(self) -> bool:
        if not self.cells or self.column.unheaded:
            return False
        if self.bookkeeping:  # Unless its values belie its name: no fold or index is 1.85.
            flag = self.name.endswith(("start", "stop")) and set(self.cells) == {"0", "1"}
            return flag or (self.numeric and self.named) or self._amounts_by_another_name
        if self.named:
            return True
        if self.numeric:
            numbered = (enumerate(self.column.cells, first) for first in (0, 1))
            return not any(all(cell == str(n) for n, cell in pairs) for pairs in numbered)
        few = self.kinds <= min(MOST_CLASSES, max(len(self.cells) // 2, 2))
        return few and not all(map(_PLACES_SPLITS_OR_DATES.fullmatch, map(folded, self.cells)))

    @property
    def _amounts_by_another_name(self) -> bool:
        return self.fractional and self.name.endswith(("fold", "index"))

    @property
    def convincing(self) -> bool:
        """Whole numbers that seldom recur may be places, and words that seldom do, names."""
        if self.bookkeeping or _OF_ANY_OLIGO.fullmatch(self.name):
            return self._amounts_by_another_name
        most = len(self.cells) // SMALLEST_MEAN_CLASS
        recurring = self.kinds <= max(most if self.numeric else min(most, FEW_CLASSES), 2)
        return self.named or recurring or (self.numeric and not self.whole)


def _label_column(records: Records, params: FileParams) -> _Candidate | None:
    if params.target_column == NOTHING:
        return None
    if params.target_column is not None:
        names = {at: column.name for at, column in records.columns.items()}
        return _Candidate(records.columns[find_name(names, params.target_column, "target_column")])
    found = [each for each in map(_Candidate, records.columns.values()) if each.possible]
    if params.target_class is not None:
        wanted = folded(params.target_class)
        found = [each for each in found if wanted in map(folded, set(each.column.cells))] or found
    elif params.target == "class":
        found = [each for each in found if not each.numeric] or found
    elif params.target == "measurement" or params.threshold is not None:
        found = [each for each in found if each.numeric] or found
    asked = params.target is not None or params.target_class is not None
    named = [each for each in found if _LABEL.fullmatch(each.name)]
    if not (asked or records.delimiter):  # Titles are full of pairs that are nobody's target.
        found = []
    found = [each for each in named or found if each.kinds > 1] or named[:1] or found[:asked]
    if len(found) > 1 or (found and not (asked or found[0].convincing)):
        options = [each.column.name for each in found]
        doubt = f"several columns could be the target ({listed(options)})"
        if len(found) == 1:
            doubt = f"{listed(options)} may be the target, or only describe the sequences"
        advice = f"set target_column to one, or to {NOTHING} to aim at GC"
        raise InputError(f"{doubt}; {advice}", "target_column", [*options[:7], NOTHING])
    if asked and not found:
        raise InputError("no column holds classes or measurements", "target_column")
    return found[0] if found else None


def _measurements(records: Records, column: Column, params: FileParams) -> Floats:
    spellings = dict.fromkeys(column.cells)
    decimal = params.decimal or decimal_mark(spellings, records.delimiter)
    values = {cell: number(cell, decimal) for cell in spellings}
    for cell, value in values.items():
        if value is None and cell.casefold() not in MISSING_NUMBER:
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
        message = f"{name} has {len(names):,} classes, and the limit is {MOST_CLASSES}"
        advice = f"merge some, or set target_column to {NOTHING} to aim at GC"
        raise InputError(f"{message}; {advice}", "target_column", [NOTHING])
    keys = sorted(names)
    index = {cell: keys.index(key) for cell in spellings if (key := folded(cell)) in names}
    values = np.array([index.get(cell) for cell in cells], float)
    return Labels(name, values, [names[key] for key in keys])


def _number_classes(found: _Candidate, values: Floats) -> bool:
    """Whether numbers stand for classes. Two whole ones do; of a few more, the name must say."""
    levels = np.unique(values[~np.isnan(values)])
    if (levels % 1).any() or (len(levels) > 2 and _MEASUREMENT.fullmatch(found.name)):
        return False
    if len(levels) <= 2 or (_CLASS.fullmatch(found.name) and len(levels) <= FEW_CLASSES):
        return True
    if len(levels) > FEW_CLASSES and not _CLASS.fullmatch(found.name):
        return False
    raise InputError(
        f"{short(found.column.name)} holds whole numbers from {levels[0]:g} to {levels[-1]:g}, "
        "which may be classes or amounts; set target to class or measurement",
        "target",
        ("class", "measurement"),
    )


def read_labels(records: Records, params: FileParams) -> Labels | None:
    if params.target in ("gc", "motif") or not (found := _label_column(records, params)):
        return None
    column, name = found.column, short(found.column.name)
    if not found.cells:
        raise InputError(f"{name} holds no values", "target_column")
    as_classes = params.target == "class" or params.target_class is not None
    numeric = all(map(is_number, found.cells)) if as_classes else found.numeric
    if not (numeric or params.target == "measurement"):
        return _classes(name, column.cells)
    values = _measurements(records, column, params)
    as_numbers = params.target == "measurement" or params.threshold is not None or params.direction
    if as_classes or (not as_numbers and _number_classes(found, values)):
        return _classes(name, [f"{value:.12g}" for value in values.tolist()])  # 1.0 is class 1
    if params.direction is None and _SMALL_IS_GOOD.fullmatch(found.name):
        message = f"small values of {name} are often the good ones; set direction to below or above"
        raise InputError(message, "direction", ("below", "above"))
    return Labels(name, values)
