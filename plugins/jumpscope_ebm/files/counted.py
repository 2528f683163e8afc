"""The formats whose header counts the terms that follow."""

import re
from dataclasses import replace

import numpy as np

from jumpscope import InputError
from jumpscope_ebm.files.fields import Lines
from jumpscope_ebm.files.listings import MAX_TERMS, Form, Listing, ask_layout, mirrored
from jumpscope_ebm.files.matrices import matrix_entries
from jumpscope_ebm.files.titles import has_names
from jumpscope_ebm.settings import MAX_BITS, Layout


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


def read_counted(lines: Lines, form: Form) -> Listing:
    size = _count(lines[:1], 0, "nodes", 1, MAX_BITS)
    listing = _terms(lines, form, size, _count(lines[:1], 1, "edges", 0, MAX_TERMS))
    return replace(listing, triangle=not mirrored(listing.pairs))


def read_qbsolv(lines: Lines) -> Listing:
    header = lines[:1]
    header.require(header.widths == 6, "expected 'p qubo topology size linear quadratic'")
    size = _count(header, 3, "variables", 1, MAX_BITS)
    linear = _count(header, 4, "linear terms", 0, size)
    return _terms(lines, Form.QBSOLV, size, linear + _count(header, 5, "terms", 0, MAX_TERMS), 0)


def read_dimacs(lines: Lines) -> Listing:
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


def read_or_library(lines: Lines, instance: int) -> Listing:
    """The number of problems, and then each under its own 'n m'."""
    count, starts = _count(lines[:1], 0, "problems", 1, 1000), np.flatnonzero(lines.widths == 2)
    if count != len(starts):
        raise lines.fault(0, f"it promises {count} problems, but {len(starts):,} follow")
    if count > 1 and not 1 <= instance <= count:
        message = f"it holds {count} problems; set instance to one of 1 to {count}"
        raise InputError(message, "instance", map(str, range(1, count + 1)))
    place = instance - 1 if count > 1 else 0
    listing = read_counted(lines[starts[place] : [*starts, None][place + 1]], Form.OR_LIBRARY)
    return listing.without(f"all but problem {instance} of {count}") if count > 1 else listing


def read_matrix_market(lines: Lines, storage: str, field: str, symmetry: str) -> Listing:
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
    return replace(matrix_entries(matrix, range(1, size + 1)), form=Form.MARKET, triangle=symmetric)


def starts_with_counts(lines: Lines) -> bool:
    """Some copies of the G-set have a stray letter after the two numbers."""
    return bool(re.fullmatch(r"[+-]?\d+ [+-]?\d+( [A-Za-z])?", " ".join(lines.row(0))))


def has_counts(lines: Lines, layout: Layout) -> bool:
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
    raise ask_layout(lines, "may be an 'n m' header or the first edge", "header", "edges")
