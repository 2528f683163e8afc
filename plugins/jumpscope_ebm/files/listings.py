"""A graph or a quadratic problem as a list of terms, which every reader gives."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from jumpscope import InputError
from jumpscope_ebm.files.fields import NUMBER, Floats, Integers, Lines
from jumpscope_ebm.settings import MAX_BITS, Layout

MAX_TERMS = 2_000_000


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


def mirrored(pairs: Integers, weights: Floats | None = None) -> bool:
    """Whether each pair off the diagonal is listed both ways, and with one weight if given."""
    halves = []
    for low, high in (pairs.T, pairs.T[::-1]):
        own = low < high
        keys = low[own] * MAX_BITS + high[own]
        halves.append(keys if weights is None else keys + 1j * weights[own])
    upper, lower = halves
    return len(upper) == len(lower) > 0 and np.array_equal(np.sort(upper), np.sort(lower))


def is_number(text: str) -> bool:
    return bool(NUMBER.fullmatch(text))


def ask_layout(lines: Lines, doubt: str, *options: Layout) -> InputError:
    message = f"line {lines.numbers[0]} {doubt}; set layout to {' or '.join(options)}"
    return InputError(message, "layout", options)
