"""Problems that are written as a square matrix."""

from collections.abc import Sequence

import numpy as np

from jumpscope import InputError
from jumpscope_ebm.files.fields import Floats, Lines
from jumpscope_ebm.files.listings import Form, Listing, ask_layout, is_number
from jumpscope_ebm.files.titles import MAX_TITLES, has_names
from jumpscope_ebm.settings import Layout


def matrix_entries(matrix: Floats, variables: Sequence[int | str]) -> Listing:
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
    return matrix_entries(body.weights(range(1, size + 1)), names)


def square_matrix(lines: Lines, layout: Layout) -> Listing | None:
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
    return matrix_entries(body.weights(range(size)), range(start, start + size))


def _is_small_matrix(lines: Lines) -> bool:
    """Two or three rows of as many numbers may as well be a list of pairs."""
    matrix = lines.floats(range(len(lines)))
    ends = matrix[:, :2]
    if (ends < 0).any() or (ends % 1 > 0).any():
        return True
    if len(lines) == 2 or not ((matrix == matrix.T).all() or not np.tril(matrix, -1).any()):
        return False
    if len({frozenset(pair) for pair in ends.tolist() if pair[0] != pair[1]}) == len(lines):
        raise ask_layout(lines, "may begin three edges or a 3 × 3 matrix", "edges", "matrix")
    return True
