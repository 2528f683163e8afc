"""Tells from how a file begins whether it holds a problem, in a format that is read or not."""

import re

import numpy as np

from jumpscope import InputError
from jumpscope_ebm.files import printed
from jumpscope_ebm.files.counted import metis, starts_with_counts
from jumpscope_ebm.files.fields import PROBLEM_LINE, Lines, split_lines
from jumpscope_ebm.files.forms import BANNER, VARTYPE
from jumpscope_ebm.files.matrices import labelled_matrix
from jumpscope_ebm.files.meaning import CUT_WORDS, ISING_WORDS, QUBO_WORDS
from jumpscope_ebm.files.titles import after_titles, has_names, named_ends

FOREIGN = {
    "a CNF formula": r"^p\s+w?cnf\b",
    "an LP file": r"^ *(min|max)(imi[sz]e|imum)?( *\n(.*\n)+? *(subject to|s\.?t\.?|end) *$|:.*;)",
    "an MPS file": r"^ROWS *\n +[NLGE] ",
    "an OPB file": r"^\* #variable=",
    "GML": r"^ *graph\s*\[",
    "GraphML": r"<graphml\b",
    "GEXF": r"<gexf\b",
    "a Graphviz file": r"^(strict )?(di)?graph\b.{0,80}\{",
    "a Pajek network": r"^\*vertices\s+\d",
    "a TSPLIB instance": r"^(EDGE_WEIGHT_TYPE *:|NODE_COORD_SECTION)",
    "a QPLIB instance": r"^QPLIB_\d",
    "dimod's BQM JSON": r'"(BinaryQuadraticModel|linear_biases|linear_terms|quadratic_biases)"',
    "a graph in JSON": r'\A\s*\{\s*"(directed|multigraph|nodes)" *:',
}


def foreign_format(head: str) -> str | None:
    return next(
        (name for name, sign in FOREIGN.items() if re.search(sign, head, re.I | re.M)), None
    )


def resembles_problem(head: str) -> bool:
    """Rows of bits or spins do not, unless they are a graph's adjacency matrix."""
    signs = PROBLEM_LINE, VARTYPE, BANNER
    if foreign_format(head) or any(s.search(head) for s in signs) or printed.is_dict_of_terms(head):
        return True
    if 2 * len(printed.EDGE_WITH_ATTRIBUTES.findall(head)) > head.count("\n"):
        return True
    try:
        lines = split_lines(head)
        if not len(lines):
            return False
        if labelled_matrix(lines):
            return True
        titles, lines = after_titles(lines)
        if metis(lines):
            return True
    except InputError:
        return False
    if len(titles) and named_ends(titles.row(-1)) and lines.widths[0] <= 8:
        return not _are_bits(lines.row(0) + lines.row(-1))
    lines = lines[:-1] if lines.widths[-1] < lines.widths[len(lines) // 2] else lines  # cut short
    width = int(lines.widths[-1])
    headers = int((lines.widths[:2] < width).sum())
    body = lines[headers:]
    if width < 2 or 10 * (body.widths != width).sum() > len(body):
        return False
    body = body[body.widths == width]
    counted = headers > 0 and starts_with_counts(lines[headers - 1 :])
    named = any(words.search(head) for words in (CUT_WORDS, QUBO_WORDS, ISING_WORDS))
    counted |= named and width == 3 and not _are_bits(body.texts([1])[:, 0].tolist())
    if width <= 3 and _are_pairs(body, counted):
        return True
    if len(body) == width + 1 and body.row(0) == [*map(str, range(width))]:
        body = body[1:]  # pandas numbers the columns.
    return len(body) <= width and _is_matrix(body)


def _are_bits(texts: list[str]) -> bool:
    """Single bits or spins, or bitstrings of one length."""
    one_length = len(set(map(len, texts))) == 1 and not "".join(texts).strip("01")
    return one_length or all(re.fullmatch(r"[+-]?[01](\.0*)?|true|false", t, re.I) for t in texts)


def _are_pairs(lines: Lines, counted: bool) -> bool:
    """The two columns of a list of edges draw on the same nodes, unless it is a star."""
    sources, targets = lines.texts((0, 1)).T.tolist()
    if lines.widths[0] == 3 and np.isnan(lines.floats([2])).mean() > 0.5:
        return False
    if has_names(lines):
        return 5 * len(set(sources) & set(targets)) > len(set(sources)) > 2
    ends = lines.floats((0, 1))
    if (ends % 1 > 0).any() or (ends < 0).any():
        return False
    star = len(set(sources)) == 1 == len(sources[0]) and ends.max() > 1
    return counted or star or not (_are_bitstrings(sources) or _are_bitstrings(targets))


def _are_bitstrings(texts: list[str]) -> bool:
    """Even if a spreadsheet took their leading zeros, or added a row of totals."""
    return _are_bits(texts) or sum(bool(text.strip("01")) for text in texts) <= (
        len(set(texts)) > 6
    )


def _is_matrix(lines: Lines) -> bool:
    """By the square at its top left, since the rest may be cut off."""
    square = lines.floats(range(len(lines)))
    if len(square) < 2 or np.isnan(square).any():
        return False
    symmetric = bool((square == square.T).all())
    if np.isin(square, (-1, 0, 1)).all():
        return len(square) > 3 and symmetric and bool(square.any()) and not square.diagonal().any()
    return symmetric or not np.tril(square, -1).any() or len(lines) == lines.widths[0]
