"""The forms in which people have graphs and quadratic problems, each read as a list of terms."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from jumpscope import InputError
from jumpscope.kit.tables import listed
from jumpscope_ebm.files import printed
from jumpscope_ebm.files.fields import HEAD, NUMBER, Floats, Integers, Lines, split_lines
from jumpscope_ebm.settings import MAX_BITS, Layout

MAX_TERMS = 2_000_000
MAX_TITLES = 100
BANNER = re.compile(r"^\W*%MatrixMarket\W+matrix\W+(\w+)\W+(\w+)\W+([\w-]+)", re.I | re.M)
VARTYPE = re.compile(r"[#%]\W*vartype\W+(SPIN|BINARY)", re.I)
SOURCE = re.compile(r"source|src|from|u|i|row|(node|vertex|id)[ _]?[1a]", re.I)
TARGET = re.compile(r"target|dst|dest|to|v|j|col|column|(node|vertex|id)[ _]?[2b]", re.I)
_WEIGHT = re.compile(r"(edge[ _])?weights?|w|value|bias|coefficient|coupling", re.I)
_ASIDE = re.compile(r"|index|id|key|label|type|time|timestamp|date|year|unnamed: 0", re.I)


class Form(StrEnum):
    COUNTED = "an 'n m' header and its terms"
    QBSOLV = "qbsolv"
    DIMACS = "DIMACS"
    OR_LIBRARY = "OR-Library"
    MARKET = "Matrix Market"
    METIS = "METIS"
    DICT = "a printed dict"
    MATRIX = "a square matrix"
    LIST = "a list of pairs"


@dataclass(frozen=True)
class Listing:
    """`pairs` [terms, 2] of places among the `variables`, and their `weights` if there are any.

    If `triangle`, the terms are one triangle of a symmetric matrix, and stand for the other too.
    """

    form: Form
    variables: Sequence[int | str]
    pairs: Integers
    weights: Floats | None
    triangle: bool = False
    left_out: tuple[str, ...] = ()
    weighted_by: str = ""

    def without(self, *parts: str) -> "Listing":
        return replace(self, left_out=(*parts, *self.left_out))


def read_listing(text: str, layout: Layout = "auto", instance: int = 0) -> Listing:
    if printed.is_dict_of_terms(text):
        return replace(_pairs(split_lines(printed.dict_as_terms(text)), range(3)), form=Form.DICT)
    if not printed.EDGE_WITH_ATTRIBUTES.search(text, 0, HEAD):
        return _listing(text, layout, instance)
    attributes = printed.attributes_of(text)
    weight = "".join(_weight_among(attributes))
    aside = (f"the attribute {name!r}" for name in attributes if name != weight)
    listing = _listing(printed.with_attribute(text, weight), "edges", instance)
    return replace(listing, weighted_by=weight).without(*aside)


def _weight_among(values: dict[str, str]) -> list[str]:
    """Of names, each with a value: the one that says so, or the only number, or none."""
    found = [name for name in values if _WEIGHT.fullmatch(name)]
    found = found or [n for n in values if is_number(values[n]) and not _ASIDE.fullmatch(n)]
    if len(found) > 1:
        raise InputError(f"any of {listed(found)} may be the weight; name one 'weight'", "path")
    return found


def _listing(text: str, layout: Layout, instance: int) -> Listing:
    lines = split_lines(text)
    if not len(lines):
        raise InputError("it holds nothing but comments", "path")
    if banner := BANNER.search(text, 0, HEAD):
        return _matrix_market(after_titles(lines)[1], *map(str.lower, banner.groups()))
    if layout != "edges" and (labelled := labelled_matrix(lines)):
        return labelled
    titles, lines = after_titles(lines)
    first, widths = lines.row(0), lines.widths[:3].tolist()
    headed = len(titles) and named_ends(titles.row(-1))
    if layout == "auto" and (headed or (VARTYPE.search(text, 0, HEAD) and widths[0] == 3)):
        layout = "edges"
    if _is_problem_line(first):
        listing = _qbsolv(lines) if first[1].lower() == "qubo" else _dimacs(lines)
    elif layout == "auto" and (neighbours := metis(lines)):
        listing = neighbours
    elif widths == [1, 2, 3]:
        listing = _or_library(lines, instance)
    elif matrix := _matrix(lines, layout):
        listing = matrix
    elif _has_counts(lines, layout):
        listing = _counted(lines, Form.COUNTED)
    else:
        return _list(titles, lines, layout)
    return listing.without(*_titled(titles))


def is_number(text: str) -> bool:
    return bool(NUMBER.fullmatch(text))


def _is_problem_line(row: list[str]) -> bool:
    return row[0] in ("p", "P") and len(row) > 3 and row[1].isalpha()


def _ask(lines: Lines, doubt: str, *options: Layout) -> InputError:
    message = f"line {lines.numbers[0]} {doubt}; set layout to {' or '.join(options)}"
    return InputError(message, "layout", options)


def _titled(titles: Lines) -> list[str]:
    return [f"the heading above line {titles.numbers[-1] + 1}"] if len(titles) else []


def has_names(lines: Lines) -> bool:
    """Whether the nodes are words, as the later lines show."""
    places = range(len(lines) // 2, len(lines), len(lines) // 200 + 1)
    return 2 * sum(not all(map(is_number, lines.row(k)[:2])) for k in places) > len(places)


def after_titles(lines: Lines) -> tuple[Lines, Lines]:
    """Any titles and column names, and the rest."""
    named, usual = has_names(lines), np.sort(lines.widths)[len(lines) // 2]
    headed = False
    for place in range(min(len(lines), MAX_TITLES, len(lines) // 2 + 10)):
        row = lines.row(place)
        numbers = [*map(is_number, row)]
        if named:
            is_term = headed or (len(row) == usual and (usual == 2 or any(numbers)))
            # Nodes may be called u and v too, but then they come again.
            if named_ends(row) and {*row}.isdisjoint(
                lines.fields[lines.starts[place] + len(row) :]
            ):
                is_term, headed = headed, True
        else:
            is_term = all(numbers[:2]) or (len(row) == 3 and sum(numbers) == 2)
        if is_term or _is_problem_line(row):
            return lines[:place], lines[place:]
    raise InputError("it holds no list of pairs 'i j weight', and no square matrix", "path")


def named_ends(row: list[str]) -> list[int]:
    """The two columns that a row of names calls source and target, if it does."""
    places = ([k for k, name in enumerate(row) if end.fullmatch(name)] for end in (SOURCE, TARGET))
    ends = [k for own in places for k in own if not (k > own[0] and row[k] == "J")]  # i, j, J
    return ends if len(ends) == 2 and not any(map(is_number, row)) else []


def _count(header: Lines, column: int, what: str, low: int, high: int) -> int:
    header.require(header.widths > column, f"expected the number of {what}")
    return int(header.whole(header.floats([column]), f"the number of {what}", low, high)[0, 0])


def _terms(lines: Lines, form: Form, size: int, count: int, first: int | None = None) -> Listing:
    """Those under the header `lines[0]`, numbered from `first`, or else from 1 unless 0 occurs."""
    body = lines[1:]
    weighted = form == Form.QBSOLV or 2 * (body.widths > 2).sum() >= max(len(body), 1)
    body.require(body.widths == 2 + weighted, f"expected 'i j{' weight' * int(weighted)}'")
    ends = body.floats((0, 1))
    if first is None:
        first = int(not (ends == 0).any() or (ends == size).any())
    pairs = body.whole(ends, "an index", first, first + size - 1) - first
    weights = body.weights([2])[:, 0] if weighted else None
    if len(body) < count:
        raise lines.fault(0, f"it promises {count:,} terms, but only {len(body):,} follow")
    if len(body) > count and not (len(body) == 2 * count and mirrored(pairs)):
        promise = f"the {count:,} that line {lines.numbers[0]} promises"
        raise body.fault(count, f"one term more than {promise}")
    return Listing(form, range(first, first + size), pairs, weights)


def mirrored(pairs: Integers, weights: Floats | None = None) -> bool:
    """Whether each pair off the diagonal is listed both ways, and with one weight if given."""
    halves = []
    for low, high in (pairs.T, pairs.T[::-1]):
        own = low < high
        keys = low[own] * MAX_BITS + high[own]
        halves.append(keys if weights is None else keys + 1j * weights[own])
    upper, lower = halves
    return len(upper) == len(lower) > 0 and np.array_equal(np.sort(upper), np.sort(lower))


def _counted(lines: Lines, form: Form) -> Listing:
    size = _count(lines[:1], 0, "nodes", 1, MAX_BITS)
    listing = _terms(lines, form, size, _count(lines[:1], 1, "edges", 0, MAX_TERMS))
    return replace(listing, triangle=not mirrored(listing.pairs))


def _qbsolv(lines: Lines) -> Listing:
    header = lines[:1]
    header.require(header.widths == 6, "expected 'p qubo topology size linear quadratic'")
    size = _count(header, 3, "variables", 1, MAX_BITS)
    linear = _count(header, 4, "linear terms", 0, size)
    return _terms(lines, Form.QBSOLV, size, linear + _count(header, 5, "terms", 0, MAX_TERMS), 0)


def _dimacs(lines: Lines) -> Listing:
    size = _count(lines[:1], 2, "nodes", 1, MAX_BITS)
    return _terms(lines, Form.DIMACS, size, _count(lines[:1], 3, "edges", 0, MAX_TERMS))


def metis(lines: Lines) -> Listing | None:
    """Under 'n m', each node's neighbours on a line, with their weights if the header ends in 1."""
    header, body = lines.row(0), lines[1:]
    if not (len(body) and re.fullmatch(r"\d{1,9} \d{1,9}( 0{0,2}[01])?", " ".join(header))):
        return None
    size, count, step = int(header[0]), int(header[1]), 1 + int([*header, "0"][2])
    if not len(body) <= size <= MAX_BITS or body.widths.sum() != 2 * count * step:
        return None
    if (body.widths % step).any() or count > MAX_TERMS:
        return None
    entries = body.every_float().reshape(-1, step)
    # A node with no neighbours has a blank line.
    nodes = np.arange(size) if len(body) == size else body.numbers - lines.numbers[0] - 1
    if nodes[-1] >= size or not np.isin(entries[:, 0], np.arange(1, size + 1)).all():
        return None
    pairs = np.column_stack([nodes.repeat(body.widths // step), entries[:, 0].astype(np.int64) - 1])
    weights = entries[:, 1] if step == 2 else None
    if (pairs[:, 0] == pairs[:, 1]).any() or not mirrored(pairs, weights):
        return None
    return Listing(Form.METIS, range(1, size + 1), pairs, weights)


def _or_library(lines: Lines, instance: int) -> Listing:
    """The number of problems, and then each under its own 'n m'."""
    count, starts = _count(lines[:1], 0, "problems", 1, 1000), np.flatnonzero(lines.widths == 2)
    if count != len(starts):
        raise lines.fault(0, f"it promises {count} problems, but {len(starts):,} follow")
    if count > 1 and not 1 <= instance <= count:
        message = f"it holds {count} problems; set instance to one of 1 to {count}"
        raise InputError(message, "instance", map(str, range(1, count + 1)))
    place = instance - 1 if count > 1 else 0
    listing = _counted(lines[starts[place] : [*starts, None][place + 1]], Form.OR_LIBRARY)
    return listing.without(f"all but problem {instance} of {count}") if count > 1 else listing


def _matrix_market(lines: Lines, storage: str, field: str, symmetry: str) -> Listing:
    if field == "complex" or symmetry not in ("general", "symmetric"):
        raise InputError(f"its matrix is {field} {symmetry}, not real and general", "path")
    header, body, symmetric = lines[:1], lines[1:], symmetry == "symmetric"
    size = _count(header, 0, "rows", 1, MAX_BITS)
    if size != _count(header, 1, "columns", 1, MAX_BITS):
        raise header.fault(0, "the matrix must be square")
    if storage == "coordinate":
        listing = _terms(lines, Form.MARKET, size, _count(header, 2, "entries", 0, MAX_TERMS), 1)
        return replace(listing, triangle=symmetric and not mirrored(listing.pairs))
    count = size * (size + 1) // 2 if symmetric else size * size
    if len(body) != count:
        raise header.fault(0, f"it promises {count:,} entries, but {len(body):,} follow")
    body.require(body.widths == 1, "expected one entry")
    matrix = np.zeros((size, size))
    matrix[np.triu_indices(size, 0 if symmetric else -size)] = body.weights([0])[:, 0]
    return replace(_entries(matrix, range(1, size + 1)), form=Form.MARKET, triangle=symmetric)


def _entries(matrix: Floats, variables: Sequence[int | str]) -> Listing:
    return Listing(Form.MATRIX, variables, np.argwhere(matrix), matrix[matrix != 0])


def labelled_matrix(lines: Lines) -> Listing | None:
    """A square matrix with the same names along its top and down its side."""
    size = int(lines.widths[-1]) - 1
    if not 2 <= size < len(lines) <= size + MAX_TITLES:
        return None
    top, body = lines.row(-size - 1), lines[-size:]
    names = body.texts([0])[:, 0].tolist()
    cornered = not is_number(top[0]) if len(top) > size else size > 2
    if not cornered or top[-size:] != names or (lines.widths[: -size - 1] > size).any():
        return None
    body.require(body.widths == size + 1, f"expected a name and {size:,} entries")
    return _entries(body.weights(range(1, size + 1)), names)


def _matrix(lines: Lines, layout: Layout) -> Listing | None:
    """A square matrix, perhaps under its size or its columns' numbers."""
    size, first = int(lines.widths[-1]), lines.row(0)
    counting = [[str(n + start) for n in range(size)] for start in (0, 1)]
    wide = size > 3 or layout == "matrix"
    topped = len(lines) == size + 1 and first in [[str(size)], *counting]
    if topped and first in counting and not wide and layout != "edges":
        topped = bool((lines.widths == size).all()) and _is_small_matrix(lines[1:])
    body = lines[int(topped) :]
    if layout == "edges" or len(body) != size or (body.widths != size).any() or size < 2:
        if layout == "matrix":
            raise InputError(f"its {len(lines):,} rows are not a square matrix", "layout", ["auto"])
        return None
    if not wide and not topped and (has_names(body) or not _is_small_matrix(body)):
        return None
    start = int(not (topped and first == counting[0]))
    return _entries(body.weights(range(size)), range(start, start + size))


def _is_small_matrix(lines: Lines) -> bool:
    """Two or three rows of as many numbers may as well be a list of pairs."""
    matrix = lines.floats(range(len(lines)))
    ends = matrix[:, :2]
    if (ends < 0).any() or (ends % 1 > 0).any():
        return True
    if len(lines) == 2 or not ((matrix == matrix.T).all() or not np.tril(matrix, -1).any()):
        return False
    if len({frozenset(pair) for pair in ends.tolist() if pair[0] != pair[1]}) == len(lines):
        raise _ask(lines, "may begin three edges or a 3 × 3 matrix", "edges", "matrix")
    return True


def starts_with_counts(lines: Lines) -> bool:
    """Some copies of the G-set have a stray letter after the two numbers."""
    return bool(re.fullmatch(r"[+-]?\d+ [+-]?\d+( [A-Za-z])?", " ".join(lines.row(0))))


def _has_counts(lines: Lines, layout: Layout) -> bool:
    """Whether the first line is 'n m'. Above edges with no weights it may be one of them."""
    if layout == "edges" or not starts_with_counts(lines) or has_names(lines):
        return False
    rest = lines[1:]
    if layout == "header" or not len(rest) or (rest.widths != 2).any() or lines.widths[0] > 2:
        return True
    (size, count), ends = lines[:1].floats((0, 1))[0], rest.floats((0, 1))
    counted = len(rest) == count or (len(rest) == 2 * count and mirrored(ends.astype(np.int64)))
    if not size >= ends.max() or not (counted or count >= size):
        return False
    listed = (np.sort(ends) == sorted([size, count])).all(1).any()
    if counted and (count >= size or listed or ends.max() - ends.min() + 1 == size > ends.max()):
        return True
    raise _ask(lines, "may be an 'n m' header or the first edge", "header", "edges")


def _list(titles: Lines, lines: Lines, layout: Layout) -> Listing:
    """Pairs with no counts above them, perhaps under the names of their columns."""
    width = int(np.sort(lines.widths)[len(lines) // 2])
    names = titles.row(-1) if len(titles) else []
    if len(names) == width or (named_ends(names) and len(names) >= width):
        columns, aside = _columns(names, lines)
        fitting = (max(columns) < lines.widths) & (lines.widths <= len(names))
        lines.require(fitting, f"expected {len(names)} columns")
        listing = replace(
            _pairs(lines, columns), weighted_by="".join(names[k] for k in columns[2:])
        )
        return listing.without(*_titled(titles[:-1]), *aside)
    wanted = "expected 'i j weight'" if width > 2 else "expected 'i j'"
    lines.require(lines.widths == min(max(width, 2), 3), f"{wanted}, or a square matrix")
    if layout == "auto" and len(lines) > 1:
        first = lines.row(0)
        if width == 2 and has_names(lines) and {*first}.isdisjoint(lines[1:].texts((0, 1)).flat):
            raise _ask(lines, "may name the columns or be the first edge", "header", "edges")
        sized = first[0] == first[1] and first[2:] == [str(len(lines) - 1)]
        if sized and lines[1:].floats((0, 1)).max() <= lines[:1].floats([0]).item():
            raise _ask(lines, "may be a matrix's size or its first entry", "header", "edges")
    if layout == "header":
        titles, lines = lines[:1], lines[1:]
    return _pairs(lines, range(width)).without(*_titled(titles))


def _columns(names: list[str], lines: Lines) -> tuple[list[int], list[str]]:
    """The columns of the two ends and of any weight, and those that are left out."""
    useful = [k for k, name in enumerate(names) if not _ASIDE.fullmatch(name)]
    ends = named_ends(names) or (useful[:2] if len(useful) > 1 else [0, 1])
    if len(useful) > 3 and not named_ends(names):
        raise InputError("name its columns source, target and weight", "path")
    first = [*lines.row(0), *[""] * len(names)]
    others = {names[k]: k for k in useful if k not in ends}
    columns = ends + [
        others[name] for name in _weight_among({n: first[k] for n, k in others.items()})
    ]
    return columns, [f"the column {name!r}" for k, name in enumerate(names) if k not in columns]


def _pairs(lines: Lines, columns: Sequence[int]) -> Listing:
    """Numbered nodes keep their places unless most would be unused. Names go as they appear."""
    if not len(lines):
        raise InputError("it holds no pairs", "path")
    weights = lines.weights(columns[2:])[:, 0] if len(columns) > 2 else None
    sample = lines[:: len(lines) // 200 + 1].floats(columns[:2])
    variables: Sequence[int | str]
    if 2 * np.isnan(sample).any(1).sum() > len(sample):
        ends = lines.texts(columns[:2])
        lines.require(ends != "", "expected two nodes")
        places = {name: place for place, name in enumerate(dict.fromkeys(ends.flat))}
        variables, pairs = list(places), np.fromiter(map(places.get, ends.flat), np.int64)
    else:
        numbers = lines.whole(lines.floats(columns[:2]), "an index", 0, 10**15)
        used, pairs = np.unique(numbers, return_inverse=True)
        variables = range(min(used[0], 1), used[-1] + 1)
        if len(variables) <= min(2 * len(used) + 64, MAX_BITS):
            pairs = numbers - variables[0]
        else:
            variables = used.tolist()
    if len(variables) > MAX_BITS:
        raise InputError(f"it has {len(variables):,} nodes; the limit is {MAX_BITS:,}", "path")
    return Listing(Form.LIST, variables, pairs.reshape(-1, 2), weights)
